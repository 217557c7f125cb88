/* Lays out the prefilter's scratch, and launches a pass for each axis. */
#include "spline.h"

#include <base/error.h>
#include <base/integers.h>
#include <core/device/builtin.h>
#include <core/device/device.h>
#include <float.h>
#include <kernels/covers.h>

enum { THREADS = 128, WARP = 32, GAP_BLOCKS = 2048 };

/* SciPy's, for the modes that it cannot state as a boundary condition of the filter. */
enum { MARGIN = 12 };

/* The scratch holds the survey, and then two halves that the passes write in turn. */
enum { ALIGNMENT = 256 };

COVERS(gsh_extend_constant, GSH_EXTEND_CONSTANT, GSH_EXTEND_GRID_WRAP)

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static bool is_byte(int32_t dtype) {
    return dtype == GSH_INT8 || dtype == GSH_UINT8;
}

int32_t working_dtype(const resampling *call) {
    const int32_t input = part_dtype(call->input.dtype), out = part_dtype(call->out.dtype);
    bool holds_input = input == GSH_FLOAT32 || dtype_of(input)->size <= 2;
    for (int32_t part = 0; part < 2 && call->mode == GSH_EXTEND_GRID_CONSTANT; part++)
        holds_input &= !isfinite(call->cval[part]) || fabs(call->cval[part]) <= FLT_MAX;
    const bool suits_out =
        out == GSH_FLOAT32 || out == GSH_FLOAT16 || (is_byte(input) && is_byte(out));
    return holds_input && suits_out ? GSH_FLOAT32 : GSH_FLOAT64;
}

static int32_t margin_of(int32_t mode) {
    return mode == GSH_EXTEND_NEAREST || mode == GSH_EXTEND_GRID_CONSTANT ? MARGIN : 0;
}

static int64_t padded_extent(const resampling *call, int32_t axis) {
    return call->input.shape[axis] + (int64_t)2 * margin_of(call->mode);
}

static bool is_long(int64_t extent) {
    return extent >= PREFILTER_LONG_CHUNK / 2;
}

/* Long rows fill whole sectors. A pitch that is a multiple of a large power of two would put a
 * position's samples in the same banks and sets of the cache. */
static int64_t pitch_of(int64_t extent) {
    if (!is_long(extent))
        return extent;
    const int64_t pitch = divide_up(extent, 8) * 8;
    return pitch % 64 == 0 ? pitch + 8 : pitch;
}

static int64_t count_lines(const resampling *call, int32_t pass) {
    int64_t lines = 1;
    for (int32_t axis = 0; axis < call->input.ndim; axis++)
        if (axis != pass)
            lines *= axis < pass ? padded_extent(call, axis) : call->input.shape[axis];
    return lines;
}

static int64_t half_bytes(const resampling *call, int32_t half) {
    int64_t most = 0;
    for (int32_t pass = half; pass < call->input.ndim; pass += 2) {
        const int64_t count = count_lines(call, pass) * pitch_of(padded_extent(call, pass));
        most = count > most ? count : most;
    }
    return divide_up(most * dtype_of(working_dtype(call))->size, ALIGNMENT) * ALIGNMENT;
}

gsh_status prefilter_allocate(stream *queue, const resampling *call, span *scratch) {
    const int64_t nbytes = ALIGNMENT + half_bytes(call, 0) + half_bytes(call, 1);
    return span_allocate(queue, GSH_UINT8, 1, &nbytes, "spline coefficients", scratch);
}

typedef builtin_work pass_kernel(const prefilter_arguments *job);

static gsh_status launch_pass(stream *queue, int32_t dtype, bool mends, prefilter_arguments *job) {
    static pass_kernel *const kernels[2][2][2] = {
        {{prefilter_short_float32_kernel, mend_short_float32_kernel},
         {prefilter_short_float64_kernel, mend_short_float64_kernel}},
        {{prefilter_long_float32_kernel, mend_long_float32_kernel},
         {prefilter_long_float64_kernel, mend_long_float64_kernel}}};
    const int64_t extent = job->length + (int64_t)2 * job->margin;
    job->pitch = pitch_of(extent);
    job->chunks = divide_up(extent, is_long(extent) ? PREFILTER_LONG_CHUNK : PREFILTER_SHORT_CHUNK);
    const uint32_t across = job->lines < WARP ? (uint32_t)job->lines : WARP;
    const uint32_t along = THREADS / across;
    job->blocks = (uint32_t)divide_up(divide_up(job->lines, across) * job->chunks, along);
    launch_shape shape = {.grid = {job->blocks, 1, 1}, .block = {across, along, 1}};
    pass_kernel *const *pair = kernels[is_long(extent)][dtype == GSH_FLOAT64];
    TRY(builtin_launch(queue, &shape, pair[0](job)));
    shape.grid[0] = job->blocks < GAP_BLOCKS ? job->blocks : GAP_BLOCKS;
    return mends ? builtin_launch(queue, &shape, pair[1](job)) : GSH_OK;
}

static gsh_status find_level(stream *queue, const prefilter_arguments *job) {
    enum { MAX_BLOCKS = 1024, LEAST_STRETCH = 1 << 14 };
    static const launch_shape one_thread = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
    const int64_t blocks = divide_up(job->length * job->lines, LEAST_STRETCH);
    const launch_shape shape = {.grid = {blocks < MAX_BLOCKS ? (uint32_t)blocks : MAX_BLOCKS, 1, 1},
                                .block = {queue->device->backend->is_host ? 1 : THREADS, 1, 1}};
    TRY(builtin_launch(queue, &one_thread, prefilter_guess_level_kernel(job)));
    return builtin_launch(queue, &shape, prefilter_lower_level_kernel(job));
}

gsh_status prefilter_run(stream *queue, const resampling *call, int32_t part, const span *scratch,
                         spline_grid *grid) {
    const int32_t ndim = call->input.ndim, dtype = working_dtype(call);
    prefilter_arguments job = {.source = grid->data,
                               .survey = (spline_survey *)scratch->data,
                               .line_step = grid->stride[ndim - 1],
                               .row_lines = count_lines(call, 0),
                               .row_step = grid->stride[0],
                               .cval = call->cval[part],
                               .dtype = grid->dtype,
                               .is_raw = true,
                               .mode = call->mode,
                               .margin = margin_of(call->mode)};
    for (int32_t pass = 0; pass < ndim; pass++) {
        job.target = scratch->data + ALIGNMENT + (pass % 2 ? half_bytes(call, 0) : 0);
        job.length = call->input.shape[pass];
        job.lines = count_lines(call, pass);
        job.step = job.lines / job.row_lines * job.row_step;
        job.is_last = pass == ndim - 1;
        if (job.is_raw)
            TRY(find_level(queue, &job));
        TRY(launch_pass(queue, dtype, may_have_gaps(call, part), &job));
        job.source = job.target;
        job.line_step = 1;
        job.row_lines = padded_extent(call, pass);
        job.row_step = job.pitch;
        job.dtype = dtype;
        job.is_raw = false;
    }
    *grid = (spline_grid){
        .data = job.target, .survey = job.survey, .dtype = dtype, .margin = job.margin};
    int64_t stride = 1;
    for (int32_t axis = ndim - 1; axis >= 0; axis--) {
        grid->extent[axis] = padded_extent(call, axis);
        grid->stride[axis] = stride;
        stride *= axis == ndim - 1 ? job.pitch : grid->extent[axis];
    }
    return GSH_OK;
}
