/* The state that a solve keeps on the device, and the one argument of krylov.cu's kernels. */
#ifndef KERNELS_SOLVE_KRYLOV_H
#define KERNELS_SOLVE_KRYLOV_H

#include "regions.h"

/* A cycle is the iterations from one true residual to the next. These are the ways it ends. */
enum {
    CYCLE_RUNNING,
    CYCLE_MET_GOAL, /* by the method's estimate */
    CYCLE_MET_LIMIT,
    CYCLE_BROKE_DOWN,
    CYCLE_INDEFINITE,
    CYCLE_DIVERGED, /* CG's residual or MINRES's direction grew as only a null vector lets it */
    CYCLE_ASTRAY    /* CG's or MINRES's steps no longer lead anywhere, for want of symmetry */
};

/* The norms of a residual r: of r itself, with each row divided by its size, and with each divided
 * by the root of that. No scaling of the rows changes the second, and no symmetric one the third.
 */
enum { NORM_PLAIN, NORM_SCALED, NORM_HALF_SCALED, NORMS };

/* A norm is made of this many sums, and no kernel has more than the second number. */
enum { NORM_SUMS = 3, MOST_SUMS = (NORMS + 1) * NORM_SUMS };

/* The host looks at the state at least once in this many iterations. */
enum { HISTORY_RING = 256 };

/* What the host sets for a cycle. The residual, and all that is made of it, is kept divided by
 * `scale`, a power of two that brings it near 1. Its squares and products are thus in range
 * whatever the units of b. */
typedef struct krylov_cycle {
    int64_t start, limit; /* iterations */
    double scale;
    double goal;   /* for the estimate */
    double enough; /* an estimate that ends the cycle, whatever the other norms */
    /* Where a method follows every norm: a factor that starts each at 1, and then its goal. */
    double units[NORMS], goals[NORMS];
} krylov_cycle;

/* What tells whether rounding alone explains a residual r. */
typedef struct rounding_signs {
    double backward_error;
    /* In one unit: x A x, x r, and the sum of the magnitudes of the terms of the second. */
    double work, missed_work, work_terms;
} rounding_signs;

enum { MINRES_VECTORS = 4 }; /* in its basis */

/* MINRES's factors of its tridiagonal matrix. Each pair is of the last direction and the one
 * before, and lengths are in the inner product that the preconditioner gives. */
typedef struct minres_state {
    double sign;             /* of the preconditioner */
    double cosine, sine;     /* of the last rotation */
    double topmost, carried; /* what the earlier ones make of the next column's first entry */
    double pivots[2];
    double remaining;      /* the residual's length */
    double turns[2], step; /* the directions' shares in the next, and how far x goes along it */
    double squares[2], product; /* of the directions */
    double largest;             /* entry so far */
    double overlap;             /* of the next Lanczos vector with the last but one */
} minres_state;

typedef struct krylov_state {
    int32_t done;  /* a CYCLE_ constant; once it is set, the iterations' kernels do nothing */
    int32_t never; /* always 0: the flag for work that follows the cycle's end */
    uint32_t arrivals;
    int32_t column; /* the finished columns: GMRES's, or MINRES's modulo 2 */
    int64_t iterations;
    int64_t strays; /* iterations that have lost orthogonality, since the last that gained */
    krylov_cycle cycle;
    double estimate, least_estimate;
    double rho, least_rho, alpha, beta, omega;
    double norm; /* of BiCGStab's shadow residual, or of GMRES's or MINRES's next vector */
    minres_state minres;
    /* What the kernels that measure have found. They leave the rest as it is. */
    double norms[NORMS], unreachable;
    rounding_signs rounding;
    double history[HISTORY_RING]; /* the estimate after i iterations is at i % HISTORY_RING */
} krylov_state;

/* GMRES's least-squares problem. Each array has restart + 1 elements, or columns of that many. */
typedef struct least_squares {
    double *triangle, *cosines, *sines, *right_side;
    double *weights; /* of the basis vectors, in the combination that is next to be made */
    int64_t height;
} least_squares;

typedef struct krylov_arguments {
    csr_rows matrix; /* with no offsets, a kernel finds its product already made */
    krylov_state *state;
    double *partial_sums, *sums; /* for each sum of a kernel: one for each block, and their total */

    /* Each has `packs` packs of 16 bytes, and zeros past the matrix's rows. */
    void *b, *x, *r;
    void *p, *q, *z; /* a direction, a product with the matrix, and a preconditioned vector */
    void *shadow, *t, *basis;
    void *directions;     /* flexible GMRES's M times each vector of the basis, laid out alike */
    const void *diagonal; /* if not null, the preconditioner, which CG applies in passing */
    const void *weights;  /* if not null, the inverse of each row's size, of either sign */
    int64_t packs, basis_step; /* the second: packs from one vector of the basis to the next */
    least_squares small;

    /* These leave out the part of a residual that no x can reach. */
    region_map regions; /* with a count of 0, none */
    int32_t skips_empty_rows;

    int32_t scales_rows; /* BiCGStab's or GMRES's residual and products are times the weights */
    int32_t fixes_rows;  /* x is exact in the lone rows, where its residual is left out */
    int32_t unsymmetric;
    int32_t sign; /* of the matrix, for a method that needs it symmetric */
    /* Over ranks, a kernel leaves its sums in `mail`. It is then launched again with no rows, to
     * draw its conclusion from the totals. */
    mailbox *mail;
    int32_t reads_mail;
    /* For GMRES's second round of orthogonalization. */
    int32_t again;
} krylov_arguments;

DECLARE_SPARSE_KERNELS(krylov_adjust_product, krylov_arguments)
DECLARE_SPARSE_KERNELS(krylov_unscale, krylov_arguments)
DECLARE_SPARSE_KERNELS(krylov_correct, krylov_arguments)
DECLARE_SPARSE_KERNELS(krylov_fix_rows, krylov_arguments)
DECLARE_SPARSE_KERNELS(bicgstab_turn, krylov_arguments)
DECLARE_SPARSE_KERNELS(bicgstab_find_alpha, krylov_arguments)
DECLARE_SPARSE_KERNELS(bicgstab_step_alpha, krylov_arguments)
DECLARE_SPARSE_KERNELS(bicgstab_find_omega, krylov_arguments)
DECLARE_SPARSE_KERNELS(bicgstab_step_omega, krylov_arguments)
DECLARE_SPARSE_KERNELS(cg_weigh, krylov_arguments)
DECLARE_SPARSE_KERNELS(cg_turn, krylov_arguments)
DECLARE_SPARSE_KERNELS(cg_multiply, krylov_arguments)
DECLARE_SPARSE_KERNELS(cg_update, krylov_arguments)
DECLARE_SPARSE_KERNELS(cg_update_watching, krylov_arguments)
DECLARE_SPARSE_KERNELS(gmres_extend, krylov_arguments)
DECLARE_SPARSE_KERNELS(gmres_keep, krylov_arguments)
DECLARE_SPARSE_KERNELS(gmres_project, krylov_arguments)
DECLARE_SPARSE_KERNELS(gmres_subtract, krylov_arguments)
DECLARE_KERNEL(gmres_solve_triangle, krylov_arguments)
DECLARE_SPARSE_KERNELS(gmres_combine, krylov_arguments)
DECLARE_SPARSE_KERNELS(minres_start, krylov_arguments)
DECLARE_SPARSE_KERNELS(minres_project, krylov_arguments)
DECLARE_SPARSE_KERNELS(minres_subtract, krylov_arguments)
DECLARE_SPARSE_KERNELS(minres_weigh, krylov_arguments)
DECLARE_SPARSE_KERNELS(minres_update, krylov_arguments)
DECLARE_SPARSE_KERNELS(krylov_residual, krylov_arguments)
DECLARE_SPARSE_KERNELS(krylov_assess, krylov_arguments)

typedef struct krylov_open_arguments {
    krylov_arguments job;
    krylov_cycle cycle;
} krylov_open_arguments;

DECLARE_SPARSE_KERNELS(krylov_open, krylov_open_arguments)

typedef struct rounding_arguments {
    krylov_arguments job;
    double negligible, negligible_scaled, b_norm;
} rounding_arguments;

DECLARE_SPARSE_KERNELS(krylov_find_rounding, rounding_arguments)

#endif
