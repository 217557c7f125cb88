#include "order.h"

#include <base/error.h>
#include <base/host.h>
#include <stdlib.h>

static uint32_t later(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static uint32_t tick(order *self) {
    self->now += self->has_records;
    self->has_records = false;
    return self->now;
}

gsh_status order_begin_block(order *self) {
    TRY(host_grow(&self->blocks, self->block_count, sizeof(block_history)));
    self->block_start = ++self->now;
    self->blocks[self->block_count++].start = self->now;
    self->acquired_by_any = self->acquired_by_all = 0;
    return GSH_OK;
}

void order_clear(order *self) {
    for (int64_t i = 0; i < self->block_count; i++)
        free(self->blocks[i].to_device.of_thread);
    free(self->blocks);
    free(self->to_block.of_thread);
}

gsh_status order_restart(order *self) {
    const int64_t block = self->first_block + self->block_count - 1;
    const uint32_t thread_count = self->thread_count;
    order_clear(self);
    memset(self, 0, sizeof *self);
    self->first_block = block;
    self->thread_count = thread_count;
    return order_begin_block(self);
}

void order_pass_barrier(order *self) {
    self->barrier = tick(self);
    self->acquired_by_all = self->acquired_by_any;
}

void order_meet_lanes(order *self, uint32_t warp, uint32_t lanes, bool is_whole) {
    const uint32_t now = tick(self), first = warp * WARP_LANES;
    uint32_t acquired = 0, met[WARP_LANES] = {0};
    for (uint32_t rest = self->acquired_by_any ? lanes : 0; rest; rest &= rest - 1)
        acquired = later(acquired, self->acquired[first + __builtin_ctz(rest)]);
    for (uint32_t rest = acquired ? lanes : 0; rest; rest &= rest - 1)
        self->acquired[first + __builtin_ctz(rest)] = acquired;
    if (is_whole) {
        self->warp_met[warp] = now;
        return;
    }
    for (uint32_t rest = lanes; rest; rest &= rest - 1) {
        for (uint32_t lane = 0; lane < WARP_LANES; lane++)
            met[lane] = later(met[lane], self->lane_met[first + __builtin_ctz(rest)][lane]);
        met[__builtin_ctz(rest)] = now;
    }
    for (uint32_t rest = lanes; rest; rest &= rest - 1)
        memcpy(self->lane_met[first + __builtin_ctz(rest)], met, sizeof met);
}

/* A thread passes on what it has seen of its block, too. */
static gsh_status release_to(const order *self, uint32_t thread, released *out) {
    if (!out->of_thread)
        TRY(host_allocate(self->thread_count * (int64_t)sizeof(uint32_t), &out->of_thread));
    const uint32_t first = thread - thread % WARP_LANES,
                   whole = self->warp_met[thread / WARP_LANES];
    for (uint32_t each = first; each < first + WARP_LANES && each < self->thread_count; each++) {
        const uint32_t met = later(whole, self->lane_met[thread][each - first]);
        if (met >= self->block_start)
            out->of_thread[each] = later(out->of_thread[each], met);
    }
    out->of_thread[thread] = self->now;
    out->of_all = self->barrier;
    return GSH_OK;
}

gsh_status order_release(order *self, uint32_t thread, bool to_device) {
    tick(self);
    TRY(release_to(self, thread, &self->to_block));
    return to_device ? release_to(self, thread, &self->blocks[self->block_count - 1].to_device)
                     : GSH_OK;
}

int64_t order_block_at(const order *self, uint32_t clock) {
    int64_t low = 0;
    for (int64_t high = self->block_count; high - low > 1;) {
        const int64_t middle = low + (high - low) / 2;
        *(self->blocks[middle].start <= clock ? &low : &high) = middle;
    }
    return self->first_block + low;
}

bool order_is_handed_over(const order *self, uint32_t clock, uint32_t maker, bool is_atomic,
                          uint32_t thread) {
    const uint32_t acquired = later(self->acquired[thread], self->acquired_by_all);
    if (acquired < self->block_start || clock > acquired)
        return false;
    const block_history *block = &self->blocks[order_block_at(self, clock) - self->first_block];
    const released *from = clock >= self->block_start ? &self->to_block : &block->to_device;
    const uint32_t own = from->of_thread ? from->of_thread[maker] : 0;
    /* The flag itself is set after the fence. */
    return clock < from->of_all || clock < own || (is_atomic && own >= block->start);
}
