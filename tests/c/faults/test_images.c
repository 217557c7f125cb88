/* Faults in arrays, textures, surfaces and resampling. */
#include "sweep.h"

#include <math.h>

enum { HEIGHT = 5, WIDTH = 8, TEXELS = HEIGHT * WIDTH };

static gsh_view image_at(const float *texels) {
    return HOST(texels, GSH_FLOAT32, HEIGHT, WIDTH);
}

static gsh_view ramp(void) {
    static float texels[3 * TEXELS];
    for (int i = 0; i < COUNT(texels); i++)
        texels[i] = (float)i;
    return image_at(texels);
}

static void expect_ramp(const float *got, int count) {
    double worst = 0;
    for (int i = 0; i < count; i++)
        worst += fabs((double)got[i] - i);
    ck_assert_double_lt(worst, 1e-2);
}

/* Three channels are padded on the way. */
SWEEP_EACH(an_array_is_written_and_read_from_the_host_and_from_buffers, 2) {
    const gsh_array_desc desc = {sizeof desc, .channels = _i ? 3 : 1};
    const gsh_view host =
        in_host(ramp().host, dense(GSH_FLOAT32, 2 + _i, INDICES(HEIGHT, WIDTH, 3)));
    const gsh_view between = make_buffer(stream, GSH_MEMORY_POOLED, host);
    const gsh_stream other = make_stream(0);
    float got[3 * TEXELS] = {0};
    gsh_array first, second;
    MAKE(first, gsh_array_create(stream, &host, &desc, &first));
    MAKE(second, gsh_array_allocate(stream, GSH_FLOAT32, host.ndim, host.shape, &desc, &second));
    DO(gsh_array_read(other, first, NULL, &between));
    DO(gsh_array_release(first));
    DO(gsh_array_write(other, second, NULL, &between));
    DO(gsh_array_read(stream, second, NULL, AT(in_host(got, host))));
    expect_ramp(got, desc.channels * TEXELS);
    DO(gsh_array_release(second));
    DO(gsh_stream_release(other));
    release(between);
}

SWEEP_EACH(host_data_is_converted_on_its_way_to_an_array, 2) {
    const gsh_array_desc desc = {sizeof desc, .channels = _i ? 3 : 1};
    const gsh_view shape = dense(GSH_FLOAT32, 2 + _i, INDICES(HEIGHT, WIDTH, 3));
    int16_t whole[3 * TEXELS];
    float got[3 * TEXELS] = {0};
    const gsh_view narrow = in_host(whole, dense(GSH_INT16, shape.ndim, shape.shape));
    gsh_array array;
    MAKE(array, gsh_array_allocate(stream, GSH_FLOAT32, shape.ndim, shape.shape, &desc, &array));
    DO(gsh_view_convert(stream, &narrow, AT(in_host(ramp().host, shape)), NULL));
    DO(gsh_array_convert(stream, array, NULL, &narrow, NULL));
    DO(gsh_array_read(stream, array, NULL, AT(in_host(got, shape))));
    expect_ramp(got, desc.channels * TEXELS);
    DO(gsh_array_release(array));
}

static void read_texture(gsh_texture texture) {
    const float point[] = {2.5F, 3.5F};
    float value = 0, got[TEXELS] = {0};
    DO(gsh_texture_sample(stream, texture, AT(HOST(point, GSH_FLOAT32, 1, 2)),
                          AT(HOST(&value, GSH_FLOAT32, 1))));
    ck_assert_float_eq(value, 3 * WIDTH + 2);
    const gsh_view out = make_buffer(stream, GSH_MEMORY_POOLED, ramp());
    DO(gsh_texture_resample(stream, texture, (const double[]){1, 0, 0, 1}, NULL, &out));
    DO(gsh_texture_transform(stream, texture, AT(HOST(((int32_t[]){1, 1}), GSH_INT32, 2)), NULL,
                             GSH_AXES_FORTRAN, &out));
    DO(gsh_texture_release(texture));
    DO(copy(image_at(got), out));
    expect_ramp(got, TEXELS);
    release(out);
}

SWEEP(a_texture_and_a_surface_share_an_array) {
    const gsh_array_desc writable = {sizeof writable, .writable = 1};
    const gsh_texture_desc linear = {sizeof linear, .filter = GSH_FILTER_LINEAR};
    gsh_texture uploaded, second;
    gsh_surface surface;
    gsh_array array, again;
    MAKE(uploaded, gsh_texture_upload(stream, AT(ramp()), &writable, &linear, &uploaded));
    MAKE(array, gsh_texture_get_array(uploaded, &array));
    MAKE(surface, gsh_surface_create(array, &surface));
    MAKE(again, gsh_surface_get_array(surface, &again));
    MAKE(second, gsh_texture_create(again, NULL, &second));
    DO(gsh_array_release(array));
    DO(gsh_array_release(again));
    DO(gsh_surface_release(surface));
    read_texture(uploaded);
    read_texture(second);
}

SWEEP(a_texture_reads_a_pitched_buffer) {
    gsh_view pitched = {.struct_size = sizeof pitched};
    gsh_texture texture;
    MAKE(pitched.buffer,
         gsh_view_allocate_pitched(stream, GSH_FLOAT32, 2, INDICES(HEIGHT, WIDTH), NULL, &pitched));
    DO(copy(pitched, ramp()));
    MAKE(texture, gsh_texture_wrap(&pitched, 1, NULL, &texture));
    release(pitched);
    read_texture(texture);
}

SWEEP_EACH(data_is_resampled_by_a_matrix_and_at_coordinates, 3) {
    const int32_t order = (const int32_t[]){0, 1, 3}[_i];
    const gsh_resample_desc desc = {sizeof desc, .mode = GSH_EXTEND_NEAREST};
    float got[TEXELS] = {0};
    int32_t places[2][TEXELS];
    for (int i = 0; i < TEXELS; i++) {
        places[0][i] = i / WIDTH;
        places[1][i] = i % WIDTH;
    }
    const gsh_view between = make_buffer(stream, GSH_MEMORY_POOLED, ramp());
    DO(gsh_view_affine_transform(stream, AT(ramp()), (const double[]){1, 0, 0, 1}, NULL, order,
                                 &desc, &between));
    DO(gsh_view_transform(stream, AT(ramp()), AT(HOST(((int32_t[]){1, 1}), GSH_INT32, 2)), NULL,
                          GSH_AXES_C, order, &desc, &between));
    DO(gsh_view_map_coordinates(stream, &between, AT(HOST(places, GSH_INT32, 2, HEIGHT, WIDTH)),
                                order, &desc, AT(image_at(got))));
    expect_ramp(got, TEXELS);
    release(between);
}

/* Each gives back the middle row of the ramp: a sum, a median, and a least of another type. */
SWEEP_EACH(an_image_is_filtered_with_a_footprint, 3) {
    const gsh_filter_desc desc = {
        sizeof desc,
        .kind = (const int32_t[]){GSH_APPLY_CORRELATE, GSH_APPLY_MEDIAN, GSH_APPLY_MINIMUM}[_i],
        .mode = {GSH_EXTEND_NEAREST, GSH_EXTEND_NEAREST}};
    const double windows[3][5] = {{0.25, 0, 0.5, 0, 0.25}, {1, 0, 1, 0, 1}, {0, 0, 1, 0, 1}};
    const gsh_view between = make_buffer(stream, GSH_MEMORY_POOLED, ramp());
    double got[HEIGHT][WIDTH] = {0};
    DO(gsh_view_copy(stream, &between, AT(ramp())));
    DO(gsh_view_filter(stream, &between, AT(HOST(windows[_i], GSH_FLOAT64, 5, 1)), &desc,
                       AT(HOST(got, GSH_FLOAT64, HEIGHT, WIDTH))));
    for (int i = 0; i < WIDTH; i++)
        ck_assert_double_eq(got[2][i], 2 * WIDTH + i);
    release(between);
}

/* A ramp is its own smoothing, and its slopes are WIDTH and 1. */
SWEEP_EACH(an_image_is_filtered_axis_by_axis, 4) {
    const gsh_filter_desc descs[] = {
        {sizeof descs[0], GSH_APPLY_GAUSSIAN, .isotropic = 1, .sigma = {1}, .size = {3}},
        {sizeof descs[0], GSH_APPLY_GAUSSIAN_LAPLACE, .isotropic = 1, .sigma = {0.1}},
        {sizeof descs[0], GSH_APPLY_CONVOLVE_1D, .axis_count = 1, .axes = {-1}},
        {sizeof descs[0], GSH_APPLY_UNIFORM, .mode = {0, GSH_EXTEND_WRAP}, .size = {1, 4096}}};
    static double weights[301][2] = {[150] = {2, 1}};
    /* With a radius of 0, a second derivative is the value times -1 / sigma^2. */
    const double middle = 2 * WIDTH + 3;
    const double expected[] = {middle, -200 * middle, 2 * middle, middle + 0.5};
    double got[HEIGHT][WIDTH][2] = {0};
    DO(gsh_view_filter(stream, AT(ramp()), _i == 2 ? AT(HOST(weights, GSH_COMPLEX128, 301)) : NULL,
                       &descs[_i], AT(HOST(got, GSH_COMPLEX128, HEIGHT, WIDTH))));
    ck_assert_double_eq_tol(got[2][3][0], expected[_i], 1e-9);
    ck_assert_double_eq(got[2][3][1], _i == 2 ? middle : 0);
}

SWEEP(data_is_zoomed_shifted_and_turned_from_its_coefficients) {
    const gsh_resample_desc filtered = {sizeof filtered, GSH_EXTEND_MIRROR,
                                        .flags = GSH_RESAMPLE_NO_PREFILTER};
    float got[TEXELS] = {0};
    const gsh_view between = make_buffer(stream, GSH_MEMORY_POOLED, ramp());
    DO(gsh_view_shift(stream, AT(ramp()), (const double[]){0.5, 0.5}, 3, NULL, &between));
    DO(gsh_view_rotate(stream, AT(ramp()), 180, 0, 1, 3, NULL, &between));
    DO(gsh_view_spline_filter(stream, AT(ramp()), 3, 2, NULL, &between));
    DO(gsh_view_zoom(stream, &between, 2, &filtered, AT(image_at(got))));
    expect_ramp(got, TEXELS);
    release(between);
}

static gsh_status count_reports(void *count, double done) {
    *(int *)count += done >= 0 && done < 1;
    return GSH_OK;
}

/* On the CPU device, since the lanes of a GPU would reach a fault in no fixed order. */
SWEEP_EACH(data_that_does_not_fit_is_replaced_in_tiles, 2) {
    enum { LENGTH = 120 };
    float line[LENGTH], places[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        line[i] = places[i] = (float)(LENGTH - 1 - i);
    int reports = 0;
    const gsh_resample_desc desc = {sizeof desc, .progress = count_reports,
                                    .progress_context = &reports};
    const gsh_view data = HOST(line, GSH_FLOAT32, LENGTH);
    gsh_device cpu;
    gsh_stream on;
    OK(gsh_device_find("cpu", &cpu));
    OK(gsh_device_get_stream(cpu, &on));
    gsh_memory_stats before = {.struct_size = sizeof before};
    OK(gsh_device_get_memory_stats(cpu, &before));
    OK(gsh_device_set_memory_limit(cpu, before.live_bytes + (int64_t)sizeof line - 1));
    if (_i)
        DO(gsh_view_map_coordinates(on, &data, AT(HOST(places, GSH_FLOAT32, 1, LENGTH)), 0, &desc,
                                    &data));
    else
        DO(gsh_view_affine_transform(on, &data, (const double[]){-1}, (const double[]){LENGTH - 1},
                                     0, &desc, &data));
    OK(gsh_device_set_memory_limit(cpu, INT64_MAX));
    ck_assert_int_gt(reports, 1);
    expect_ramp(line, LENGTH);
}
