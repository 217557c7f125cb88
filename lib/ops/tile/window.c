#include "window.h"

#include <base/error.h>
#include <core/copy/copy.h>
#include <kernels/covers.h>
#include <math.h>

/* Beyond this, the rounding of a position could move it out of its window. */
static const double FARTHEST = 0x1p40;

COVERS(gsh_extend_constant, GSH_EXTEND_CONSTANT, GSH_EXTEND_GRID_WRAP)

static bool reflects(int32_t mode) {
    return mode == GSH_EXTEND_REFLECT || mode == GSH_EXTEND_MIRROR;
}

static bool repeats(int32_t mode) {
    return reflects(mode) || mode == GSH_EXTEND_WRAP || mode == GSH_EXTEND_GRID_WRAP;
}

/* The distance from one copy of an axis to the next, in a mode that repeats. */
static double copy_length(int32_t mode, int64_t extent) {
    return (double)extent - (mode == GSH_EXTEND_MIRROR || mode == GSH_EXTEND_WRAP);
}

/* A position as the number of the copy that it lies in, and its place in the axis itself. */
typedef struct place {
    double copy, index;
    bool is_reversed;
} place;

static place locate(int32_t mode, int64_t extent, double position) {
    const double length = copy_length(mode, extent), copy = floor(position / length);
    const double along = position - copy * length;
    const bool is_reversed = reflects(mode) && fmod(copy, 2) != 0;
    return (place){copy, is_reversed ? (double)extent - 1 - along : along, is_reversed};
}

static window keep(window self, double first, double last) {
    self.start = (int64_t)fmax(first, 0);
    self.count = (int64_t)fmin(last, (double)self.extent - 1) + 1 - self.start;
    return self;
}

window window_make(int32_t mode, int64_t extent, double low, double high, int64_t reach) {
    const window whole = {.extent = extent, .count = extent, .mode = mode};
    const double last = (double)extent - 1;
    if (extent < 2 || isnan(low) || isnan(high))
        return whole;
    if (!repeats(mode)) {
        low = fmin(fmax(low, 0), last);
        high = fmin(fmax(high, 0), last);
    }
    low = floor(low) - (double)reach;
    high = ceil(high) + (double)reach;
    if (!repeats(mode) || (low >= 0 && high <= last))
        return keep(whole, low, high);

    /* A position on the seam of WRAP may stand for either end. */
    low -= mode == GSH_EXTEND_WRAP;
    high += mode == GSH_EXTEND_WRAP;
    if (fmax(-low, high) > FARTHEST || high - low + 1 >= copy_length(mode, extent))
        return whole;
    const place a = locate(mode, extent, low), b = locate(mode, extent, high);
    if (a.copy == b.copy)
        return keep(whole, fmin(a.index, b.index), fmax(a.index, b.index));
    if (reflects(mode))
        return b.is_reversed ? keep(whole, fmin(a.index, b.index), last)
                             : keep(whole, 0, fmax(a.index, b.index));
    window ends = keep(whole, a.index, last);
    ends.head = (int64_t)b.index + 1;
    return ends;
}

void window_widen(window *self, int64_t grain, int64_t shortest) {
    while (window_size(self) < shortest && self->start + self->count < self->extent)
        self->count++;
    int64_t skipped = self->start - self->head;
    if (window_size(self) < shortest)
        skipped -= shortest - window_size(self);
    skipped = skipped < 0 ? 0 : grain ? skipped / grain * grain : skipped;
    self->count += self->start - self->head - skipped;
    self->start = self->head + skipped;
}

int64_t window_bound(int32_t mode, int64_t extent, double spread, double farthest, int64_t reach) {
    /* Each end is rounded outwards, and WRAP adds three. A window that lacks only a sample or two
     * of a repeating axis is all of it. */
    const double size = ceil(spread) + 3 + 2 * (double)reach + (mode == GSH_EXTEND_WRAP ? 3 : 0);
    const bool is_far = repeats(mode) && !(farthest + size < FARTHEST);
    return !is_far && size + 1 < (double)extent ? (int64_t)size : extent;
}

double window_shift(const window *self, double position) {
    const double removed = (double)(self->extent - window_size(self));
    if (removed == 0 || !repeats(self->mode) || !isfinite(position))
        return (double)self->start;
    const place at = locate(self->mode, self->extent, position);
    const int64_t passed = at.is_reversed ? self->extent - self->start - self->count
                           : self->head && at.index < (double)self->head ? 0
                                                                         : self->start - self->head;
    return at.copy * removed + (double)passed;
}

double position_reduce(int32_t mode, int64_t extent, double position) {
    /* A whole period stays, since the side from which a seam is reached decides ties. */
    const double period = 2 * copy_length(mode, extent);
    if (!repeats(mode) || extent < 2 || !isfinite(position) || fabs(position) <= 2 * period)
        return position;
    return fmod(position, period) + copysign(period, position);
}

double position_fold(int32_t mode, int64_t extent, double position) {
    const double last = (double)extent - 1;
    if (isnan(position) || extent < 2)
        return 0;
    if (position >= 0 && position <= last)
        return position;
    if (!repeats(mode) || isinf(position))
        return position < 0 ? 0 : last;
    return locate(mode, extent, position).index;
}

span span_box(const span *whole, const int64_t *first, const int64_t *shape) {
    span box = *whole;
    for (int32_t axis = 0; axis < box.ndim; axis++) {
        box.shape[axis] = shape[axis];
        if (box.data)
            box.data += first[axis] * box.strides[axis];
    }
    return box;
}

gsh_status windows_gather(stream *queue, const span *input, const window *along, span *out) {
    int64_t shape[GSH_MAX_NDIM] = {0}, from[GSH_MAX_NDIM] = {0}, to[GSH_MAX_NDIM] = {0};
    for (int32_t axis = 0; axis < input->ndim; axis++)
        shape[axis] = window_size(&along[axis]);
    TRY(span_allocate(queue, input->dtype, input->ndim, shape, "tile", out));
    /* A bit of `heads` chooses an axis's head. Most of the boxes are empty. */
    for (int32_t heads = 0; heads < 1 << input->ndim; heads++) {
        for (int32_t axis = 0; axis < input->ndim; axis++) {
            const bool is_head = heads >> axis & 1;
            shape[axis] = is_head ? along[axis].head : along[axis].count;
            from[axis] = is_head ? 0 : along[axis].start;
            to[axis] = is_head ? 0 : along[axis].head;
        }
        const span source = span_box(input, from, shape), target = span_box(out, to, shape);
        TRY(span_copy(queue, &target, &source));
    }
    return GSH_OK;
}
