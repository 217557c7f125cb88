/* A stable sort, as a backend is asked for one. */
#ifndef BACKEND_SORT_JOB_H
#define BACKEND_SORT_JOB_H

#include <kernels/sort/key_order.h>

/* Arrays are dense and aligned. An output is its own input, or else overlaps nothing. */
typedef struct sort_job {
    const void *keys, *values;
    void *sorted_keys, *sorted_values;
    int64_t count; /* at least 1 */
    key_order order;
    int32_t key_bytes;   /* 4 or 8; for keys alone also 1 or 2 */
    int32_t value_bytes; /* 4 or 8, or 0 for keys alone */
    int32_t rank_bits;   /* at least 1; the ranks agree in all higher bits */
} sort_job;

#endif
