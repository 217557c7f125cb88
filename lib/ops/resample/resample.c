/* The public calls of resample.h: their checks, and their maps. */
#include "affine.h"
#include "moves.h"
#include "spline.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/exact.h>
#include <base/float_modes.h>
#include <base/profile.h>
#include <base/text.h>
#include <kernels/covers.h>
#include <math.h>

static gsh_status check_order(int32_t order) {
    if (order >= 0 && order <= SPLINE_MAX_ORDER)
        return GSH_OK;
    return fail(GSH_INVALID_ARGUMENT,
                "order %d is not supported; use 0 (nearest), 1 (linear), or a spline's 2 to %d",
                order, SPLINE_MAX_ORDER);
}

static gsh_status check_axes(const span *given, const char *name) {
    if (given->ndim >= 1)
        return GSH_OK;
    return fail(GSH_SHAPE_MISMATCH, "%s has 0 dimensions, but resampling needs 1 or more", name);
}

COVERS(gsh_extend_constant, GSH_EXTEND_CONSTANT, GSH_EXTEND_GRID_WRAP)

static gsh_status check_data(const span *input, const span *out, const gsh_resample_desc *desc) {
    const char *type = dtype_of(input->dtype)->name;
    const bool is_complex = count_parts(input->dtype) == 2;
    if (count_parts(out->dtype) != count_parts(input->dtype))
        return fail(GSH_TYPE_MISMATCH, "input is %s, so the output must be %s, not %s", type,
                    is_complex ? "complex" : "real", dtype_of(out->dtype)->name);
    if (!is_complex && desc->cval[1] != 0)
        return fail(GSH_TYPE_MISMATCH, "cval is complex, %g%+gj, but input is %s", desc->cval[0],
                    desc->cval[1], type);
    if (desc->cval_magnitude && (double)desc->cval_magnitude != fabs(desc->cval[0]))
        return fail(
            GSH_INVALID_ARGUMENT,
            "cval_magnitude is %llu, but must be 0 or round to the magnitude of cval, %.17g",
            (unsigned long long)desc->cval_magnitude, desc->cval[0]);
    if (span_count(input) == 0 && span_count(out) > 0 && desc->mode != GSH_EXTEND_CONSTANT &&
        desc->mode != GSH_EXTEND_GRID_CONSTANT)
        return fail(GSH_INVALID_ARGUMENT,
                    "input has shape %s, and so no elements to extend; only the constant modes "
                    "take an empty input",
                    text_shape(input->ndim, input->shape).chars);
    return GSH_OK;
}

static gsh_status check_coordinates(const resampling *call) {
    const span *points = &call->points;
    if (count_parts(points->dtype) == 2)
        return fail(GSH_TYPE_MISMATCH, "coordinates is %s, but must be real",
                    dtype_of(points->dtype)->name);
    if (points->ndim < 2 || points->shape[0] != call->input.ndim)
        return fail(
            GSH_SHAPE_MISMATCH,
            "coordinates has shape %s, but needs a " BY_ORDER(
                "row", "column") " of points for each axis of input, as in " BY_ORDER("(%d, n)",
                                                                                      "(n, %d)"),
            text_shape(points->ndim, points->shape).chars, call->input.ndim, call->input.ndim);
    return span_expect_shape(&call->out, "output", points->ndim - 1, points->shape + 1);
}

/* `call` has the caller's own spans, and a map or points that have been checked. `flags` are those
 * that it takes beside NO_PREFILTER. */
static gsh_status resample(stream *queue, resampling *call, int32_t order,
                           const gsh_resample_desc *desc, int32_t flags) {
    gsh_resample_desc settings;
    TRY(READ_DESCRIPTOR(gsh_resample_desc, desc, &settings));
    TRY(check_choice("GSH_EXTEND_", settings.mode, GSH_EXTEND_GRID_WRAP));
    TRY(check_flags("gsh_resample_desc", settings.flags, GSH_RESAMPLE_NO_PREFILTER | flags));
    TRY(check_order(order));
    TRY(check_data(&call->input, &call->out, &settings));
    call->order = order;
    call->mode = settings.mode;
    call->prefilters = order > 1 && !(settings.flags & GSH_RESAMPLE_NO_PREFILTER);
    call->cval[0] = settings.cval[0];
    call->cval[1] = settings.cval[1];
    call->cval_magnitude = settings.cval_magnitude;
    if (settings.flags & GSH_RESAMPLE_ONE_BASED)
        for (int32_t axis = 0; axis < call->input.ndim; axis++)
            call->offset[axis] = -1;
    if (flags & GSH_RESAMPLE_GRID_MODE)
        move_zoom(call, settings.flags & GSH_RESAMPLE_GRID_MODE);
    call->watch = PROGRESS_OF(settings);
    return resampling_run_tiled(queue, call);
}

/* Declares `queue`, and `call` with the spans of the enclosing function's `input` and `out`. */
#define OPEN_CALL                                                                                  \
    DEFAULT_FLOAT_MODES;                                                                           \
    QUEUE(queue);                                                                                  \
    HELD span source = {0};                                                                        \
    HELD span target = {0};                                                                        \
    TRY(queue_open(stream, queue));                                                                \
    TRY(span_resolve(input, SPAN_INPUT, "input", &source));                                        \
    TRY(span_resolve(out, SPAN_OUTPUT, "output", &target));                                        \
    resampling call = {.input = source, .out = target}

static gsh_status transform(gsh_stream stream, const gsh_view *input, const given_map *form,
                            int32_t order, const gsh_resample_desc *desc, const gsh_view *out) {
    OPEN_CALL;
    TRY(check_axes(&source, "input"));
    TRY(check_axes(&target, "output"));
    affine map = {0};
    TRY(affine_read(form, source.ndim, target.ndim, target.shape, &map));
    memcpy(call.matrix, map.matrix, sizeof map.matrix);
    memcpy(call.offset, map.offset, sizeof map.offset);
    return resample(queue, &call, order, desc, 0);
}

gsh_status gsh_view_affine_transform(gsh_stream stream, const gsh_view *input, const double *matrix,
                                     const double *offset, int32_t order,
                                     const gsh_resample_desc *desc, const gsh_view *out) {
    PROFILED_CALL;
    REQUIRE(matrix);
    const given_map form = {.entries = matrix, .shifts = offset};
    return transform(stream, input, &form, order, desc, out);
}

gsh_status gsh_view_transform(gsh_stream stream, const gsh_view *input, const gsh_view *matrix,
                              const gsh_view *offset, int32_t axes, int32_t order,
                              const gsh_resample_desc *desc, const gsh_view *out) {
    PROFILED_CALL;
    const given_map form = {.matrix = matrix, .offset = offset, .axes = axes};
    return transform(stream, input, &form, order, desc, out);
}

gsh_status gsh_view_map_coordinates(gsh_stream stream, const gsh_view *input,
                                    const gsh_view *coordinates, int32_t order,
                                    const gsh_resample_desc *desc, const gsh_view *out) {
    OPEN_CALL;
    HELD span points = {0};
    TRY(span_resolve(coordinates, SPAN_INPUT, "coordinates", &points));
    TRY(check_axes(&source, "input"));
    call.points = points;
    TRY(check_coordinates(&call));
    return resample(queue, &call, order, desc, GSH_RESAMPLE_ONE_BASED);
}

gsh_status gsh_view_zoom(gsh_stream stream, const gsh_view *input, int32_t order,
                         const gsh_resample_desc *desc, const gsh_view *out) {
    OPEN_CALL;
    TRY(check_axes(&source, "input"));
    if (target.ndim != source.ndim)
        return fail(GSH_SHAPE_MISMATCH, "output has %d dimensions, but needs the %d of input",
                    target.ndim, source.ndim);
    return resample(queue, &call, order, desc, GSH_RESAMPLE_GRID_MODE);
}

gsh_status gsh_view_shift(gsh_stream stream, const gsh_view *input, const double *shift,
                          int32_t order, const gsh_resample_desc *desc, const gsh_view *out) {
    REQUIRE(shift);
    OPEN_CALL;
    TRY(check_axes(&source, "input"));
    TRY(span_expect_shape(&target, "output", source.ndim, source.shape));
    TRY(move_shift(&call, shift));
    return resample(queue, &call, order, desc, 0);
}

gsh_status gsh_view_rotate(gsh_stream stream, const gsh_view *input, double degrees, int32_t axis,
                           int32_t other_axis, int32_t order, const gsh_resample_desc *desc,
                           const gsh_view *out) {
    OPEN_CALL;
    TRY(move_rotate(&call, degrees, axis, other_axis));
    return resample(queue, &call, order, desc, 0);
}

gsh_status gsh_view_spline_filter(gsh_stream stream, const gsh_view *input, uint32_t axes,
                                  int32_t order, const gsh_resample_desc *desc,
                                  const gsh_view *out) {
    OPEN_CALL;
    gsh_resample_desc settings;
    TRY(READ_DESCRIPTOR(gsh_resample_desc, desc, &settings));
    TRY(check_flags("gsh_resample_desc", settings.flags, 0));
    TRY(span_expect_shape(&target, "output", source.ndim, source.shape));
    if (axes >> source.ndim)
        return fail(GSH_OUT_OF_RANGE, "axes has the bit of axis %d, but input has %d dimensions",
                    31 - __builtin_clz(axes), source.ndim);
    if (source.ndim == 0) {
        source.shape[0] = target.shape[0] = 1;
        source.strides[0] = dtype_of(source.dtype)->size;
        target.strides[0] = dtype_of(target.dtype)->size;
        source.ndim = target.ndim = 1;
    }
    call = (resampling){.input = source,
                        .out = target,
                        .spared = ~axes & ((1U << source.ndim) - 1),
                        .gives_coefficients = true};
    move_zoom(&call, false);
    /* With no margins, these two are what SciPy takes in their place. */
    settings.struct_size = sizeof settings;
    if (settings.mode == GSH_EXTEND_NEAREST)
        settings.mode = GSH_EXTEND_REFLECT;
    else if (settings.mode == GSH_EXTEND_GRID_CONSTANT)
        settings.mode = GSH_EXTEND_MIRROR;
    return resample(queue, &call, order, &settings, 0);
}

gsh_status gsh_resample_set_cval(gsh_resample_desc *desc, const gsh_number *value) {
    DEFAULT_FLOAT_MODES;
    REQUIRE(desc);
    REQUIRE(value);
    if (desc->struct_size <
        (int64_t)(offsetof(gsh_resample_desc, cval_magnitude) + sizeof desc->cval_magnitude))
        return fail(GSH_INVALID_ARGUMENT, "`desc` is too small; set its struct_size to its sizeof");
    if (exact_store(value, GSH_COMPLEX128, desc->cval) != GSH_OK)
        return fail(GSH_OUT_OF_RANGE, "cval is out of range for float64");
    uint64_t magnitude;
    const bool is_label = value->rest != 0 && exact_get_magnitude(value, &magnitude);
    desc->cval_magnitude = is_label ? magnitude : 0;
    return GSH_OK;
}
