/* What kind of matrix a solver has been given, and what follows from that. */
#ifndef OPS_SPARSE_TRAITS_H
#define OPS_SPARSE_TRAITS_H

#include "csr.h"

#include <kernels/sparse/traits.h>

/* Up to this, a matrix is not examined for stiff rows. */
enum { MILD_CONTRAST = 100 };

/* The matrix is square and prepared, or has no offsets and so no traits. Waits for the stream.
 * Over ranks it is collective, and they are the whole matrix's. */
gsh_status traits_find(stream *queue, const csr *matrix, matrix_traits *out);

static inline bool traits_has(const matrix_traits *self, int kind) {
    return self->first[kind] != NO_FAULT;
}

/* Apart from the columns of its lone rows. */
static inline bool traits_symmetric(const matrix_traits *self) {
    return self->unlike == UINT64_MAX;
}

/* The sign that the matrix has if it is definite. Lone rows count only where no row is linked. */
int32_t traits_sign(const matrix_traits *self);

/* How much stiffer than its softest row the stiffest link is. It is 1 where that is mild, or comes
 * of the rows' units alone. */
double traits_contrast(const matrix_traits *self);

/* Whether the stiff rows have no interior, as where a penalty ties unknowns together. */
bool traits_tied(const matrix_traits *self);

/* Whether it is symmetric, with a diagonal that a definite matrix could have. */
bool traits_suit_cg(const matrix_traits *self);

/* The first row of a kind: for a message, and as ranks_blame for its owner. */
phrase traits_name_row(const matrix_traits *self, const csr *matrix, int kind);
gsh_status traits_blame_row(const matrix_traits *self, const csr *matrix, int kind,
                            gsh_status status);

/* Fails with GSH_INVALID_ARGUMENT if preconditioner `name` would divide by zero. */
gsh_status traits_expect_diagonal(const matrix_traits *self, const csr *matrix, const char *name);

/* For a message: "the entry in row 1, column 2 is 3, and its mirror image is 4". */
phrase traits_name_unlike(const matrix_traits *self, const csr *matrix);

/* Gives the inverse of each row's size, of a SIZE_BY_ kind, padded as a solver's vectors are. */
gsh_status csr_weigh_rows(stream *queue, const csr *matrix, int32_t size_kind, span *weights);

#endif
