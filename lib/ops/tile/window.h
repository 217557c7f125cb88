/* Windows: the input with all but what a tile needs cut out of each axis.
 *
 * A window keeps each true end that the tile reaches, so an operation's own boundary mode holds for
 * it as for the whole. Where the mode wraps, it keeps both ends and loses the middle. */
#ifndef TILE_WINDOW_H
#define TILE_WINDOW_H

#include <core/memory/span.h>

/* Of an axis of `extent`, it keeps the first `head` indices, and then `count` from `start` on. */
typedef struct window {
    int64_t extent, head, start, count;
    int32_t mode;
} window;

/* For the positions from `low` to `high`, which may lie anywhere, and `reach` samples around. */
window window_make(int32_t mode, int64_t extent, double low, double high, int64_t reach);

/* Keeps more, until it has `shortest` samples and a shift that is a multiple of `grain`. */
void window_widen(window *self, int64_t grain, int64_t shortest);

static inline int64_t window_size(const window *self) {
    return self->head + self->count;
}

/* The most that window_size can be for positions that are `spread` apart, and at most `farthest`
 * from 0. */
int64_t window_bound(int32_t mode, int64_t extent, double spread, double farthest, int64_t reach);

/* What to take from one of its positions to have the same place in the window. It is the same for
 * all that it was made for. */
double window_shift(const window *self, double position);

/* A position within a few periods of the axis that has the same value, with no rounding. */
double position_reduce(int32_t mode, int64_t extent, double position);

/* The place within a sample of the axis that a reduced position stands for. It is finite. */
double position_fold(int32_t mode, int64_t extent, double position);

/* A box of a span. It borrows the span's buffer. */
span span_box(const span *whole, const int64_t *first, const int64_t *shape);

/* Copies what a window for each axis keeps of `input` to new memory on the stream's device. */
gsh_status windows_gather(stream *queue, const span *input, const window *along, span *out);

#endif
