/* Every kind of argument: what reaches the kernel, and what is refused. */
#include "../kernels.h"

#include <float.h>
#include <math.h>

typedef struct probe {
    gsh_kernel put;
    gsh_buffer out;
} probe;

static probe new_probe(const char *instance) {
    return (probe){new_kernel(instance), new_buffer(32)};
}

static gsh_status put(probe self, gsh_argument value) {
    return LAUNCH(self.put, ONE_THREAD, ARGUMENT(BUFFER, .handle = self.out.id), value);
}

static void check_arrival(probe self, gsh_argument value, const void *expected, int64_t nbytes) {
    char got[16] = {0};
    fill(stream, BUFFER(self.out, GSH_INT32, 8), 0x5a5a5a5a);
    OK(put(self, value));
    OK(copy(HOST(got, GSH_UINT8, nbytes), BUFFER(self.out, GSH_UINT8, nbytes)));
    SAME_BYTES(got, expected, (size_t)nbytes);
}

#define ARRIVES(self, value, type, ...)                                                            \
    check_arrival(self, value, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static const struct {
    const char *instance, *dtype;
    int64_t nbytes, least;
    uint64_t most;
} integers[] = {{"put<bool>", "bool", 1, 0, 1},
                {"put<signed char>", "int8", 1, INT8_MIN, INT8_MAX},
                {"put<short>", "int16", 2, INT16_MIN, INT16_MAX},
                {"put<int>", "int32", 4, INT32_MIN, INT32_MAX},
                {"put<long long>", "int64", 8, INT64_MIN, INT64_MAX},
                {"put<unsigned char>", "uint8", 1, 0, UINT8_MAX},
                {"put<unsigned short>", "uint16", 2, 0, UINT16_MAX},
                {"put<unsigned int>", "uint32", 4, 0, UINT32_MAX},
                {"put<unsigned long long>", "uint64", 8, 0, UINT64_MAX}};

TEST_EACH(an_integer_arrives_up_to_its_types_limits_and_is_refused_past_them, COUNT(integers)) {
    const probe self = new_probe(integers[_i].instance);
    const int64_t least = integers[_i].least, nbytes = integers[_i].nbytes;
    const uint64_t most = integers[_i].most;
    check_arrival(self, INTEGER(least), &least, nbytes);
    check_arrival(self, UNSIGNED(most), &most, nbytes);
    check_arrival(self, SCALAR(GSH_INT64, int64_t, least), &least, nbytes);
    check_arrival(self, SCALAR(GSH_UINT8, uint8_t, 1), &(int64_t){1}, nbytes);
    if (least > INT64_MIN)
        REFUSED(GSH_OUT_OF_RANGE, put(self, INTEGER(least - 1)));
    if (most < UINT64_MAX)
        REFUSED(GSH_OUT_OF_RANGE, put(self, UNSIGNED(most + 1)));
    MESSAGE_HAS("argument 2");
    MESSAGE_HAS(integers[_i].dtype);
    REFUSED(GSH_TYPE_MISMATCH, put(self, REAL(1)));
    MESSAGE_HAS("pass an integer");
    REFUSED(GSH_TYPE_MISMATCH, put(self, SCALAR(GSH_FLOAT32, float, 1)));
}

TEST(a_number_is_rounded_to_a_float_unless_it_would_overflow) {
    const probe self = new_probe("put<float>");
    ARRIVES(self, REAL(0.1), float, 0.1f);
    ARRIVES(self, REAL(-0.0), float, -0.0f);
    ARRIVES(self, REAL(FLT_MAX), float, FLT_MAX);
    ARRIVES(self, REAL(-INFINITY), float, -INFINITY);
    ARRIVES(self, INTEGER(-2), float, -2);
    ARRIVES(self, UNSIGNED(UINT64_MAX), float, 0x1p64f);
    ARRIVES(self, SCALAR(GSH_INT8, int8_t, -128), float, -128);
    ARRIVES(self, SCALAR(GSH_FLOAT16, uint16_t, 0x8001), float, -0x1p-24f);
    REFUSED(GSH_OUT_OF_RANGE, put(self, REAL(0x1p128)));
    MESSAGE_HAS("float32");
    REFUSED(GSH_TYPE_MISMATCH, put(self, ARGUMENT(COMPLEX, .data = (double[]){1, 2})));
    MESSAGE_HAS("pass a real number");
    ARRIVES(new_probe("put<double>"), REAL(DBL_MAX), double, DBL_MAX);
}

TEST(a_number_is_rounded_to_the_nearest_even_float16) {
    static const struct {
        double value;
        uint16_t bits;
    } cases[] = {{1, 0x3c00},           {-0.0, 0x8000},        {0.1, 0x2e66},
                 {1 + 0x1p-11, 0x3c00}, {1 + 0x3p-11, 0x3c02}, {1 + 0x1p-11 + 0x1p-40, 0x3c01},
                 {2 - 0x1p-12, 0x4000}, {0x1p-24, 0x0001},     {0x1p-25, 0x0000},
                 {0x3ffp-24, 0x03ff},   {0x7ffp-25, 0x0400},   {65504, 0x7bff},
                 {-65519.99, 0xfbff},   {INFINITY, 0x7c00},    {NAN, 0x7e00}};
    const probe self = new_probe("put<__half>");
    for (int i = 0; i < COUNT(cases); i++)
        ARRIVES(self, REAL(cases[i].value), uint16_t, cases[i].bits);
    REFUSED(GSH_OUT_OF_RANGE, put(self, REAL(65520)));
    REFUSED(GSH_OUT_OF_RANGE, put(self, INTEGER(-65520)));
    MESSAGE_HAS("float16");
}

TEST(a_pair_of_floats_takes_a_complex_number) {
    const probe narrow = new_probe("put<float2>"), wide = new_probe("put<double2>");
    ARRIVES(narrow, ARGUMENT(COMPLEX, .data = (double[]){0.1, -2}), float, 0.1f, -2);
    ARRIVES(wide, ARGUMENT(COMPLEX, .data = (double[]){0.1, -2}), double, 0.1, -2);
    ARRIVES(wide, INTEGER(3), double, 3, 0);
    REFUSED(GSH_OUT_OF_RANGE, put(narrow, ARGUMENT(COMPLEX, .data = (double[]){0, 1e300})));
}

TEST(a_struct_is_passed_by_value_if_its_size_is_right) {
    const probe self = new_probe("put<particle>");
    const int32_t words[] = {1, 2, 3, 4};
    const gsh_argument whole = ARGUMENT(BYTES, .data = words, .integer = 16);
    check_arrival(self, whole, words, 16);
    check_arrival(new_probe("put<float4>"), whole, words, 16);
    REFUSED(GSH_TYPE_MISMATCH, put(self, ARGUMENT(BYTES, .data = words, .integer = 12)));
    MESSAGE_HAS("12 bytes, but it takes 16");
    REFUSED(GSH_TYPE_MISMATCH, put(self, INTEGER(1)));
    REFUSED(GSH_TYPE_MISMATCH,
            put(new_probe("put<int>"), ARGUMENT(BYTES, .data = words, .integer = 4)));
    MESSAGE_HAS("pass a number");
}

TEST(a_vector_takes_a_row_of_the_hosts_numbers) {
    const probe self = new_probe("put<float4>");
    const double row[] = {0.1, -2, 3, 4, 1e300};
    ARRIVES(self, MEMORY(HOST(row, GSH_FLOAT64, 4)), float, 0.1f, -2, 3, 4);
    REFUSED(GSH_OUT_OF_RANGE, put(self, MEMORY(HOST(row + 1, GSH_FLOAT64, 4))));
    REFUSED(GSH_TYPE_MISMATCH, put(self, MEMORY(HOST(row, GSH_FLOAT64, 5))));
    REFUSED(GSH_TYPE_MISMATCH, put(self, SCALAR(GSH_COMPLEX128, double _Complex, 1)));
    MESSAGE_HAS("pass a row of 4 numbers");
}

TEST(a_malformed_argument_is_refused) {
    const probe self = new_probe("put<float>");
    REFUSED(GSH_INVALID_ARGUMENT, put(self, (gsh_argument){.kind = 99}));
    REFUSED(GSH_INVALID_ARGUMENT, put(self, (gsh_argument){.kind = -1}));
    REFUSED(GSH_INVALID_ARGUMENT, put(self, SCALAR(0, float, 1)));
    REFUSED(GSH_INVALID_ARGUMENT, put(self, ARGUMENT(SCALAR, .dtype = GSH_FLOAT32)));
    REFUSED(GSH_INVALID_ARGUMENT, put(self, ARGUMENT(COMPLEX, .data = NULL)));
    REFUSED(GSH_INVALID_ARGUMENT, put(self, ARGUMENT(BYTES, .integer = 4)));
    REFUSED(GSH_INVALID_ARGUMENT, put(self, ARGUMENT(VIEW, .data = NULL)));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_kernel_launch(stream, self.put, ONE_THREAD, NULL, 2));
}

TEST(a_wrong_count_is_refused_with_the_signature) {
    const gsh_kernel add = new_kernel("add");
    REFUSED(GSH_INVALID_ARGUMENT, LAUNCH(add, ONE_THREAD, NO_POINTER));
    ck_assert_str_eq(message(), "kernel \"add\" takes 2 arguments (int *, int), but got 1");
    REFUSED(GSH_INVALID_ARGUMENT, LAUNCH(add, ONE_THREAD, NO_POINTER, INTEGER(1), INTEGER(2)));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_kernel_launch(stream, add, ONE_THREAD, NULL, -1));
}

TEST_EACH(a_pointer_takes_each_kind_of_memory_at_an_offset_or_null, BUFFER_MEMORIES) {
    const gsh_kernel sum = new_kernel("sum");
    const gsh_buffer both = new_buffer_on(stream, _i, 2 * (int64_t)LINE_BYTES);
    const gsh_view low = line_in(both), high = STRIDED(low, LINE_BYTES, 4), out = new_line(_i);
    fill(stream, low, 1);
    fill(stream, high, 20);
    OK(LAUNCH(sum, &over_line, MEMORY(out), MEMORY(flagged(high, GSH_VIEW_READ_ONLY)), NO_POINTER));
    ck_assert_int_eq(value_of(stream, out), 19);
    OK(LAUNCH(sum, &over_line, MEMORY(out), MEMORY(low),
              ARGUMENT(BUFFER, .handle = both.id, .integer = LINE_BYTES, .dtype = GSH_INT32)));
    ck_assert_int_eq(value_of(stream, out), 21);
}

TEST(memory_that_does_not_suit_a_pointer_is_refused_and_nothing_runs) {
    const gsh_kernel add = new_kernel("add");
    const gsh_view line = new_line(GSH_MEMORY_POOLED), gone = allocate_line(stream, 0);
    const gsh_view square = BUFFER(line.buffer, GSH_INT32, 2, 3);
    const uint64_t id = line.buffer.id;
    OK(gsh_buffer_release(gone.buffer));
    const struct {
        gsh_argument argument;
        gsh_status status;
        const char *says;
    } cases[] = {
        {MEMORY(BUFFER(line.buffer, GSH_FLOAT32, 1)), GSH_TYPE_MISMATCH, "float32 buffer"},
        {ARGUMENT(BUFFER, .handle = id, .dtype = GSH_UINT32), GSH_TYPE_MISMATCH, "it as int32"},
        {MEMORY(line_at(new_host(LINE_BYTES))), GSH_TYPE_MISMATCH, "host array"},
        {MEMORY(STRIDED(square, 0, 4, 8)), GSH_SHAPE_MISMATCH, "not contiguous"},
        {MEMORY(STRIDED(line, LINE_BYTES - 4, -4)), GSH_SHAPE_MISMATCH, "not contiguous"},
        {MEMORY(flagged(line, GSH_VIEW_BYTE_SWAPPED)), GSH_SHAPE_MISMATCH, "byte-swapped"},
        {MEMORY(flagged(line, GSH_VIEW_READ_ONLY)), GSH_READ_ONLY, "read-only"},
        {MEMORY(BUFFER(line.buffer, GSH_INT32, LINE + 1)), GSH_OUT_OF_RANGE, "4000"},
        {ARGUMENT(BUFFER, .handle = id, .integer = LINE_BYTES + 4), GSH_OUT_OF_RANGE, "4004"},
        {ARGUMENT(BUFFER, .handle = id, .integer = -4), GSH_OUT_OF_RANGE, "-4"},
        {ARGUMENT(BUFFER, .handle = id, .integer = 2), GSH_INVALID_ARGUMENT, "aligned to 4"},
        {MEMORY(gone), GSH_INVALID_HANDLE, "buffer"},
        {ARGUMENT(BUFFER, .handle = add.id), GSH_INVALID_HANDLE, "kernel"},
        {INTEGER(4096), GSH_TYPE_MISMATCH, "pass a buffer"},
        {SCALAR(GSH_UINT64, uint64_t, 4096), GSH_TYPE_MISMATCH, "pass a buffer"},
        {ARGUMENT(BYTES, .data = &id, .integer = 8), GSH_TYPE_MISMATCH, "struct by value"}};
    for (int i = 0; i < COUNT(cases); i++) {
        REFUSED(cases[i].status, LAUNCH(add, &over_line, cases[i].argument, INTEGER(1)));
        MESSAGE_HAS("kernel \"add\", argument 1 (int *)");
        MESSAGE_HAS(cases[i].says);
    }
    REFUSED(GSH_TYPE_MISMATCH, LAUNCH(add, &over_line, MEMORY(line), MEMORY(line)));
    MESSAGE_HAS("argument 2 (int)");
    REFUSED(GSH_TYPE_MISMATCH, LAUNCH(add, &over_line, MEMORY(line), NO_POINTER));
    ck_assert_int_eq(value_of(stream, line), 0);
}

TEST(a_pointer_to_vectors_takes_their_components_if_aligned) {
    const probe self = new_probe("put<float4>");
    const gsh_argument value = ARGUMENT(BYTES, .data = (float[]){1, 2, 3, 4}, .integer = 16);
    const gsh_view four = BUFFER(self.out, GSH_FLOAT32, 4);
    float got[4] = {0};
    OK(LAUNCH(self.put, ONE_THREAD, MEMORY(STRIDED(four, 16, 4)), value));
    OK(copy(HOST(got, GSH_FLOAT32, 4), STRIDED(four, 16, 4)));
    SAME_BYTES(got, value.data, sizeof got);
    REFUSED(GSH_INVALID_ARGUMENT, LAUNCH(self.put, ONE_THREAD, MEMORY(STRIDED(four, 8, 4)), value));
    MESSAGE_HAS("aligned to 16");
}

TEST(a_texture_lives_until_its_launch_has_run) {
    const gsh_kernel fetch = new_kernel("fetch");
    const gsh_stream busy = new_stream(GSH_STREAM_NON_BLOCKING);
    const gsh_view out = BUFFER(new_buffer(4), GSH_FLOAT32, 1);
    const float texels[] = {10, 20, 30};
    gsh_texture texture;
    OK(gsh_texture_upload(stream, AT(HOST(texels, GSH_FLOAT32, 3)), NULL, NULL, &texture));
    const gsh_argument image = ARGUMENT(TEXTURE, .handle = texture.id);
    REFUSED(GSH_TYPE_MISMATCH, LAUNCH(fetch, ONE_THREAD, image, image));
    MESSAGE_HAS("got a texture");
    stall(busy);
    OK(gsh_kernel_launch(busy, fetch, ONE_THREAD, ARGUMENTS(MEMORY(out), image)));
    OK(gsh_texture_release(texture));
    float got = 0;
    OK(copy(HOST(&got, GSH_FLOAT32, 1), out));
    ck_assert_float_eq(got, 20);
    REFUSED(GSH_INVALID_HANDLE, LAUNCH(fetch, ONE_THREAD, MEMORY(out), image));
}

TEST(another_devices_buffer_or_stream_is_refused) {
    const gsh_stream other = other_stream();
    if (!other.id)
        return;
    const gsh_kernel add = new_kernel("add");
    const gsh_view far = line_in(new_buffer_on(other, GSH_MEMORY_POOLED, LINE_BYTES));
    REFUSED(GSH_WRONG_DEVICE, LAUNCH(add, &over_line, MEMORY(far), INTEGER(1)));
    MESSAGE_HAS("argument 1");
    REFUSED(GSH_WRONG_DEVICE, gsh_launch_run(other, new_addition(add, new_line(0), 1)));
    MESSAGE_HAS("the stream is on");
}

TEST(a_value_in_a_field_that_its_kind_does_not_read_is_refused) {
    const probe self = new_probe("put<double>");
    const struct {
        gsh_argument slip;
        const char *words;
    } cases[] = {
        {ARGUMENT(UNSIGNED, .integer = 6), "`integer` is set, which kind GSH_ARGUMENT_UNSIGNED"},
        {ARGUMENT(REAL, .integer = 2), "`integer`"},
        {ARGUMENT(INTEGER, .real = 2), "`real`"},
        {ARGUMENT(INTEGER, .dtype = GSH_INT8), "`dtype`"},
        {ARGUMENT(REAL, .data = &(double){2}), "`data`"},
        {{.handle = self.out.id}, "`handle` is set, which kind GSH_ARGUMENT_NULL"}};
    for (int i = 0; i < COUNT(cases); i++) {
        REFUSED(GSH_INVALID_ARGUMENT, put(self, cases[i].slip));
        MESSAGE_HAS(cases[i].words);
    }
}
