/* Sparse matrices on a device, in canonical form: compressed rows, counted from 0, whose columns
 * ascend with none twice. Rows may be empty, and zeros may be stored. Indices have 32 bits, which
 * makes a product a third faster than 64 would; a larger matrix is refused. */
#ifndef OPS_SPARSE_CSR_H
#define OPS_SPARSE_CSR_H

#include "launch.h"

#include <base/text.h>
#include <kernels/sparse/sparse.h>

/* Of rows, of columns and of stored entries. */
enum { CSR_MAX_COUNT = INT32_MAX };

/* `CSR_HELD csr a = {0};` is cleared on every way out of the scope. */
typedef struct csr {
    int32_t dtype;      /* GSH_FLOAT32 or GSH_FLOAT64, or 0 for a pattern without values */
    int32_t index_base; /* what the caller counts rows and columns from */
    int64_t row_count, column_count, entry_count;
    span offsets;         /* int32; one more than there are rows */
    span columns, values; /* int32 and `dtype`; one for each entry */

    /* From csr_prepare. */
    csr_rows rows; /* for a kernel's arguments */
    span segments, segment_sums;
} csr;

#define CSR_HELD __attribute__((cleanup(csr_clear)))

/* Drops the matrix's memory, and zeroes it. */
void csr_clear(csr *self);

/* A square one that has only a type and a shape, and no memory. */
static inline csr csr_outline(int32_t dtype, int64_t rows, int32_t index_base) {
    return (csr){dtype, index_base, rows, rows, .rows = {.count = (int32_t)rows}};
}

/* Each is two int32 of `segments`. */
static inline int64_t csr_count_segments(const csr *self) {
    return self->segments.shape[0] / 2;
}

/* For a message: "row 7 (counted from 1)". */
phrase csr_name_row(const csr *self, int64_t row);

/* Fails with GSH_SHAPE_MISMATCH. `user` is what needs that, such as "a solver". */
gsh_status csr_expect_square(const csr *self, const char *user);

/* A matrix is made in three steps: allocate and fill the offsets, then the entries, then prepare.
 * The first two fail with GSH_OUT_OF_RANGE past CSR_MAX_COUNT. Clear it after any failure. */
gsh_status csr_allocate_rows(stream *queue, int32_t dtype, int64_t row_count, int64_t column_count,
                             const char *label, csr *out);
gsh_status csr_allocate_entries(stream *queue, csr *self, int64_t entry_count, const char *label);

/* Plans the products, from the offsets alone, and waits for the stream. */
gsh_status csr_prepare(stream *queue, csr *self);

/* A prepared matrix's products share scratch, so they must all be in one order. This gives the same
 * matrix, prepared, with scratch of its own, and notes the stream's use of it. */
gsh_status csr_share(stream *queue, const csr *from, csr *out);

/* Those below only launch kernels, so the stream may be a recording's. They note no uses. */

gsh_status csr_multiply(stream *queue, const csr *self, const csr_product *product);

/* Launches one of SPARSE_KERNELS that calls for_each_product, of kernels/sparse/csr.cuh, with `x`.
 * `done` is null, or a flag on the device that makes the kernel return at once. */
gsh_status csr_launch(stream *queue, const csr *self, const void *x, const int32_t *done,
                      builtin_work work);

/* The first half of csr_launch, for a kernel whose launch has another shape. */
gsh_status csr_sum_long_rows(stream *queue, const csr *self, const void *x, const int32_t *done);

#endif
