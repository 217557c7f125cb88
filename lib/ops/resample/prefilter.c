/* Lays out a spline's coefficients, and launches the prefilter's pass along each axis. */
#include "spline.h"

#include <base/error.h>
#include <base/integers.h>
#include <core/device/builtin.h>
#include <core/device/device.h>
#include <float.h>
#include <kernels/covers.h>
#include <kernels/resample/prefilter.h>

/* SciPy's, for the modes that it cannot state as a boundary condition of the filter. */
enum { MARGIN = 12 };

/* The scratch holds the survey, and then the coefficients. */
enum { ALIGNMENT = 256 };

/* These fill a GPU several times over. */
enum { ENOUGH_BLOCKS = 2048 };

COVERS(gsh_extend_constant, GSH_EXTEND_CONSTANT, GSH_EXTEND_GRID_WRAP)

/* For spline.h's parts of a type too. */
COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static bool is_small_integer(int32_t dtype) {
    const dtype_row *type = dtype_of(dtype);
    return (type->kind == 'i' || type->kind == 'u') && type->size <= 2;
}

int32_t working_dtype(const resampling *call) {
    const int32_t input = part_dtype(call->input.dtype), out = part_dtype(call->out.dtype);
    bool holds_input = input == GSH_FLOAT32 || dtype_of(input)->size <= 2;
    for (int32_t part = 0; part < 2 && call->mode == GSH_EXTEND_GRID_CONSTANT; part++)
        holds_input &= !isfinite(call->cval[part]) || fabs(call->cval[part]) <= FLT_MAX;
    const bool suits_out = out == GSH_FLOAT32 || out == GSH_FLOAT16 ||
                           (is_small_integer(input) && is_small_integer(out));
    return holds_input && suits_out ? GSH_FLOAT32 : GSH_FLOAT64;
}

/* Long rows fill whole sectors. A pitch that is a multiple of a large power of two would put a
 * position's samples in the same banks and sets of the cache. */
static int64_t pitch_of(int64_t extent) {
    if (extent < 128)
        return extent;
    const int64_t pitch = divide_up(extent, 8) * 8;
    return pitch % 64 == 0 ? pitch + 8 : pitch;
}

spline_grid prefilter_layout(const resampling *call, bool is_dense) {
    const bool has_margin =
        call->mode == GSH_EXTEND_NEAREST || call->mode == GSH_EXTEND_GRID_CONSTANT;
    spline_grid grid = {.dtype = working_dtype(call), .margin = has_margin ? MARGIN : 0};
    int64_t stride = 1;
    for (int32_t axis = call->input.ndim - 1; axis >= 0; axis--) {
        const int64_t extent =
            call->input.shape[axis] + (is_spared(call, axis) ? 0 : 2 * grid.margin);
        grid.extent[axis] = extent;
        grid.stride[axis] = stride;
        if (__builtin_mul_overflow(stride, stride == 1 && !is_dense ? pitch_of(extent) : extent,
                                   &stride))
            stride = INT64_MAX;
    }
    return grid;
}

int64_t prefilter_bytes(const spline_grid *layout) {
    /* Margins on many axes can make more than any memory holds. */
    const double bytes =
        (double)layout->extent[0] * (double)layout->stride[0] * dtype_of(layout->dtype)->size;
    return ALIGNMENT + (int64_t)fmin(bytes, 0x1p60);
}

/* The spline's values at the whole numbers have a spectrum that is a polynomial in u = 2 cos(w):
 * u + 6 and u + 4 at orders 2 and 3, and u^2 + b u + c at 4 and 5. The filter is its inverse, in
 * partial fractions. */
static void describe_terms(int32_t order, int32_t dtype, prefilter_arguments *job) {
    const double b = order == 4 ? 76 : 26, c = order == 4 ? 228 : 64;
    const double far = -(b + sqrt(b * b - 4 * c)) / 2;
    const double roots[] = {order == 2 ? -6 : order == 3 ? -4 : c / far, far};
    job->term_count = order < 4 ? 1 : 2;
    for (int32_t i = 0; i < job->term_count; i++) {
        const double root = roots[i], other = roots[1 - i];
        const double pole = 2 / (root - sqrt(root * root - 4));
        const double share = job->term_count == 1 ? 1 : (2 - other) / (root - other);
        const double horizon = log(dtype == GSH_FLOAT32 ? 1.4e-7 : 2e-15) / log(-pole);
        job->terms[i] =
            (prefilter_term){pole, share * (1 - pole) / (1 + pole), (int32_t)ceil(horizon)};
    }
    const int32_t chunk = PREFILTER_ROW_BYTES / dtype_of(dtype)->size;
    const int32_t rows = dtype == GSH_FLOAT32 ? PREFILTER_FLOAT32_ROWS : PREFILTER_FLOAT64_ROWS;
    job->support = order / 2;
    job->halo = (int32_t)fmin(2 * job->terms[0].horizon, PREFILTER_MAX_HALO);
    const int32_t room = (rows - 3 * job->halo) / chunk * chunk;
    job->segment = room < PREFILTER_THREADS ? room : PREFILTER_THREADS;
}

int32_t prefilter_reach(const resampling *call) {
    prefilter_arguments job;
    describe_terms(call->order, working_dtype(call), &job);
    return job.terms[0].horizon;
}

static gsh_status survey_data(stream *queue, const resampling *call, int32_t part,
                              spline_survey *survey) {
    enum { MAX_BLOCKS = 1024, LEAST_STRETCH = 1 << 14, THREADS = 128 };
    static const launch_shape one_thread = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
    const survey_arguments job = {.data = part_data(&call->input, part),
                                  .survey = survey,
                                  .count = span_count(&call->input),
                                  .step = count_parts(call->input.dtype),
                                  .cval = call->cval[part],
                                  .dtype = part_dtype(call->input.dtype),
                                  .mode = call->mode};
    const int64_t blocks = divide_up(job.count, LEAST_STRETCH);
    const launch_shape shape = {.grid = {blocks < MAX_BLOCKS ? (uint32_t)blocks : MAX_BLOCKS, 1, 1},
                                .block = {queue->device->backend->is_host ? 1 : THREADS, 1, 1}};
    TRY(builtin_launch(queue, &one_thread, survey_guess_level_kernel(&job)));
    return builtin_launch(queue, &shape, survey_lower_level_kernel(&job));
}

/* Only the first pass can share a line among blocks, so it takes the axis with the fewest lines,
 * if they are few. */
static int32_t choose_first_axis(const resampling *call) {
    for (int32_t axis = 0, passes = 0; call->first_pass && axis < call->input.ndim; axis++)
        if (!is_spared(call, axis) && ++passes == call->first_pass)
            return axis;
    int32_t first = 0, longest = 0;
    for (int32_t axis = call->input.ndim - 1; axis >= 0; axis--)
        if (!is_spared(call, axis)) {
            first = axis;
            if (is_spared(call, longest) || call->input.shape[axis] >= call->input.shape[longest])
                longest = axis;
        }
    const int64_t lines = span_count(&call->input) / call->input.shape[longest];
    return lines < (int64_t)ENOUGH_BLOCKS * 8 ? longest : first;
}

int32_t prefilter_first_pass(const resampling *call) {
    return __builtin_popcount(~call->spared & ((2U << choose_first_axis(call)) - 1));
}

/* `from` is what has been filtered so far, and becomes that with `axis`. It ends as `whole`. */
static gsh_status filter_axis(stream *queue, int32_t ndim, int32_t axis, const spline_grid *whole,
                              spline_grid *from, prefilter_arguments *job) {
    enum { NEAR = 8 };
    const int32_t item = dtype_of(whole->dtype)->size;
    int64_t offset = 0;
    job->lines = 1;
    job->other_count = 0;
    for (int32_t other = ndim - 1; other >= 0; other--) {
        const prefilter_axis steps = {from->extent[other], from->stride[other],
                                      whole->stride[other]};
        if (other == axis) {
            job->line = steps;
            job->is_along = job->lines < NEAR;
            continue;
        }
        job->others[job->other_count++] = steps;
        job->lines *= steps.extent;
        offset += (whole->extent[other] - steps.extent) / 2 * steps.target_step;
    }
    job->source = from->data;
    job->dtype = from->dtype;
    job->target = (char *)whole->data + offset * item;

    const int64_t groups = divide_up(job->lines, PREFILTER_ROW_BYTES / item);
    const int64_t segments = divide_up(whole->extent[axis], job->segment);
    const int64_t wanted = job->is_raw ? divide_up(ENOUGH_BLOCKS, groups) : 1;
    job->stretch = divide_up(segments, wanted) * job->segment;
    job->stretches = (uint32_t)divide_up(whole->extent[axis], job->stretch);
    if (groups > INT32_MAX)
        return fail(GSH_OUT_OF_RANGE, "input has too many lines along axis %s for one call",
                    text_axis(ndim, axis).chars);
    const launch_shape shape = {
        .grid = {(uint32_t)groups * job->stretches, 1, 1},
        .block = {queue->device->backend->runs_host_code ? 1 : PREFILTER_THREADS, 1, 1}};

    from->data = job->target;
    from->dtype = whole->dtype;
    from->extent[axis] = whole->extent[axis];
    memcpy(from->stride, whole->stride, sizeof from->stride);
    return builtin_launch(
        queue, &shape, item == 4 ? prefilter_float32_kernel(job) : prefilter_float64_kernel(job));
}

gsh_status prefilter_run(stream *queue, const resampling *call, int32_t part, const span *scratch,
                         spline_grid *grid) {
    const int32_t ndim = call->input.ndim, first = choose_first_axis(call);
    prefilter_arguments job = {.survey = (spline_survey *)scratch->data,
                               .cval = call->cval[part],
                               .is_raw = true,
                               .mode = call->mode,
                               .margin = grid->margin};
    describe_terms(call->order, grid->dtype, &job);
    grid->survey = job.survey;
    grid->data = scratch->data + ALIGNMENT;
    TRY(survey_data(queue, call, part, job.survey));
    spline_grid from = samples_of(call, part);
    uint32_t left = ~call->spared & ((1U << ndim) - 1);
    for (; left; job.is_raw = false) {
        const int32_t axis = job.is_raw ? first : __builtin_ctz(left);
        left &= ~(1U << axis);
        job.is_last = left == 0;
        TRY(filter_axis(queue, ndim, axis, grid, &from, &job));
    }
    return GSH_OK;
}
