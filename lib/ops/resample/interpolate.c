/* Chooses the kernel that evaluates a spline, and how its threads share the output. */
#include "spline.h"

#include <base/error.h>
#include <base/integers.h>
#include <core/device/builtin.h>
#include <core/device/device.h>
#include <math.h>

enum { GPU_THREADS = 128, WARP = 32 };

/* An axis with fewer outputs is short. */
enum { LONG_AXIS = 16 };

/* A GPU's runs are shortened until there are this many, to keep it busy. */
enum { ENOUGH_RUNS = 1 << 19 };

/* A block's threads along the first two axes and in all, and the outputs of each thread. */
typedef struct tile {
    int32_t x, y, threads, run;
} tile;

/* The output's axes, fastest first. Points in the shape of an image most often lie in that order.
 */
static void describe_axes(const resampling *call, bool on_host, output_axis *axes) {
    const span *out = &call->out;
    const bool is_list = call->points.ndim && (on_host || out->shape[out->ndim - 1] < WARP);
    int64_t stride = 1;
    for (int32_t i = 0; i < SPLINE_MAX_NDIM; i++) {
        const int32_t column = out->ndim - 1 - i;
        const bool takes_rest = is_list || column <= 0 || i == SPLINE_MAX_NDIM - 1;
        axes[i] = (output_axis){
            .extent = takes_rest ? span_count(out) / stride : out->shape[column], .stride = stride};
        for (int32_t row = 0; !call->points.ndim && column >= 0 && row < call->input.ndim; row++)
            axes[i].step[row] = call->matrix[row][column];
        stride *= axes[i].extent;
    }
}

static void swap_axes(output_axis *a, output_axis *b) {
    const output_axis first = *a;
    *a = *b;
    *b = first;
}

/* How many of the grid's rows a step along an axis crosses. */
static double drift_of(int32_t ndim, const output_axis *axis) {
    return hypot(axis->step[0], ndim == 3 ? axis->step[1] : 0);
}

/* The CPU's threads run along rows. */
static tile tile_for_cpu(output_axis *axes) {
    swap_axes(&axes[0], &axes[2]);
    swap_axes(&axes[0], &axes[1]);
    const bool is_line = axes[0].extent == 1 && axes[1].extent == 1;
    return (tile){8, 32, is_line ? 8 : 256, INTERPOLATE_MAX_RUN};
}

/* A GPU's time goes on the rows that each load of a warp touches. So a warp goes along the output's
 * rows only as far as they follow the grid's, and then along the axis that follows those best. */
static tile tile_for_gpu(const resampling *call, output_axis *axes) {
    const int32_t ndim = call->input.ndim;
    if (axes[2].extent < LONG_AXIS
            ? axes[1].extent > axes[2].extent
            : axes[1].extent >= LONG_AXIS && drift_of(ndim, &axes[2]) < drift_of(ndim, &axes[1]))
        swap_axes(&axes[1], &axes[2]);
    if (axes[2].extent < LONG_AXIS && axes[0].extent > axes[2].extent)
        swap_axes(&axes[0], &axes[2]);
    /* With one load for each output, or with points to read, whole sectors count for more. */
    const int32_t least = call->order == 0 || call->points.ndim ? 16 : 8;
    tile wanted = {call->points.ndim ? least : WARP, 0, GPU_THREADS, INTERPOLATE_MAX_RUN};
    while (wanted.x > least && wanted.x * drift_of(ndim, &axes[0]) > 8)
        wanted.x /= 2;
    wanted.y = GPU_THREADS / wanted.x;
    while (wanted.run > 1 && span_count(&call->out) / wanted.run < ENOUGH_RUNS)
        wanted.run /= 2;
    return wanted;
}

/* Halves a power of two while that still covers `extent`. */
static int32_t fit(int32_t threads, int64_t extent) {
    while (threads / 2 >= extent)
        threads /= 2;
    return threads;
}

/* Threads that a short axis cannot use go to the others. */
static gsh_status plan_launch(tile wanted, interpolate_arguments *job, launch_shape *shape) {
    const output_axis *axes = job->axes;
    int32_t x = fit(wanted.x, axes[0].extent), y = fit(wanted.y, axes[1].extent);
    const int32_t z = fit(wanted.threads / (x * y), divide_up(axes[2].extent, wanted.run));
    y = fit(wanted.threads / (x * z), axes[1].extent);
    x = fit(wanted.threads / (y * z), axes[0].extent);
    const int64_t across = divide_up(axes[0].extent, x), down = divide_up(axes[1].extent, y);
    const int64_t blocks = across * down * divide_up(axes[2].extent, (int64_t)z * wanted.run);
    if (blocks > INT32_MAX)
        return fail(GSH_OUT_OF_RANGE,
                    "out has %lld elements, too many for one call; make it in parts",
                    (long long)job->count);
    for (int32_t i = 0; i < SPLINE_MAX_NDIM; i++) {
        job->threads[i] = i == 0 ? x : i == 1 ? y : z;
        job->shifts[i] = __builtin_ctz((unsigned)job->threads[i]);
    }
    job->spacing = z;
    job->out_step = axes[2].stride * z * job->out_parts * job->out_bytes;
    job->tiles[0] = (uint32_t)across;
    job->tiles[1] = (uint32_t)down;
    job->run = wanted.run;
    *shape =
        (launch_shape){.grid = {(uint32_t)blocks, 1, 1}, .block = {(uint32_t)(x * y * z), 1, 1}};
    return GSH_OK;
}

/* Sets the steps in fixed point, unless a position would not fit, even one past a run's end. */
static bool fix_steps(int32_t ndim, interpolate_arguments *job) {
    for (int32_t row = 0; row < ndim; row++) {
        double farthest = fabs(job->origin[row]);
        for (int32_t i = 0; i < SPLINE_MAX_NDIM; i++)
            farthest +=
                fabs(job->axes[i].step[row]) * ((double)job->axes[i].extent + 2 * job->spacing);
        if (farthest > INT32_MAX / 2.0)
            return false;
        job->fixed_step[row] = llrint(job->axes[2].step[row] * job->spacing * FIXED_ONE);
    }
    return true;
}

/* Sets the last indices, unless the grid does not suit spline_interior.cuh. */
static bool fix_grid(int32_t ndim, interpolate_arguments *job) {
    const spline_grid *grid = &job->grid;
    for (int32_t axis = 0; axis < ndim; axis++) {
        if (grid->extent[axis] == 0 || grid->extent[axis] > INT32_MAX / 2)
            return false;
        job->last[axis] = job->last_index[axis] = (int32_t)grid->extent[axis] - 1;
    }
    return grid->stride[ndim - 1] == 1 && grid->extent[0] * grid->stride[0] <= INT32_MAX;
}

/* The CPU's time goes on waiting for rows, which a block meets as it moves along its second axis.
 */
static int32_t find_lookahead(int32_t ndim, const interpolate_arguments *job) {
    double elements = 0;
    for (int32_t row = 0; row < ndim; row++)
        elements += rint(3 * job->axes[1].step[row]) * (double)job->grid.stride[row];
    return fabs(elements) < INT32_MAX ? (int32_t)elements : 0;
}

static int choose_kind(const resampling *call, interpolate_arguments *job) {
    const int32_t ndim = call->input.ndim, dtype = job->grid.dtype;
    job->is_quick = fix_grid(ndim, job);
    if (job->is_quick && call->order > 0 && dtype == working_dtype(call)) {
        if (dtype == GSH_FLOAT64)
            return INTERPOLATE_float64;
        if (job->points || fix_steps(ndim, job))
            return INTERPOLATE_float32;
    }
    job->is_quick &= call->order == 0 ? dtype == job->out_dtype
                                      : dtype_of(dtype)->kind != 'f' && dtype_of(dtype)->size <= 2;
    return INTERPOLATE_any;
}

static void describe_elements(const dtype_row *out, interpolate_arguments *job) {
    job->out_bytes = out->size;
    if (out->size <= 2 && (out->kind == 'i' || out->kind == 'u')) {
        const int32_t values = 1 << 8 * out->size;
        job->lowest = out->kind == 'i' ? -values / 2 : 0;
        job->highest = job->lowest + values - 1;
    }
}

#define LIST_INTERPOLATION(kind, order, ndim)                                                      \
    [INTERPOLATE_##kind][order][ndim] = interpolate_##kind##_##order##_##ndim##d_kernel,

typedef builtin_work interpolate_kernel(const interpolate_arguments *job);
static interpolate_kernel *const kernels[][4][4] = {INTERPOLATE_KERNELS(LIST_INTERPOLATION)};

gsh_status interpolate_run(stream *queue, const resampling *call, int32_t part,
                           const spline_grid *grid) {
    const int32_t ndim = call->input.ndim;
    interpolate_arguments job = {.grid = *grid,
                                 .slack = slack_of(call),
                                 .cval = call->cval[part],
                                 .cval_magnitude = call->cval_magnitude,
                                 .points = call->points.data,
                                 .out = part_data(&call->out, part),
                                 .count = span_count(&call->out),
                                 .mode = call->mode,
                                 .points_dtype = call->points.dtype,
                                 .out_dtype = part_dtype(call->out.dtype),
                                 .is_signed = can_be_negative(call->input.dtype),
                                 .out_parts = count_parts(call->out.dtype)};
    for (int32_t axis = 0; axis < ndim; axis++)
        job.origin[axis] = call->offset[axis] + grid->margin;
    describe_elements(dtype_of(job.out_dtype), &job);
    const bool on_host = queue->device->backend->is_host;
    describe_axes(call, on_host, job.axes);
    launch_shape shape;
    TRY(plan_launch(on_host ? tile_for_cpu(job.axes) : tile_for_gpu(call, job.axes), &job, &shape));
    job.lookahead = find_lookahead(ndim, &job);
    interpolate_kernel *kernel = kernels[choose_kind(call, &job)][call->order][ndim];
    if (!kernel ||
        (job.points && job.points_dtype != GSH_FLOAT32 && job.points_dtype != GSH_FLOAT64))
        return general_run(queue, call, part, grid);
    if (queue->device->backend->runs_host_code)
        shape.block[0] = 1;
    return builtin_launch(queue, &shape, kernel(&job));
}
