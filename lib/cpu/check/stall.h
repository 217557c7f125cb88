/* Tells when a block does nothing but poll global memory, as one does that waits for another. */
#ifndef CPU_CHECK_STALL_H
#define CPU_CHECK_STALL_H

#include <cpu/watch/access.h>
#include <stdbool.h>

enum { STALL_SECONDS = 3 }; /* of the processor's time */

/* One for each thread. Start from zero. */
typedef struct poller {
    uintptr_t touched; /* by its latest access that is no poll; the caller sets it */
    uintptr_t touched_before, address;
    uint64_t value;
} poller;

/* One for the block. Zero it when a thread begins. */
typedef struct stall {
    uint64_t polls;
    double since;
} stall;

/* Call it before a volatile or atomic read of global memory. */
bool stall_persists(stall *self, poller *thread, memory_access poll);

#endif
