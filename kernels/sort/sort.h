/* The arguments of sort.cu's kernels. A position has 4 or 8 bytes. */
#ifndef KERNELS_SORT_SORT_H
#define KERNELS_SORT_SORT_H

#include "key_order.h"

#include <kernels/builtin.h>

/* The elements of one thread, which has all their loads in flight at once. */
enum { SORT_ITEMS = 4 };

/* Writes each key's rank, in 4 bytes or the key's 8, and its position. */
typedef struct sort_number_arguments {
    const void *keys;
    void *ranks, *positions;
    int64_t count, base;
    key_order order;
    int32_t key_bytes, position_bytes;
} sort_number_arguments;

DECLARE_KERNEL(sort_number, sort_number_arguments)

typedef struct sort_widen_arguments {
    const uint32_t *positions;
    int64_t *out;
    int64_t count, base;
} sort_widen_arguments;

DECLARE_KERNEL(sort_widen, sort_widen_arguments)

typedef struct sort_gather_arguments {
    const void *source, *positions;
    void *out;
    int64_t count;
    int32_t item_bytes, position_bytes;
} sort_gather_arguments;

DECLARE_KERNEL(sort_gather, sort_gather_arguments)

#endif
