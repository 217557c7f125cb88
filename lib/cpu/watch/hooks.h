/* The functions that compiled source calls in place of the sanitizers' libraries. */
#ifndef CPU_WATCH_HOOKS_H
#define CPU_WATCH_HOOKS_H

#include <stdint.h>

/* The address of the hook that has this symbol, or 0. */
uintptr_t hooks_find(const char *symbol);
/* Likewise for a checked module, which has its own memcpy, malloc and their like too. */
uintptr_t hooks_find_checked(const char *symbol);

#endif
