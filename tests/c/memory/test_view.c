#include "../model.h"

#define DTYPE_ROW(constant, value, name, kind, size) {name, constant, size},
static const struct {
    const char *name;
    int32_t dtype, size;
} dtypes[] = {GSH_DTYPE_TABLE(DTYPE_ROW)};

TEST_EACH(an_element_type_has_the_name_and_size_of_its_row, COUNT(dtypes)) {
    char name[32];
    int64_t size = 0;
    ck_assert_int_eq(dtypes[_i].dtype, _i + 1);
    OK(gsh_dtype_get_name(dtypes[_i].dtype, name, sizeof name, NULL));
    OK(gsh_dtype_get_size(dtypes[_i].dtype, &size));
    ck_assert_str_eq(name, dtypes[_i].name);
    ck_assert_int_eq(size, dtypes[_i].size);
}

static const int32_t no_dtypes[] = {0, -1, LAST_DTYPE + 1, INT32_MAX, INT32_MIN};

TEST_EACH(a_number_that_is_no_element_type_is_refused, COUNT(no_dtypes)) {
    int32_t dtype = no_dtypes[_i];
    int64_t size = 0;
    REFUSED(GSH_INVALID_ARGUMENT, gsh_dtype_get_name(dtype, NULL, 0, &size));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_dtype_get_size(dtype, &size));
    REFUSED(GSH_INVALID_ARGUMENT, copy(BUFFER(new_buffer(16), dtype, 1), HOST(&size, dtype, 1)));
}

/* int32 views of a buffer of 96 bytes. */
static const struct {
    int64_t offset, shape[2], strides[2];
    bool fits;
} bounds[] = {
    {0, {4, 6}, {24, 4}, true},
    {1, {4, 6}, {24, 4}, false},
    {-1, {4, 6}, {24, 4}, false},
    {0, {4, 7}, {28, 4}, false},
    {92, {1, 1}, {4, 4}, true},
    {93, {1, 1}, {4, 4}, false},
    {96, {1, 1}, {4, 4}, false},
    {92, {4, 6}, {-24, -4}, true},
    {91, {4, 6}, {-24, -4}, false},
    {93, {4, 6}, {-24, -4}, false},
    {72, {4, 6}, {-24, 4}, true},
    {71, {4, 6}, {-24, 4}, false},
    {73, {4, 6}, {-24, 4}, false},
    {0, {2, 1}, {92, 4}, true},
    {0, {2, 1}, {93, 4}, false},
    {0, {1, 6}, {INT64_MAX, 4}, true},
    {0, {1, 6}, {INT64_MIN, 4}, true},
    {0, {2, 6}, {INT64_MAX, 4}, false},
    {0, {2, 6}, {INT64_MIN, 4}, false},
    {0, {5, 1}, {INT64_C(1) << 62, 4}, false},
    {INT64_MAX, {1, 2}, {8, 4}, false},
    {INT64_MIN, {1, 2}, {8, -4}, false},
    {0, {2, 2}, {INT64_MAX, INT64_MAX}, false},
};

TEST_EACH(a_view_may_touch_its_buffers_bounds_but_not_pass_them, COUNT(bounds)) {
    seed_random(_i);
    storage memory = new_storage(IN_POOLED, 96);
    int32_t values[32] = {0};
    gsh_view host = in_host(values, dense(GSH_INT32, 2, bounds[_i].shape));
    gsh_view view = in_storage(&memory, strided(host, bounds[_i].offset, bounds[_i].strides));
    if (bounds[_i].fits) {
        OK(copy(host, view));
        OK(copy(view, host));
    } else {
        REFUSED(GSH_OUT_OF_RANGE, copy(host, view));
        REFUSED(GSH_OUT_OF_RANGE, copy(view, host));
        REFUSED(GSH_OUT_OF_RANGE, gsh_view_fill(stream, &view, values));
    }
    check_storage(&memory, view, host);
}

TEST(a_view_of_a_slice_is_bounded_by_the_slice_and_not_its_parent) {
    gsh_buffer slice;
    OK(gsh_buffer_slice(new_buffer(1000), 100, 123, &slice));
    const uint8_t zero = 0;
    OK(gsh_view_fill(stream, AT(BUFFER(slice, GSH_UINT8, 123)), &zero));
    REFUSED(GSH_OUT_OF_RANGE, gsh_view_fill(stream, AT(BUFFER(slice, GSH_UINT8, 124)), &zero));
    MESSAGE_HAS("123");
    REFUSED(GSH_OUT_OF_RANGE,
            gsh_view_fill(stream, AT(STRIDED(BUFFER(slice, GSH_UINT8, 1), -1, 1)), &zero));
    OK(gsh_buffer_release(slice));
}

TEST(negative_and_overflowing_shapes_are_refused) {
    const int64_t big = INT64_C(1) << 32;
    const int64_t shapes[][2] = {{-1, 1},    {-1, -1},       {0, -1},       {INT64_MIN, 1},
                                 {big, big}, {big << 29, 1}, {INT64_MAX, 2}};
    double value = 0;
    gsh_buffer buffer = new_buffer(8);
    for (int i = 0; i < COUNT(shapes); i++) {
        gsh_view shape = dense(GSH_FLOAT64, 2, shapes[i]);
        REFUSED_SOMEHOW(copy(in_buffer(buffer, shape), in_host(&value, shape)));
        REFUSED_SOMEHOW(gsh_view_fill(stream, AT(in_host(&value, shape)), &value));
    }
}

TEST(a_view_has_zero_to_eight_axes) {
    int32_t sent = 7, received = 0;
    gsh_view scalar = in_buffer(new_buffer(4), dense(GSH_INT32, 0, NULL));
    OK(copy(scalar, in_host(&sent, dense(GSH_INT32, 0, NULL))));
    gsh_view deepest = BUFFER(scalar.buffer, GSH_INT32, 1, 1, 1, 1, 1, 1, 1, 1);
    OK(copy(HOST(&received, GSH_INT32, 1, 1, 1, 1, 1, 1, 1, 1), deepest));
    ck_assert_int_eq(received, 7);
    deepest.ndim = GSH_MAX_NDIM + 1;
    REFUSED_SOMEHOW(gsh_view_fill(stream, &deepest, &sent));
    MESSAGE_HAS("9");
    deepest.ndim = -1;
    REFUSED_SOMEHOW(gsh_view_fill(stream, &deepest, &sent));
}

TEST(a_view_needs_a_buffer_or_a_host_pointer_but_not_both) {
    int32_t value = 0;
    gsh_view good = BUFFER(new_buffer(4), GSH_INT32, 1);
    REFUSED(GSH_INVALID_ARGUMENT, copy(good, DENSE(GSH_INT32, 1)));
    REFUSED(GSH_INVALID_ARGUMENT, copy(DENSE(GSH_INT32, 1), good));
    REFUSED(GSH_INVALID_ARGUMENT, copy(good, in_host(&value, good)));
}

TEST(a_view_of_no_elements_needs_no_memory) {
    gsh_view nothing = DENSE(GSH_INT32, 3, 0, 5);
    OK(copy(nothing, nothing));
    OK(copy(in_buffer(new_buffer(0), nothing), nothing));
    OK(copy(nothing, in_buffer(new_buffer(0), nothing)));
    OK(gsh_view_fill(stream, &nothing, &(int32_t){1}));
    REFUSED(GSH_SHAPE_MISMATCH, copy(nothing, DENSE(GSH_INT32, 3, 5, 0)));
}

TEST(unequal_shapes_and_types_are_refused_by_name_and_change_nothing) {
    seed_random(0);
    storage memory = new_storage(IN_POOLED, 4 * 17 * 23);
    gsh_view target = in_storage(&memory, DENSE(GSH_FLOAT32, 17, 23));
    void *zeros = new_host(memory.nbytes);
    REFUSED(GSH_SHAPE_MISMATCH, copy(target, HOST(zeros, GSH_FLOAT32, 23, 17)));
    MESSAGE_HAS("17, 23");
    MESSAGE_HAS("23, 17");
    REFUSED(GSH_SHAPE_MISMATCH, copy(target, HOST(zeros, GSH_FLOAT32, 17 * 23)));
    REFUSED(GSH_SHAPE_MISMATCH, copy(target, HOST(zeros, GSH_FLOAT32, 17, 23, 1)));
    REFUSED(GSH_SHAPE_MISMATCH, copy(target, HOST(zeros, GSH_FLOAT32, 1, 23)));
    REFUSED(GSH_TYPE_MISMATCH, copy(target, HOST(zeros, GSH_INT32, 17, 23)));
    MESSAGE_HAS("float32");
    MESSAGE_HAS("int32");
    check_storage(&memory, target, target);
}

TEST(a_read_only_view_is_an_input_but_never_an_output) {
    int32_t value = 5;
    gsh_view host = HOST(&value, GSH_INT32, 1), buffer = BUFFER(new_buffer(4), GSH_INT32, 1);
    OK(copy(buffer, flagged(host, GSH_VIEW_READ_ONLY)));
    value = 6;
    REFUSED(GSH_READ_ONLY, copy(flagged(host, GSH_VIEW_READ_ONLY), buffer));
    ck_assert_int_eq(value, 6);
    REFUSED(GSH_READ_ONLY, copy(flagged(buffer, GSH_VIEW_READ_ONLY), host));
    REFUSED(GSH_READ_ONLY, gsh_view_fill(stream, AT(flagged(buffer, GSH_VIEW_READ_ONLY)), &value));
    OK(copy(host, flagged(buffer, GSH_VIEW_READ_ONLY)));
    ck_assert_int_eq(value, 5);
}

TEST(an_output_may_not_repeat_an_element) {
    const int32_t values[] = {1, 2, 3};
    gsh_buffer buffer = new_buffer(sizeof values);
    REFUSED_SOMEHOW(copy(STRIDED(BUFFER(buffer, GSH_INT32, 3), 0, 0), HOST(values, GSH_INT32, 3)));
    OK(copy(STRIDED(BUFFER(buffer, GSH_INT32, 1, 3), 0, 0, 4), HOST(values, GSH_INT32, 1, 3)));
}

TEST(null_views_and_elements_are_refused) {
    gsh_view view = BUFFER(new_buffer(4), GSH_INT32, 1);
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_copy(stream, NULL, &view));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_copy(stream, &view, NULL));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_fill(stream, NULL, &(int32_t){0}));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_fill(stream, &view, NULL));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_dtype_get_size(GSH_INT32, NULL));
}

TEST(a_forgotten_ndim_or_strided_flag_is_refused) {
    int32_t source[6] = {1, 2, 3, 4, 5, 6}, target[3] = {0};
    gsh_view column = HOST(source, GSH_INT32, 3), one = HOST(target, GSH_INT32, 3);
    column.strides[0] = 8;
    REFUSED(GSH_INVALID_ARGUMENT, copy(one, column));
    MESSAGE_HAS("GSH_VIEW_STRIDED");
    one.ndim = 0;
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_fill(stream, &one, source));
    MESSAGE_HAS("set its ndim");
    ck_assert_int_eq(target[0], 0);
    column.strides[0] = 4;
    OK(copy(HOST(target, GSH_INT32, 3), column));
    SAME_BYTES(target, source, sizeof target);
}
