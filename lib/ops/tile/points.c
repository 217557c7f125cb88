/* The host halves the box around the points until each group's window fits, and the device then
 * takes group after group. A smooth field of points thus reads little more than it covers. */
#include "points.h"

#include "layout.h"
#include "window.h"
#include <base/error.h>
#include <base/host.h>
#include <core/copy/copy.h>
#include <math.h>
#include <string.h>

/* A group of its own takes as long as copying this many bytes. */
static const double GROUP_COST = 1 << 20;

typedef struct batch {
    const tiled_work *work;
    stream *queue;
    progress *watch;
    int64_t budget, count;
    double *positions; /* a row of `count` for each axis */
    int64_t *order;    /* the points' numbers, with each group's side by side */
    char *results;     /* by the points' numbers */
    double *group_points;
    char *group_results;
} batch;

static double folded(const batch *self, int32_t axis, int64_t point) {
    const double position = self->positions[axis * self->count + point];
    const int64_t extent = self->work->whole.input.shape[axis];
    if (isgreaterequal(position, 0) && position <= (double)(extent - 1))
        return position;
    return position_fold(self->work->mode[axis], extent, position);
}

static gsh_status read_positions(batch *self, const int64_t *first, const span *target) {
    const tiled_work *work = self->work;
    const span *input = &work->whole.input;
    int64_t from[GSH_MAX_NDIM] = {0}, shape[GSH_MAX_NDIM] = {input->ndim};
    memcpy(from + 1, first, (size_t)target->ndim * sizeof *first);
    memcpy(shape + 1, target->shape, (size_t)target->ndim * sizeof *shape);
    span given = span_box(&work->whole.points, from, shape);
    if (!span_on_host(&given)) {
        const span fetched = span_dense(self->group_points, given.dtype, given.ndim, shape);
        TRY(span_copy(self->queue, &fetched, &given));
        given = fetched;
    }
    const span doubles = span_dense(self->positions, GSH_FLOAT64, given.ndim, shape);
    conversion how = conversion_make(GSH_FLOAT64, &given);
    TRY(span_convert(self->queue, &doubles, &given, &how));
    for (int32_t axis = 0; axis < input->ndim; axis++) {
        double *row = self->positions + axis * self->count;
        for (int64_t i = 0; i < self->count; i++) {
            row[i] += work->offset[axis];
            if (fabs(row[i]) > (double)input->shape[axis])
                row[i] = position_reduce(work->mode[axis], input->shape[axis], row[i]);
        }
    }
    for (int64_t i = 0; i < self->count; i++)
        self->order[i] = i;
    return GSH_OK;
}

static gsh_status run_group(const batch *self, const window *along, const int64_t *group,
                            int64_t count) {
    const tiled_work *work = self->work;
    const int32_t ndim = work->whole.input.ndim, dtype = work->whole.out.dtype;
    for (int32_t axis = 0; axis < ndim; axis++) {
        const window *kept = &along[axis];
        for (int64_t i = 0; i < count; i++) {
            const double position = self->positions[axis * self->count + group[i]];
            const bool is_plain =
                !kept->head && position >= 0 && position < (double)(kept->extent - 1);
            self->group_points[axis * count + i] =
                position - (is_plain ? (double)kept->start : window_shift(kept, position));
        }
    }
    const span given = span_dense(self->group_points, GSH_FLOAT64, 2, (int64_t[]){ndim, count});
    const span wanted = span_dense(self->group_results, dtype, 1, &count);
    HELD span input = {0};
    HELD span points = {0};
    HELD span out = {0};
    TRY(windows_gather(self->queue, &work->whole.input, along, &input));
    TRY(span_allocate(self->queue, GSH_FLOAT64, 2, given.shape, "tile", &points));
    TRY(span_allocate(self->queue, dtype, 1, &count, "tile", &out));
    TRY(span_copy(self->queue, &points, &given));
    TRY(work->run(work->context, self->queue,
                  &(tile){.input = input, .points = points, .out = out}));
    TRY(span_copy(self->queue, &wanted, &out));
    const int64_t item = dtype_of(dtype)->size;
    for (int64_t i = 0; i < count; i++)
        memcpy(self->results + group[i] * item, self->group_results + i * item, (size_t)item);
    return GSH_OK;
}

/* Puts first the points at or below `middle`, and gives their number. */
static int64_t partition(const batch *self, int32_t axis, double middle, int64_t *group,
                         int64_t count) {
    int64_t below = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t point = group[i];
        if (folded(self, axis, point) <= middle) {
            group[i] = group[below];
            group[below++] = point;
        }
    }
    return below;
}

static gsh_status run_or_split(const batch *self, int64_t *group, int64_t count) {
    const tiled_work *work = self->work;
    const span *input = &work->whole.input;
    window along[GSH_MAX_NDIM] = {0};
    int64_t shape[GSH_MAX_NDIM];
    int32_t widest = -1;
    double width = 1, middle = 0, together = dtype_of(input->dtype)->size, alone = together;
    for (int32_t axis = 0; axis < input->ndim; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int64_t i = 0; i < count; i++) {
            const double at = folded(self, axis, group[i]);
            low = at < low ? at : low;
            high = at > high ? at : high;
        }
        along[axis] =
            window_make(work->mode[axis], input->shape[axis], low, high, work->reach[axis]);
        shape[axis] = window_size(&along[axis]);
        together *= (double)shape[axis];
        alone *= fmin((double)shape[axis], 2 * (double)work->reach[axis] + 2);
        /* Points that share a cell of the grid cannot be parted. */
        if (ceil(high) - floor(low) > width) {
            widest = axis;
            width = ceil(high) - floor(low);
            middle = floor(low) + floor(width / 2);
        }
    }
    const bool is_sparse = (double)count * (alone + GROUP_COST) < together / 2;
    const bool fits = tile_measure(work, self->queue, shape, &count) <= self->budget;
    if (widest >= 0 && (is_sparse || !fits)) {
        const int64_t below = partition(self, widest, middle, group, count);
        TRY(run_or_split(self, group, below));
        return run_or_split(self, group + below, count - below);
    }
    TRY(progress_report(self->watch));
    return self->watch->has_ended ? GSH_OK : run_group(self, along, group, count);
}

gsh_status points_run(const tiled_work *work, stream *queue, int64_t budget, progress *watch,
                      const int64_t *first, const span *target) {
    const int64_t count = span_count(target), nbytes = count * point_bytes(work);
    const int64_t coordinates = count * work->whole.input.ndim;
    OWNED double *memory = NULL;
    TRY(host_allocate(nbytes, &memory));
    batch self = {work, queue, watch, budget - nbytes, count, .positions = memory};
    self.group_points = memory + coordinates;
    self.order = (int64_t *)(self.group_points + coordinates);
    self.results = (char *)(self.order + count);
    self.group_results = self.results + span_bytes(target);
    TRY(read_positions(&self, first, target));
    TRY(run_or_split(&self, self.order, count));
    const span results = span_dense(self.results, target->dtype, target->ndim, target->shape);
    return watch->has_ended ? GSH_OK : span_copy(queue, target, &results);
}
