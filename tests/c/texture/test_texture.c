#include "../image.h"

#include <math.h>

static const float ramp[] = {10, 20, 30, 40};

static gsh_texture_info texture_info(gsh_texture texture) {
    gsh_texture_info info = {.struct_size = sizeof info};
    OK(gsh_texture_get_info(texture, &info));
    return info;
}

static float sample_1d(gsh_texture texture, float x) {
    float value = NAN;
    OK(gsh_texture_sample(stream, texture, AT(HOST(&x, GSH_FLOAT32, 1, 1)),
                          AT(HOST(&value, GSH_FLOAT32, 1))));
    return value;
}

TEST(texel_centres_lie_at_halves) {
    gsh_view line = HOST(ramp, GSH_FLOAT32, 4);
    gsh_texture point = new_texture(line, (gsh_texture_desc){0});
    gsh_texture linear = new_texture(line, (gsh_texture_desc){.filter = GSH_FILTER_LINEAR});
    ck_assert_float_eq(sample_1d(point, 0.99F), 10);
    ck_assert_float_eq(sample_1d(point, 1), 20);
    ck_assert_float_eq(sample_1d(linear, 1.5F), 20);
    ck_assert_float_eq(sample_1d(linear, 2), 25);
    /* A weight of 1/1024 is less than half a step of 1/256. */
    ck_assert_float_eq(sample_1d(linear, 1.5F + 1.0F / 1024), 20);
}

TEST_EACH(fetches_follow_the_formula_of_each_mode_inside_and_outside, IMAGE_MODES) {
    enum { POINTS = 601 };
    image picture = new_image(_i);
    int ndim = picture.view.ndim;
    double indices[POINTS][3], columns[POINTS * 3];
    float values[POINTS] = {0};
    for (int i = 0; i < POINTS; i++) {
        for (int axis = 0; axis < ndim; axis++) {
            int64_t n = picture.view.shape[axis], margin = i % 2 ? 2 * n : 1;
            /* Odd sixteenths keep clear of the edges between texels, where rounding decides. */
            double x = (double)(2 * random_below(8 * (n + 2 * margin)) + 1 - 16 * margin) / 16;
            indices[i][axis] = x - 0.5;
            columns[i * ndim + ndim - 1 - axis] =
                picture.desc.coords == GSH_COORDS_NORMALIZED ? x / (double)n : x;
        }
    }
    OK(gsh_texture_sample(stream, picture.texture, AT(HOST(columns, GSH_FLOAT64, POINTS, ndim)),
                          AT(HOST(values, GSH_FLOAT32, POINTS))));
    for (int i = 0; i < POINTS; i++)
        check_fetch(&picture, indices[i], values[i]);
}

TEST_EACH(a_texture_describes_itself, IMAGE_MODES) {
    image picture = new_image(_i);
    gsh_texture_info info = texture_info(picture.texture);
    ck_assert_uint_eq(info.device.id, device.id);
    ck_assert_double_eq(info.scale, 1);
    ck_assert_int_eq(info.sample_dtype, GSH_FLOAT32);
    ck_assert_int_eq(info.ndim, picture.view.ndim);
    ck_assert_int_eq(info.filter, picture.desc.filter);
    ck_assert_int_eq(info.coords, picture.desc.coords);
    SAME_BYTES(info.address, picture.desc.address, sizeof info.address);
}

/* A type's lowest value, one in between, and its highest. */
static const struct {
    const void *texels;
    int32_t dtype;
    float values[3];
} integers[] = {
    {(const uint8_t[]){0, 51, 255}, GSH_UINT8, {0, 51, 255}},
    {(const int8_t[]){-128, -50, 127}, GSH_INT8, {-128, -50, 127}},
    {(const uint16_t[]){0, 40000, 65535}, GSH_UINT16, {0, 40000, 65535}},
    {(const int16_t[]){-32768, -1000, 32767}, GSH_INT16, {-32768, -1000, 32767}},
};

static gsh_texture integer_texture(int row, int32_t filter, int32_t read) {
    return new_texture(HOST(integers[row].texels, integers[row].dtype, 3),
                       (gsh_texture_desc){.filter = filter, .read = read});
}

TEST_EACH(a_point_filter_gives_integers_exactly, (2 * COUNT(integers))) {
    gsh_texture texture =
        integer_texture(_i / 2, GSH_FILTER_POINT, _i % 2 ? GSH_READ_ELEMENT : GSH_READ_AUTO);
    ck_assert_double_eq(texture_info(texture).scale, 1);
    for (int i = 0; i < 3; i++)
        ck_assert_float_eq(sample_1d(texture, (float)i + 0.5F), integers[_i / 2].values[i]);
}

TEST_EACH(normalized_integers_span_one_and_the_lowest_reads_as_the_next, COUNT(integers)) {
    const float *values = integers[_i].values;
    gsh_texture texture = integer_texture(_i, GSH_FILTER_POINT, GSH_READ_NORMALIZED);
    ck_assert_double_eq(texture_info(texture).scale, values[2]);
    ck_assert_float_eq(sample_1d(texture, 0.5F), values[0] < 0 ? -1 : 0);
    ck_assert_float_eq_tol(sample_1d(texture, 1.5F), values[1] / values[2], 1e-6F);
    ck_assert_float_eq(sample_1d(texture, 2.5F), 1);
}

TEST_EACH(filtered_integers_come_in_their_own_units_unless_asked_otherwise, COUNT(integers)) {
    const float *values = integers[_i].values;
    float halfway = (values[1] + values[2]) / 2, tolerance = (values[2] - values[1]) / 128;
    gsh_texture own = integer_texture(_i, GSH_FILTER_LINEAR, GSH_READ_AUTO);
    gsh_texture normalized = integer_texture(_i, GSH_FILTER_LINEAR, GSH_READ_NORMALIZED);
    float resampled = 0;
    OK(gsh_texture_resample(stream, own, &(double){1}, &(double){1.5},
                            AT(HOST(&resampled, GSH_FLOAT32, 1))));
    ck_assert_double_eq(texture_info(own).scale, values[2]);
    ck_assert_float_eq_tol(resampled, halfway, tolerance);
    ck_assert_float_eq_tol(sample_1d(own, 2), halfway, tolerance);
    ck_assert_float_eq_tol(sample_1d(normalized, 2) * values[2], halfway, tolerance);
}

TEST(float16_is_read_as_ieee_754_defines_it) {
    const uint16_t halves[] = {0x3C00, 0x4200, 0xC100, 0x7BFF, 0x0400, 0x0001, 0xFC00};
    const float values[] = {1, 3, -2.5F, 65504, 0x1p-14F, 0x1p-24F, -INFINITY};
    gsh_view line = HOST(halves, GSH_FLOAT16, COUNT(halves));
    gsh_texture texture = new_texture(line, (gsh_texture_desc){0});
    for (int i = 0; i < COUNT(halves); i++)
        ck_assert_float_eq(sample_1d(texture, (float)i + 0.5F), values[i]);
    texture = new_texture(line, (gsh_texture_desc){.filter = GSH_FILTER_LINEAR});
    ck_assert_float_eq(sample_1d(texture, 1), 2);
}

static const struct {
    int32_t dtype;
    gsh_texture_desc desc;
    const char *cause;
} ignored_settings[] = {
    {GSH_FLOAT32, {.address = {GSH_ADDRESS_WRAP}}, "wrap"},
    {GSH_FLOAT32, {.address = {GSH_ADDRESS_CLAMP, GSH_ADDRESS_MIRROR}}, "mirror"},
    {GSH_UINT8, {.filter = GSH_FILTER_LINEAR, .read = GSH_READ_ELEMENT}, "linear"},
    {GSH_FLOAT32, {.read = GSH_READ_NORMALIZED}, "float32"},
    {GSH_FLOAT16, {.read = GSH_READ_NORMALIZED}, "float16"},
    {GSH_INT32, {.read = GSH_READ_NORMALIZED}, "int32"},
    {GSH_FLOAT32, {.address = {0, GSH_ADDRESS_BORDER, GSH_ADDRESS_BORDER}}, "address[2]"},
    {GSH_FLOAT32, {.border = {1}}, "border"},
    {GSH_FLOAT32, {.address = {GSH_ADDRESS_BORDER}, .border = {1, 2}}, "border[1]"},
};

TEST_EACH(settings_that_cuda_would_ignore_are_refused_by_name, COUNT(ignored_settings)) {
    gsh_view square = HOST(ramp, ignored_settings[_i].dtype, 2, 2);
    gsh_texture_desc desc = ignored_settings[_i].desc;
    desc.struct_size = sizeof desc;
    gsh_texture created = {UINT64_MAX}, uploaded = {UINT64_MAX};
    REFUSED(GSH_INVALID_ARGUMENT, gsh_texture_create(new_array(square), &desc, &created));
    MESSAGE_HAS(ignored_settings[_i].cause);
    REFUSED(GSH_INVALID_ARGUMENT, gsh_texture_upload(stream, &square, NULL, &desc, &uploaded));
    ck_assert(!created.id && !uploaded.id);
}

TEST(one_address_mode_in_every_entry_suits_an_image_with_fewer_axes) {
    const gsh_texture_desc desc = {
        .address = {GSH_ADDRESS_BORDER, GSH_ADDRESS_BORDER, GSH_ADDRESS_BORDER}, .border = {-7}};
    gsh_texture texture = new_texture(HOST(ramp, GSH_FLOAT32, 4), desc);
    ck_assert_float_eq(sample_1d(texture, 0.5F), 10);
    ck_assert_float_eq(sample_1d(texture, -0.5F), -7);
}

TEST(a_border_colour_that_the_type_cannot_hold_is_refused) {
    static const struct {
        int32_t dtype;
        double colour;
    } misfits[] = {{GSH_UINT8, 256},   {GSH_UINT8, -1},     {GSH_INT16, 0.5},
                   {GSH_INT32, NAN},   {GSH_INT64, 0x1p63}, {GSH_UINT64, 0x1p64},
                   {GSH_FLOAT16, 1e5}, {GSH_FLOAT32, 1e39}};
    for (int i = 0; i < COUNT(misfits); i++) {
        const gsh_texture_desc desc = {.struct_size = sizeof desc,
                                       .address = {GSH_ADDRESS_BORDER},
                                       .border = {misfits[i].colour}};
        gsh_array array = new_array(HOST(ramp, misfits[i].dtype, 2));
        REFUSED_MAKING(GSH_OUT_OF_RANGE, gsh_texture, gsh_texture_create(array, &desc, &out));
        MESSAGE_HAS("border colour");
    }
}

TEST(a_write_to_the_array_shows_in_later_fetches_only) {
    gsh_texture texture = new_texture(HOST(ramp, GSH_FLOAT32, 4), (gsh_texture_desc){0});
    gsh_view earlier = BUFFER(new_buffer(sizeof ramp), GSH_FLOAT32, 4);
    float values[4] = {0};
    gsh_array array;
    uint64_t native = 0;
    OK(gsh_texture_resample(stream, texture, &(double){1}, NULL, &earlier));
    OK(gsh_texture_get_array(texture, &array));
    OK(gsh_array_write(stream, array, INDICES(2), AT(HOST(&(float){-1}, GSH_FLOAT32, 1))));
    OK(gsh_array_release(array));
    ck_assert_float_eq(sample_1d(texture, 2.5F), -1);
    OK(copy(HOST(values, GSH_FLOAT32, 4), earlier));
    SAME_BYTES(values, ramp, sizeof ramp);
    OK(gsh_texture_get_native(texture, &native));
    ck_assert_uint_ne(native, 0);
}

TEST_EACH(points_and_results_may_have_any_layout, ((IN_PINNED + 1) * (IN_PINNED + 1))) {
    enum { N = 37 };
    seed_random(_i);
    storage from = new_storage(_i % (IN_PINNED + 1), LAYOUT_BYTES);
    storage to = new_storage(_i / (IN_PINNED + 1), LAYOUT_BYTES);
    gsh_texture texture = new_texture(HOST(ramp, GSH_FLOAT32, 2, 2), (gsh_texture_desc){0});
    for (int round = 0; round < 8; round++) {
        float singles[N][2], expected[N];
        double doubles[N][2];
        for (int i = 0; i < N; i++) {
            int64_t x = random_below(2), y = random_below(2);
            doubles[i][0] = singles[i][0] = (float)x + 0.5F;
            doubles[i][1] = singles[i][1] = (float)y + 0.5F;
            expected[i] = ramp[2 * y + x];
        }
        gsh_view clean =
            round % 2 ? HOST(doubles, GSH_FLOAT64, N, 2) : HOST(singles, GSH_FLOAT32, N, 2);
        gsh_view points = random_output(clean), out = random_output(DENSE(GSH_FLOAT32, N));
        model_copy(from.expected, points, clean.host, clean);
        store_expected(&from);
        OK(gsh_texture_sample(stream, texture, AT(in_storage(&from, points)),
                              AT(in_storage(&to, out))));
        model_copy(to.expected, out, expected, DENSE(GSH_FLOAT32, N));
        check_storage(&to, out, points);
    }
}

TEST(results_may_overwrite_the_points) {
    enum { N = 100000 };
    float *values = new_host(4 * N);
    for (int i = 0; i < N; i++)
        values[i] = (float)(i % 4) + 0.5F;
    gsh_texture texture = new_texture(HOST(ramp, GSH_FLOAT32, 4), (gsh_texture_desc){0});
    gsh_buffer buffer = new_buffer(4 * N);
    gsh_view backwards = STRIDED(BUFFER(buffer, GSH_FLOAT32, N), 4 * N - 4, -4);
    gsh_view points = STRIDED(BUFFER(buffer, GSH_FLOAT32, N, 1), 4 * N - 4, -4, 4);
    OK(copy(backwards, HOST(values, GSH_FLOAT32, N)));
    OK(gsh_texture_sample(stream, texture, &points, AT(BUFFER(buffer, GSH_FLOAT32, N))));
    OK(copy(HOST(values, GSH_FLOAT32, N), BUFFER(buffer, GSH_FLOAT32, N)));
    for (int i = 0; i < N; i++)
        if (values[i] != ramp[i % 4])
            ck_abort_msg("point %d gave %g", i, values[i]);
}

TEST_EACH(wild_coordinates_give_a_value_within_the_datas_range, IMAGE_MODES) {
    const float wild[] = {NAN, INFINITY, -INFINITY, 3e38F, -3e38F, 0x1p31F, -0x1p31F, 0x1p63F};
    image picture = new_image(_i);
    float values[COUNT(wild)] = {0};
    gsh_view points = STRIDED(HOST(wild, GSH_FLOAT32, COUNT(wild), picture.view.ndim), 0, 4, 0);
    OK(gsh_texture_sample(stream, picture.texture, &points,
                          AT(HOST(values, GSH_FLOAT32, COUNT(wild)))));
    for (int i = 0; i < COUNT(wild); i++)
        ck_assert_msg(values[i] >= 0 && values[i] <= IMAGE_RANGE, "%g gave %g", wild[i], values[i]);
}

TEST(sample_refuses_points_and_results_that_do_not_fit) {
#define SAMPLE(points, out) gsh_texture_sample(stream, texture, AT(points), AT(out))
    gsh_texture texture = new_texture(HOST(ramp, GSH_FLOAT32, 2, 2), (gsh_texture_desc){0});
    float in[9] = {0}, values[6] = {0};
    gsh_view points = HOST(in, GSH_FLOAT32, 3, 2), out = HOST(values, GSH_FLOAT32, 3);
    OK(SAMPLE(DENSE(GSH_FLOAT32, 0, 2), DENSE(GSH_FLOAT32, 0)));
    REFUSED(GSH_SHAPE_MISMATCH, SAMPLE(HOST(in, GSH_FLOAT32, 3, 3), out));
    REFUSED(GSH_SHAPE_MISMATCH, SAMPLE(HOST(in, GSH_FLOAT32, 3), out));
    REFUSED(GSH_SHAPE_MISMATCH, SAMPLE(points, HOST(values, GSH_FLOAT32, 2)));
    REFUSED(GSH_SHAPE_MISMATCH, SAMPLE(points, HOST(values, GSH_FLOAT32, 3, 1)));
    REFUSED(GSH_TYPE_MISMATCH, SAMPLE(HOST(in, GSH_INT32, 3, 2), out));
    REFUSED(GSH_TYPE_MISMATCH, SAMPLE(points, HOST(values, GSH_FLOAT64, 3)));
    REFUSED(GSH_READ_ONLY, SAMPLE(points, flagged(out, GSH_VIEW_READ_ONLY)));
    REFUSED(GSH_OUT_OF_RANGE, SAMPLE(points, BUFFER(new_buffer(11), GSH_FLOAT32, 3)));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_texture_sample(stream, texture, NULL, &out));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_texture_sample(stream, texture, &points, NULL));
    if (other_stream().id) {
        gsh_buffer foreign = new_buffer_on(other_stream(), GSH_MEMORY_POOLED, 24);
        REFUSED(GSH_WRONG_DEVICE, gsh_texture_sample(other_stream(), texture, &points, &out));
        REFUSED(GSH_WRONG_DEVICE, SAMPLE(BUFFER(foreign, GSH_FLOAT32, 3, 2), out));
        REFUSED(GSH_WRONG_DEVICE, SAMPLE(points, BUFFER(foreign, GSH_FLOAT32, 3)));
    }
    ck_assert_float_eq(values[0], 0);
}
