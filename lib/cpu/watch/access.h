/* A load or a store that a kernel's thread is about to make. */
#ifndef CPU_WATCH_ACCESS_H
#define CPU_WATCH_ACCESS_H

#include <stdint.h>

/* Flags. An atomic function both reads and writes. */
enum { ACCESS_READ = 1, ACCESS_WRITE = 2, ACCESS_VOLATILE = 4, ACCESS_ATOMIC = 8 };

typedef struct memory_access {
    uintptr_t address;
    uint64_t nbytes;
    uint32_t kind;
    uint32_t site; /* the offset in the module to which its hook returns */
} memory_access;

#endif
