#include "layout.h"

#include "window.h"
#include <base/error.h>
#include <base/integers.h>
#include <core/copy/copy.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* While one lane uploads, another can work and a third download. */
enum { MAX_LANES = 3 };

/* Larger tiles gain little, and would leave long gaps between reports of progress. */
#define AMPLE_BYTES (512 * MIB)

/* Lanes share the room, and smaller tiles copy more samples twice. Overlap repays this much. */
static const double BEARABLE_GROWTH = 1.5;

/* Beginning a row of host memory, and a tile, take as long as copying this many bytes. */
static const double ROW_COST = 256, TILE_COST = 1 << 20;

gsh_status room_on(device *owner, bool asks_device, int64_t *nbytes) {
    const allocations *list = allocations_of(owner);
    *nbytes = list->limit_bytes - list->charged_bytes;
    if (!asks_device)
        return GSH_OK;
    property_value free_memory = {0};
    int64_t idle = 0;
    TRY(CALL(owner, get_property, PROPERTY_free_memory, &free_memory));
    TRY(CALL(owner, pool_count_idle, &idle));
    /* A pool grows in large steps. The host needs room for the output and for the files' pages. */
    const int64_t usable = (free_memory.number + idle) / 8 * (owner->backend->is_host ? 4 : 7);
    *nbytes = usable < *nbytes ? usable : *nbytes;
    return GSH_OK;
}

int64_t tile_measure(const tiled_work *work, const stream *queue, const int64_t *input_shape,
                     const int64_t *out_shape) {
    const tile *whole = &work->whole;
    const bool has_points = work->place == AT_POINTS;
    tile part = {.input = span_dense(NULL, whole->input.dtype, whole->input.ndim, input_shape),
                 .out = span_dense(NULL, whole->out.dtype, has_points ? 1 : whole->out.ndim,
                                   work->place == AT_INDEX ? input_shape : out_shape)};
    if (has_points)
        part.points = span_dense(NULL, GSH_FLOAT64, 2, (int64_t[]){part.input.ndim, *out_shape});
    const int64_t input = span_bytes(&part.input), out = span_bytes(&part.out);
    const int64_t held = input + out + (has_points ? span_bytes(&part.points) : 0);
    const int64_t working = held + work->measure(work->context, queue, &part);
    if (queue->device->backend->is_host)
        return working;
    /* A copy that rearranges takes as much again. */
    const int64_t copying = 2 * input > held + out ? 2 * input : held + out;
    return working > copying ? working : copying;
}

int64_t point_bytes(const tiled_work *work) {
    return (2 * (int64_t)work->whole.input.ndim + 1) * 8 +
           2 * (int64_t)dtype_of(work->whole.out.dtype)->size;
}

/* The largest window of a tile. Points get room for the window of one, and use what is left. */
static void bound_windows(const tiled_work *work, const int64_t *shape, int64_t *out) {
    const tile *whole = &work->whole;
    for (int32_t row = 0; row < whole->input.ndim; row++) {
        const int64_t extent = whole->input.shape[row];
        if (work->place == AT_INDEX) {
            const int64_t reached = shape[row] + 2 * work->reach[row],
                          shortest = work->shortest[row];
            const int64_t size = (reached > shortest ? reached : shortest) + work->grain[row];
            out[row] = size + 1 < extent ? size : extent;
            continue;
        }
        double spread = 0, farthest = fabs(work->offset[row]);
        for (int32_t column = 0; work->place == AT_MAP && column < whole->out.ndim; column++) {
            spread += fabs(work->matrix[row][column]) * (double)(shape[column] - 1);
            farthest += fabs(work->matrix[row][column]) * (double)whole->out.shape[column];
        }
        out[row] = work->reach[row] == 0
                       ? (int64_t)spread + 1
                       : window_bound(work->mode[row], extent, spread, farthest, work->reach[row]);
    }
}

/* The time to copy a box of `whole`, in bytes. Its rows run along the smallest strides. */
static double copy_cost(const span *whole, const int64_t *shape) {
    double bytes = dtype_of(whole->dtype)->size, row = bytes;
    int64_t first_cut = INT64_MAX;
    for (int32_t axis = 0; axis < whole->ndim; axis++) {
        bytes *= (double)shape[axis];
        if (shape[axis] < whole->shape[axis] && llabs(whole->strides[axis]) < first_cut)
            first_cut = llabs(whole->strides[axis]);
    }
    for (int32_t axis = 0; axis < whole->ndim; axis++)
        if (llabs(whole->strides[axis]) <= first_cut && shape[axis] > 0)
            row *= (double)shape[axis];
    return bytes + bytes / row * ROW_COST;
}

typedef struct candidate {
    int64_t shape[GSH_MAX_NDIM];
    int64_t count, bytes;
    double cost;    /* of one tile, in bytes */
    double traffic; /* of all, but for what each costs to begin */
} candidate;

static void judge(const tiled_work *work, const stream *queue, candidate *self) {
    const tile *whole = &work->whole;
    int64_t windows[GSH_MAX_NDIM], outputs = 1;
    bound_windows(work, self->shape, windows);
    double around = dtype_of(whole->input.dtype)->size;
    self->count = 1;
    for (int32_t axis = 0; axis < whole->out.ndim; axis++) {
        self->count *= divide_up(whole->out.shape[axis], self->shape[axis]);
        outputs *= self->shape[axis];
        around *= (double)(self->shape[axis] + 2 * work->reach[0]);
    }
    self->cost = copy_cost(&whole->out, self->shape) + TILE_COST;
    if (work->place == AT_POINTS) {
        /* Neighbouring points mostly lie close together, so a compact tile has a small window. */
        self->cost += around;
        self->bytes =
            tile_measure(work, queue, windows, &outputs) + 2 * outputs * point_bytes(work);
    } else {
        self->cost += copy_cost(&whole->input, windows);
        self->bytes = tile_measure(work, queue, windows, self->shape);
    }
    self->traffic = (self->cost - TILE_COST) * (double)self->count;
}

/* The next larger extent that cuts the axis into equal parts. */
static int64_t next_extent(int64_t extent, int64_t whole) {
    const int64_t wanted = extent + 1 + extent / 8;
    return divide_up(whole, wanted < whole ? whole / wanted : 1);
}

/* From one output, the tile grows along whichever axis saves most for its size, while it fits. */
static candidate grow(const tiled_work *work, const stream *queue, int64_t budget) {
    const span *out = &work->whole.out;
    candidate now = {.shape = {[0 ... GSH_MAX_NDIM - 1] = 1}};
    judge(work, queue, &now);
    for (bool has_grown = now.bytes <= budget; has_grown;) {
        candidate best = now;
        double best_gain = 0;
        has_grown = false;
        for (int32_t axis = 0; axis < out->ndim; axis++) {
            if (now.shape[axis] == out->shape[axis])
                continue;
            candidate next = now;
            next.shape[axis] = next_extent(now.shape[axis], out->shape[axis]);
            judge(work, queue, &next);
            const double growth = (double)next.shape[axis] / (double)now.shape[axis];
            const double gain = 1 - log(next.cost / now.cost) / log(growth);
            if (next.bytes <= budget && gain > best_gain) {
                best = next;
                best_gain = gain;
                has_grown = true;
            }
        }
        now = best;
    }
    return now;
}

static gsh_status refuse(const tiled_work *work, const device *owner, int64_t room, int64_t least) {
    int64_t windows[GSH_MAX_NDIM];
    bound_windows(work, (int64_t[]){[0 ... GSH_MAX_NDIM - 1] = 1}, windows);
    const allocations *list = allocations_of(owner);
    const bool is_limited = room == list->limit_bytes - list->charged_bytes;
    return fail(
        GSH_OUT_OF_MEMORY,
        "even the smallest tile, which reads a box of %s, needs %s, but %s has room for %s%s%s",
        text_shape(work->whole.input.ndim, windows).chars, text_bytes(least).chars, owner->id,
        text_bytes(room > 0 ? room : 0).chars, is_limited ? " under its memory limit of " : "",
        is_limited ? text_bytes(list->limit_bytes).chars : "");
}

gsh_status layout_choose(const tiled_work *work, const stream *queue, int64_t room,
                         tile_layout *out) {
    candidate best = grow(work, queue, room);
    if (best.bytes > room)
        return refuse(work, queue->device, room, best.bytes);
    *out = (tile_layout){.lanes = 1, .lane_bytes = room};
    /* The CPU device's kernels have all the threads anyway. */
    for (int32_t lanes = queue->device->backend->is_host ? 1 : MAX_LANES; lanes >= 1; lanes--) {
        const int64_t share = room / lanes < AMPLE_BYTES ? room / lanes : AMPLE_BYTES;
        const candidate smaller = grow(work, queue, share);
        if (smaller.bytes <= share && smaller.traffic <= BEARABLE_GROWTH * best.traffic) {
            best = smaller;
            *out = (tile_layout){.lanes = lanes, .lane_bytes = share};
            break;
        }
    }
    memcpy(out->shape, best.shape, sizeof best.shape);
    out->count = best.count;
    return GSH_OK;
}
