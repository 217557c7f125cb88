/* Selection, histograms, evenly spaced values, and work along an axis. */
#include "walk.h"

static int32_t any_axis(gsh_view shape) {
    return spoils(WRONG) ? ANY_OF(int32_t, -2, GSH_MAX_NDIM, INT32_MAX)
                         : (int32_t)random_below(shape.ndim);
}

static gsh_view lines(void) {
    return any_shape(real_dtype(), ANY_OF(int32_t, 1, 2, 3));
}

MOVE(sort_axis, 0) {
    const gsh_view shape = lines();
    judge(gsh_view_sort_axis(A(stream), view_of(shape, INPUT), choice(1), any_axis(shape),
                             view_of(shape, OUTPUT)));
}

MOVE(argsort_axis, 0) {
    const gsh_view shape = lines();
    if (is_empty(shape))
        may_fail(); /* A vast shape may overflow as int64. */
    judge(gsh_view_argsort_axis(A(stream), view_of(shape, INPUT), choice(1), choice(1),
                                any_axis(shape), view_of(retyped(shape, GSH_INT64), OUTPUT)));
}

MOVE(scan_axis, 0) {
    const gsh_view shape = lines();
    judge(gsh_view_scan_axis(A(stream), view_of(shape, INPUT), choice(GSH_SCAN_EXCLUSIVE),
                             any_axis(shape), view_of(shape, OUTPUT)));
}

MOVE(take, 0) {
    const int32_t dtype = any_dtype();
    const int64_t n = 1 + random_below(9), count = random_below(9);
    const gsh_view list = DENSE(ANY_OF(int32_t, GSH_INT8, GSH_UINT16, GSH_INT64), count);
    const bool is_noise = chance(2);
    if (is_noise)
        may_fail();
    judge(gsh_view_take(A(stream), view_of(DENSE(dtype, 3, n), INPUT),
                        is_noise ? view_of(list, INPUT) : zeros(list), spoils(WRONG) ? 2 : 1,
                        constant(GSH_AXES_C, GSH_AXES_FORTRAN),
                        view_of(DENSE(dtype, 3, count), OUTPUT)));
}

static const gsh_buffer_desc *result_desc(void) {
    return chance(2) ? NULL : DESC(gsh_buffer_desc, .label = label(), .reserved = reserved());
}

MOVE(compress, 0) {
    const int64_t n = random_below(20);
    judge(gsh_view_compress(LOCAL(stream), view_of(DENSE(any_dtype(), 3, n), INPUT),
                            view_of(DENSE(any_dtype(), n), INPUT), spoils(WRONG) ? 2 : 1,
                            result_desc(), new_view()));
}

MOVE(find_nonzero, 0) {
    judge(gsh_view_find_nonzero(LOCAL(stream), view_of(any_shape(any_dtype(), 2), INPUT), choice(1),
                                result_desc(), new_view()));
}

static const gsh_view *pair(double first, double last) {
    double *ends = room(LAYOUT_BYTES);
    ends[0] = real(first);
    ends[1] = real(last);
    return given(in_host(ends, DENSE(GSH_FLOAT64, 2)), INPUT);
}

MOVE(histogram, 0) {
    const int64_t bins = 1 + random_below(9);
    may_fail(); /* The values may not be finite, and the outputs may overlap. */
    judge(gsh_view_histogram(A(stream), view_of(lines(), INPUT),
                             chance(2) ? NULL : view_of(DENSE(real_dtype(), 2), INPUT | OPTIONAL),
                             view_of(DENSE(GSH_FLOAT64, bins + 1), OUTPUT),
                             view_of(DENSE(GSH_INT64, bins), OUTPUT)));
}

MOVE(histogram_between, 0) {
    judge(gsh_view_histogram_between(A(stream), view_of(lines(), INPUT), pair(-5, 99),
                                     view_of(DENSE(GSH_INT64, 1), OUTPUT)));
}

MOVE(arange, 0) {
    judge(gsh_view_arange(A(stream), pointer(&(gsh_number){.real = real(1)}),
                          pointer(&(gsh_number){.real = real(-2)}), view_of(lines(), OUTPUT)));
}

MOVE(linspace, 0) {
    judge(gsh_view_linspace(A(stream), pair(1, 99), choice(1), view_of(lines(), OUTPUT)));
}
