#include "verdict.h"

#include <base/error.h>
#include <float.h>
#include <math.h>
#include <string.h>

/* In a row, with no new least residual. BiCGStab's often climbs for a while before it falls. */
enum { MAX_STALLS = 5, MAX_BREAKDOWNS = 50 };

/* The rounding floor: a backward error, in units of the type's precision, and a relative residual.
 */
static const double FLOOR_BACKWARD_ERROR = 32, FLOOR_RESIDUAL = 0.05;

/* An x that grows along a null vector makes any residual look like rounding. But then x A x is lost
 * in the rounding of its terms, or else r lies along x, as rounding errors do not. */
static const double LEAST_WORK = 4, MOST_MISSED_WORK = 1e-3;

/* A residual, as a share of what b would be if all rows were soft. */
static const double MOST_HIDDEN = 2e-3;

/* Of the estimate, over a cycle's least: a growth that few but singular matrices give CG. */
static const double SINGULAR_GROWTH = 1e5;

/* The greatest of the norms as a share of b's. */
static double distance_of(const solve *self, const double *norms) {
    double distance = 0;
    for (int norm = 0; norm < self->engine->norm_count; norm++)
        distance = fmax(distance, norms[norm] / self->b_norms[norm]);
    return distance;
}

static bool meets_goals(const solve *self, const double *norms, const double *goals) {
    bool met = true;
    for (int norm = 0; norm < self->engine->norm_count; norm++)
        met = met && norms[norm] <= goals[norm] && isfinite(goals[norm]);
    return met || norms[NORM_PLAIN] <= self->settings.info.atol;
}

static bool is_incompatible(const solve *self) {
    return self->unreachable > fmax(self->goals[NORM_PLAIN], self->settings.info.atol);
}

iterate_note verdict_note_iterate(const solve *self) {
    return (iterate_note){self->now.whole[NORM_PLAIN], distance_of(self, self->now.reachable)};
}

/* Only soft links resist an error that moves stiff rows together, so it leaves a residual of their
 * size. That is lost in the stiff rows if b is larger there by the contrast. The plain norm finds
 * it at least cost, unless b has still larger rows, such as a penalty's. */
void verdict_choose_aims(solve *self) {
    const matrix_traits *traits = &self->engine->traits;
    const double contrast = traits_contrast(traits);
    memcpy(self->aims, self->goals, sizeof self->aims);
    if (contrast == 1)
        return;
    const double b_contrast =
        self->b_norms[NORM_PLAIN] / self->b_norms[NORM_SCALED] / traits->least_linked_size;
    if (b_contrast <= MILD_CONTRAST * contrast)
        self->aims[NORM_PLAIN] /= fmax(b_contrast / MILD_CONTRAST, 1);
    else
        self->aims[NORM_SCALED] /= contrast / MILD_CONTRAST;
}

int32_t verdict_find_success(const solve *self) {
    if (!meets_goals(self, self->now.reachable, self->aims))
        return 0;
    if (meets_goals(self, self->now.whole, self->goals))
        return GSH_OUTCOME_CONVERGED;
    return is_incompatible(self) ? GSH_OUTCOME_INCOMPATIBLE : 0;
}

/* Gives the residual that a row may keep however small its own terms are, plain and scaled. */
static void choose_negligible(const solve *self, double precision, double *negligible) {
    const matrix_traits *traits = &self->engine->traits;
    const double root = sqrt((double)self->settings.info.total_rows);
    const double typical_x = self->b_norms[NORM_SCALED] / root;
    if (traits->bordering_rows > 0) {
        /* The rounding of stiff rows leaves as much in the soft rows beside them. */
        negligible[NORM_PLAIN] =
            typical_x * fmax(1e-3 * self->settings.info.rtol * traits->least_linked_size,
                             4 * precision * traits->greatest_link);
        negligible[NORM_SCALED] = 1e-4 * typical_x;
    } else {
        /* Where x fades to nothing, no iteration gets a small share of a row's own terms. */
        negligible[NORM_PLAIN] = 1e-3 * self->aims[NORM_PLAIN] / root;
        negligible[NORM_SCALED] = 1e-3 * self->aims[NORM_SCALED] / root;
    }
}

/* Whether a norm whose aim was lowered is too far above it to vouch for x. Past the type's
 * precision, the stiff rows have lost their soft links, and nothing is left to look for. */
static bool may_hide_error(const solve *self, double precision) {
    bool may = false;
    for (int norm = 0; norm < self->engine->norm_count; norm++)
        may |= self->aims[norm] < self->goals[norm] &&
               self->now.reachable[norm] * MILD_CONTRAST * self->settings.info.rtol >
                   MOST_HIDDEN * self->aims[norm];
    return may && traits_contrast(&self->engine->traits) * precision < 1;
}

gsh_status verdict_check_floor(solve *self, stream *queue, bool estimate_arrived) {
    const double precision = self->settings.info.dtype == GSH_FLOAT64 ? DBL_EPSILON : FLT_EPSILON;
    const double distance = verdict_note_iterate(self).distance;
    double negligible[NORMS];
    rounding_signs signs;
    self->at_floor = self->blown_up = false;
    if (!self->engine->source || (distance > FLOOR_RESIDUAL && self->engine->job.unsymmetric))
        return GSH_OK;
    choose_negligible(self, precision, negligible);
    TRY(engine_find_rounding(self->engine, queue, self->cycle.kind, negligible,
                             self->b_norms[NORM_PLAIN], &signs));
    const bool works = fabs(signs.work) >= LEAST_WORK * precision * signs.work_terms;
    /* BiCGStab's estimate drifts from its residual by rounding, which the contrast magnifies. */
    if (self->engine->method == GSH_METHOD_BICGSTAB &&
        FLOOR_BACKWARD_ERROR * precision * traits_contrast(&self->engine->traits) > 1)
        estimate_arrived = false;
    /* x A x is zero for a skew matrix too. */
    self->blown_up = !works && !self->engine->job.unsymmetric;
    self->at_floor = works && fabs(signs.missed_work) <= MOST_MISSED_WORK * fabs(signs.work) &&
                     signs.backward_error <= FLOOR_BACKWARD_ERROR * precision &&
                     (estimate_arrived || !may_hide_error(self, precision)) &&
                     distance <= FLOOR_RESIDUAL && distance <= 2 * self->saved.distance;
    self->met_floor |= self->at_floor;
    return GSH_OK;
}

int32_t verdict_find_floor_outcome(const solve *self) {
    if (!self->at_floor)
        return 0;
    if (is_incompatible(self) && self->unreachable > self->now.reachable[NORM_PLAIN])
        return GSH_OUTCOME_INCOMPATIBLE;
    if (self->settings.tolerance_given)
        return meets_goals(self, self->now.whole, self->goals) ? GSH_OUTCOME_CONVERGED : 0;
    return distance_of(self, self->now.whole) <= FLOOR_RESIDUAL ? GSH_OUTCOME_ROUNDING_FLOOR : 0;
}

int32_t verdict_choose_next_method(const solve *self, int32_t failure) {
    if (self->met_floor || self->iterations == self->settings.info.max_iterations)
        return 0;
    if (self->engine->stale)
        return self->engine->method;
    if (self->settings.info.method)
        return 0;
    if (self->engine->method == GSH_METHOD_CG)
        return failure == GSH_OUTCOME_NOT_POSITIVE_DEFINITE || self->engine->shared
                   ? GSH_METHOD_BICGSTAB
                   : 0;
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
           !self->blown_up && last <= SUSPECT_GROWTH * fmax(self->history[0], 1) &&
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
    if (self->engine->stale && self->iterations >= MOST_STALE_ITERATIONS)
        return GSH_OUTCOME_STAGNATED;
    /* A new start would repeat a breakdown at the first step, and CG's, which is an overflow. */
    if (broke && (self->iterations == self->cycle.start || self->engine->method == GSH_METHOD_CG))
        return GSH_OUTCOME_BREAKDOWN;
    if (self->stalls >= (broke ? MAX_BREAKDOWNS : MAX_STALLS))
        return broke ? GSH_OUTCOME_BREAKDOWN : GSH_OUTCOME_STAGNATED;
    return 0;
}
