/* The arguments of the kernels that check a caller's arrays and make a canonical matrix of them. */
#ifndef KERNELS_SPARSE_ASSEMBLE_H
#define KERNELS_SPARSE_ASSEMBLE_H

#include "csr.h"

typedef struct given_indices {
    const void *data;
    int32_t wide; /* int64, not int32 */
    int32_t base;
} given_indices;

enum { FAULT_FALLING_OFFSETS, FAULT_COLUMN_OUTSIDE, FAULT_UNSORTED, STRUCTURE_FAULTS };

/* The columns of a matrix that one rank has entries in. They are stored in their order, no gaps. */
typedef struct held_columns {
    const int64_t *ghosts; /* ascending; if null, the rank has all */
    int64_t first, own, ghost_count;
    int64_t earlier_ghosts; /* that come before its own */
} held_columns;

typedef struct import_arguments {
    held_columns held;
    given_indices given_offsets, given_columns;
    int32_t *offsets, *columns;
    uint8_t *starts_row; /* for each entry; zero beforehand */
    int64_t row_count, column_count, entry_count;
    int32_t *faults;
} import_arguments;

DECLARE_KERNEL(csr_import_offsets, import_arguments)
DECLARE_KERNEL(csr_import_columns, import_arguments)

typedef struct check_finite_arguments {
    const void *values;
    int64_t count;
    int32_t *fault;
} check_finite_arguments;

DECLARE_SPARSE_KERNELS(sparse_check_finite, check_finite_arguments)

typedef struct compare_patterns_arguments {
    csr_rows matrix, model;
    int32_t *fault; /* the first row that differs */
} compare_patterns_arguments;

DECLARE_KERNEL(csr_compare_patterns, compare_patterns_arguments)

/* Sorted by key, the entries of one row and column make a run, which becomes one entry. */
typedef struct merge_runs_arguments {
    int32_t *offsets, *columns;
    uint64_t *keys;      /* the row, above column_bits of the column */
    int32_t *order;      /* the given entry that each key came from */
    int32_t *runs;       /* how many start before each key, and before the end */
    int32_t *run_starts; /* and the last one's end */
    int64_t row_count, entry_count;
    int32_t column_bits;
} merge_runs_arguments;

DECLARE_KERNEL(csr_make_keys, merge_runs_arguments)
DECLARE_KERNEL(csr_mark_runs, merge_runs_arguments)
DECLARE_KERNEL(csr_merge_runs, merge_runs_arguments)

typedef struct sum_runs_arguments {
    const void *given;
    const int32_t *order, *run_starts;
    void *values;
    int64_t count;
} sum_runs_arguments;

DECLARE_SPARSE_KERNELS(csr_sum_runs, sum_runs_arguments)

#endif
