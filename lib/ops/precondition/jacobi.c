/* Diagonal preconditioners: Jacobi's, which is the inverse of the diagonal, and a constant. */
#include "preconditioner.h"

#include <base/error.h>
#include <core/copy/copy.h>
#include <kernels/sparse/traits.h>
#include <math.h>
#include <stdlib.h>

/* Half the exponent whose square overflows, which leaves room for sums and for small residuals. */
enum { MAX_PLAIN_EXPONENT = 256 };

typedef struct jacobi {
    preconditioner base;
    span inverse;
} jacobi;

gsh_status csr_invert_diagonal(stream *queue, const csr *matrix, span *inverse) {
    TRY(vector_zeros(queue, matrix->dtype, pad_to_packs(matrix->row_count), "inverse diagonal",
                     inverse));
    inverse->shape[0] = matrix->row_count;
    const invert_diagonal_arguments job = {matrix->rows, inverse->data};
    return sparse_launch(queue, matrix->row_count,
                         traits_invert_diagonal_kernel(matrix->dtype, &job));
}

static gsh_status apply(const preconditioner *base, stream *queue, const void *r, void *z,
                        const int32_t *done) {
    const span *inverse = &((const jacobi *)base)->inverse;
    const scale_rows_arguments job = {inverse->data, r, z, inverse->shape[0], done};
    return sparse_launch(queue, job.count, jacobi_apply_kernel(inverse->dtype, &job));
}

static void destroy(void *context) {
    jacobi *self = context;
    object_drop(self->inverse.buffer);
    free(self);
}

static gsh_status wrap_diagonal(const span *inverse, preconditioner **out) {
    jacobi *self = NULL;
    TRY(host_allocate(sizeof *self, &self));
    object_init(&self->base.base, destroy);
    self->inverse = *inverse;
    object_hold(inverse->buffer);
    self->base.apply = apply;
    self->base.diagonal = inverse->data;
    *out = &self->base;
    return GSH_OK;
}

gsh_status jacobi_create(stream *queue, const csr *matrix, const preconditioner_options *options,
                         preconditioner **out) {
    (void)options;
    HELD span inverse = {0};
    TRY(csr_invert_diagonal(queue, matrix, &inverse));
    return wrap_diagonal(&inverse, out);
}

gsh_status definite_jacobi_create(stream *queue, const csr *matrix, preconditioner **out) {
    HELD span inverse = {0};
    TRY(vector_zeros(queue, matrix->dtype, pad_to_packs(matrix->row_count), "inverse diagonal",
                     &inverse));
    inverse.shape[0] = matrix->row_count;
    const invert_diagonal_arguments job = {matrix->rows, inverse.data};
    TRY(sparse_launch(queue, matrix->row_count, traits_invert_pivots_kernel(matrix->dtype, &job)));
    return wrap_diagonal(&inverse, out);
}

gsh_status scaling_create(stream *queue, const csr *matrix, double largest, preconditioner **out) {
    if (!isnormal(largest) || abs(ilogb(largest)) <= MAX_PLAIN_EXPONENT)
        return GSH_OK;
    HELD span inverse = {0};
    TRY(vector_allocate(queue, GSH_FLOAT64, matrix->row_count, "inverse diagonal", &inverse));
    TRY(span_fill(queue, &inverse, &(double){ldexp(1, -ilogb(largest) / 2 * 2)}));
    return wrap_diagonal(&inverse, out);
}
