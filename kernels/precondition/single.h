/* The arguments of single.cu's kernels: a float64 multigrid's cycle in float32.
 *
 * Each row of a level's matrix, of the restriction to it and of its right-hand side is multiplied
 * by the smoother's weight. So every vector has the solution's units, and no pass reads the
 * weights. */
#ifndef KERNELS_PRECONDITION_SINGLE_H
#define KERNELS_PRECONDITION_SINGLE_H

#include <kernels/sparse/csr.h>

/* The greatest, over some rows, of a weight, of its inverse, and of the gain: the factor by which
 * the cycle magnifies a smooth vector beyond what the finest level's smoother does. */
typedef struct level_extremes {
    double weight, diagonal, gain;
} level_extremes;

typedef struct single_findings {
    level_extremes finest, coarse;
    int32_t mixed_rows; /* those of a sample that have large links of both signs */
} single_findings;

enum { SINGLE_SAMPLE_ROWS = 4096 };

typedef struct sample_arguments {
    csr_rows matrix;
    const double *weights;
    int32_t *mixed_rows;
} sample_arguments;

DECLARE_KERNEL(single_sample, sample_arguments)

/* A mass is the square of a basis function's norm, by the finest level's diagonal. The finest
 * level stores none: they are the inverses of its weights. */
typedef struct find_masses_arguments {
    csr_rows restriction;
    const double *finer_weights, *finer_masses;
    double *masses;
} find_masses_arguments;

DECLARE_KERNEL(single_find_masses, find_masses_arguments)

typedef struct judge_arguments {
    int64_t count;
    const double *weights, *inverse, *masses;
    level_extremes *extremes;
} judge_arguments;

DECLARE_KERNEL(single_judge, judge_arguments)

/* Rounds each entry times its row's weight, over its column's. Null weights are ones. */
typedef struct round_arguments {
    csr_rows matrix;
    const double *row_weights, *column_weights;
    float *values;
} round_arguments;

DECLARE_KERNEL(single_round, round_arguments)

/* b = unit * weights * r */
typedef struct enter_arguments {
    const double *r, *weights;
    float *b;
    double unit;
    int64_t count;
    const int32_t *done;
} enter_arguments;

DECLARE_KERNEL(single_enter, enter_arguments)

/* out = start + b_factor * b + product_factor * A x, where `start` and `b` may be null. With no
 * `out`, that times `unit` goes to `wide`. */
typedef struct pass_arguments {
    csr_rows matrix;
    const float *x, *start, *b;
    float b_factor, product_factor;
    float *out;
    double *wide;
    double unit;
    const int32_t *done;
} pass_arguments;

DECLARE_KERNEL(single_pass, pass_arguments)

/* x = inverse * (b / weights) */
typedef struct coarsest_arguments {
    const double *inverse, *weights;
    const float *b;
    float *x;
    int64_t count;
    const int32_t *done;
} coarsest_arguments;

DECLARE_KERNEL(single_solve_coarsest, coarsest_arguments)

#endif
