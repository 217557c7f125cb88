/* The arguments of sort.cu's kernels. A position has 4 or 8 bytes. */
#ifndef KERNELS_SORT_SORT_H
#define KERNELS_SORT_SORT_H

#include "key_order.h"

#include <kernels/builtin.h>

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

/* `positions` is null for keys alone. */
typedef struct sort_columns {
    void *keys;
    int64_t *positions;
} sort_columns;

enum { SORT_FIRST_RUN = 16 };

/* One pass of a merge sort of lines, each of `length` keys, which is below 2^29. The first sorts
 * each run of SORT_FIRST_RUN keys, and numbers them from `base`. Each later one merges pairs of
 * runs of `run` keys, with a thread for each `chunk` of the result. Both are powers of 2. */
typedef struct sort_lines_arguments {
    sort_columns from, to;
    int64_t count; /* of keys in the first pass, and then of chunks */
    int64_t length, run, chunk, line_chunks, base;
    key_order order;
    int32_t key_bytes;
} sort_lines_arguments;

DECLARE_KERNEL(sort_runs, sort_lines_arguments)
DECLARE_KERNEL(sort_merge, sort_lines_arguments)

#endif
