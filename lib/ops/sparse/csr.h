/* Sparse matrices on a device, in canonical form: compressed rows, counted from 0, whose columns
 * ascend with none twice. Rows may be empty, and zeros may be stored. Indices have 32 bits, which
 * makes a product a third faster than 64 would; a larger matrix is refused.
 *
 * Of a matrix that is spread over ranks, it is this rank's rows, with the columns as its halo
 * numbers them. A square one may have a row for each ghost after its own, which its counts leave
 * out. */
#ifndef OPS_SPARSE_CSR_H
#define OPS_SPARSE_CSR_H

#include "halo.h"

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
    border_rows border;
    span border_runs;

    partition *parts; /* of the rows; null unless it was made with a communicator */
    halo *halo;       /* of the columns; null unless there are several ranks */
} csr;

#define CSR_HELD __attribute__((cleanup(csr_clear)))

/* Drops the matrix's memory, and zeroes it. */
void csr_clear(csr *self);

/* A square one that has only a type and a shape, and no memory. */
static inline csr csr_outline(int32_t dtype, int64_t rows, int32_t index_base) {
    return (csr){dtype, index_base, rows, rows, .rows = {.count = (int32_t)rows}};
}

static inline communicator *csr_ranks(const csr *self) {
    return self->parts ? self->parts->ranks : NULL;
}

/* These two are of the whole matrix. */
static inline int64_t csr_total_rows(const csr *self) {
    return self->parts ? self->parts->total : self->row_count;
}

static inline int64_t csr_first_row(const csr *self) {
    return self->parts ? self->parts->first : 0;
}

static inline int64_t csr_whole_column(const csr *self, int64_t column) {
    return self->halo ? numbering_to_whole(&self->halo->items, column) : column;
}

/* Has it hold the two, which may be null. It is prepared afterwards, if at all. */
static inline void csr_spread(csr *self, partition *parts, halo *columns) {
    self->parts = object_hold(parts);
    self->halo = object_hold(columns);
}

/* Each is two int32 of `segments`. */
static inline int64_t csr_count_segments(const csr *self) {
    return self->segments.shape[0] / 2;
}

/* For a message: "row 7 (counted from 1)". The second takes a row of the whole matrix. */
phrase csr_name_row(const csr *self, int64_t row);
phrase csr_name_whole_row(const csr *self, int64_t row);

/* Fails with GSH_SHAPE_MISMATCH. `user` is what needs that, such as "a solver". */
gsh_status csr_expect_square(const csr *self, const char *user);

/* A matrix is made in three steps: allocate and fill the offsets, then the entries, then prepare.
 * The first two fail with GSH_OUT_OF_RANGE past CSR_MAX_COUNT. Clear it after any failure. */
gsh_status csr_allocate_rows(stream *queue, int32_t dtype, int64_t row_count, int64_t column_count,
                             const char *label, csr *out);
gsh_status csr_allocate_entries(stream *queue, csr *self, int64_t entry_count, const char *label);

/* Plans the products, from the pattern alone, and waits for the stream. */
gsh_status csr_prepare(stream *queue, csr *self);

/* A prepared matrix's products share scratch, so they must all be in one order. This gives the same
 * matrix, prepared, with scratch of its own, and notes the stream's use of it. */
gsh_status csr_share(stream *queue, const csr *from, csr *out);

/* Those below only launch kernels, so the stream may be a recording's, or with a halo a schedule's.
 * They note no uses. With a halo, the first two are collective, and x has room for the ghosts. */

gsh_status csr_multiply(stream *queue, const csr *self, const csr_product *product);

/* A kernel that calls for_each_product, of kernels/sparse/csr.cuh, and is linear in the product. */
typedef struct linear_pass {
    const void *x;
    const int32_t *done; /* null, or a flag on the device that makes the kernel return at once */
    builtin_work work;
    gsh_status (*launch)(stream *queue, int64_t threads, builtin_work work);
    linear_terms terms;
} linear_pass;

/* Runs it on the rank's own columns while the ghosts travel, and then adds their terms. */
gsh_status csr_run_pass(stream *queue, const csr *self, const linear_pass *pass);

/* Launches any of SPARSE_KERNELS that calls for_each_product, on an `x` that has its ghosts. */
gsh_status csr_launch(stream *queue, const csr *self, const void *x, const int32_t *done,
                      builtin_work work);

#endif
