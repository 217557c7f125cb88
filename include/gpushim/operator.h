/* Operators: square linear maps that are applied to a vector. One is a preconditioner that has been
 * set up for a matrix, or else a function of the caller's. A solver takes either as its
 * preconditioner, or in place of its matrix.
 *
 * Any number of solvers and threads may use one operator. Calls that take a stream wait for it.
 * A preconditioner of a matrix that is spread over ranks is spread alike. */
#ifndef GPUSHIM_OPERATOR_H
#define GPUSHIM_OPERATOR_H

#include "exchange.h"
#include "sparse.h"

enum gsh_preconditioner_constant {
    GSH_PRECONDITIONER_NONE = 1,
    GSH_PRECONDITIONER_JACOBI = 2,  /* the inverse of the diagonal */
    GSH_PRECONDITIONER_AINV = 3,    /* a factored sparse approximate inverse */
    GSH_PRECONDITIONER_AMG = 4,     /* smoothed-aggregation algebraic multigrid */
    GSH_PRECONDITIONER_OPERATOR = 5 /* only reported: the solver was given an operator */
};

/* `block_size` and `near_null` tell multigrid of a system of equations, such as elasticity. The
 * other kinds check them and do not use them.
 *
 * `near_null` has up to 8 vectors that the matrix, but for its boundary values, takes to nearly
 * zero. Its shape is (vectors, rows), or (rows) for one, and its type float32 or float64. They must
 * be finite and independent. */
typedef struct gsh_preconditioner_desc {
    int64_t struct_size;
    int32_t kind;              /* GSH_PRECONDITIONER_JACOBI, _AINV or _AMG; by default the last */
    int32_t block_size;        /* so many rows in a row are one node's; up to 8, and by default 1 */
    const gsh_view *near_null; /* may be null */
    const char *label; /* for its memory in reports; if null, each part is named for its use */
    const char *site;  /* where it was made, such as GSH_SITE; may be null */
} gsh_preconditioner_desc;

/* Sets up a map near to the inverse of a square matrix, and keeps what it needs of that. It is
 * symmetric and definite if the matrix is. Fails as gsh_solver_create does. */
GSH_API gsh_status gsh_preconditioner_create(gsh_stream stream, gsh_csr matrix,
                                             const gsh_preconditioner_desc *desc,
                                             gsh_operator *out);

/* Writes the map's product with `x` to `y`, which holds zeros. Both are dense vectors in buffers of
 * their own, with no work pending. Their handles last until it returns, and gsh_buffer_slice keeps
 * one longer. It may leave gpushim's work on any stream unfinished, but must finish any other.
 *
 * It runs on the calling thread with no lock held, and may call gpushim, but for the solver that
 * has called it. Any status but GSH_OK ends the call with that status, or with GSH_BACKEND_ERROR
 * if it would pass for the outcome of a solve. */
typedef gsh_status (*gsh_operator_function)(void *context, const gsh_view *x, const gsh_view *y);

typedef struct gsh_operator_desc {
    int64_t struct_size;
    gsh_operator_function function;
    gsh_deleter deleter; /* may be null; runs once the operator and its solvers are released */
    void *context;       /* for both */
    int64_t rows;
    int32_t dtype; /* GSH_FLOAT32 or GSH_FLOAT64 */
    int32_t base;  /* what messages count rows from: 0 or 1 */
} gsh_operator_desc;

GSH_API gsh_status gsh_operator_create(gsh_device device, const gsh_operator_desc *desc,
                                       gsh_operator *out);

/* Sets `y` to the product with `x`. They have one axis, the operator's element type and any layout,
 * are of host memory or of buffers of its device, and may overlap. */
GSH_API gsh_status gsh_operator_apply(gsh_stream stream, gsh_operator op, const gsh_view *x,
                                      const gsh_view *y);

typedef struct gsh_operator_info {
    int64_t struct_size;
    gsh_device device;
    int64_t rows;
    int32_t dtype;
    int32_t kind; /* a GSH_PRECONDITIONER_ constant, or 0 for a function */
} gsh_operator_info;

GSH_API gsh_status gsh_operator_get_info(gsh_operator op, gsh_operator_info *info);

GSH_API gsh_status gsh_operator_release(gsh_operator op);

/* Writes the near-null vectors of elasticity: a shift along each axis, and then the rotations.
 * `coordinates` is float32 or float64, of shape (nodes, 2) or (nodes, 3). `modes` is float64, of
 * shape (3, 2 nodes) or (6, 3 nodes), with each node's unknowns together. The rotations are about
 * the origin, so each rank can pass its own nodes. */
GSH_API gsh_status gsh_nodes_get_rigid_modes(gsh_stream stream, const gsh_view *coordinates,
                                             const gsh_view *modes);

#endif
