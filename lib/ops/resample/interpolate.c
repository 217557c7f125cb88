/* Chooses the kernel that evaluates a spline, and how its threads share the output. */
#include "spline.h"

#include <base/error.h>
#include <base/integers.h>
#include <core/device/builtin.h>
#include <core/device/device.h>
#include <float.h>
#include <kernels/covers.h>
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

/* For spline.h's parts of a type too. */
COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)
COVERS(gsh_extend_constant, GSH_EXTEND_CONSTANT, GSH_EXTEND_GRID_WRAP)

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
    job->blocks = (uint32_t)blocks;
    job->run = wanted.run;
    *shape = (launch_shape){.grid = {(uint32_t)blocks, 1, 1}, .block = {x, y, z}};
    return GSH_OK;
}

/* The relative error of the user's positions. A matrix may have been computed in float32. */
static double position_error(const resampling *call) {
    bool is_single = call->points.ndim == 0 || call->points.dtype == GSH_FLOAT32;
    for (int32_t row = 0; row < SPLINE_MAX_NDIM; row++)
        for (int32_t column = 0; column < SPLINE_MAX_NDIM; column++)
            is_single &= (float)call->matrix[row][column] == call->matrix[row][column];
    return is_single ? FLT_EPSILON : 16 * DBL_EPSILON;
}

/* A cosine that should be 0 is multiplied by indices along other axes, so all extents count. An
 * empty input has no edge to be near. */
static double slack_of(const resampling *call) {
    double size = 0;
    for (int32_t axis = 0; axis < call->input.ndim; axis++)
        size += (double)call->input.shape[axis];
    for (int32_t axis = 0; call->points.ndim == 0 && axis < call->out.ndim; axis++)
        size += (double)call->out.shape[axis];
    return span_count(&call->input) ? fmin(size * position_error(call), INTERPOLATE_MAX_SLACK) : -1;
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

static gsh_status launch(stream *queue, const resampling *call, int32_t part,
                         const spline_grid *grid, const spline_survey *gaps_of) {
    const char kind = dtype_of(call->input.dtype)->kind;
    const int32_t ndim = call->input.ndim;
    const bool on_host = queue->device->backend->is_host;
    interpolate_arguments job = {.grid = *grid,
                                 .slack = slack_of(call),
                                 .cval = call->cval[part],
                                 .cval_magnitude = call->cval_magnitude,
                                 .gaps_of = gaps_of,
                                 .points = call->points.data,
                                 .out = part_data(&call->out, part),
                                 .count = span_count(&call->out),
                                 .mode = call->mode,
                                 .points_dtype = call->points.dtype,
                                 .out_dtype = part_dtype(call->out.dtype),
                                 .is_signed = kind != 'b' && kind != 'u',
                                 .out_parts = count_parts(call->out.dtype)};
    for (int32_t axis = 0; axis < ndim; axis++)
        job.origin[axis] = call->offset[axis] + grid->margin;
    describe_axes(call, job.axes);
    order_axes(on_host, ndim, job.axes);
    launch_shape shape;
    TRY(plan_launch(on_host ? CPU_TILE : GPU_TILE, &job, &shape));
    if (!gaps_of)
        return builtin_launch(queue, &shape,
                              kernels[choose_kind(call, &shape, &job)][call->order][ndim](&job));
    static interpolate_kernel *const gap_kernels[] = {
        interpolate_gaps_1d_kernel, interpolate_gaps_2d_kernel, interpolate_gaps_3d_kernel};
    shape.grid[0] = job.blocks < GAP_BLOCKS ? job.blocks : GAP_BLOCKS;
    return builtin_launch(queue, &shape, gap_kernels[ndim - 1](&job));
}

gsh_status interpolate_run(stream *queue, const resampling *call, int32_t part,
                           const spline_grid *grid) {
    return launch(queue, call, part, grid, NULL);
}

gsh_status interpolate_gaps(stream *queue, const resampling *call, int32_t part,
                            const spline_grid *samples, const spline_survey *survey) {
    resampling linear = *call;
    linear.order = 1;
    linear.cval_magnitude = 0;
    return launch(queue, &linear, part, samples, survey);
}
