/* The arguments of sparse.cu's kernels. A `done` may be null; if it is set, the kernel returns. */
#ifndef KERNELS_SPARSE_SPARSE_H
#define KERNELS_SPARSE_SPARSE_H

#include "csr.h"

typedef struct list_segments_arguments {
    csr_rows matrix;
    csr_segment *segments; /* null only to count them */
    int32_t *count;
} list_segments_arguments;

DECLARE_KERNEL(csr_list_segments, list_segments_arguments)

typedef struct sum_segments_arguments {
    csr_rows matrix;
    const csr_segment *segments;
    int64_t count;
    const void *x;
    const int32_t *done;
} sum_segments_arguments;

DECLARE_SPARSE_KERNELS(csr_sum_segments, sum_segments_arguments)

/* y = alpha A x + beta z. With a null z there is no second term. z may be y, but x may not. */
typedef struct csr_product {
    void *y;
    double alpha;
    const void *x;
    double beta;
    const void *z;
    const int32_t *done;
} csr_product;

typedef struct multiply_arguments {
    csr_rows matrix;
    csr_product product;
} multiply_arguments;

DECLARE_SPARSE_KERNELS(csr_multiply, multiply_arguments)

typedef struct scale_rows_arguments {
    const void *factors, *r;
    void *z;
    int64_t count;
    const int32_t *done;
} scale_rows_arguments;

DECLARE_SPARSE_KERNELS(jacobi_apply, scale_rows_arguments)

#endif
