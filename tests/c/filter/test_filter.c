/* What C's callers alone can ask of a filter. */
#include "support.h"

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
    ck_assert_mem_eq(all, expected, sizeof expected);
    ck_assert_mem_eq(named, expected, sizeof expected);
    desc.axes[0] = 0;
    FAILS(filter(desc, NULL, named), GSH_OUT_OF_RANGE, "no axis 0");
}

TEST(one_entry_of_an_isotropic_filter_serves_for_every_axis) {
    float got[2][3];
    const gsh_filter_desc desc = {
        .kind = GSH_APPLY_MINIMUM, .isotropic = 1, .size = {3}, .mode = {GSH_EXTEND_NEAREST}};
    OK(filter(desc, NULL, got));
    const float expected[2][3] = {{1, 1, 2}, {1, 1, 2}};
    ck_assert_mem_eq(got, expected, sizeof expected);
}

TEST(a_filter_refuses_what_its_kind_does_not_take) {
    float got[2][3];
    FAILS(filter((gsh_filter_desc){0}, NULL, got), GSH_INVALID_ARGUMENT, "kind");
    FAILS(filter((gsh_filter_desc){.kind = GSH_APPLY_SOBEL, .sigma = {0, 1}}, NULL, got),
          GSH_INVALID_ARGUMENT, "sigma");
    FAILS(filter((gsh_filter_desc){.kind = GSH_APPLY_LAPLACE, .axes = {1}}, NULL, got),
          GSH_INVALID_ARGUMENT, "axis_count");
    FAILS(
        filter((gsh_filter_desc){.kind = GSH_APPLY_GAUSSIAN}, AT(HOST(IMAGE, GSH_FLOAT32, 3)), got),
        GSH_INVALID_ARGUMENT, "weights");
    FAILS(filter((gsh_filter_desc){.kind = GSH_APPLY_CORRELATE_1D}, NULL, got),
          GSH_INVALID_ARGUMENT, "weights");
}
