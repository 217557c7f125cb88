/* Iterative solvers of A x = b for a square sparse matrix, or an operator.
 *
 * A solver keeps its preconditioner and its working memory for any number of right-hand sides. It
 * runs one solve at a time: while one thread is in a call on it, another's fails with
 * GSH_INVALID_ARGUMENT. Calls that take a stream wait for it. Vectors have one axis, the matrix's
 * element type and any layout, and are of host memory or of buffers of the matrix's device.
 * One that is flagged GSH_VIEW_FIELD may have any number of axes.
 *
 * If the matrix is spread over ranks, each rank passes its own part of each vector, and the
 * settings must be the same on all. So are the reports and the history. Only rank 0 prints for
 * `monitor`. */
#ifndef GPUSHIM_SOLVER_H
#define GPUSHIM_SOLVER_H

#include "operator.h"

/* With no method given, a symmetric matrix whose diagonal has one sign gets CG, and any other gets
 * BiCGStab. If CG then finds the matrix indefinite, BiCGStab goes on from its best iterate, and if
 * that fails, GMRES does. A solver keeps the method it has reached until its matrix changes.
 * With a caller's function for the matrix or the preconditioner, it begins with BiCGStab. */
enum gsh_method_constant {
    GSH_METHOD_CG = 1,       /* conjugate gradients, for symmetric matrices that are definite */
    GSH_METHOD_BICGSTAB = 2, /* for any matrix; it starts again after a breakdown */
    GSH_METHOD_GMRES = 3,    /* for any matrix; restarted, and preconditioned on the right */
    GSH_METHOD_MINRES = 4,   /* for any symmetric matrix, with a definite preconditioner */
    GSH_METHOD_FGMRES = 5    /* flexible GMRES, whose preconditioner may change as it goes */
};

enum { GSH_GIVEN_RTOL = 1, GSH_GIVEN_ATOL = 2, GSH_GIVEN_MAX_ITERATIONS = 4 };

/* When a solve ends. With r = b - A x, worked out afresh in double precision, and in the 2-norm, it
 * has converged if |r| <= atol, or if both of these hold:
 *
 *     |r| <= rtol |b|
 *     |W r| <= rtol |W b|, where W divides each row by its size
 *
 * A row's size is that of its largest entry. For CG it is that of its diagonal entry, and the
 * second test holds for the root of W too. It is left out if all sizes are within a factor of 10.
 *
 * Zero is a real value for each field, so a zero counts only with its bit in `given`. Any other
 * value counts with or without it. */
typedef struct gsh_stopping_desc {
    int64_t struct_size;
    double rtol;            /* by default 1e-8 for float64, and 1e-5 for float32 */
    double atol;            /* by default 0 */
    int64_t max_iterations; /* by default 10 for each row, and at least 1000 */
    int32_t given;          /* GSH_GIVEN_ bits */
    int32_t reserved;       /* must be 0 */
} gsh_stopping_desc;

/* `options` is text as on PETSc's command line, such as "-ksp_type cg -pc_type gamg -ksp_monitor".
 * The dashes may be left out, '=' and ',' count as blanks, and case does not matter.
 *
 *     ksp_type            cg; bicgstab or bcgs; gmres; minres; fgmres
 *     pc_type             none; jacobi or diagonal; ainv or ainvcusp; amg, gamg or hypre
 *     ksp_rtol, ksp_atol, ksp_max_it, ksp_gmres_restart    a number
 *     ksp_monitor         nothing, true or false
 *
 * A setting may be given once: in a field, or in `options`. */
typedef struct gsh_solver_desc {
    int64_t struct_size;
    const gsh_stopping_desc *stopping; /* may be null */
    const char *options;               /* may be null */
    int32_t method;                    /* a GSH_METHOD_ constant, or 0 to have it chosen */
    int32_t preconditioner;            /* a GSH_PRECONDITIONER_ constant; by default none */
    int32_t restart;                   /* GMRES's iterations between restarts; by default 30 */
    int32_t monitor;   /* 1 to have gsh_solver_solve print each residual on standard output */
    const char *label; /* for its memory in reports; if null, each part is named for its use */
    const char *site;  /* where it was made, such as GSH_SITE; may be null */
    /* If not null, the preconditioner, which may have been set up for another matrix. The solver
     * keeps it alive. No other may then be named, nor the two fields below be given. */
    gsh_operator preconditioner_operator;
    const gsh_view *near_null; /* these two are as in gsh_preconditioner_desc */
    int32_t block_size;
    int32_t reserved; /* must be 0 */
    /* Only for gsh_solver_create_matrix_free, where each rank's operator has that rank's rows, and
     * fetches what it needs from the others. A matrix or a preconditioner brings its own. */
    gsh_communicator communicator;
} gsh_solver_desc;

/* The settings in force, with the defaults and the options applied. */
typedef struct gsh_solver_info {
    int64_t struct_size;
    gsh_device device;
    int64_t rows;
    double rtol, atol;
    int64_t max_iterations;
    int32_t dtype, method, preconditioner, restart, monitor;
    int32_t reserved;
    int64_t total_rows; /* of all ranks */
} gsh_solver_info;

/* How a solve ended. The first two are successes. */
enum {
    GSH_OUTCOME_CONVERGED = 1,
    /* Only with the default tolerance: it was out of reach, but x is as good as its type allows.
     * Its componentwise backward error is at most 32 times the type's epsilon, and the relative
     * residuals are at most 0.05. */
    GSH_OUTCOME_ROUNDING_FLOOR = 2,
    GSH_OUTCOME_OUT_OF_ITERATIONS = 3,     /* it reached max_iterations */
    GSH_OUTCOME_BREAKDOWN = 4,             /* a zero or an overflow that no new start mended */
    GSH_OUTCOME_NOT_POSITIVE_DEFINITE = 5, /* CG's matrix, or its or MINRES's preconditioner */
    GSH_OUTCOME_STAGNATED = 6,             /* the residual stopped falling */
    GSH_OUTCOME_INCOMPATIBLE = 7           /* the matrix is singular, and b is not in its range */
};

typedef struct gsh_solve_report {
    int64_t struct_size;
    int64_t iterations; /* for GMRES, the inner ones */
    double residual;    /* |b - A x| / |b|, or 0 if b is 0. Until the end, the method's estimate */
    int32_t finished;   /* 1 once the solve has ended, in whichever way */
    int32_t converged;  /* 1 if it has ended in a success */
    int32_t outcome;    /* a GSH_OUTCOME_ constant, or 0 until the end */
    int32_t method;     /* the GSH_METHOD_ that ran last */
} gsh_solve_report;

/* Sets up a solver. It keeps the matrix alive. Fails with GSH_SHAPE_MISMATCH for a matrix that is
 * not square, and with GSH_INVALID_ARGUMENT for a bad setting or a matrix that the preconditioner
 * cannot take, such as one with a zero on its diagonal. If the set-up finds that CG's matrix is not
 * definite, that is the outcome of each solve. */
GSH_API gsh_status gsh_solver_create(gsh_stream stream, gsh_csr matrix, const gsh_solver_desc *desc,
                                     gsh_solver *out);

/* As gsh_solver_create, with no matrix but an operator. Its preconditioner can only be an operator
 * too. Nothing is known of its rows, so only the plain norm counts, and no solve ends at the
 * rounding floor or as incompatible. */
GSH_API gsh_status gsh_solver_create_matrix_free(gsh_stream stream, gsh_operator op,
                                                 const gsh_solver_desc *desc, gsh_solver *out);

/* What an update keeps of the preconditioner. With either, the pattern must stay as it is. The
 * solver sets up afresh all the same if the matrix changes its symmetry, its sign or which
 * rows have nothing off the diagonal, and where a solve would otherwise fail. */
enum gsh_reuse_constant {
    GSH_REUSE_STRUCTURE = 1, /* multigrid's aggregates and patterns; other kinds keep nothing */
    GSH_REUSE_ALL = 2        /* everything, and so the old values too */
};

/* It has either a matrix of the same size and element type, or values for the present one. */
typedef struct gsh_update_desc {
    int64_t struct_size;
    gsh_csr matrix;
    const gsh_view *values;
    int32_t order; /* of the values, as for gsh_csr_create_like_ordered */
    int32_t reuse; /* a GSH_REUSE_ constant, or 0 to set up afresh */
} gsh_update_desc;

/* Changes the solver's matrix, and drops any solve that has begun. An operator that it was given as
 * its preconditioner stays. Fails with GSH_INVALID_ARGUMENT for a pattern that may not change. */
GSH_API gsh_status gsh_solver_update(gsh_stream stream, gsh_solver solver,
                                     const gsh_update_desc *desc);

/* These are gsh_solver_update with no reuse. The first two take
 * values for the present matrix, as gsh_csr_create_like and gsh_csr_create_like_ordered do. The
 * third takes a matrix of the same size and element type. */
GSH_API gsh_status gsh_solver_set_values(gsh_stream stream, gsh_solver solver,
                                         const gsh_view *values);
GSH_API gsh_status gsh_solver_set_values_ordered(gsh_stream stream, gsh_solver solver,
                                                 const gsh_view *values, int32_t order);
GSH_API gsh_status gsh_solver_set_matrix(gsh_stream stream, gsh_solver solver, gsh_csr matrix);

/* Solves in one call: gsh_solver_begin, gsh_solver_advance to the end, and gsh_solver_get_solution,
 * whose status it gives. `x` may be `x0` or `b`. `report` may be null. */
GSH_API gsh_status gsh_solver_solve(gsh_stream stream, gsh_solver solver, const gsh_view *b,
                                    const gsh_view *x0, const gsh_stopping_desc *stopping,
                                    const gsh_view *x, gsh_solve_report *report);

/* Begins a solve in place of any earlier one, from copies of `b` and the first guess `x0`, which is
 * zero if null. What `stopping` gives overrides the solver's settings, for this solve.
 * Fails with GSH_INVALID_ARGUMENT, and names the row, for a value that is NaN or infinite. */
GSH_API gsh_status gsh_solver_begin(gsh_stream stream, gsh_solver solver, const gsh_view *b,
                                    const gsh_view *x0, const gsh_stopping_desc *stopping);

/* Iterates until the solve ends or about `seconds` have passed; with 0, for a few iterations. How a
 * solve is cut into steps changes nothing in it. `report` may be null. Succeeds however it ends.
 * If memory runs out, or the device or an operator's function fails, the solve is dropped, and
 * another may begin. */
GSH_API gsh_status gsh_solver_advance(gsh_stream stream, gsh_solver solver, double seconds,
                                      gsh_solve_report *report);

/* Copies the result of a solve that has ended to `x`. Gives GSH_OK for a success, and else the
 * status that is named as the outcome is: GSH_OUT_OF_ITERATIONS, GSH_BREAKDOWN,
 * GSH_NOT_POSITIVE_DEFINITE or GSH_STAGNATED, which is also that of an incompatible system.
 *
 * A solve that failed gives its best iterate, whose residual is no larger than the first guess's.
 * Only CG that still progresses at max_iterations gives its last: its error falls at every step,
 * even while its residual rises.
 *
 * With any other status the call was refused, and `x` is as it was. */
GSH_API gsh_status gsh_solver_get_solution(gsh_stream stream, gsh_solver solver, const gsh_view *x);

/* Copies `count` relative residuals of the latest solve, from the one after `first` iterations on.
 * There is one more than there have been iterations. They are the method's estimates, but for the
 * first, those at restarts and the last of a solve that has ended, which are true. The last is
 * that of the result. Where rows differ in size by over 1000, BiCGStab and GMRES estimate |W r|.
 * Fails with GSH_OUT_OF_RANGE if there are not that many. */
GSH_API gsh_status gsh_solver_get_history(gsh_solver solver, int64_t first, int64_t count,
                                          double *residuals);

GSH_API gsh_status gsh_solver_get_info(gsh_solver solver, gsh_solver_info *info);

GSH_API gsh_status gsh_solver_release(gsh_solver solver);

#endif
