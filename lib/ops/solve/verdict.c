#include "verdict.h"

#include <base/error.h>
#include <float.h>
#include <math.h>

/* In a row, with no new least residual. BiCGStab's often climbs for a while before it falls. */
enum { MAX_STALLS = 5, MAX_BREAKDOWNS = 50 };

/* The rounding floor: a backward error, in units of the type's precision, and a relative residual.
 * The second keeps out an x that has blown up, which makes any residual look like rounding. */
static const double FLOOR_BACKWARD_ERROR = 32, FLOOR_RESIDUAL = 0.05;

/* Of the estimate, over a cycle's least: a growth that few but singular matrices give CG. */
static const double SINGULAR_GROWTH = 1e5;

/* The greatest of the norms as a share of b's. */
static double distance_of(const solve *self, const double *norms) {
    double distance = 0;
    for (int norm = 0; norm < self->engine->norm_count; norm++)
        distance = fmax(distance, norms[norm] / self->b_norms[norm]);
    return distance;
}

static bool meets_goals(const solve *self, const double *norms) {
    bool met = true;
    for (int norm = 0; norm < self->engine->norm_count; norm++)
        met = met && norms[norm] <= self->goals[norm] && isfinite(self->goals[norm]);
    return met || norms[NORM_PLAIN] <= self->settings.info.atol;
}

static bool is_incompatible(const solve *self) {
    return self->now.unreachable > fmax(self->goals[NORM_PLAIN], self->settings.info.atol);
}

iterate_note verdict_note_iterate(const solve *self) {
    return (iterate_note){self->now.whole[NORM_PLAIN], distance_of(self, self->now.reachable)};
}

int32_t verdict_find_success(solve *self) {
    if (meets_goals(self, self->now.whole))
        return GSH_OUTCOME_CONVERGED;
    if (!is_incompatible(self) || !meets_goals(self, self->now.reachable))
        return 0;
    self->unreachable = self->now.unreachable;
    return GSH_OUTCOME_INCOMPATIBLE;
}

gsh_status verdict_check_floor(solve *self, stream *queue) {
    const double precision = self->settings.info.dtype == GSH_FLOAT64 ? DBL_EPSILON : FLT_EPSILON;
    const residual_norms *now = &self->now;
    double error = INFINITY, negligible[NORMS];
    /* Where x fades to nothing, no iteration gets a small share of a row's own terms. */
    for (int norm = 0; norm < NORMS; norm++)
        negligible[norm] = 1e-3 * self->goals[norm] / sqrt((double)self->settings.info.rows);
    /* Rounding has no mean to speak of, and a blown-up x is worse than an earlier one. */
    if (distance_of(self, now->whole) <= FLOOR_RESIDUAL &&
        now->unreachable < now->reachable[NORM_PLAIN] &&
        verdict_note_iterate(self).distance <= 2 * self->saved.distance)
        TRY(engine_find_backward_error(self->engine, queue, self->cycle.kind, negligible, &error));
    self->at_floor = error <= FLOOR_BACKWARD_ERROR * precision;
    self->met_floor |= self->at_floor;
    return GSH_OK;
}

int32_t verdict_choose_next_method(const solve *self, int32_t failure) {
    if (self->settings.info.method || self->met_floor ||
        self->iterations == self->settings.info.max_iterations)
        return 0;
    if (self->engine->method == GSH_METHOD_CG)
        return failure == GSH_OUTCOME_NOT_POSITIVE_DEFINITE ? GSH_METHOD_BICGSTAB : 0;
    return self->engine->method == GSH_METHOD_BICGSTAB ? GSH_METHOD_GMRES : 0;
}

bool verdict_still_progresses(const solve *self) {
    const engine *runner = self->engine;
    const double least = self->history[self->cycle.best];
    const bool solvable = self->unreachable <= self->goals[NORM_PLAIN] ||
                          self->unreachable / self->b_norms[NORM_PLAIN] < least / 4;
    /* Where rows are uneven, the plain residual leaps about with the largest. */
    const int norm = runner->uneven ? NORM_HALF_SCALED : NORM_PLAIN;
    const double last = self->now.reachable[norm] / self->b_norms[norm];
    return runner->method == GSH_METHOD_CG && !runner->job.unsymmetric && solvable &&
           last <= SUSPECT_GROWTH * fmax(self->history[0], 1) &&
           (runner->uneven || last <= SINGULAR_GROWTH * least);
}

int32_t verdict_find_failure(const solve *self, int32_t ending) {
    const bool broke = ending == CYCLE_BROKE_DOWN;
    if (!isfinite(self->now.whole[NORM_PLAIN]))
        return GSH_OUTCOME_BREAKDOWN;
    /* Rounding gives a singular matrix's least eigenvalue either sign. */
    if (ending == CYCLE_INDEFINITE)
        return self->history[self->iterations] > SINGULAR_GROWTH * self->history[self->cycle.best]
                   ? GSH_OUTCOME_STAGNATED
                   : GSH_OUTCOME_NOT_POSITIVE_DEFINITE;
    /* A new start often puts CG back on its way, so it gets one while it halves the residual. */
    if (ending == CYCLE_DIVERGED || (ending == CYCLE_ASTRAY && self->stalls > 0))
        return GSH_OUTCOME_STAGNATED;
    if (self->iterations == self->settings.info.max_iterations)
        return GSH_OUTCOME_OUT_OF_ITERATIONS;
    /* A new start would repeat a breakdown at the first step, and CG's, which is an overflow. */
    if (broke && (self->iterations == self->cycle.start || self->engine->method == GSH_METHOD_CG))
        return GSH_OUTCOME_BREAKDOWN;
    if (self->stalls >= (broke ? MAX_BREAKDOWNS : MAX_STALLS))
        return broke ? GSH_OUTCOME_BREAKDOWN : GSH_OUTCOME_STAGNATED;
    return 0;
}
