/* Chooses the kernel that evaluates a spline, and how its threads share the output. */
#include "spline.h"

#include <base/error.h>
#include <base/integers.h>
#include <core/device/builtin.h>
#include <core/device/device.h>
#include <math.h>

enum { THREADS = 256, CUDA_MAX_BLOCK_Z = 64 };

/* A block's threads along x and y, which leave the rest to z, and the outputs of each thread. */
typedef struct tile {
    uint32_t x, y;
    int32_t run;
} tile;

/* A GPU's time goes on the cache lines that each load of a warp touches, so a warp is two short
 * rows, and a block's outputs are a compact box. The CPU's threads run along rows. */
static const tile GPU_TILE = {16, 8, 16};
static const tile CPU_TILE = {16, 16, INTERPOLATE_MAX_RUN};

/* The output's axes, fastest first. Points have no shape that says anything about the grid. */
static void describe_axes(const resampling *call, output_axis *axes) {
    int64_t stride = 1;
    for (int32_t i = 0; i < SPLINE_MAX_NDIM; i++) {
        const int32_t column = call->out.ndim - 1 - i;
        axes[i] = (output_axis){.extent = 1, .stride = stride};
        if (call->points.ndim) {
            axes[i].extent = i == 0 ? span_count(&call->out) : 1;
        } else if (column >= 0) {
            axes[i].extent = call->out.shape[column];
            for (int32_t row = 0; row < call->input.ndim; row++)
                axes[i].step[row] = call->matrix[row][column];
        }
        stride *= axes[i].extent;
    }
}

static void swap_axes(output_axis *a, output_axis *b) {
    const output_axis first = *a;
    *a = *b;
    *b = first;
}

/* On a GPU, a warp's two rows lie along the axis that best follows the grid's own rows. */
static void order_axes(bool on_host, int32_t ndim, output_axis *axes) {
    if (on_host) {
        swap_axes(&axes[0], &axes[2]);
        swap_axes(&axes[0], &axes[1]);
    } else if (axes[2].extent < GPU_TILE.run ||
               (axes[1].extent >= GPU_TILE.run &&
                fabs(axes[2].step[ndim - 1]) > fabs(axes[1].step[ndim - 1]))) {
        swap_axes(&axes[1], &axes[2]);
    }
}

/* Halves a power of two while that still covers `extent`. */
static uint32_t fit(uint32_t threads, int64_t extent) {
    while (threads / 2 >= extent)
        threads /= 2;
    return threads;
}

/* Threads that a short axis cannot use go to the others. */
static gsh_status plan_launch(tile wanted, interpolate_arguments *job, launch_shape *shape) {
    const output_axis *axes = job->axes;
    uint32_t x = fit(wanted.x, axes[0].extent), y = fit(wanted.y, axes[1].extent);
    uint32_t z = fit(THREADS / (x * y), divide_up(axes[2].extent, wanted.run));
    z = fit(z, CUDA_MAX_BLOCK_Z);
    y = fit(THREADS / (x * z), axes[1].extent);
    x = fit(THREADS / (y * z), axes[0].extent);
    const int64_t across = divide_up(axes[0].extent, x), down = divide_up(axes[1].extent, y);
    const int64_t blocks = across * down * divide_up(axes[2].extent, (int64_t)z * wanted.run);
    if (blocks > INT32_MAX)
        return fail(GSH_OUT_OF_RANGE,
                    "out has %lld elements, too many for one call; make it in parts",
                    (long long)job->count);
    job->tiles[0] = (uint32_t)across;
    job->tiles[1] = (uint32_t)down;
    job->run = wanted.run;
    *shape = (launch_shape){.grid = {(uint32_t)blocks, 1, 1}, .block = {x, y, z}};
    return GSH_OK;
}

/* Sets the steps in fixed point, unless a position would not fit. */
static bool fix_steps(int32_t ndim, uint32_t spacing, interpolate_arguments *job) {
    for (int32_t row = 0; row < ndim; row++) {
        double farthest = fabs(job->origin[row]);
        for (int32_t i = 0; i < SPLINE_MAX_NDIM; i++)
            farthest += fabs(job->axes[i].step[row]) * (double)(job->axes[i].extent + spacing);
        if (farthest > INT32_MAX / 2.0)
            return false;
        job->fixed_step[row] = llrint(job->axes[2].step[row] * spacing * FIXED_ONE);
    }
    return true;
}

#define LIST_INTERPOLATION(kind, order, ndim)                                                      \
    [INTERPOLATE_##kind][order][ndim] = interpolate_##kind##_##order##_##ndim##d_kernel,

typedef builtin_work interpolate_kernel(const interpolate_arguments *job);
static interpolate_kernel *const kernels[][4][4] = {INTERPOLATE_KERNELS(LIST_INTERPOLATION)};

static int choose_kind(const resampling *call, const launch_shape *shape,
                       interpolate_arguments *job) {
    const spline_grid *grid = &job->grid;
    const int32_t ndim = call->input.ndim;
    if (call->order == 0 || ndim == 1 || grid->stride[ndim - 1] != 1 ||
        grid->extent[0] * grid->stride[0] > INT32_MAX || grid->dtype != working_dtype(call))
        return INTERPOLATE_general;
    if (job->points && job->points_dtype != GSH_FLOAT32 && job->points_dtype != GSH_FLOAT64)
        return INTERPOLATE_general;
    if (grid->dtype == GSH_FLOAT64)
        return INTERPOLATE_dense_float64;
    if (!job->points && job->out_dtype == GSH_FLOAT32 && fix_steps(ndim, shape->block[2], job))
        return INTERPOLATE_fixed;
    return INTERPOLATE_dense_float32;
}

gsh_status interpolate_run(stream *queue, const resampling *call, int32_t part,
                           const spline_grid *grid) {
    const int32_t ndim = call->input.ndim;
    const bool on_host = queue->device->backend->is_host;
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
    describe_axes(call, job.axes);
    order_axes(on_host, ndim, job.axes);
    launch_shape shape;
    TRY(plan_launch(on_host ? CPU_TILE : GPU_TILE, &job, &shape));
    const int kind = choose_kind(call, &shape, &job);
    if (kind == INTERPOLATE_general)
        return general_run(queue, call, part, grid);
    return builtin_launch(queue, &shape, kernels[kind][call->order][ndim](&job));
}
