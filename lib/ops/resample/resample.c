/* The public calls of resample.h: their checks, and the order of the steps. */
#include "affine.h"
#include "spline.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/exact.h>
#include <base/float_modes.h>
#include <base/text.h>
#include <kernels/covers.h>
#include <math.h>
#include <ops/operand.h>

enum { CUBIC = 3, SCIPY_MAX_ORDER = 5 };

static gsh_status check_order(int32_t order) {
    if (order == 0 || order == 1 || order == CUBIC)
        return GSH_OK;
    return fail(order > 0 && order <= SCIPY_MAX_ORDER ? GSH_NOT_SUPPORTED : GSH_INVALID_ARGUMENT,
                "order %d is not supported; use 0 (nearest), 1 (linear) or 3 (cubic)", order);
}

static gsh_status check_axes(const span *given, const char *name) {
    if (given->ndim >= 1 && given->ndim <= SPLINE_MAX_NDIM)
        return GSH_OK;
    return fail(given->ndim ? GSH_NOT_SUPPORTED : GSH_SHAPE_MISMATCH,
                "%s has %d dimensions, with shape %s, but resampling supports 1 to %d", name,
                given->ndim, text_shape(given->ndim, given->shape).chars, SPLINE_MAX_NDIM);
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
        return fail(GSH_SHAPE_MISMATCH,
                    "coordinates has shape %s, but needs a row of points for each axis of input, "
                    "as in (%d, n)",
                    text_shape(points->ndim, points->shape).chars, call->input.ndim);
    return span_expect_shape(&call->out, "output", points->ndim - 1, points->shape + 1);
}

static spline_grid grid_of(const span *input, int32_t part) {
    spline_grid grid = {.data = part_data(input, part), .dtype = part_dtype(input->dtype)};
    int64_t stride = count_parts(input->dtype);
    for (int32_t axis = input->ndim - 1; axis >= 0; axis--) {
        grid.extent[axis] = input->shape[axis];
        grid.stride[axis] = stride;
        stride *= input->shape[axis];
    }
    return grid;
}

static gsh_status run_parts(stream *queue, const resampling *call, bool prefilters) {
    HELD span scratch = {0};
    if (prefilters)
        TRY(prefilter_allocate(queue, call, &scratch));
    for (int32_t part = 0; part < count_parts(call->input.dtype); part++) {
        const spline_grid samples = grid_of(&call->input, part);
        spline_grid grid = samples;
        if (prefilters)
            TRY(prefilter_run(queue, call, part, &scratch, &grid));
        TRY(interpolate_run(queue, call, part, &grid));
        if (prefilters && may_have_gaps(call, part))
            TRY(general_mark_gaps(queue, call, part, &samples, grid.survey));
    }
    return GSH_OK;
}

/* `given` has the caller's own spans, and a map or points that have been checked. */
static gsh_status resample(stream *queue, const resampling *given, int32_t order,
                           const gsh_resample_desc *desc) {
    gsh_resample_desc settings;
    TRY(READ_DESCRIPTOR(gsh_resample_desc, desc, &settings));
    TRY(check_choice("GSH_EXTEND_", settings.mode, GSH_EXTEND_GRID_WRAP));
    const int32_t points_flags = given->points.ndim ? GSH_RESAMPLE_ONE_BASED : 0;
    TRY(check_flags("gsh_resample_desc", settings.flags, GSH_RESAMPLE_NO_PREFILTER | points_flags));
    TRY(check_order(order));
    TRY(check_data(&given->input, &given->out, &settings));

    HELD span input = {0};
    HELD span points = {0};
    HELD span out = {0};
    TRY(operand_input(queue, &given->input, "input", &input));
    if (given->points.ndim)
        TRY(operand_input(queue, &given->points, "coordinates", &points));
    const bool over_points = points.ndim && spans_overlap(&given->out, &points);
    TRY(operand_output(queue, &given->out, "output", over_points ? &points : &input, &out));
    if (span_count(&out) == 0)
        return GSH_OK;

    /* In the constant mode with order 0, every position is outside an empty input. */
    const bool is_empty = span_count(&input) == 0;
    resampling call = *given;
    call.input = input;
    call.points = points;
    call.out = out;
    call.order = is_empty ? 0 : order;
    call.mode = is_empty ? GSH_EXTEND_CONSTANT : settings.mode;
    call.cval[0] = settings.cval[0];
    call.cval[1] = settings.cval[1];
    call.cval_magnitude = settings.cval_magnitude;
    if (settings.flags & GSH_RESAMPLE_ONE_BASED)
        for (int32_t axis = 0; axis < input.ndim; axis++)
            call.offset[axis] = -1;
    TRY(run_parts(queue, &call,
                  call.order == CUBIC && !(settings.flags & GSH_RESAMPLE_NO_PREFILTER)));
    return operand_finish(queue, &given->out, &out);
}

static gsh_status transform(gsh_stream stream, const gsh_view *input, const given_map *form,
                            int32_t order, const gsh_resample_desc *desc, const gsh_view *out) {
    DEFAULT_FLOAT_MODES;
    QUEUE(queue);
    HELD span source = {0};
    HELD span target = {0};
    TRY(queue_open(stream, queue));
    TRY(span_resolve(input, SPAN_INPUT, "input", &source));
    TRY(span_resolve(out, SPAN_OUTPUT, "output", &target));
    TRY(check_axes(&source, "input"));
    TRY(check_axes(&target, "output"));
    affine map = {0};
    TRY(affine_read(form, source.ndim, target.ndim, target.shape, &map));
    resampling given = {.input = source, .out = target};
    memcpy(given.matrix, map.matrix, sizeof map.matrix);
    memcpy(given.offset, map.offset, sizeof map.offset);
    return resample(queue, &given, order, desc);
}

gsh_status gsh_view_affine_transform(gsh_stream stream, const gsh_view *input, const double *matrix,
                                     const double *offset, int32_t order,
                                     const gsh_resample_desc *desc, const gsh_view *out) {
    REQUIRE(matrix);
    const given_map form = {.entries = matrix, .shifts = offset};
    return transform(stream, input, &form, order, desc, out);
}

gsh_status gsh_view_transform(gsh_stream stream, const gsh_view *input, const gsh_view *matrix,
                              const gsh_view *offset, int32_t axes, int32_t order,
                              const gsh_resample_desc *desc, const gsh_view *out) {
    const given_map form = {.matrix = matrix, .offset = offset, .axes = axes};
    return transform(stream, input, &form, order, desc, out);
}

gsh_status gsh_view_map_coordinates(gsh_stream stream, const gsh_view *input,
                                    const gsh_view *coordinates, int32_t order,
                                    const gsh_resample_desc *desc, const gsh_view *out) {
    DEFAULT_FLOAT_MODES;
    QUEUE(queue);
    HELD span source = {0};
    HELD span points = {0};
    HELD span target = {0};
    TRY(queue_open(stream, queue));
    TRY(span_resolve(input, SPAN_INPUT, "input", &source));
    TRY(span_resolve(coordinates, SPAN_INPUT, "coordinates", &points));
    TRY(span_resolve(out, SPAN_OUTPUT, "output", &target));
    TRY(check_axes(&source, "input"));
    const resampling given = {.input = source, .points = points, .out = target};
    TRY(check_coordinates(&given));
    return resample(queue, &given, order, desc);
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
