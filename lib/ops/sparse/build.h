/* Having a kernel write a new matrix. That has `rows`, but is not prepared for products with
 * vectors. The caller clears `out` after a failure. */
#ifndef OPS_SPARSE_BUILD_H
#define OPS_SPARSE_BUILD_H

#include "csr.h"

#include <kernels/sparse/algebra.h>

/* `counts` is int32, with a spare last element. Turns them into offsets, and waits for their sum.
 * The offsets have wrapped around if that is over INT32_MAX. */
gsh_status counts_to_offsets(stream *queue, const span *counts, int64_t *total);

/* The matrix that a kernel is to write. */
typedef struct csr_recipe {
    const char *label;
    int32_t dtype; /* 0 for a pattern alone */
    int64_t row_count, column_count;
    int64_t most_entries; /* past this, fails with GSH_OUT_OF_RANGE before allocating; 0 for any */
    int32_t lane_bits;    /* the kernel has work for 2^this threads in each row */
} csr_recipe;

/* Runs a kernel that calls write_rows or write_pattern twice: to count, and to store. `target` is
 * within the kernel's argument. */
gsh_status csr_build(stream *queue, const csr_recipe *recipe, builtin_work work, csr_target *target,
                     csr *out);

/* The two halves of that. */
gsh_status csr_count_rows(stream *queue, const csr_recipe *recipe, builtin_work work,
                          csr_target *target, csr *out);
gsh_status csr_store_rows(stream *queue, const csr_recipe *recipe, builtin_work work,
                          csr_target *target, csr *out);

/* Points the matrix's `rows` at its memory, and gives the same for writing. */
csr_target csr_expose(csr *self);

/* Takes the first rows of its arrays for all that it has. */
void csr_set_counts(csr *self, int64_t row_count, int64_t entry_count);

/* Clears `target`, and leaves `source` zeroed. */
void csr_move(csr *target, csr *source);

#endif
