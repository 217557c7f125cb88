/* The arguments of algebra_products.cuh's kernels, and of any kernel that writes a new sparse
 * matrix. */
#ifndef KERNELS_SPARSE_ALGEBRA_H
#define KERNELS_SPARSE_ALGEBRA_H

#include "csr.h"

/* While `columns` is null, a kernel only leaves each row's length in `offsets`. */
typedef struct csr_target {
    int32_t *offsets, *columns;
    void *values;
    int64_t count;
} csr_target;

/* The rows that one thread merges, with a cursor for each in its registers. */
enum { MERGE_WAYS = 8 };

/* No row of `left` has over MERGE_WAYS entries. If its columns and values are null, entry k is a
 * one in column k, so that each of its rows adds up a run of those of `right`. */
typedef struct merge_arguments {
    csr_target out;
    csr_rows left, right;
} merge_arguments;

DECLARE_SPARSE_KERNELS(algebra_merge, merge_arguments)
DECLARE_KERNEL(algebra_merge_pattern, merge_arguments)

typedef struct gather_arguments {
    csr_target out;
    csr_rows left, right;
    int32_t *too_long; /* a fault: some row has more columns than its lanes have room for */
    int32_t lane_bits; /* 2^this of a warp's lanes share a row */
} gather_arguments;

DECLARE_KERNEL(algebra_gather_pattern, gather_arguments)

/* The entries of a row that one of a GPU's threads adds up in its registers. */
enum { TILE_ENTRIES = 8 };

/* Works out the values of a matrix whose pattern is known: of the product of `left` and `right`, or
 * of the transpose of `left`, with that one's rows times `row_factors`. */
typedef struct refill_arguments {
    csr_target out;
    csr_rows left, right;
    const double *row_factors;
    int32_t lane_bits; /* 2^this threads share a row */
} refill_arguments;

DECLARE_SPARSE_KERNELS(algebra_refill_product, refill_arguments)
DECLARE_SPARSE_KERNELS(algebra_refill_transpose, refill_arguments)

/* Cuts rows into pieces of at most MERGE_WAYS entries. An empty row is one piece. */
typedef struct cut_arguments {
    csr_rows matrix;
    int32_t *first_pieces; /* by row, and one more */
    int32_t *piece_offsets;
    int64_t piece_count;
} cut_arguments;

DECLARE_KERNEL(algebra_count_pieces, cut_arguments)
DECLARE_KERNEL(algebra_cut_pieces, cut_arguments)

typedef struct entry_origin {
    int32_t row, entry;
} entry_origin;

typedef struct transpose_arguments {
    csr_target out;
    csr_rows matrix;
    const double *row_factors;
    int64_t entry_count;
    int32_t *keys;
    entry_origin *origins;
} transpose_arguments;

DECLARE_KERNEL(algebra_list_entries, transpose_arguments)
DECLARE_SPARSE_KERNELS(algebra_transpose, transpose_arguments)

#endif
