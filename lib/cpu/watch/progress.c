#include "progress.h"

#include <stddef.h>

void progress_start(progress *self) {
    self->block = self->site = self->depth = self->lost_calls = 0;
    self->has_left = false;
}

bool progress_is_lost(const progress *self) {
    return self->depth == MAX_NESTING;
}

static nesting *innermost_loop(progress *self) {
    return self->depth && self->levels[self->depth - 1].turns ? &self->levels[self->depth - 1]
                                                              : NULL;
}

/* A loop may jump back from several blocks, as for `a || b`, so its end shows only bit by bit. */
static void jump_back(progress *self, uint32_t head) {
    nesting *loop = innermost_loop(self);
    for (; loop && loop->site > head; loop = innermost_loop(self))
        self->depth--, self->has_left = false;
    if (!loop || loop->site != head) {
        if (progress_is_lost(self))
            return;
        loop = &self->levels[self->depth++];
        if (!self->has_left || loop->site != head)
            *loop = (nesting){.site = head};
    }
    self->has_left = false;
    loop->turns++;
    if (loop->block < self->block)
        loop->block = self->block;
}

void progress_enter_block(progress *self, uint32_t block) {
    if (self->lost_calls)
        return;
    if (block <= self->block)
        jump_back(self, block);
    for (const nesting *loop; (loop = innermost_loop(self)) && block > loop->block;)
        self->depth--, self->has_left = true;
    self->block = block;
}

void progress_call(progress *self, uint32_t site) {
    if (progress_is_lost(self)) {
        self->lost_calls++;
        return;
    }
    self->levels[self->depth++] = (nesting){.block = self->block, .site = site};
    self->block = 0;
    self->has_left = false;
}

void progress_return(progress *self) {
    if (self->lost_calls) {
        self->lost_calls--;
        return;
    }
    while (innermost_loop(self))
        self->depth--;
    if (self->depth)
        self->block = self->levels[--self->depth].block;
    self->has_left = false;
}

static int order(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

/* A thread that has turned in a loop is ahead of any in its first turn, even in its last block. */
static uint64_t rank(const progress *self, uint32_t level) {
    if (level == self->depth)
        return (uint64_t)self->block << 32 | self->site;
    const nesting *each = &self->levels[level];
    return (uint64_t)each->block << 32 | (each->turns ? UINT32_MAX : each->site);
}

int progress_compare(const progress *a, const progress *b) {
    for (uint32_t level = 0;; level++) {
        const nesting *x = &a->levels[level], *y = &b->levels[level];
        const bool ends = level == a->depth || level == b->depth;
        const int sign = !ends && x->turns && y->turns && x->site == y->site
                             ? order(x->turns, y->turns)
                             : order(rank(a, level), rank(b, level));
        if (sign || ends)
            return sign;
    }
}
