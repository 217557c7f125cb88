/* The matrix that a gsh_csr names: a canonical one, and how the caller's entries map onto it. */
#ifndef OPS_SPARSE_MATRIX_H
#define OPS_SPARSE_MATRIX_H

#include "csr.h"

/* Whether the caller may hold values in the stored order. Matrices of one structure share this. */
typedef struct stored_order {
    object base;
    _Atomic bool known;
} stored_order;

typedef struct sparse_matrix {
    object base;
    device *device;
    record origin; /* only its label and site */
    csr stored;
    int64_t given_count;
    /* Stored entry i sums the given ones order[run_starts[i]] up to order[run_starts[i + 1]].
     * All three are null if the given entries were canonical. */
    span order, run_starts;
    stored_order *stored_order;
    int64_t stamp; /* from ranks_stamp */
} sparse_matrix;

/* Of the whole matrix. */
static inline int64_t matrix_count_columns(const sparse_matrix *self) {
    return self->stored.parts ? self->stored.parts->total : self->stored.column_count;
}

/* Collective. Fails unless the ranks agree on what kind of matrix it is. */
gsh_status matrix_expect_alike(const stream *queue, const csr *outline);

/* Gives a reference. Refuses a matrix that is not on the stream's device. */
gsh_status matrix_resolve(gsh_csr handle, const stream *queue, sparse_matrix **out);

/* As ranks_begin, for the matrix's ranks. */
gsh_status matrix_begin_call(gsh_csr handle, const char *name, ranks_call *out);

/* As gsh_csr_create_like_ordered. Gives a reference, to be dropped after a failure too. */
gsh_status matrix_create_like(stream *queue, const sparse_matrix *pattern, const gsh_view *values,
                              int32_t order, sparse_matrix **out);

/* Resolves a vector of `count` elements that `queue` can work on. A field keeps its shape. */
gsh_status vector_resolve(const stream *queue, const gsh_view *view, span_role role,
                          const char *name, int32_t dtype, int64_t count, span *out);

/* The first elements of a plain span, in another shape. It takes no reference of its own. */
span vector_reshape(const span *plain, int32_t ndim, const int64_t *shape);

/* Copy between a plain vector and what vector_resolve gave. */
gsh_status vector_gather(stream *queue, const span *vector, const span *field);
gsh_status vector_scatter(stream *queue, const span *field, const span *vector);

/* Of assemble.c. The first checks the caller's indices and fills `stored` with their canonical
 * form, in which its offsets have been allocated. The second fills in its values, from ones in
 * a GSH_ENTRY_ORDER_. */
gsh_status matrix_take_structure(stream *queue, sparse_matrix *self, const span *offsets,
                                 const span *indices);
gsh_status matrix_take_values(stream *queue, sparse_matrix *self, const span *values,
                              int32_t order);

/* Fails with GSH_INVALID_ARGUMENT, and names a row, unless two matrices of one shape have their
 * entries in the same places. */
gsh_status matrix_expect_pattern(stream *queue, const sparse_matrix *self,
                                 const sparse_matrix *model);

/* Waits, and gives the index of a plain vector's first NaN or infinity, or else NO_FAULT. */
gsh_status vector_find_nonfinite(stream *queue, const span *vector, int32_t *index);

#endif
