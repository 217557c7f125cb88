/* Which earlier accesses come before a thread's next. Blocks run one after another, and one clock
 * ticks at each block, barrier, warp function and fence.
 *
 * What a thread has released by a fence counts as seen by any thread that later reads an atomic or
 * a volatile flag, whichever flag that is. That may hide a race, but never invents one. */
#ifndef CPU_CHECK_ORDER_H
#define CPU_CHECK_ORDER_H

#include <cpu/cpu.h>

enum { CLOCK_BITS = 26, WARP_LANES = 32 };

/* Each clock below means "the accesses that were made before this". */
typedef struct released {
    uint32_t of_all;     /* the block's threads */
    uint32_t *of_thread; /* null until a thread releases */
} released;

typedef struct block_history {
    uint32_t start;
    released to_device;
} block_history;

typedef struct order {
    uint32_t now, block_start, barrier;
    bool has_records; /* of `now` */
    uint32_t thread_count;
    int64_t first_block, block_count;
    block_history *blocks;
    released to_block;
    uint32_t acquired_by_any, acquired_by_all, acquired[CPU_MAX_BLOCK_THREADS];
    uint32_t warp_met[CPU_MAX_BLOCK_THREADS / WARP_LANES];
    uint32_t lane_met[CPU_MAX_BLOCK_THREADS][WARP_LANES];
} order;

/* Start from zero, with `thread_count`. */
gsh_status order_begin_block(order *self);
void order_clear(order *self);

/* Whether the clock is about to run out. The caller must then forget all accesses, and restart. */
static inline bool order_is_spent(const order *self) {
    return self->now >= (1U << CLOCK_BITS) - 2;
}
gsh_status order_restart(order *self);

void order_pass_barrier(order *self);
void order_meet_lanes(order *self, uint32_t warp, uint32_t lanes, bool is_whole);
gsh_status order_release(order *self, uint32_t thread, bool to_device);

static inline void order_acquire(order *self, uint32_t thread) {
    self->acquired_by_any = self->acquired[thread] = self->now;
}

int64_t order_block_at(const order *self, uint32_t clock);
bool order_is_handed_over(const order *self, uint32_t clock, uint32_t maker, bool is_atomic,
                          uint32_t thread);

/* Whether what `maker` did at `clock` comes before what the running block's `thread` does now. */
static inline bool order_precedes(const order *self, uint32_t clock, uint32_t maker, bool is_atomic,
                                  uint32_t thread) {
    if (clock >= self->block_start &&
        (maker == thread || clock < self->barrier ||
         ((maker ^ thread) < WARP_LANES && (clock < self->warp_met[thread / WARP_LANES] ||
                                            clock < self->lane_met[thread][maker % WARP_LANES]))))
        return true;
    return clock <= self->acquired_by_any &&
           order_is_handed_over(self, clock, maker, is_atomic, thread);
}

#endif
