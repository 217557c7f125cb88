/* Engines: a Krylov method set up for one matrix. An engine queues the work of a cycle and measures
 * what it leaves, and knows nothing of when a solve should end. kernels/solve/krylov.h has its
 * state. */
#ifndef SOLVE_ENGINE_H
#define SOLVE_ENGINE_H

#include "method.h"
#include "regions.h"
#include "workspace.h"
#include <ops/precondition/operator.h>
#include <ops/sparse/matrix.h>
#include <ops/sparse/traits.h>

/* A cycle either takes the residual as it is, or leaves out its mean over each floating region. */
typedef enum cycle_kind { CYCLE_WHOLE, CYCLE_WITHOUT_MEANS, CYCLE_KINDS } cycle_kind;

typedef struct engine {
    object base;
    int32_t method;          /* a GSH_METHOD_ constant */
    sparse_matrix *source;   /* null for an operator */
    csr matrix;              /* or only its outline */
    preconditioner *product; /* the operator, or null */
    matrix_traits traits;
    workspace *memory;
    preconditioner *preconditioner; /* null for none */
    linear_operator *origin;        /* of the preconditioner, unless that only stands in for none */
    bool shared;                    /* the origin is the user's */
    bool stale;                     /* some of it was set up for an earlier matrix */
    bool calls_back;                /* so nothing is recorded */
    span weights;
    span scaled;        /* z, if scaling_create needs one that the workspace lacks */
    char *unfit;        /* if not null: why the matrix is not definite */
    int32_t norm_count; /* the NORM_ constants below this are measured */
    bool uneven;        /* the rows' sizes differ so much that the method evens them out */
    bool regions_sought;
    regions regions;
    krylov_arguments job;
    schedule batches[CYCLE_KINDS]; /* on one rank, only their launches */
    int64_t batch_iterations[CYCLE_KINDS];
} engine;

/* What an engine is made of. All of it is borrowed. */
typedef struct engine_plan {
    gsh_solver_info settings; /* with no method, it chooses one */
    sparse_matrix *source;
    linear_operator *product;        /* if `source` is null */
    partition *parts;                /* of that, over ranks */
    linear_operator *preconditioner; /* the user's, or null */
    preconditioner_options options;
    const engine *previous; /* may be null; it shares its memory if their methods agree */
    int32_t reuse;          /* of its preconditioner: a GSH_REUSE_ constant, or 0 */
} engine_plan;

static inline bool engine_is_spread(const engine *self) {
    return ranks_are_several(csr_ranks(&self->matrix));
}

/* Over ranks, this and all below are collective. Waits for the stream. Gives a reference, which the
 * caller drops after a failure too. */
gsh_status engine_create(stream *queue, const engine_plan *plan, engine **out);

/* Finds the floating regions, the first time. If there are any, CYCLE_WITHOUT_MEANS is then ready.
 * It does not disturb a cycle under way. */
gsh_status engine_seek_regions(engine *self, stream *queue);

typedef struct residual_norms {
    double whole[NORMS];
    double reachable[NORMS], unreachable; /* its two parts, as a kind of cycle tells them apart */
} residual_norms;

/* The calls below wait for the stream. This one makes r the true residual of x. */
gsh_status engine_measure(const engine *self, stream *queue, cycle_kind kind, residual_norms *out);

/* Of the x that was just measured. A row does not count if its residual is `negligible` by the
 * plain and the scaled norm. */
gsh_status engine_find_rounding(const engine *self, stream *queue, cycle_kind kind,
                                const double *negligible, double b_norm, rounding_signs *out);

/* The norm of b's part in the empty rows and the regions' means. It does not disturb a cycle. */
gsh_status engine_find_unreachable(const engine *self, stream *queue, double *norm);

/* Of the x that was just measured: queues the values of the rows that their diagonal decides.
 * Measure x again afterwards. */
gsh_status engine_fix_rows(const engine *self, stream *queue);

/* Queues batches of a cycle's iterations, each of `batch_iterations`. */
gsh_status engine_iterate(engine *self, stream *queue, cycle_kind kind, int64_t batches);

/* These queue the start of a cycle, from the x that was just measured, and its end. */
gsh_status engine_open(const engine *self, stream *queue, cycle_kind kind,
                       const krylov_cycle *cycle);
gsh_status engine_close(const engine *self, stream *queue, cycle_kind kind);

#endif
