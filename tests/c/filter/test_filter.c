/* What C's callers alone can ask of a filter. */
#include "../suite.h"

#include <math.h>

static const float IMAGE[2][3] = {{1, 2, 4}, {8, 16, 32}};

static gsh_status filter(gsh_filter_desc desc, const gsh_view *weights, float (*out)[3]) {
    desc.struct_size = sizeof desc;
    return gsh_view_filter(stream, AT(HOST(IMAGE, GSH_FLOAT32, 2, 3)), weights, &desc,
                           AT(HOST(out, GSH_FLOAT32, 2, 3)));
}

TEST(a_filter_counts_axes_as_fortran_does) {
    float named[2][3], all[2][3];
    gsh_filter_desc desc = {
        .kind = GSH_APPLY_MAXIMUM, .numbering = GSH_AXES_FORTRAN, .size = {3, 1}};
    OK(filter(desc, NULL, all));
    desc.axis_count = 1;
    desc.axes[0] = 1;
    OK(filter(desc, NULL, named));
    const float expected[2][3] = {{2, 4, 4}, {16, 32, 32}};
    SAME_BYTES(all, expected, sizeof expected);
    SAME_BYTES(named, expected, sizeof expected);
    desc.axes[0] = 0;
    REFUSED(GSH_OUT_OF_RANGE, filter(desc, NULL, named));
    MESSAGE_HAS("no axis 0");
}

TEST(one_entry_of_an_isotropic_filter_serves_for_every_axis) {
    float got[2][3];
    const gsh_filter_desc desc = {
        .kind = GSH_APPLY_MINIMUM, .isotropic = 1, .size = {3}, .mode = {GSH_EXTEND_NEAREST}};
    OK(filter(desc, NULL, got));
    const float expected[2][3] = {{1, 1, 2}, {1, 1, 2}};
    SAME_BYTES(got, expected, sizeof expected);
}

TEST(a_filter_refuses_what_its_kind_does_not_take) {
    float got[2][3];
    REFUSED(GSH_INVALID_ARGUMENT, filter((gsh_filter_desc){0}, NULL, got));
    MESSAGE_HAS("kind");
    REFUSED(GSH_INVALID_ARGUMENT,
            filter((gsh_filter_desc){.kind = GSH_APPLY_SOBEL, .sigma = {0, 1}}, NULL, got));
    MESSAGE_HAS("sigma");
    REFUSED(GSH_INVALID_ARGUMENT,
            filter((gsh_filter_desc){.kind = GSH_APPLY_LAPLACE, .axes = {1}}, NULL, got));
    MESSAGE_HAS("axis_count");
    REFUSED(GSH_INVALID_ARGUMENT, filter((gsh_filter_desc){.kind = GSH_APPLY_PREWITT},
                                         AT(HOST(IMAGE, GSH_FLOAT32, 3)), got));
    MESSAGE_HAS("weights");
    REFUSED(GSH_INVALID_ARGUMENT,
            filter((gsh_filter_desc){.kind = GSH_APPLY_CORRELATE_1D}, NULL, got));
    MESSAGE_HAS("weights");
}

TEST(a_gaussian_has_its_own_exponentials_or_the_callers) {
    float own[2][3] = {0}, given[2][3] = {0};
    const gsh_filter_desc desc = {.kind = GSH_APPLY_GAUSSIAN, .sigma = {0, 2}, .size = {0, 3}};
    OK(filter(desc, NULL, own));
    const double side = exp(-1.0 / 8), bells[] = {1, 1, 2, 1};
    ck_assert_double_eq_tol(own[0][1], (2 + 5 * side) / (1 + 2 * side), 1e-6);
    OK(filter(desc, AT(HOST(bells, GSH_FLOAT64, 4)), given));
    ck_assert_double_eq(given[0][1], 2.25);
    REFUSED(GSH_SHAPE_MISMATCH, filter(desc, AT(HOST(bells, GSH_FLOAT64, 3)), given));
    MESSAGE_HAS("weights");
}
