/* Remembers a few accesses to each 4 bytes, and finds those that a new one is in no order with. */
#ifndef CPU_CHECK_RACES_H
#define CPU_CHECK_RACES_H

#include "order.h"
#include "regions.h"
#include <cpu/watch/access.h>

/* An access in 64 bits; 0 is none. Its site is kept to within 4 bytes, which a call is longer than.
 */
typedef uint64_t trace;

enum {
    TRACE_BYTES = 0xf, /* a mask of those in the word */
    TRACE_WRITE = 1 << 4,
    TRACE_VOLATILE = 1 << 5,
    TRACE_ATOMIC = 1 << 6, /* or a volatile access that may serve as a flag */
    TRACE_FORM = TRACE_BYTES | TRACE_WRITE | TRACE_VOLATILE | TRACE_ATOMIC,
    TRACE_MORE = 1 << 7, /* the next plane has one too */
    TRACE_THREAD_SHIFT = 8,
    TRACE_SITE_SHIFT = 18,
    TRACE_CLOCK_SHIFT = 64 - CLOCK_BITS
};

static inline trace trace_make(uint32_t clock, uint32_t thread, uint32_t site, uint32_t flags) {
    const uint64_t sites = 1U << (TRACE_CLOCK_SHIFT - TRACE_SITE_SHIFT);
    return (trace)clock << TRACE_CLOCK_SHIFT | site / 4 % sites << TRACE_SITE_SHIFT |
           thread << TRACE_THREAD_SHIFT | flags;
}

static inline uint32_t trace_clock(trace self) {
    return (uint32_t)(self >> TRACE_CLOCK_SHIFT);
}

static inline uint32_t trace_thread(trace self) {
    return (uint32_t)(self >> TRACE_THREAD_SHIFT) % CPU_MAX_BLOCK_THREADS;
}

static inline uint32_t trace_site(trace self) {
    return (uint32_t)(self << CLOCK_BITS >> CLOCK_BITS >> TRACE_SITE_SHIFT) * 4;
}

typedef enum conflict_kind {
    CONFLICT_NONE,
    CONFLICT_UNLESS_PEEK,  /* a plain read and an atomic write, as before a compare-and-swap */
    CONFLICT_UNLESS_ALIKE, /* with a write that may store the same value */
    CONFLICT_CERTAIN
} conflict_kind;

typedef struct conflict {
    trace other;
    conflict_kind kind;
} conflict;

/* The clock before which an access races with nothing that is to come. */
static inline uint32_t races_floor(const order *clocks, const region *memory) {
    if (!region_is_shared(memory))
        return 1;
    return clocks->barrier > clocks->block_start ? clocks->barrier : clocks->block_start;
}

/* Does the work of races_enter where the word is new, or has only reads or atomics like this one.
 */
static inline bool races_enter_quickly(const order *clocks, const region *memory, trace *cell,
                                       trace mine) {
    const trace first = *cell;
    const uint32_t floor = races_floor(clocks, memory);
    trace *next = cell + memory->word_count;
    if (!(first & TRACE_MORE) && trace_clock(first) < floor) {
        *cell = mine;
        return true;
    }
    if ((first ^ mine) & TRACE_FORM || (mine & (TRACE_WRITE | TRACE_ATOMIC)) == TRACE_WRITE ||
        trace_clock(first) < floor ||
        (first & TRACE_MORE && (*next ^ mine) & (TRACE_FORM | TRACE_MORE)))
        return false;
    if (order_precedes(clocks, trace_clock(first), trace_thread(first), first & TRACE_ATOMIC,
                       trace_thread(mine))) {
        *cell = mine | (first & TRACE_MORE);
    } else {
        *cell = first | TRACE_MORE;
        *next = mine;
    }
    return true;
}

/* Enters `mine` for one word, whose first record is at `cell`. Gives the gravest conflict. */
conflict races_enter(const order *clocks, const region *memory, trace *cell, trace mine);

#endif
