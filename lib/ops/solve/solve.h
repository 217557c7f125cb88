/* One solve: cycles of an engine's iterations, each judged by the true residual at its end. */
#ifndef SOLVE_SOLVE_H
#define SOLVE_SOLVE_H

#include "engine.h"
#include "settings.h"

/* An iterate, as far as a solve has to remember it. */
typedef struct iterate_note {
    double residual; /* plain */
    double distance; /* from the goal, by the norm that is farthest */
} iterate_note;

typedef struct solve {
    engine *engine; /* borrowed; null if no solve has begun */
    solver_settings settings;
    int32_t outcome;     /* a GSH_OUTCOME_ constant, or 0 until it has ended */
    int32_t next_method; /* if not 0, another engine may succeed; see solve_resume */

    int64_t iterations;
    double *history; /* relative; one more than there are iterations */
    double b_norms[NORMS], goals[NORMS];
    double aims[NORMS]; /* to reach where the type allows: the goals, or lower at a high contrast */
    double first_residual;
    residual_norms now; /* of x, while no cycle runs */
    iterate_note saved; /* the best so far, which the workspace has */
    double unreachable; /* of b, as far as is known */
    double least[NORMS];
    int32_t stalls; /* cycles in a row that have lowered no norm */
    bool suspected; /* it has asked whether b has a mean on the floating regions */
    bool blown_up;  /* x is mostly a null vector of the matrix */
    bool at_floor;  /* x is as good as the element type allows */
    bool met_floor; /* some iterate was */

    struct {
        cycle_kind kind;
        int64_t start, best; /* iterations: the second has the least estimate */
        bool from_saved;
        double unit;     /* turns an estimate into an entry of the history */
        int64_t batches; /* to queue before the next look at the state */
        bool repeats;    /* it is running again, up to its best iterate */
        int32_t failure; /* if not 0, how the solve ends after that */
    } cycle;
} solve;

/* The vectors are plain and finite, and `x0` may be null. After a failure of this or the next two,
 * the caller clears the solve. */
gsh_status solve_begin(solve *self, stream *queue, const span *b, const span *x0);

/* Runs a few iterations of a solve that has not ended. */
gsh_status solve_advance(solve *self, stream *queue);

/* Goes on from the best iterate, on an engine for `next_method`. The old engine is still alive. */
gsh_status solve_resume(solve *self, stream *queue, engine *next);

static inline bool solve_succeeded(const solve *self) {
    return self->outcome == GSH_OUTCOME_CONVERGED || self->outcome == GSH_OUTCOME_ROUNDING_FLOOR;
}

/* Gives the status of a solve that has ended, and leaves a message unless that is GSH_OK. */
gsh_status solve_explain(const solve *self);

void solve_clear(solve *self);

/* Of cycle.c, for solve.c. The first starts a cycle from the x that was just measured, which ends
 * at iteration `limit`, or `depth` times below the goals. The second runs some of it, and gives a
 * CYCLE_ constant. */
gsh_status cycle_open(solve *self, stream *queue, double depth, int64_t limit);
gsh_status cycle_run(solve *self, stream *queue, int32_t *ending);

#endif
