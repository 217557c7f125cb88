/* Opening and running one cycle of a solve. */
#include "solve.h"

#include <base/error.h>
#include <base/profile.h>
#include <base/workers.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>

/* A look at the state idles a GPU for some tens of microseconds, so looks are this far apart. */
static const double LOOK_SECONDS = 1e-3;

/* Gives the share of each norm that may be left, and the least of those. */
static double choose_shares(const solve *self, double depth, double *shares) {
    const residual_norms *now = &self->now;
    const double spent = now->unreachable / self->goals[NORM_PLAIN];
    double least = INFINITY;
    for (int norm = 0; norm < self->engine->norm_count; norm++) {
        const double room = norm == NORM_PLAIN && spent < 1 ? sqrt(1 - spent * spent) : 1;
        shares[norm] =
            fmin(room * self->goals[norm], self->aims[norm]) / now->reachable[norm] / depth;
        least = fmin(least, shares[norm]);
    }
    /* An estimate that has fallen by more than the type's precision says nothing of the truth. */
    const double precision = self->engine->matrix.dtype == GSH_FLOAT64 ? DBL_EPSILON : FLT_EPSILON;
    for (int norm = 0; norm < self->engine->norm_count; norm++)
        shares[norm] = least >= 1 ? 0.5 : fmax(shares[norm], precision);
    return least >= 1 ? 0.5 : fmax(least, precision);
}

gsh_status cycle_open(solve *self, stream *queue, double depth, int64_t limit) {
    const engine *runner = self->engine;
    const double *norms = self->now.reachable;
    const bool cg = runner->method == GSH_METHOD_CG;
    const bool follows_every_norm = method_of(runner->method)->symmetric;
    /* The norm that the method estimates, and the one that its products are nearest to. */
    const int estimated = runner->job.scales_rows ? NORM_SCALED : NORM_PLAIN;
    const int typical = cg && runner->uneven ? NORM_HALF_SCALED : estimated;
    /* The bound keeps the scale's inverse finite. */
    const double mean =
        fmax(norms[typical] / sqrt((double)self->settings.info.total_rows), 0x1p-1000);
    krylov_cycle cycle = {.start = self->cycle.start, .limit = limit};
    cycle.scale = isfinite(mean) ? ldexp(1, ilogb(mean)) : 1;
    const double least = choose_shares(self, depth, cycle.goals);
    for (int norm = 0; norm < runner->norm_count; norm++)
        cycle.units[norm] = norms[norm] > 0 ? cycle.scale / norms[norm] : 1;
    const double start = norms[estimated] / cycle.scale;
    const double enough = self->settings.info.atol / self->now.whole[NORM_PLAIN];
    cycle.enough = start * fmin(enough / depth, 0.999);
    cycle.goal = fmax(start * (follows_every_norm ? cycle.goals[NORM_PLAIN] : least), cycle.enough);
    self->cycle.unit = cycle.scale / self->b_norms[estimated];
    return engine_open(runner, queue, self->cycle.kind, &cycle);
}

gsh_status cycle_run(solve *self, stream *queue, int32_t *ending) {
    PROFILED("iterations from %" PRId64, self->iterations + 1);
    engine *runner = self->engine;
    const cycle_kind kind = self->cycle.kind;
    const double start = clock_seconds();
    krylov_state state;
    TRY(engine_iterate(runner, queue, kind, self->cycle.batches));
    TRY(workspace_read_state(runner->memory, queue, &state));
    while (self->iterations < state.iterations) {
        TRY(host_grow(&self->history, ++self->iterations, sizeof(double)));
        self->history[self->iterations] =
            state.history[self->iterations % HISTORY_RING] * self->cycle.unit;
    }
    /* The ranks' clocks differ, and a schedule stops by itself once they are late. */
    const bool brief = engine_is_spread(runner) ||
                       (!queue->device->backend->is_host && clock_seconds() - start < LOOK_SECONDS);
    if (state.done == CYCLE_RUNNING && brief && !runner->calls_back &&
        2 * self->cycle.batches * runner->batch_iterations[kind] <= HISTORY_RING)
        self->cycle.batches *= 2;
    *ending = state.done;
    return GSH_OK;
}
