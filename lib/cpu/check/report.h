/* The checker's messages. Each function gives the status of the launch that it ends. */
#ifndef CPU_CHECK_REPORT_H
#define CPU_CHECK_REPORT_H

#include "regions.h"
#include <cpu/watch/access.h>

/* A thread at a place in the code. */
typedef struct party {
    const module_layout *layout;
    const gsh_cpu_launch *launch;
    int64_t block;
    uint32_t thread;
    memory_access access; /* its site is always set */
} party;

/* `what` follows the thread's name. */
gsh_status report_plain(const party *who, const char *what);

gsh_status report_outside(const party *who, const region *nearest);
gsh_status report_misaligned(const party *who, const region *memory, uint64_t alignment);
gsh_status report_read_only(const party *who, const region *memory);
gsh_status report_stall(const party *who, const region *memory);
gsh_status report_unset(const party *who, const region *memory);
gsh_status report_race(const party *who, const party *other, const region *memory);
gsh_status report_barriers(const party *who, const party *other);

#endif
