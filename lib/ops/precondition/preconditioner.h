/* Preconditioners: fixed linear maps M, near to a matrix's inverse, that the solvers apply. */
#ifndef PRECONDITION_PRECONDITIONER_H
#define PRECONDITION_PRECONDITIONER_H

#include <ops/sparse/csr.h>

enum { MOST_BLOCK_SIZE = 8, MOST_NEAR_NULL_VECTORS = 8 };

/* What a set-up knows besides the matrix. Only the multigrid reads more than `sign`. */
typedef struct preconditioner_options {
    /* If 1 or -1, the method takes the matrix for symmetric and definite in that sign, and needs M
     * to be symmetric and definite in either. Rows with nothing off the diagonal need not fit: r is
     * zero in those that do not, and z must be too. */
    int32_t sign;
    /* At least 1, and it divides the rows. So many rows in a row are the unknowns of one node. */
    int32_t block_size;
    /* With a null buffer, none. Else `modes` float64 vectors on the device, one after another. They
     * are finite and independent, and each has entries of the order of 1. */
    span near_null;
    int32_t modes; /* without those, the block size */
    /* Set by CG on a symmetric matrix: M need be linear only to float32's precision, and each r
     * begins with entries of the order of 1, or of the roots of the diagonal. */
    bool may_round;
} preconditioner_options;

/* The first member of each kind. It is freed with object_drop.
 *
 * The solver waits for its stream after creating one and after every use, so a preconditioner need
 * note no use of its memory, and may keep scratch there. */
typedef struct preconditioner {
    object base;
    /* Queues z = M r, as built-in launches alone, since the stream is often a recording's. The
     * vectors are distinct, have the matrix's type and are aligned to 16 bytes. What z held has no
     * meaning. Over ranks it is collective, the recording is a schedule, and z has room for the
     * ghosts of the matrix, which it leaves zero or as they were.
     * While the device's flag `done` is set, the kernels return at once. */
    gsh_status (*apply)(const struct preconditioner *self, stream *queue, const void *r, void *z,
                        const int32_t *done);
    /* If not null, it is as the kind's `create`, but keeps what depends on the pattern alone. The
     * pattern and the options are those that `self` was made with. `self` stays usable whatever
     * happens, and the new one may share its memory but outlives it and its matrix. */
    gsh_status (*refresh)(const struct preconditioner *self, stream *queue, const csr *matrix,
                          const preconditioner_options *options, struct preconditioner **out);
    /* If not null, M is this diagonal, which a solver may apply within its own kernels. */
    const void *diagonal;
} preconditioner;

/* `matrix` is square, prepared and finite, has at least one row on some rank, and outlives the
 * preconditioner. Each row's diagonal entry has an inverse, unless both the row and its column are
 * empty.
 *
 * Fails with GSH_NOT_POSITIVE_DEFINITE if the matrix proves not to be definite when it should be.
 * A failure sets no *out, or one that the caller drops. */
typedef gsh_status preconditioner_create(stream *queue, const csr *matrix,
                                         const preconditioner_options *options,
                                         preconditioner **out);

preconditioner_create jacobi_create, ainv_create, multigrid_create;

/* Jacobi's for a symmetric matrix that need not be definite, nor have a diagonal. It is positive.
 */
gsh_status definite_jacobi_create(stream *queue, const csr *matrix, preconditioner **out);

/* Stands in for no preconditioner where the square of a float64 matrix's `largest` entry would
 * leave the range: a power of four, which changes no iterate. It sets no *out for any other. */
gsh_status scaling_create(stream *queue, const csr *matrix, double largest, preconditioner **out);

/* Queues the inverse of each diagonal entry, or 0 for a zero. */
gsh_status csr_invert_diagonal(stream *queue, const csr *matrix, span *inverse);

#endif
