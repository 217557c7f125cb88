/* Resampling, sorts and scans. */
#include "walk.h"

static const gsh_resample_desc *resample_desc(int32_t flags) {
    return DESC(gsh_resample_desc, choice(GSH_EXTEND_GRID_WRAP),
                bits((int32_t)random_below(flags + 1), flags), {real(2), real(0)});
}

static int32_t spline_order(void) {
    return choice(5);
}

static gsh_view volume(void) {
    const gsh_view shape = any_shape(real_dtype(), ANY_OF(int32_t, 1, 2, 3));
    if (is_empty(shape))
        may_fail();
    return shape;
}

MOVE(transform, 0) {
    const gsh_view input = volume(), out = volume();
    /* The map is long enough for a spoilt view with more axes. */
    judge(gsh_view_affine_transform(
        A(stream), view_of(input, INPUT), pointer(reals(GSH_MAX_NDIM * GSH_MAX_NDIM)),
        chance(2) ? NULL : reals(GSH_MAX_NDIM), spline_order(),
        resample_desc(GSH_RESAMPLE_NO_PREFILTER), view_of(out, OUTPUT)));
}

MOVE(transform_by_views, 0) {
    const gsh_view input = volume(), out = volume();
    judge(gsh_view_transform(
        A(stream), view_of(input, INPUT), zeros(DENSE(real_dtype(), input.ndim, out.ndim)),
        chance(2) ? NULL
                  : given(in_host(room(LAYOUT_BYTES), DENSE(real_dtype(), input.ndim)), OPTIONAL),
        constant(GSH_AXES_C, GSH_AXES_FORTRAN), spline_order(),
        resample_desc(GSH_RESAMPLE_NO_PREFILTER), view_of(out, OUTPUT)));
}

MOVE(zoom, 0) {
    const gsh_view input = volume(), out = any_shape(real_dtype(), input.ndim);
    judge(gsh_view_zoom(A(stream), view_of(input, INPUT), spline_order(),
                        resample_desc(GSH_RESAMPLE_NO_PREFILTER), view_of(out, OUTPUT)));
}

MOVE(shift, 0) {
    const gsh_view shape = volume();
    judge(gsh_view_shift(A(stream), view_of(shape, INPUT), pointer(reals(GSH_MAX_NDIM)),
                         spline_order(), resample_desc(GSH_RESAMPLE_NO_PREFILTER),
                         view_of(shape, OUTPUT)));
}

MOVE(rotate, 0) {
    const gsh_view shape = volume();
    if (shape.ndim < 2)
        may_fail();
    judge(gsh_view_rotate(A(stream), view_of(shape, INPUT), real(30), constant(0, 2), 1,
                          spline_order(), resample_desc(GSH_RESAMPLE_NO_PREFILTER),
                          view_of(shape, OUTPUT)));
}

MOVE(spline_filter, 0) {
    const gsh_view shape = volume();
    judge(gsh_view_spline_filter(A(stream), view_of(shape, INPUT), spoils(WRONG) ? UINT32_MAX : 1,
                                 spline_order(), resample_desc(0), view_of(shape, OUTPUT)));
}

PLAIN_MOVE(0, gsh_resample_zoomed_shape, 1, pointer(INDICES(5)), pointer((const double[]){1.5}),
           pointer(room(sizeof(int64_t))))

PLAIN_MOVE(0, gsh_resample_rotated_shape, 2, pointer(INDICES(5, 7)), real(30), 0, 1,
           pointer(room(2 * sizeof(int64_t))))

static const gsh_number *some_numbers(int64_t count) {
    gsh_number *numbers = room(count * (int64_t)sizeof *numbers);
    for (int64_t i = 0; i < count; i++)
        numbers[i] = (gsh_number){real(1), real(0), real(0)};
    return pointer(numbers);
}

MOVE(convert_number, 0) {
    judge(gsh_number_convert(some_numbers(1), constant(any_dtype(), GSH_COMPLEX128),
                             pointer(room(16))));
}

MOVE(get_numbers, 0) {
    const int64_t n = 1 + random_below(9);
    judge(gsh_view_get_numbers(zeros(DENSE(any_dtype(), n)), size(n),
                               pointer(room(n * (int64_t)sizeof(gsh_number)))));
}

PLAIN_MOVE(0, gsh_resample_set_cval, pointer(SIZED(gsh_resample_desc)), some_numbers(1))

PLAIN_MOVE(0, gsh_texture_set_border, pointer(SIZED(gsh_texture_desc)), any_dtype(), 2,
           some_numbers(2), size(2))

MOVE(choose_stream, NEEDS(buffer)) {
    const uint64_t handles[] = {subject[KIND_buffer]->id, spoils(BAD_HANDLE) ? 0 : GOOD(stream).id};
    judge(gsh_stream_choose(pointer(handles), spoils(WRONG) ? -1 : 2, bits(0, GSH_CHOOSE_FOR_COPY),
                            room(sizeof(gsh_device)), chance(2) ? NULL : room(sizeof(gsh_stream))));
}

PLAIN_MOVE(0, gsh_affine_check_last_row, 1, pointer((const double[]){1e-17, 1}),
           pointer(INDICES(5)))

MOVE(map_coordinates, 0) {
    const gsh_view input = volume();
    const int64_t n = random_below(40);
    judge(gsh_view_map_coordinates(
        A(stream), view_of(input, INPUT), view_of(DENSE(real_dtype(), input.ndim, n), INPUT),
        spline_order(), resample_desc(GSH_RESAMPLE_NO_PREFILTER | GSH_RESAMPLE_ONE_BASED),
        view_of(DENSE(real_dtype(), n), OUTPUT)));
}

MOVE(filter, 0) {
    const gsh_view shape = any_shape(real_dtype(), ANY_OF(int32_t, 1, 2, 3));
    const int32_t kind = 1 + (int32_t)random_below(GSH_APPLY_PERCENTILE);
    const bool has_weights = kind <= GSH_APPLY_CONVOLVE;
    const bool is_gaussian = kind >= GSH_APPLY_GAUSSIAN && kind <= GSH_APPLY_GAUSSIAN_LAPLACE;
    const bool has_size = kind == GSH_APPLY_UNIFORM || kind >= GSH_APPLY_MINIMUM;
    const gsh_filter_desc *desc = DESC(
        gsh_filter_desc, constant(kind, GSH_APPLY_PERCENTILE), choice(GSH_AXES_FORTRAN), choice(1),
        1, {spoils(WRONG) ? GSH_MAX_NDIM + 1 : -1}, .mode = {choice(GSH_EXTEND_GRID_WRAP)},
        .size = {size(has_size ? 3 : 0)}, .origin = {spoils(WRONG) ? INT64_MIN : 0},
        .sigma = {spoils(WRONG) ? -1 : is_gaussian}, .cval = {real(2)});
    judge(gsh_view_filter(A(stream), view_of(shape, INPUT),
                          has_weights ? zeros(DENSE(real_dtype(), 3)) : NULL, desc,
                          view_of(retyped(shape, real_dtype()), OUTPUT)));
}

PLAIN_MOVE(0, gsh_filter_set_cval, pointer(SIZED(gsh_filter_desc)), some_numbers(1))

static gsh_view keys(void) {
    return any_shape(1 + (int32_t)random_below(GSH_FLOAT64), 1);
}

MOVE(sort, 0) {
    const gsh_view shape = keys();
    judge(gsh_view_sort(A(stream), view_of(shape, INPUT), choice(1), view_of(shape, OUTPUT)));
}

MOVE(argsort, 0) {
    const gsh_view shape = keys();
    judge(gsh_view_argsort(A(stream), view_of(shape, INPUT), choice(1), choice(1),
                           view_of(retyped(shape, GSH_INT64), OUTPUT)));
}

MOVE(sort_by_key, 0) {
    const gsh_view shape = keys(), values = retyped(shape, any_dtype());
    may_fail(); /* The outputs may share bytes. */
    judge(gsh_view_sort_by_key(A(stream), view_of(shape, INPUT), view_of(values, INPUT), choice(1),
                               view_of(shape, OUTPUT), view_of(values, OUTPUT)));
}

MOVE(search, 0) {
    const gsh_view shape = keys(), queries = any_shape(shape.dtype, (int32_t)random_below(4));
    judge(gsh_view_searchsorted(A(stream), view_of(shape, INPUT), view_of(queries, INPUT),
                                choice(1), choice(1), choice(1),
                                view_of(retyped(queries, GSH_INT64), OUTPUT)));
}

MOVE(search_numbers, 0) {
    const int64_t n = 1 + random_below(9);
    judge(gsh_view_search_numbers(A(stream), view_of(keys(), INPUT), some_numbers(n), 1,
                                  pointer(INDICES(size(n))), choice(1), choice(1), choice(1),
                                  view_of(DENSE(GSH_INT64, n), OUTPUT)));
}

MOVE(scan, 0) {
    const gsh_view shape = any_shape(real_dtype(), 1);
    judge(gsh_view_scan(A(stream), view_of(shape, INPUT), choice(GSH_SCAN_EXCLUSIVE),
                        view_of(shape, OUTPUT)));
}

MOVE(diff, 0) {
    const gsh_view shape = any_shape(real_dtype(), 1);
    const int64_t order = number(random_below(4)), n = shape.shape[0];
    judge(gsh_view_diff(
        A(stream), view_of(shape, INPUT), order,
        view_of(DENSE(shape.dtype, order >= 0 && order < n ? n - order : 0), OUTPUT)));
}

MOVE(diff_adjacent, 0) {
    const gsh_view shape = any_shape(real_dtype(), 1);
    judge(gsh_view_diff_adjacent(A(stream), view_of(shape, INPUT), view_of(shape, OUTPUT)));
}

PLAIN_MOVE(0, gsh_reduction_get_dtype, choice(GSH_REDUCE_NORM), constant(real_dtype(), LAST_DTYPE),
           OUT(int32_t))

MOVE(reduce, 0) {
    const gsh_view shape = any_shape(real_dtype(), (int32_t)random_below(4));
    const int32_t reduction = (int32_t)random_below(GSH_REDUCE_NORM + 1);
    int32_t result = 0;
    EXPECT(gsh_reduction_get_dtype(reduction, shape.dtype, &result) == GSH_OK);
    if (is_empty(shape) && (reduction == GSH_REDUCE_MIN || reduction == GSH_REDUCE_MAX))
        must_fail();
    judge(gsh_view_reduce(A(stream), view_of(shape, REDUCED), constant(reduction, GSH_REDUCE_NORM),
                          view_of(small_shape(result, 0), OUTPUT)));
}

MOVE(dot, 0) {
    const gsh_view shape = any_shape(real_dtype(), (int32_t)random_below(4));
    judge(gsh_view_dot(A(stream), view_of(shape, INPUT), view_of(shape, INPUT),
                       view_of(small_shape(shape.dtype, 0), OUTPUT)));
}
