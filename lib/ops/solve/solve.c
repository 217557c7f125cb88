/* When a solve goes on, when it ends, and which iterate it gives back. */
#include "verdict.h"

#include <base/error.h>
#include <base/float_modes.h>
#include <core/copy/copy.h>
#include <math.h>
#include <stdlib.h>

/* Of the estimate, over a cycle's least: a growth that BiCGStab seldom recovers from. */
static const double HOPELESS_GROWTH = 1e8;

enum { SUSPECT_ITERATIONS = 50 }; /* at the least, with no lower estimate */

void solve_clear(solve *self) {
    free(self->history);
    *self = (solve){0};
}

static gsh_status copy_vector(const solve *self, stream *queue, void *to, void *from) {
    const workspace *memory = self->engine->memory;
    const span target = workspace_vector(memory, to, self->settings.info.rows);
    const span source = workspace_vector(memory, from, self->settings.info.rows);
    return span_copy(queue, &target, &source);
}

static void note_residual(solve *self, double residual) {
    self->history[self->iterations] = residual == 0 ? 0 : residual / self->b_norms[NORM_PLAIN];
}

static gsh_status measure(solve *self, stream *queue) {
    TRY(engine_measure(self->engine, queue, self->cycle.kind, &self->now));
    self->at_floor = self->blown_up = false;
    /* A residual's mean has the rounding of x in it, but only a symmetric matrix lets b's tell. */
    if (self->engine->job.unsymmetric)
        self->unreachable = self->now.unreachable;
    note_residual(self, self->now.whole[NORM_PLAIN]);
    return GSH_OK;
}

static bool beats_saved(const solve *self) {
    const iterate_note now = verdict_note_iterate(self);
    return !self->blown_up && now.residual <= self->first_residual &&
           now.distance < self->saved.distance;
}

static gsh_status save(solve *self, stream *queue) {
    self->saved = verdict_note_iterate(self);
    return copy_vector(self, queue, self->engine->memory->saved, self->engine->job.x);
}

/* Leaves x the better of itself and the saved iterate, and measured. */
static gsh_status take_best(solve *self, stream *queue) {
    if (beats_saved(self))
        return save(self, queue);
    TRY(copy_vector(self, queue, self->engine->job.x, self->engine->memory->saved));
    return measure(self, queue);
}

static gsh_status open_cycle(solve *self, stream *queue, double depth, int64_t limit) {
    if (self->engine->job.fixes_rows || (self->engine->uneven && self->cycle.start == 0)) {
        TRY(engine_fix_rows(self->engine, queue));
        TRY(engine_measure(self->engine, queue, self->cycle.kind, &self->now));
    }
    return cycle_open(self, queue, depth, limit);
}

/* After an estimate that proved false, a cycle aims lower, so as not to end at once in the same
 * way. After a stall it aims far lower, which clears the rows that the largest rounding errors
 * hide. */
static gsh_status open_next_cycle(solve *self, stream *queue, bool misled, bool from_saved) {
    const gsh_solver_info *settings = &self->settings.info;
    int64_t limit = settings->max_iterations;
    if (method_of(self->engine->method)->restarts && self->iterations + settings->restart < limit)
        limit = self->iterations + settings->restart;
    if (self->engine->stale && self->iterations + MOST_STALE_ITERATIONS < limit)
        limit = self->iterations + MOST_STALE_ITERATIONS;
    self->cycle.start = self->cycle.best = self->iterations;
    self->cycle.from_saved = from_saved;
    self->cycle.repeats = false;
    return open_cycle(self, queue, misled ? 2 * pow(1e3, self->stalls) : 1, limit);
}

static gsh_status finish(solve *self, int32_t outcome) {
    self->outcome = outcome;
    return GSH_OK;
}

/* Gives whether the solve should go on without the floating regions' means. A symmetric matrix's
 * regions are harmless unless b has a mean there. Any other's can be told only by trying, which is
 * worth it once the solve is `troubled`, and any are worth a try once it has `failed`. */
static gsh_status blame_regions(solve *self, stream *queue, bool troubled, bool failed,
                                bool *guilty) {
    const bool unsymmetric = self->engine->job.unsymmetric;
    *guilty = false;
    if (self->cycle.kind == CYCLE_WITHOUT_MEANS || (unsymmetric && !troubled))
        return GSH_OK;
    TRY(engine_seek_regions(self->engine, queue));
    if (!self->engine->regions_sought || self->engine->regions.map.count == 0)
        return GSH_OK;
    if (!unsymmetric && !self->suspected)
        TRY(engine_find_unreachable(self->engine, queue, &self->unreachable));
    self->suspected = true;
    *guilty = unsymmetric || failed || self->unreachable > self->aims[NORM_PLAIN] / 10;
    return GSH_OK;
}

/* Ends a solve that has failed, with the best iterate. */
static gsh_status settle(solve *self, stream *queue, int32_t failure) {
    TRY(take_best(self, queue));
    TRY(verdict_check_floor(self, queue, false));
    const int32_t outcome = verdict_find_floor_outcome(self);
    if (outcome)
        return finish(self, outcome);
    self->next_method = verdict_choose_next_method(self, failure);
    return finish(self, failure);
}

/* From the x that was just measured, which is the saved one. Earlier cycles are forgotten. */
static gsh_status start(solve *self, stream *queue) {
    note_residual(self, self->now.whole[NORM_PLAIN]);
    self->saved = verdict_note_iterate(self);
    self->stalls = 0;
    self->cycle.batches = 1;
    for (int norm = 0; norm < NORMS; norm++)
        self->least[norm] = self->now.reachable[norm];
    if (!isfinite(self->now.whole[NORM_PLAIN]) || !isfinite(self->b_norms[NORM_PLAIN]))
        return finish(self, GSH_OUTCOME_BREAKDOWN);
    const int32_t success = verdict_find_success(self);
    if (success)
        return finish(self, success);
    if (self->engine->unfit)
        return settle(self, queue, GSH_OUTCOME_NOT_POSITIVE_DEFINITE);
    if (self->iterations == self->settings.info.max_iterations)
        return finish(self, GSH_OUTCOME_OUT_OF_ITERATIONS);
    return open_next_cycle(self, queue, false, true);
}

static gsh_status leave_out_means(solve *self, stream *queue) {
    self->cycle.kind = CYCLE_WITHOUT_MEANS;
    TRY(copy_vector(self, queue, self->engine->job.x, self->engine->memory->saved));
    TRY(measure(self, queue));
    return start(self, queue);
}

/* Gives up with `failure`, or goes on if that is 0. */
static gsh_status follow_cycle(solve *self, stream *queue, int32_t failure, bool misled) {
    if (failure)
        return settle(self, queue, failure);
    const bool best = beats_saved(self);
    if (best)
        TRY(save(self, queue));
    return open_next_cycle(self, queue, misled, best);
}

/* A cycle keeps none of its iterates. But it repeats to the bit, so it can be run again. */
static gsh_status repeat_to_best(solve *self, stream *queue, int32_t failure) {
    self->cycle.repeats = true;
    self->cycle.failure = failure;
    TRY(copy_vector(self, queue, self->engine->job.x, self->engine->memory->saved));
    TRY(engine_measure(self->engine, queue, self->cycle.kind, &self->now));
    return open_cycle(self, queue, INFINITY, self->cycle.best);
}

/* Goes back into a cycle that went far below where it ended. */
static gsh_status rescue_best(solve *self, stream *queue, int32_t failure) {
    const double least = self->history[self->cycle.best];
    const double last = self->blown_up ? INFINITY : self->history[self->iterations];
    const double at_hand = fmin(last, self->history[self->cycle.start]);
    if (!self->cycle.from_saved || self->at_floor || !(least < at_hand / (failure ? 2 : 100)))
        return follow_cycle(self, queue, failure, false);
    /* x grows while the residual lingers near its least, so the first to come near is the best. */
    for (int64_t at = self->cycle.best; self->blown_up && at > self->cycle.start; at--)
        if (self->history[at] < 2 * least)
            self->cycle.best = at;
    return repeat_to_best(self, queue, failure);
}

/* MINRES has met a null vector, and x has been growing along it since the estimate last fell. */
static gsh_status retreat(solve *self, stream *queue) {
    const bool gained = self->history[self->cycle.best] < 0.9 * self->history[self->cycle.start] &&
                        self->iterations < self->settings.info.max_iterations;
    self->blown_up = true;
    if (!self->cycle.from_saved || self->cycle.best == self->cycle.start)
        return settle(self, queue, GSH_OUTCOME_STAGNATED);
    return repeat_to_best(self, queue, gained ? 0 : GSH_OUTCOME_STAGNATED);
}

/* Gives the least share of its earlier least that a norm has fallen to. */
static double note_progress(solve *self) {
    double share = INFINITY;
    for (int norm = 0; norm < self->engine->norm_count; norm++) {
        share = fmin(share, self->now.reachable[norm] / self->least[norm]);
        self->least[norm] = fmin(self->least[norm], self->now.reachable[norm]);
    }
    return share;
}

/* Ends the solve or opens another cycle, given how the last one ended. */
static gsh_status judge(solve *self, stream *queue, int32_t ending) {
    const double estimate = self->history[self->iterations];
    TRY(engine_close(self->engine, queue, self->cycle.kind));
    TRY(measure(self, queue));
    const int32_t success = verdict_find_success(self);
    if (success == GSH_OUTCOME_INCOMPATIBLE && self->now.whole[NORM_PLAIN] > self->first_residual)
        TRY(take_best(self, queue));
    if (success)
        return finish(self, success);
    const double share = note_progress(self);
    if (self->cycle.repeats) {
        TRY(verdict_check_floor(self, queue, false));
        return follow_cycle(self, queue, self->cycle.failure, false);
    }

    /* GMRES may gain little in a cycle and still arrive. Noise around a floor gains a little too.
     */
    const bool misled = ending == CYCLE_MET_GOAL;
    self->stalls = share < (ending == CYCLE_ASTRAY ? 0.5 : misled ? 0.9 : 1) ? 0 : self->stalls + 1;
    const int32_t failure = verdict_find_failure(self, ending);
    const bool stalled = failure || !(share < 0.9),
               spent = failure == GSH_OUTCOME_OUT_OF_ITERATIONS;
    const int estimated = self->engine->job.scales_rows ? NORM_SCALED : NORM_PLAIN;
    const bool deceived = self->now.whole[estimated] > 2 * estimate * self->b_norms[estimated];
    bool guilty = false;
    if (stalled)
        TRY(verdict_check_floor(self, queue, misled));
    TRY(blame_regions(self, queue, stalled || deceived, failure && !self->at_floor, &guilty));
    if (guilty && self->iterations < self->settings.info.max_iterations)
        return leave_out_means(self, queue);
    const int32_t outcome = verdict_find_floor_outcome(self);
    if (outcome && self->now.whole[NORM_PLAIN] <= self->first_residual)
        return finish(self, outcome);
    if (ending == CYCLE_DIVERGED && self->engine->method == GSH_METHOD_MINRES)
        return retreat(self, queue);
    if (spent && verdict_still_progresses(self))
        return finish(self, failure);
    /* What is left is rounding, and that has a mean even where b has none. */
    if (deceived && !failure && self->suspected && self->cycle.kind == CYCLE_WHOLE) {
        self->cycle.kind = CYCLE_WITHOUT_MEANS;
        TRY(measure(self, queue));
    }
    return failure || ending == CYCLE_BROKE_DOWN ? rescue_best(self, queue, failure)
                                                 : follow_cycle(self, queue, 0, misled);
}

/* Whether a BiCGStab of our own choice should make way for GMRES after this iteration. */
static bool is_hopeless(const solve *self, int64_t iteration) {
    const int64_t waited = iteration - self->cycle.best;
    return !self->settings.info.method && self->engine->method == GSH_METHOD_BICGSTAB &&
           (self->history[iteration] > HOPELESS_GROWTH * self->history[self->cycle.best] ||
            waited > 2 * self->settings.info.total_rows + SUSPECT_ITERATIONS);
}

/* Reads the estimates from iteration `first` on, and may break the cycle off at one of them. The
 * iterations after that one then count for nothing, so it does not matter how far it had run. */
static gsh_status watch(solve *self, stream *queue, int64_t first, bool *broken_off) {
    /* MINRES's estimate creeps down for ever, even while x only grows along a null vector. */
    const double gain = self->engine->method == GSH_METHOD_MINRES ? 0.99 : 1;
    for (int64_t at = first; at <= self->iterations; at++) {
        const int64_t best = self->cycle.best, waited = at - best;
        if (self->history[at] < gain * self->history[best]) {
            self->cycle.best = at;
            continue;
        }
        bool guilty = false;
        if (self->history[at] > SUSPECT_GROWTH * self->history[best] ||
            waited > SUSPECT_ITERATIONS + best - self->cycle.start)
            TRY(blame_regions(self, queue, true, false, &guilty));
        *broken_off = (guilty && at < self->settings.info.max_iterations) || is_hopeless(self, at);
        if (!*broken_off)
            continue;
        self->iterations = at;
        self->now.whole[NORM_PLAIN] = INFINITY;
        self->at_floor = self->blown_up = false;
        return guilty ? leave_out_means(self, queue)
                      : rescue_best(self, queue, GSH_OUTCOME_STAGNATED);
    }
    return GSH_OK;
}

gsh_status solve_advance(solve *self, stream *queue) {
    DEFAULT_FLOAT_MODES;
    const int64_t first = self->iterations + 1;
    int32_t ending = CYCLE_RUNNING;
    bool broken_off = false;
    TRY(cycle_run(self, queue, &ending));
    TRY(watch(self, queue, first, &broken_off));
    return broken_off || ending == CYCLE_RUNNING ? GSH_OK : judge(self, queue, ending);
}

static gsh_status take_b(solve *self, stream *queue, const span *b) {
    const engine *runner = self->engine;
    const span target = workspace_vector(runner->memory, runner->job.b, self->settings.info.rows);
    TRY(workspace_reset(runner->memory, queue));
    TRY(span_copy(queue, &target, b));
    TRY(engine_measure(runner, queue, CYCLE_WHOLE, &self->now));
    for (int norm = 0; norm < NORMS; norm++) {
        self->b_norms[norm] = self->now.whole[norm];
        self->goals[norm] = self->settings.info.rtol * self->b_norms[norm];
    }
    self->unreachable = self->now.unreachable;
    verdict_choose_aims(self);
    return GSH_OK;
}

static gsh_status take_guess(solve *self, stream *queue, const span *x0) {
    const engine *runner = self->engine;
    const span target = workspace_vector(runner->memory, runner->job.x, self->settings.info.rows);
    TRY(span_copy(queue, &target, x0));
    TRY(copy_vector(self, queue, runner->memory->saved, runner->job.x));
    return engine_measure(runner, queue, CYCLE_WHOLE, &self->now);
}

gsh_status solve_begin(solve *self, stream *queue, const span *b, const span *x0) {
    DEFAULT_FLOAT_MODES;
    TRY(host_grow(&self->history, 0, sizeof(double)));
    self->history[0] = 0;
    if (self->settings.info.total_rows == 0)
        return finish(self, GSH_OUTCOME_CONVERGED);
    TRY(take_b(self, queue, b));
    /* If b is zero then so is x, and no other guess could be within a relative tolerance. */
    if (x0 && self->b_norms[NORM_PLAIN] > 0)
        TRY(take_guess(self, queue, x0));
    self->first_residual = self->now.whole[NORM_PLAIN];
    return start(self, queue);
}

gsh_status solve_resume(solve *self, stream *queue, engine *next) {
    DEFAULT_FLOAT_MODES;
    const engine *old = self->engine;
    const span b = workspace_vector(old->memory, old->job.b, self->settings.info.rows);
    const span best = workspace_vector(old->memory, old->job.x, self->settings.info.rows);
    self->engine = next;
    self->outcome = self->next_method = 0;
    self->cycle.kind = CYCLE_WHOLE;
    self->suspected = false;
    TRY(take_b(self, queue, &b));
    TRY(take_guess(self, queue, &best));
    return start(self, queue);
}
