#include "tiles.h"

#include "layout.h"
#include "points.h"
#include "spill.h"
#include "window.h"
#include <base/error.h>
#include <base/integers.h>
#include <base/workers.h>
#include <core/copy/copy.h>
#include <math.h>
#include <ops/operand.h>

/* Work that takes less is not worth the time that it takes to ask for the free memory. */
#define SLIGHT_BYTES (32 * MIB)

/* The CPU device reads a file of any size in place. An output of more than this goes in tiles all
 * the same, so that the caller can watch and stop the work. */
#define LONG_BYTES (1024 * MIB)

/* The input that an output in one piece must not be written over. */
static const span *endangered(const tile *whole) {
    return whole->points.ndim && spans_overlap(&whole->out, &whole->points) ? &whole->points
                                                                            : &whole->input;
}

static int64_t copy_bytes(const stream *queue, const span *given) {
    return operand_is_usable(queue, given) ? 0 : span_bytes(given);
}

static int64_t measure_whole(const stream *queue, const tiled_work *work) {
    const tile *whole = &work->whole;
    const span *input = endangered(whole);
    const bool overlaps = operand_is_usable(queue, input) && spans_overlap(&whole->out, input);
    const int64_t copies = copy_bytes(queue, &whole->input) +
                           (whole->points.ndim ? copy_bytes(queue, &whole->points) : 0) +
                           (overlaps ? span_bytes(&whole->out) : copy_bytes(queue, &whole->out));
    const int64_t scratch = work->measure(work->context, queue, whole);
    /* A copy that rearranges makes do with this. */
    const int64_t rearranging = queue->device->backend->is_host ? 0 : copies < MIB ? copies : MIB;
    return copies + (scratch > rearranging ? scratch : rearranging);
}

static gsh_status run_whole(stream *queue, const tiled_work *work) {
    const tile *whole = &work->whole;
    HELD span input = {0};
    HELD span points = {0};
    HELD span out = {0};
    TRY(operand_input(queue, &whole->input, "input", &input));
    if (whole->points.ndim)
        TRY(operand_input(queue, &whole->points, "coordinates", &points));
    const bool over_points = points.ndim && spans_overlap(&whole->out, &points);
    TRY(operand_output(queue, &whole->out, "output", over_points ? &points : &input, &out));
    TRY(work->run(work->context, queue,
                  &(tile){.input = input, .points = points, .out = out, .is_whole = true}));
    return operand_finish(queue, &whole->out, &out);
}

typedef struct tiling {
    const tiled_work *work;
    device *device;
    const span *out;
    tile_layout layout;
    progress *watch;
} tiling;

/* The least and greatest positions along an axis of the input, for a box of the output. */
static void find_positions(const tiled_work *work, int32_t row, const int64_t *first,
                           const span *box, double *low, double *high) {
    if (work->place == AT_INDEX) {
        *low = (double)first[row];
        *high = *low + (double)box->shape[row] - 1;
        return;
    }
    *low = *high = work->offset[row];
    for (int32_t column = 0; column < box->ndim; column++) {
        const double step = work->matrix[row][column], from = step * (double)first[column];
        const double to = step * (double)(first[column] + box->shape[column] - 1);
        *low += fmin(from, to);
        *high += fmax(from, to);
    }
}

static gsh_status run_window(const tiled_work *work, stream *queue, const window *along, tile part,
                             const span *target) {
    const bool at_index = work->place == AT_INDEX;
    HELD span input = {0};
    HELD span out = {0};
    TRY(windows_gather(queue, &work->whole.input, along, &input));
    TRY(span_allocate(queue, target->dtype, target->ndim, at_index ? input.shape : target->shape,
                      "tile", &out));
    part.input = input;
    part.out = out;
    TRY(work->run(work->context, queue, &part));
    int64_t kept[GSH_MAX_NDIM] = {0};
    for (int32_t axis = 0; at_index && axis < target->ndim; axis++)
        kept[axis] = part.first[axis] - (int64_t)part.shift[axis];
    const span result = span_box(&out, kept, target->shape);
    return span_copy(queue, target, &result);
}

/* An operation may take more scratch for a smaller tile, so one that does not fit is halved. */
static gsh_status run_box(const tiling *job, stream *queue, const int64_t *first,
                          const int64_t *shape) {
    const tiled_work *work = job->work;
    const span target = span_box(job->out, first, shape);
    tile part = {0};
    window along[GSH_MAX_NDIM];
    int64_t sizes[GSH_MAX_NDIM], half[GSH_MAX_NDIM] = {1};
    for (int32_t axis = 0; axis < work->whole.input.ndim; axis++) {
        double low, high;
        find_positions(work, axis, first, &target, &low, &high);
        along[axis] = window_make(work->mode[axis], work->whole.input.shape[axis], low, high,
                                  work->reach[axis]);
        window_widen(&along[axis], work->grain[axis], work->shortest[axis]);
        sizes[axis] = window_size(&along[axis]);
        part.shift[axis] = window_shift(&along[axis], low);
    }
    int32_t longest = 0;
    for (int32_t axis = 0; axis < target.ndim; axis++) {
        part.first[axis] = first[axis];
        half[axis] = shape[axis];
        longest = shape[axis] > shape[longest] ? axis : longest;
    }
    if (half[longest] == 1 || tile_measure(work, queue, sizes, shape) <= job->layout.lane_bytes)
        return run_window(work, queue, along, part, &target);
    half[longest] /= 2;
    TRY(run_box(job, queue, first, half));
    part.first[longest] += half[longest];
    half[longest] = shape[longest] - half[longest];
    return run_box(job, queue, part.first, half);
}

/* Tiles follow the order of the output's addresses, which a file is glad of. */
static gsh_status run_tile(const tiling *job, stream *queue, int64_t index) {
    const span *out = job->out;
    const int64_t *full = job->layout.shape;
    const bool is_reversed = out->ndim > 1 && out->strides[0] < out->strides[out->ndim - 1];
    int64_t first[GSH_MAX_NDIM] = {0}, shape[GSH_MAX_NDIM] = {0};
    for (int32_t i = 0; i < out->ndim; i++) {
        const int32_t axis = is_reversed ? i : out->ndim - 1 - i;
        const int64_t tiles = divide_up(out->shape[axis], full[axis]);
        first[axis] = index % tiles * full[axis];
        index /= tiles;
        const int64_t left = out->shape[axis] - first[axis];
        shape[axis] = left < full[axis] ? left : full[axis];
    }
    if (job->work->place == AT_POINTS) {
        const span target = span_box(out, first, shape);
        return points_run(job->work, queue, job->layout.lane_bytes, job->watch, first, &target);
    }
    TRY(progress_report(job->watch));
    return run_box(job, queue, first, shape);
}

static gsh_status run_lane_on(const tiling *job, gsh_stream own, tasks *from) {
    QUEUE(queue);
    TRY(queue_open(own, queue));
    /* Also after a failure, no work is left in flight on the caller's memory. */
    queue->waits = true;
    for (int64_t index; tasks_take(from, &index); job->watch->done++)
        TRY(run_tile(job, queue, index));
    return CALL(queue->device, stream_synchronize, queue->native);
}

static gsh_status run_lane(void *context, tasks *from) {
    static const gsh_stream_desc apart = {sizeof apart, .flags = GSH_STREAM_NON_BLOCKING};
    const tiling *job = context;
    gsh_stream own;
    gsh_status status = gsh_stream_create(device_handle(job->device), &apart, &own);
    if (status == GSH_OK)
        status = run_lane_on(job, own, from);
    gsh_stream_release(own);
    if (status != GSH_OK)
        job->watch->has_ended = true;
    return status;
}

static gsh_status run_tiled(stream *queue, const tiled_work *work, const tile_layout *layout,
                            progress *watch) {
    const tile *whole = &work->whole;
    tiling job = {work, queue->device, &whole->out, *layout, watch};

    /* The lanes know nothing of the caller's stream, so its work must be done. */
    TRY(span_use(&whole->input, queue));
    TRY(span_use(&whole->points, queue));
    TRY(span_use(&whole->out, queue));
    TRY(CALL(queue->device, stream_synchronize, queue->native));

    SPILLED span spill = {0};
    if (spans_share_bytes(&whole->out, &whole->input) ||
        (whole->points.ndim && spans_share_bytes(&whole->out, &whole->points))) {
        TRY(spill_make(&whole->out, queue->device->backend->is_host ? job.layout.lane_bytes : 0,
                       &spill));
        job.out = &spill;
    }
    TRY(workers_run(job.layout.count, job.layout.lanes, run_lane, &job));
    return spill.data ? span_copy(queue, &whole->out, &spill) : GSH_OK;
}

static bool has_host_data(const tile *whole) {
    return !whole->input.buffer || !whole->out.buffer ||
           (whole->points.ndim && !whole->points.buffer);
}

/* Leaves `layout` with no tiles if the work is best done in one piece. */
static gsh_status decide(stream *queue, const tiled_work *work, tile_layout *layout) {
    const tile *whole = &work->whole;
    const int64_t needed = measure_whole(queue, work);
    const bool is_long = queue->device->backend->is_host &&
                         (work->watch.progress || work->watch.progress_bar) &&
                         span_bytes(&whole->out) > LONG_BYTES;
    int64_t room;
    TRY(room_on(queue->device, is_long || (has_host_data(whole) && needed > SLIGHT_BYTES), &room));
    if (needed > room && needed > 0)
        return layout_choose(work, queue, room, layout);
    if (is_long && room > SLIGHT_BYTES) {
        error_mute();
        layout_choose(work, queue, room, layout);
        error_unmute();
    }
    return GSH_OK;
}

gsh_status tiles_run(stream *queue, const tiled_work *work) {
    const tile *whole = &work->whole;
    TRY(progress_check(&work->watch));
    TRY(span_expect_device(&whole->input, "input", queue));
    TRY(span_expect_device(&whole->points, "coordinates", queue));
    TRY(span_expect_device(&whole->out, "output", queue));
    if (span_count(&whole->out) == 0)
        return GSH_OK;
    tile_layout layout = {0};
    TRY(decide(queue, work, &layout));
    progress watch;
    progress_begin(&watch, &work->watch, layout.count);
    const gsh_status status =
        layout.count ? run_tiled(queue, work, &layout, &watch) : run_whole(queue, work);
    progress_end(&watch, status == GSH_OK);
    return status;
}
