/* A load or a store that a kernel's thread is about to make. */
#ifndef CPU_WATCH_ACCESS_H
#define CPU_WATCH_ACCESS_H

#include <stdint.h>

/* Flags. Most atomic functions both read and write. */
enum {
    ACCESS_READ = 1,
    ACCESS_WRITE = 2,
    ACCESS_VOLATILE = 4,
    ACCESS_ATOMIC = 8,
    ACCESS_REPLACES = 16, /* an exchange, which may serve as a store */
    ACCESS_COUNTS = 32    /* an addition or a subtraction of integers */
};

/* Small enough to be passed in registers. */
typedef struct memory_access {
    uintptr_t address;
    uint32_t nbytes;
    unsigned kind : 6;
    unsigned site : 26; /* the offset in the module to which its hook returns */
} memory_access;

#endif
