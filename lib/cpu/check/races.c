#include "races.h"

static inline bool precedes(const order *clocks, trace old, trace mine) {
    const uint32_t clock = trace_clock(old), maker = trace_thread(old), thread = trace_thread(mine);
    const bool in_lockstep = (old | mine) & TRACE_VOLATILE && (maker ^ thread) < WARP_LANES &&
                             clock >= clocks->block_start;
    return in_lockstep || order_precedes(clocks, clock, maker, old & TRACE_ATOMIC, thread);
}

/* Whether all that conflicts with `old` also does with `mine`. */
static inline bool outweighs(trace mine, trace old) {
    return !(old & ~mine & TRACE_WRITE) && !(mine & ~old & TRACE_ATOMIC);
}

static inline bool clashes(trace a, trace b) {
    return (a | b) & TRACE_WRITE && !(a & b & TRACE_ATOMIC);
}

/* Plain writes that are in no order and are both remembered have stored one value. So a read that
 * comes after one of them is safe, and so is all else if a write stores that value again. */
static conflict judge(const trace *rivals, int count, trace mine, uint32_t seen_bytes) {
    uint32_t written = 0;
    for (int i = 0; i < count; i++)
        if ((rivals[i] & (TRACE_WRITE | TRACE_ATOMIC)) == TRACE_WRITE)
            written |= rivals[i] & TRACE_BYTES;
    conflict worst = {0};
    for (int i = 0; i < count; i++) {
        const trace old = rivals[i];
        const uint32_t bytes = old & mine & TRACE_BYTES;
        conflict_kind kind = CONFLICT_CERTAIN;
        if ((old | mine) & TRACE_ATOMIC && !((old & TRACE_ATOMIC ? mine : old) & TRACE_WRITE))
            kind = CONFLICT_UNLESS_PEEK;
        else if (!(mine & TRACE_WRITE) && !(bytes & ~seen_bytes))
            kind = CONFLICT_NONE;
        else if (mine & TRACE_WRITE && !((old | mine) & TRACE_ATOMIC) && !(bytes & ~written))
            kind = CONFLICT_UNLESS_ALIKE;
        if (kind > worst.kind || (kind && kind == worst.kind && old & TRACE_WRITE))
            worst = (conflict){old, kind};
    }
    return worst;
}

conflict races_enter(const order *clocks, const region *memory, trace *cell, trace mine) {
    const uint64_t stride = memory->word_count;
    const uint32_t floor = races_floor(clocks, memory);
    trace kept[SHADOW_PLANES + 1], rivals[SHADOW_PLANES];
    int count = 0, rival_count = 0, peers = 0, last_peer = 0;
    uint32_t seen_bytes = 0;
    for (const trace *at = cell;; at += stride) {
        trace old = *at & ~(trace)TRACE_MORE;
        if (trace_clock(old) < floor) {
            old = 0;
        } else if (!(old & mine & TRACE_BYTES)) {
        } else if (precedes(clocks, old, mine)) {
            if ((old & (TRACE_WRITE | TRACE_ATOMIC)) == TRACE_WRITE)
                seen_bytes |= old & TRACE_BYTES;
            if (outweighs(mine, old))
                old &= ~(mine & TRACE_BYTES);
        } else {
            if (clashes(old, mine))
                rivals[rival_count++] = old;
            if (!((old ^ mine) & TRACE_FORM))
                peers++, last_peer = count;
        }
        if (old & TRACE_BYTES)
            kept[count++] = old;
        if (!(*at & TRACE_MORE))
            break;
    }
    /* Of accesses that are alike, the first and the latest are enough: a thread is only one. */
    if (peers >= 2)
        kept[last_peer] = mine;
    else if (count < SHADOW_PLANES)
        kept[count++] = mine;
    else {
        int victim = count - 1;
        while (victim > 0 && kept[victim] & TRACE_WRITE)
            victim--;
        kept[victim] = mine;
    }
    for (int i = 0; i < count; i++)
        cell[i * stride] = kept[i] | (i + 1 < count ? TRACE_MORE : 0);
    return rival_count ? judge(rivals, rival_count, mine, seen_bytes) : (conflict){0};
}
