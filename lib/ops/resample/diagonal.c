/* Resamples axis by axis, in slabs, so that what lies between the passes stays small. */
#include "spline.h"

#include <base/error.h>
#include <base/integers.h>
#include <core/device/builtin.h>
#include <core/device/device.h>
#include <kernels/resample/diagonal.h>
#include <ops/axis.h>

enum { GPU_THREADS = 256, WARP = 32, CPU_RUN = 16 * DIAGONAL_CPU_BATCH };

/* A slab is this share of the larger of input and output, or else this many elements. */
enum { SLABS = 16, LEAST_SLAB = 1 << 17 };

/* Without the prefilter's level, float32 would round each pass of data that has a large offset. */
static int32_t pass_dtype(const resampling *call) {
    return call->prefilters ? working_dtype(call) : GSH_FLOAT64;
}

static int64_t product(const int64_t *extents, int32_t from, int32_t to) {
    int64_t count = 1;
    for (int32_t axis = from; axis < to; axis++)
        count *= extents[axis];
    return count;
}

static diagonal_arguments describe_call(const resampling *call, int32_t part,
                                        const spline_grid *grid) {
    return (diagonal_arguments){.source = grid->data,
                                .survey = grid->survey,
                                .slack = slack_of(call),
                                .cval = call->cval[part],
                                .margin = grid->margin,
                                .order = call->order,
                                .mode = call->mode,
                                .source_dtype = grid->dtype,
                                .is_signed = can_be_negative(call->input.dtype)};
}

/* Runs lie within the axes after this one, or across those before it, whichever makes them longer.
 * Both arrays are dense, but for the other part of a complex number. */
static gsh_status launch(stream *queue, int32_t dtype, lines out, int32_t source_parts,
                         int32_t out_parts, diagonal_arguments *job) {
    const bool on_host = queue->device->backend->runs_host_code;
    const int64_t width = on_host ? 1 : WARP;
    const int64_t batch = on_host ? DIAGONAL_CPU_BATCH : DIAGONAL_GPU_BATCH;
    const bool is_within = out.inner >= width * (out.outer < batch ? out.outer : batch);
    job->run = on_host && is_within ? CPU_RUN : (int32_t)batch;
    job->indices = out.length;
    job->lanes = is_within ? width : out.inner;
    job->across = is_within ? divide_up(out.inner, width) : out.outer;
    job->last_lane = (out.inner - 1) % job->lanes;
    job->runs = divide_up(job->across, job->run);
    job->threads = job->lanes * job->indices * job->runs * (is_within ? out.outer : 1);
    for (int side = 0; side < 2; side++) {
        const int64_t lane = side ? out_parts : source_parts, index = lane * out.inner;
        const int64_t sheet = index * (side ? out.length : job->extent);
        *(side ? &job->out_steps : &job->source_steps) =
            (diagonal_steps){lane, index, is_within ? lane * width : sheet, sheet};
    }
    const uint32_t threads = on_host ? 1 : GPU_THREADS;
    const int64_t blocks = divide_up(job->threads, threads);
    const launch_shape shape = {.grid = {(uint32_t)(blocks < INT32_MAX ? blocks : INT32_MAX), 1, 1},
                                .block = {threads, 1, 1}};
    return builtin_launch(queue, &shape,
                          dtype == GSH_FLOAT32 ? diagonal_float32_kernel(job)
                                               : diagonal_float64_kernel(job));
}

typedef struct slabs {
    int32_t axis, last; /* that they divide, and of the last pass */
    int64_t rows;       /* along the first */
    int64_t bytes;      /* of the most that a pass leaves for the next */
    int32_t buffers;
} slabs;

static slabs plan_slabs(const resampling *call, const spline_grid *grid) {
    const int32_t ndim = call->input.ndim;
    slabs plan = {0};
    while (is_spared(call, plan.axis) && grid->extent[plan.axis] == 1)
        plan.axis++;
    int64_t shape[GSH_MAX_NDIM], row = 0, latest = 0;
    memcpy(shape, grid->extent, sizeof shape);
    for (int32_t axis = 0; axis < ndim; axis++)
        if (!is_spared(call, axis)) {
            plan.buffers += latest > 0 && plan.buffers < 2;
            row = latest > row ? latest : row;
            shape[axis] = call->out.shape[axis];
            latest = product(shape, plan.axis + 1, ndim);
            plan.last = axis;
        }
    const double larger = fmax((double)span_count(&call->input), (double)span_count(&call->out));
    const double rows = row ? fmax(larger / SLABS, LEAST_SLAB) / (double)row : INFINITY;
    plan.rows = (int64_t)fmin(fmax(rows, 1), (double)call->out.shape[plan.axis]);
    plan.bytes = divide_up(plan.rows * row * dtype_of(pass_dtype(call))->size, 256) * 256;
    return plan;
}

int64_t diagonal_bytes(const resampling *call, const spline_grid *grid) {
    const slabs plan = plan_slabs(call, grid);
    return plan.buffers * plan.bytes;
}

static gsh_status make_slab(stream *queue, const resampling *call, int32_t part,
                            const spline_grid *grid, const slabs *plan, int64_t first,
                            char *scratch) {
    const int32_t ndim = call->input.ndim, dtype = pass_dtype(call);
    const int64_t left = call->out.shape[plan->axis] - first;
    const int64_t rows = left < plan->rows ? left : plan->rows;
    diagonal_arguments job = describe_call(call, part, grid);
    int64_t shape[GSH_MAX_NDIM];
    memcpy(shape, grid->extent, sizeof shape);
    if (is_spared(call, plan->axis)) {
        job.source = (const char *)grid->data +
                     first * grid->stride[plan->axis] * dtype_of(grid->dtype)->size;
        shape[plan->axis] = rows;
    }
    int32_t source_parts = (int32_t)grid->stride[ndim - 1];
    for (int32_t axis = 0, pass = 0; axis < ndim; axis++) {
        if (is_spared(call, axis))
            continue;
        job.is_last = axis == plan->last;
        job.out = job.is_last ? part_data(&call->out, part) + first * call->out.strides[plan->axis]
                              : scratch + pass++ % 2 * plan->bytes;
        job.out_dtype = job.is_last ? part_dtype(call->out.dtype) : dtype;
        job.extent = shape[axis];
        job.lead = call->lead[axis] + (axis == plan->axis ? (double)first : 0);
        job.step = call->matrix[axis][axis];
        job.origin = call->offset[axis];
        shape[axis] = axis == plan->axis ? rows : call->out.shape[axis];
        const lines out = {product(shape, 0, axis), shape[axis], product(shape, axis + 1, ndim)};
        TRY(launch(queue, dtype, out, source_parts, job.is_last ? count_parts(call->out.dtype) : 1,
                   &job));
        job.source = job.out;
        job.source_dtype = dtype;
        source_parts = 1;
    }
    return GSH_OK;
}

/* How many outputs at one end of an axis may lie where the value is just cval. */
static int64_t count_outside(const resampling *call, const spline_grid *grid, int32_t axis,
                             bool at_end) {
    const double step = call->matrix[axis][axis];
    const double reach =
        call->mode == GSH_EXTEND_CONSTANT ? slack_of(call) / 2 : grid->margin + call->order / 2.0;
    const int64_t extent = call->out.shape[axis];
    int64_t low = 0, high = extent;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2,
                      index = at_end ? extent - 1 - middle : middle;
        const double at = ((double)index + call->lead[axis]) * step + call->offset[axis];
        const bool is_outside =
            (step < 0) == at_end ? at < -reach : at > (double)call->input.shape[axis] - 1 + reach;
        if (is_outside)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The passes would blend cval with itself, and so round it. */
static gsh_status redo_outside(stream *queue, const resampling *call, int32_t part,
                               const spline_grid *grid) {
    resampling rest = *call;
    for (int32_t end = 0; end < 2 * call->out.ndim; end++) {
        const int32_t axis = end / 2;
        const int64_t count = count_outside(&rest, grid, axis, end % 2);
        if (count == 0)
            continue;
        const int64_t kept = rest.out.shape[axis] - count;
        resampling box = rest;
        resampling_narrow(&box, axis, end % 2 ? kept : 0, count);
        TRY(general_run(queue, &box, part, grid));
        if (kept == 0)
            break;
        resampling_narrow(&rest, axis, end % 2 ? 0 : count, kept);
    }
    return GSH_OK;
}

gsh_status diagonal_run(stream *queue, const resampling *call, int32_t part,
                        const spline_grid *grid, char *scratch) {
    const slabs plan = plan_slabs(call, grid);
    for (int64_t first = 0; first < call->out.shape[plan.axis]; first += plan.rows)
        TRY(make_slab(queue, call, part, grid, &plan, first, scratch));
    const bool has_cval =
        call->mode == GSH_EXTEND_CONSTANT || call->mode == GSH_EXTEND_GRID_CONSTANT;
    return has_cval ? redo_outside(queue, call, part, grid) : GSH_OK;
}

gsh_status diagonal_copy(stream *queue, const resampling *call, int32_t part,
                         const spline_grid *grid) {
    diagonal_arguments job = describe_call(call, part, grid);
    job.out = part_data(&call->out, part);
    job.out_dtype = part_dtype(call->out.dtype);
    job.extent = 1;
    job.order = 0;
    job.is_last = true;
    const lines out = {1, 1, span_count(&call->out)};
    return launch(queue, grid->dtype, out, 1, count_parts(call->out.dtype), &job);
}
