/* Launches the kernels that take any order and any number of axes. */
#include "spline.h"

#include <base/error.h>
#include <base/integers.h>
#include <core/device/builtin.h>
#include <core/device/device.h>
#include <float.h>
#include <kernels/resample/general.h>

enum { GPU_THREADS = 128, WARP = 32, GPU_RUN = 8, CPU_RUN = 256 };

/* Most data has no gaps, and a few blocks find that out sooner than many. */
enum { GAP_BLOCKS = 2048 };

/* The relative error of the user's positions. A matrix may have been computed in float32. */
static double position_error(const resampling *call) {
    bool is_single = call->points.ndim == 0 || call->points.dtype == GSH_FLOAT32;
    for (int32_t row = 0; row < GSH_MAX_NDIM; row++)
        for (int32_t column = 0; column < GSH_MAX_NDIM; column++)
            is_single &= (float)call->matrix[row][column] == call->matrix[row][column];
    return is_single ? FLT_EPSILON : 16 * DBL_EPSILON;
}

/* A cosine that should be 0 is multiplied by indices along other axes, so all extents count. An
 * empty input has no edge to be near. */
double slack_of(const resampling *call) {
    if (call->slack != 0)
        return call->slack;
    double size = 0;
    for (int32_t axis = 0; axis < call->input.ndim; axis++)
        size += (double)call->input.shape[axis];
    for (int32_t axis = 0; call->points.ndim == 0 && axis < call->out.ndim; axis++)
        size += (double)call->out.shape[axis];
    return span_count(&call->input) ? fmin(size * position_error(call), INTERPOLATE_MAX_SLACK) : -1;
}

/* Points have no shape that says anything about the grid. */
static void describe_output(const resampling *call, general_arguments *job) {
    const int64_t item = dtype_of(job->out_dtype)->size;
    if (call->points.ndim) {
        job->out_ndim = 1;
        job->axes[0] = (general_axis){.extent = job->count, .stride = count_parts(call->out.dtype)};
        return;
    }
    job->out_ndim = call->out.ndim;
    for (int32_t column = 0; column < call->out.ndim; column++) {
        general_axis *axis = &job->axes[column];
        axis->extent = call->out.shape[column];
        axis->stride = call->out.strides[column] / item;
        axis->lead = call->lead[column];
        for (int32_t row = 0; row < call->input.ndim; row++)
            axis->step[row] = call->matrix[row][column];
    }
}

/* Runs lie along the fastest axis that is not short. */
static void share_output(bool on_host, general_arguments *job) {
    job->along = job->out_ndim - 1;
    for (int32_t axis = job->along; axis >= 0 && job->axes[job->along].extent < WARP; axis--)
        if (job->axes[axis].extent > job->axes[job->along].extent)
            job->along = axis;
    job->run = on_host ? CPU_RUN : GPU_RUN;
    job->spacing = on_host || job->along < job->out_ndim - 1 ? 1 : WARP;
    job->threads = 1;
    for (int32_t column = 0; column < job->out_ndim; column++) {
        general_axis *axis = &job->axes[column];
        axis->threads = axis->extent;
        if (column == job->along)
            axis->threads =
                divide_up(axis->extent, (int64_t)job->run * job->spacing) * job->spacing;
        job->threads *= axis->threads;
    }
}

static gsh_status launch(stream *queue, const resampling *call, int32_t part,
                         const spline_grid *grid, const spline_survey *gaps_of) {
    const bool on_host = queue->device->backend->runs_host_code;
    general_arguments job = {.grid = *grid,
                             .slack = slack_of(call),
                             .cval = call->cval[part],
                             .cval_magnitude = call->cval_magnitude,
                             .gaps_of = gaps_of,
                             .points = call->points.data,
                             .out = part_data(&call->out, part),
                             .count = span_count(&call->out),
                             .ndim = call->input.ndim,
                             .order = gaps_of ? 1 : call->order,
                             .mode = call->mode,
                             .spared = call->spared,
                             .points_dtype = call->points.dtype,
                             .out_dtype = part_dtype(call->out.dtype),
                             .is_signed = can_be_negative(call->input.dtype)};
    for (int32_t axis = 0; axis < job.ndim; axis++)
        job.origin[axis] = call->offset[axis];
    describe_output(call, &job);
    share_output(on_host, &job);
    const uint32_t threads = on_host ? 1 : GPU_THREADS;
    const int64_t blocks = divide_up(job.threads, threads), most = gaps_of ? GAP_BLOCKS : INT32_MAX;
    const launch_shape shape = {.grid = {(uint32_t)(blocks < most ? blocks : most), 1, 1},
                                .block = {threads, 1, 1}};
    return builtin_launch(queue, &shape,
                          gaps_of ? general_gaps_kernel(&job) : general_values_kernel(&job));
}

gsh_status general_run(stream *queue, const resampling *call, int32_t part,
                       const spline_grid *grid) {
    return launch(queue, call, part, grid, NULL);
}

gsh_status general_mark_gaps(stream *queue, const resampling *call, int32_t part,
                             const spline_grid *samples, const spline_survey *survey) {
    return launch(queue, call, part, samples, survey);
}
