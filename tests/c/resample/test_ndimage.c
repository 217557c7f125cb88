#include "../suite.h"

#include <math.h>

enum { MODES = GSH_EXTEND_GRID_WRAP + 1 };

static const int32_t orders[] = {0, 1, 2, 3, 4, 5};
static const double identity[] = {1, 0, 0, 1};
static const float rows[] = {11, 12, 13, 21, 22, 23};

static gsh_resample_desc in_mode(int32_t mode, double cval) {
    return (gsh_resample_desc){sizeof(gsh_resample_desc), .mode = mode, .cval = {cval}};
}

TEST_EACH(each_mode_extends_an_axis_as_the_header_draws_it, MODES *COUNT(orders)) {
    static const int16_t line[] = {1, 2, 3, 4};
    static const int16_t expected[MODES][8] = {
        [GSH_EXTEND_CONSTANT] = {9, 9, 1, 2, 3, 4, 9, 9},
        [GSH_EXTEND_GRID_CONSTANT] = {9, 9, 1, 2, 3, 4, 9, 9},
        [GSH_EXTEND_NEAREST] = {1, 1, 1, 2, 3, 4, 4, 4},
        [GSH_EXTEND_MIRROR] = {3, 2, 1, 2, 3, 4, 3, 2},
        [GSH_EXTEND_REFLECT] = {2, 1, 1, 2, 3, 4, 4, 3},
        [GSH_EXTEND_WRAP] = {2, 3, 1, 2, 3, 4, 2, 3},
        [GSH_EXTEND_GRID_WRAP] = {3, 4, 1, 2, 3, 4, 1, 2}};
    const gsh_resample_desc desc = in_mode(_i % MODES, 9);
    int16_t result[8] = {0};
    OK(gsh_view_affine_transform(stream, AT(HOST(line, GSH_INT16, 4)), identity, &(double){-2},
                                 orders[_i / MODES], &desc, AT(HOST(result, GSH_INT16, 8))));
    SAME_BYTES(result, expected[desc.mode], sizeof result);
}

/* The extents give the prefilter short lines, whole chunks and part of one. */
TEST_EACH(a_spline_passes_through_its_samples, MODES * 2) {
    enum { PLANES = 3, ROWS = 101, COLUMNS = 37, VOXELS = PLANES * ROWS * COLUMNS };
    static const double flip[] = {1, 0, 0, 0, 1, 0, 0, 0, -1}, offset[] = {0, 0, COLUMNS - 1};
    const gsh_resample_desc desc = in_mode(_i % MODES, 0);
    const bool doubles = _i >= MODES;
    uint8_t *volume = new_host(VOXELS);
    void *result = new_host((int64_t)VOXELS * 8);
    for (int i = 0; i < VOXELS; i++)
        volume[i] = (uint8_t)(i * i % 251);
    OK(gsh_view_affine_transform(
        stream, AT(HOST(volume, GSH_UINT8, PLANES, ROWS, COLUMNS)), flip, offset, 3, &desc,
        AT(HOST(result, doubles ? GSH_FLOAT64 : GSH_FLOAT32, PLANES, ROWS, COLUMNS))));
    int wrong = 0;
    for (int i = 0; i < VOXELS; i++) {
        const double value = doubles ? ((double *)result)[i] : ((float *)result)[i];
        const double error = value - volume[i + COLUMNS - 1 - 2 * (i % COLUMNS)];
        wrong += !(fabs(error) <= 250 * (doubles ? 1e-10 : 1e-4));
    }
    ck_assert_int_eq(wrong, 0);
}

TEST(without_the_prefilter_an_impulse_gives_the_b_spline) {
    const double impulse[] = {0, 0, 48, 0, 0}, points[] = {0.5, 1, 1.5, 2};
    const double expected[] = {1, 8, 23, 32};
    const gsh_resample_desc desc = {sizeof desc, .flags = GSH_RESAMPLE_NO_PREFILTER};
    double result[4] = {0};
    OK(gsh_view_map_coordinates(stream, AT(HOST(impulse, GSH_FLOAT64, 5)),
                                AT(HOST(points, GSH_FLOAT64, 1, 4)), 3, &desc,
                                AT(HOST(result, GSH_FLOAT64, 4))));
    for (int i = 0; i < COUNT(result); i++)
        ck_assert_double_eq_tol(result[i], expected[i], 1e-12);
}

TEST(a_buffer_is_transposed_in_place_with_no_offset_and_no_descriptor) {
    const float columns[] = {11, 21, 12, 22, 13, 23};
    const double swap[] = {0, 1, 1, 0};
    float result[6] = {0};
    const gsh_buffer memory = new_buffer(sizeof rows);
    const gsh_view before = BUFFER(memory, GSH_FLOAT32, 2, 3);
    const gsh_view after = BUFFER(memory, GSH_FLOAT32, 3, 2);
    OK(copy(before, HOST(rows, GSH_FLOAT32, 2, 3)));
    OK(gsh_view_affine_transform(new_stream(0), &before, swap, NULL, 1, NULL, &after));
    OK(copy(HOST(result, GSH_FLOAT32, 3, 2), after));
    SAME_BYTES(result, columns, sizeof columns);
}

TEST(each_part_of_complex_data_has_its_own_cval) {
    const float line[] = {1, 10, 3, 30}, points[] = {0.5F, 2}, expected[] = {2, 20, -4, -5};
    const gsh_resample_desc desc = {sizeof desc, .cval = {-4, -5}};
    float result[4] = {0};
    OK(gsh_view_map_coordinates(stream, AT(HOST(line, GSH_COMPLEX64, 2)),
                                AT(HOST(points, GSH_FLOAT32, 1, 2)), 1, &desc,
                                AT(HOST(result, GSH_COMPLEX64, 2))));
    SAME_BYTES(result, expected, sizeof expected);
}

TEST(a_label_and_a_cval_keep_all_their_bits) {
    const int64_t labels[] = {INT64_MAX - 1, INT64_MIN + 1};
    const int64_t expected[] = {INT64_MIN + 3, INT64_MAX - 1, INT64_MIN + 1};
    gsh_resample_desc desc = {sizeof desc, .cval = {-0x1p63}, .cval_magnitude = INT64_MAX - 2};
    int64_t result[3] = {0};
    const gsh_view input = HOST(labels, GSH_INT64, 2), out = HOST(result, GSH_INT64, 3);
    OK(gsh_view_affine_transform(stream, &input, identity, &(double){-1}, 0, &desc, &out));
    SAME_BYTES(result, expected, sizeof expected);
    desc.cval[0] = 0;
    REFUSED(GSH_INVALID_ARGUMENT,
            gsh_view_affine_transform(stream, &input, identity, NULL, 0, &desc, &out));
    MESSAGE_HAS("cval_magnitude");
}

TEST(a_nan_in_a_spline_stays_where_it_was) {
    const float line[] = {1, 2, NAN, 4, 5};
    float result[5] = {0};
    OK(gsh_view_affine_transform(stream, AT(HOST(line, GSH_FLOAT32, 5)), identity, NULL, 3, NULL,
                                 AT(HOST(result, GSH_FLOAT32, 5))));
    for (int i = 0; i < COUNT(line); i++)
        ck_assert(isnan(line[i]) ? isnan(result[i]) : fabsf(result[i] - line[i]) < 1e-5F);
}

TEST(a_last_row_may_hold_rounding_but_no_perspective) {
    const double slight[] = {1e-11, 0, 1};
    OK(gsh_affine_check_last_row(2, slight, INDICES(10, 10000)));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_affine_check_last_row(2, slight, INDICES(10000, 10)));
    MESSAGE_HAS("[1e-11, 0, 1]");
    REFUSED(GSH_INVALID_ARGUMENT,
            gsh_affine_check_last_row(1, (const double[]){NAN, 1e300}, INDICES(1)));
    REFUSED(GSH_SHAPE_MISMATCH, gsh_affine_check_last_row(-1, slight, INDICES(1)));
}

TEST(a_quarter_turn_takes_the_lower_axis_towards_the_higher) {
    int64_t shape[2];
    int16_t result[6] = {0};
    OK(gsh_resample_rotated_shape(2, INDICES(2, 3), 90, 1, 0, shape));
    OK(gsh_view_rotate(stream, AT(HOST(rows, GSH_FLOAT32, 2, 3)), 90, 1, 0, 3, NULL,
                       AT(HOST(result, GSH_INT16, shape[0], shape[1]))));
    SAME_BYTES(result, ((int16_t[]){13, 23, 12, 22, 11, 21}), sizeof result);
}

TEST(a_zoom_takes_its_factors_from_the_output) {
    const gsh_resample_desc edges = {sizeof edges, GSH_EXTEND_NEAREST,
                                     .flags = GSH_RESAMPLE_GRID_MODE};
    int64_t shape[2];
    float result[6] = {0};
    OK(gsh_resample_zoomed_shape(2, INDICES(1, 3), (const double[]){1, 1.5}, shape));
    SAME_BYTES(shape, INDICES(1, 4), sizeof shape);
    const gsh_view input = HOST(rows, GSH_FLOAT32, 3);
    OK(gsh_view_zoom(stream, &input, 1, NULL, AT(HOST(result, GSH_FLOAT32, 5))));
    SAME_BYTES(result, ((float[]){11, 11.5F, 12, 12.5F, 13, 0}), sizeof result);
    OK(gsh_view_zoom(stream, &input, 1, &edges, AT(HOST(result, GSH_FLOAT32, 6))));
    SAME_BYTES(result, ((float[]){11, 11.25F, 11.75F, 12.25F, 12.75F, 13}), sizeof result);
    REFUSED(GSH_SHAPE_MISMATCH,
            gsh_view_zoom(stream, &input, 1, NULL, AT(HOST(result, GSH_FLOAT32, 2, 3))));
    REFUSED(GSH_INVALID_ARGUMENT,
            gsh_view_shift(stream, &input, identity, 1, &edges, AT(HOST(result, GSH_FLOAT32, 3))));
}

TEST(a_refused_resampling_names_its_cause_and_writes_nothing) {
    const float zeros[6] = {0};
    float result[6] = {0};
    const gsh_view input = HOST(rows, GSH_FLOAT32, 2, 3), out = HOST(result, GSH_FLOAT32, 2, 3);
    const gsh_resample_desc mode = in_mode(MODES, 0), flags = {sizeof flags, .flags = 2};
    REFUSED(GSH_INVALID_ARGUMENT,
            gsh_view_affine_transform(stream, &input, identity, NULL, 6, NULL, &out));
    MESSAGE_HAS("order 6");
    REFUSED(GSH_INVALID_ARGUMENT,
            gsh_view_affine_transform(stream, &input, identity, NULL, 1, &mode, &out));
    MESSAGE_HAS("GSH_EXTEND_");
    REFUSED(GSH_INVALID_ARGUMENT,
            gsh_view_affine_transform(stream, &input, identity, NULL, 1, &flags, &out));
    REFUSED(GSH_INVALID_ARGUMENT,
            gsh_view_affine_transform(stream, &input, NULL, NULL, 1, NULL, &out));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_view_map_coordinates(stream, &input, NULL, 1, NULL, &out));
    REFUSED(GSH_SHAPE_MISMATCH, gsh_view_map_coordinates(stream, &input, &input, 1, NULL, &out));
    MESSAGE_HAS("(2, 3)");
    SAME_BYTES(result, zeros, sizeof zeros);
}

TEST(resampling_refuses_the_buffer_of_another_device) {
    const gsh_stream other = other_stream();
    if (!other.id)
        return;
    const gsh_view foreign = BUFFER(new_buffer_on(other, GSH_MEMORY_POOLED, 24), GSH_FLOAT32, 2, 3);
    const gsh_view own = BUFFER(new_buffer(24), GSH_FLOAT32, 2, 3);
    REFUSED(GSH_WRONG_DEVICE,
            gsh_view_affine_transform(stream, &foreign, identity, NULL, 1, NULL, &own));
    REFUSED(GSH_WRONG_DEVICE,
            gsh_view_affine_transform(stream, &own, identity, NULL, 1, NULL, &foreign));
}
