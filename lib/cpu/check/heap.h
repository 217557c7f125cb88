/* What checked kernels have from malloc and new. It lasts from one launch to the next. */
#ifndef CPU_CHECK_HEAP_H
#define CPU_CHECK_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void *heap_allocate(size_t nbytes);
void heap_free(void *pointer);

/* Finds the block that holds that byte, or that it lies just outside. */
bool heap_find(uintptr_t address, uintptr_t *start, uint64_t *nbytes);

#endif
