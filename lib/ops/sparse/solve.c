#include "solve.h"

#include <core/arithmetic.h>
#include <core/copy.h>
#include <core/error.h>
#include <core/workers.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* In a row, with no new least residual. BiCGStab's often climbs for a while before it falls. */
enum { MAX_STALLS = 5, MAX_BREAKDOWNS = 50 };

/* A look at the state idles a GPU for some tens of microseconds, so looks are this far apart. */
static const double LOOK_SECONDS = 1e-3;

/* For advice alone: a growth of the residual that more iterations seldom undo, and a relative
 * residual that a looser tolerance would only hide. */
static const double DIVERGED = 1e3, FAR_ABOVE_ROUNDING = 0.1;

#define SINGULAR_ADVICE "check whether the matrix is singular (a boundary condition may be missing)"

void solve_clear(solve *self) {
    free(self->history);
    *self = (solve){0};
}

static gsh_status read_state(const solve *self, stream *queue, krylov_state *state) {
    return vector_read(queue, &self->memory->state, 0, self->memory->state.shape[0], state);
}

static gsh_status measure(const solve *self, stream *queue, double *residual) {
    krylov_state state;
    TRY(engine_measure(self->engine, queue));
    TRY(read_state(self, queue, &state));
    *residual = state.estimate * state.scale;
    return GSH_OK;
}

static gsh_status finish(solve *self, gsh_status outcome) {
    self->finished = true;
    self->outcome = outcome;
    return GSH_OK;
}

/* An estimate that has fallen by more than the type's precision says nothing of the true residual.
 * After one that proved false, a cycle aims lower, so as not to end at once in the same way. */
static gsh_status open_cycle(solve *self, stream *queue, double residual, bool misled) {
    const gsh_solver_info *settings = &self->settings;
    const double precision = settings->dtype == GSH_FLOAT64 ? DBL_EPSILON : FLT_EPSILON;
    const double goal = fmax(misled ? self->goal / 2 : self->goal, precision * residual);
    int64_t limit = settings->max_iterations;
    if (settings->method == GSH_METHOD_GMRES && self->iterations + settings->restart < limit)
        limit = self->iterations + settings->restart;
    self->cycle_start = self->iterations;
    return engine_open(self->engine, queue, goal, self->iterations, limit);
}

/* Ends the solve or opens another cycle, given the true residual and how the last cycle ended. */
static gsh_status judge(solve *self, stream *queue, double residual, int32_t ending) {
    self->history[self->iterations] = residual == 0 ? 0 : residual / self->b_norm;
    if (!isfinite(residual) || !isfinite(self->b_norm))
        return finish(self, GSH_BREAKDOWN);
    if (residual <= self->goal)
        return finish(self, GSH_OK);
    if (ending == CYCLE_INDEFINITE || self->engine->unfit)
        return finish(self, GSH_NOT_POSITIVE_DEFINITE);
    if (self->iterations == self->settings.max_iterations)
        return finish(self, GSH_OUT_OF_ITERATIONS);
    const bool broke = ending == CYCLE_BROKE_DOWN, misled = ending == CYCLE_MET_GOAL;
    /* A new start would repeat a breakdown at the first step, and CG's, which is an overflow. */
    if (broke && (self->iterations == self->cycle_start || self->settings.method == GSH_METHOD_CG))
        return finish(self, GSH_BREAKDOWN);

    /* GMRES may gain little in a cycle and still arrive. Noise around a floor gains a little too.
     */
    const double needed = misled ? 0.9 : 1;
    self->stalls = residual < needed * self->least_residual ? 0 : self->stalls + 1;
    self->least_residual = fmin(self->least_residual, residual);
    if (self->stalls >= (broke ? MAX_BREAKDOWNS : MAX_STALLS))
        return finish(self, broke ? GSH_BREAKDOWN : GSH_STAGNATED);
    return open_cycle(self, queue, residual, misled);
}

static gsh_status copy_in(const solve *self, stream *queue, void *vector, const span *given) {
    const span target = workspace_vector(self->memory, vector, self->settings.rows);
    return span_copy(queue, &target, given);
}

gsh_status solve_begin(solve *self, stream *queue, const span *b, const span *x0) {
    DEFAULT_ARITHMETIC;
    const workspace *memory = self->memory;
    self->least_residual = INFINITY;
    self->batches = 1;
    TRY(host_grow(&self->history, 0, sizeof(double)));
    if (self->settings.rows == 0)
        return finish(self, GSH_OK);
    /* An earlier solve may have left NaN, even in the padding, or stopped within a kernel. */
    TRY(span_fill(queue, &memory->state, &(int64_t){0}));
    TRY(span_fill(queue, &memory->vectors, &(double){0}));
    TRY(copy_in(self, queue, memory->job.b, b));
    TRY(measure(self, queue, &self->b_norm));
    self->goal = fmax(self->settings.rtol * self->b_norm, self->settings.atol);
    double residual = self->b_norm;
    /* If b is zero then so is x, and no other guess could be within a relative tolerance. */
    if (x0 && self->b_norm > 0) {
        TRY(copy_in(self, queue, memory->job.x, x0));
        TRY(measure(self, queue, &residual));
    }
    return judge(self, queue, residual, CYCLE_RUNNING);
}

static gsh_status run_batches(solve *self, stream *queue) {
    engine *runner = self->engine;
    const double start = clock_seconds();
    krylov_state state;
    for (int64_t i = 0; i < self->batches; i++)
        TRY(recording_replay(&runner->batch, queue));
    TRY(read_state(self, queue, &state));
    while (self->iterations < state.iterations) {
        TRY(host_grow(&self->history, ++self->iterations, sizeof(double)));
        self->history[self->iterations] =
            state.history[self->iterations % HISTORY_RING] * (state.scale / self->b_norm);
    }
    if (state.done == CYCLE_RUNNING) {
        if (!queue->device->backend->is_host && clock_seconds() - start < LOOK_SECONDS &&
            2 * self->batches * runner->batch_iterations <= HISTORY_RING)
            self->batches *= 2;
        return GSH_OK;
    }
    double residual = 0;
    if (runner->method->close)
        TRY(runner->method->close(runner, queue));
    TRY(measure(self, queue, &residual));
    return judge(self, queue, residual, state.done);
}

gsh_status solve_advance(solve *self, stream *queue, double seconds) {
    DEFAULT_ARITHMETIC;
    const double end = clock_seconds() + seconds;
    while (!self->finished) {
        TRY(run_batches(self, queue));
        if (clock_seconds() >= end)
            break;
    }
    return GSH_OK;
}

static const char *advise(const solve *self) {
    const double residual = self->history[self->iterations];
    if (self->outcome == GSH_BREAKDOWN)
        return "check that the matrix is not singular and that x fits the element type";
    if (self->outcome == GSH_OUT_OF_ITERATIONS)
        return residual > DIVERGED * self->history[0] ? "it has grown, so " SINGULAR_ADVICE
                                                      : "allow more iterations";
    if (residual > FAR_ABOVE_ROUNDING)
        return SINGULAR_ADVICE;
    return self->settings.dtype == GSH_FLOAT32 ? "loosen the tolerance, use float64"
                                               : "loosen the tolerance";
}

gsh_status solve_explain(const solve *self) {
    DEFAULT_ARITHMETIC;
    const method *used = self->engine->method;
    const char *plural = self->iterations == 1 ? "" : "s";
    if (self->outcome == GSH_OK)
        return GSH_OK;
    if (self->outcome == GSH_NOT_POSITIVE_DEFINITE && self->engine->unfit)
        return fail(self->outcome, "%s", self->engine->unfit);
    if (self->outcome == GSH_NOT_POSITIVE_DEFINITE)
        return fail(self->outcome,
                    "cg found after %" PRId64 " iteration%s that the matrix or its preconditioner "
                    "is not positive definite; " SINGULAR_ADVICE ", or use gmres or bicgstab",
                    self->iterations, plural);
    const char *what = self->outcome == GSH_OUT_OF_ITERATIONS ? "reached its limit"
                       : self->outcome == GSH_BREAKDOWN       ? "broke down"
                                                              : "stopped making progress";
    return fail(self->outcome,
                "%s %s after %" PRId64 " iteration%s, with a relative residual of %.3g where %.3g "
                "was needed; %s, use a stronger preconditioner, or %s",
                used->name, what, self->iterations, plural, self->history[self->iterations],
                self->goal / self->b_norm, advise(self), used->advice);
}
