/* The arguments of ainv.cu's kernels. */
#ifndef KERNELS_PRECONDITION_AINV_H
#define KERNELS_PRECONDITION_AINV_H

#include <kernels/sparse/algebra.h>

/* The most entries in a row of a factor, its diagonal included. A row costs the cube of this. */
enum { AINV_MAX_WIDTH = 32 };

typedef struct ainv_lone_arguments {
    csr_rows matrix;
    void *inverse_diagonal; /* becomes 0 for each row that has nothing off the diagonal */
} ainv_lone_arguments;

DECLARE_SPARSE_KERNELS(ainv_drop_lone_rows, ainv_lone_arguments)

typedef struct ainv_pattern_arguments {
    csr_target out;
    csr_rows matrix, transposed;
    const void *inverse_diagonal; /* a column for which this is 0 is left out */
} ainv_pattern_arguments;

DECLARE_SPARSE_KERNELS(ainv_pattern, ainv_pattern_arguments)

typedef struct ainv_weigh_arguments {
    csr_rows matrix, pattern;
    const void *inverse_diagonal;
    int32_t *ends_chains; /* for each row, from the first kernel to the second */
    double *weights;
} ainv_weigh_arguments;

DECLARE_SPARSE_KERNELS(ainv_find_ends, ainv_weigh_arguments)
DECLARE_SPARSE_KERNELS(ainv_weigh, ainv_weigh_arguments)

typedef struct ainv_width_arguments {
    csr_rows pattern;
    int32_t *widest;
} ainv_width_arguments;

DECLARE_KERNEL(ainv_measure_width, ainv_width_arguments)

typedef struct ainv_factor_arguments {
    csr_rows matrix, pattern;
    const double *weights; /* multiply the diagonal; null if the matrix is symmetric */
    void *lower;
    void *upper;     /* by columns, so in the same pattern; null if the matrix is symmetric */
    double *scratch; /* width * width for each thread that takes part */
    int64_t width;
    double noise;
    int32_t *indefinite; /* the least row that proves a symmetric matrix so */
} ainv_factor_arguments;

DECLARE_SPARSE_KERNELS(ainv_factor, ainv_factor_arguments)

#endif
