/* The arguments of multigrid.cu's kernels. Vectors of no stated type have the matrix's. */
#ifndef KERNELS_PRECONDITION_MULTIGRID_H
#define KERNELS_PRECONDITION_MULTIGRID_H

#include <kernels/sparse/algebra.h>

enum {
    ROW_SMOOTHED, /* its diagonal dominates, so the smoother solves it and no aggregate takes it */
    ROW_ORDINARY,
    ROW_HUB /* far longer than the others: an aggregate of its own, lest the next level be dense */
};

/* What the set-up learns about each row of a level. */
typedef struct level_survey {
    csr_rows matrix;
    /* The size of the finest level's entries that went into the diagonal entry, and so of its
     * rounding error. A singular matrix has coarse entries that are nothing but that error. */
    double *mass;
    double *diagonal;    /* or the mass, where it is lost in rounding */
    double *candidate;   /* a positive vector that the matrix nearly takes to zero */
    double *row_factors; /* make the rows' signs and units agree, before they are added up */
    void *weights;       /* the smoother's */
    uint8_t *roles;
    double noise;
    int32_t hub_length;
    int32_t sign; /* of a matrix that is taken for symmetric and definite, or else 0 */
} level_survey;

enum { SCALED_NOWHERE, SCALED_BOTH_WAYS, SCALED_ROWS, SCALED_COLUMNS, SCALINGS };

enum {
    CANDIDATE_SOUGHT,
    CANDIDATE_KEPT, /* from an earlier set-up, whose memory it is */
    CANDIDATE_UNITS /* in a system it only tells the unknowns' units, and the modes do the rest */
};

typedef struct survey_arguments {
    level_survey level;
    unsigned long long *faults; /* of each guess about the scaling */
    double *relaxed;
    int32_t finest, candidate_kind;
    int32_t first_earlier_ghost; /* the columns from here on come before its rows in the whole */
} survey_arguments;

DECLARE_SPARSE_KERNELS(multigrid_measure, survey_arguments)
DECLARE_SPARSE_KERNELS(multigrid_judge_scalings, survey_arguments)
DECLARE_KERNEL(multigrid_undo_scaling, survey_arguments)
DECLARE_SPARSE_KERNELS(multigrid_relax, survey_arguments)
DECLARE_SPARSE_KERNELS(multigrid_weigh, survey_arguments)

/* The strong links of each row, among which is the row itself if it has any. Their columns stand
 * where the row's entries begin in the level's matrix, up to ends[row]. */
typedef struct link_rows {
    const int32_t *offsets;
    int32_t *ends, *columns;
    int32_t count;
} link_rows;

typedef struct connect_arguments {
    level_survey level;
    link_rows links;
    int32_t *lopsided; /* the least row with a strong link that is unlike its mirror image */
} connect_arguments;

DECLARE_SPARSE_KERNELS(multigrid_connect, connect_arguments)

typedef struct aggregate_arguments {
    level_survey level;
    link_rows links;
    uint32_t *ranks, *best_near;
    int32_t *last_open_round;
    int64_t first_row; /* as the whole numbers it, so that any number of ranks has the same roots */
    int32_t round;
    /* Each row's aggregate, or -1. The roots have theirs first, and a join gives it to their links.
     */
    int32_t *labels, *joined;
} aggregate_arguments;

DECLARE_KERNEL(multigrid_rank_rows, aggregate_arguments)
DECLARE_KERNEL(multigrid_spread_ranks, aggregate_arguments)
DECLARE_KERNEL(multigrid_decide_roots, aggregate_arguments)
DECLARE_KERNEL(multigrid_label_roots, aggregate_arguments)
DECLARE_SPARSE_KERNELS(multigrid_join, aggregate_arguments)

/* The tentative prolongation T. Its column a * modes + j is basis vector j on aggregate a. */
typedef struct coarse_space {
    int32_t *aggregates; /* by node; -1 for none */
    double *basis;       /* by mode, then by row; in a scalar problem, the candidate */
    int32_t block_size, modes;
} coarse_space;

typedef struct prolong_arguments {
    csr_target out;
    level_survey level;
    coarse_space space;
    link_rows links;
} prolong_arguments;

DECLARE_SPARSE_KERNELS(multigrid_write_tentative, prolong_arguments)
DECLARE_KERNEL(multigrid_list_reached, prolong_arguments)
DECLARE_SPARSE_KERNELS(multigrid_smooth_along_links, prolong_arguments)
DECLARE_SPARSE_KERNELS(multigrid_smooth_modes, prolong_arguments)

typedef struct nodes_arguments {
    csr_target out;
    level_survey level;
    coarse_space space;
    csr_rows members;        /* the nodes of each aggregate */
    const double *near_null; /* as the basis lies; null for each unknown's constant */
    double *coarse_near_null;
} nodes_arguments;

DECLARE_SPARSE_KERNELS(multigrid_condense, nodes_arguments)
DECLARE_KERNEL(multigrid_orthonormalise, nodes_arguments)

typedef struct carry_mass_arguments {
    level_survey level;
    csr_rows restriction;
    double *coarse_mass;
    int32_t of_system;
} carry_mass_arguments;

DECLARE_SPARSE_KERNELS(multigrid_carry_mass, carry_mass_arguments)

typedef struct invert_arguments {
    csr_target out;
    level_survey level;
    double *cells;
    double *pivot_row, *pivot_column;
    int32_t *indefinite; /* the least step that proves a symmetric matrix so */
    int32_t step;
} invert_arguments;

DECLARE_SPARSE_KERNELS(multigrid_make_dense, invert_arguments)
DECLARE_KERNEL(multigrid_take_pivot, invert_arguments)
DECLARE_KERNEL(multigrid_eliminate, invert_arguments)
DECLARE_SPARSE_KERNELS(multigrid_store_inverse, invert_arguments)

/* next = x + step * weights * (b - A x). multigrid_begin takes x for zero. */
typedef struct smooth_arguments {
    csr_rows matrix;
    const void *weights, *b, *x;
    void *next;
    double step;
    const int32_t *done;
} smooth_arguments;

DECLARE_SPARSE_KERNELS(multigrid_begin, smooth_arguments)
DECLARE_SPARSE_KERNELS(multigrid_smooth, smooth_arguments)

#endif
