/* What a solve that has ended tells its user. */
#include "solve.h"

#include <base/error.h>
#include <base/float_modes.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define SINGULAR_ADVICE "check whether the matrix is singular (a boundary condition may be missing)"

static const char *advise(const solve *self) {
    if (self->met_floor)
        return self->settings.info.dtype == GSH_FLOAT32
                   ? "x is as good as float32 allows, so loosen the tolerance or use float64"
                   : "x is as good as float64 allows, so loosen the tolerance";
    if (self->outcome == GSH_OUTCOME_BREAKDOWN)
        return "check that the matrix is not singular and that x fits the element type";
    if (self->outcome == GSH_OUTCOME_STAGNATED && !self->engine->source)
        return "check that the operator is linear and not singular, and that its rounding allows "
               "the tolerance";
    return self->outcome == GSH_OUTCOME_OUT_OF_ITERATIONS ? "allow more iterations"
                                                          : SINGULAR_ADVICE;
}

/* The first norm that has missed its goal. */
static phrase name_shortfall(const solve *self) {
    int norm = NORM_PLAIN;
    while (norm + 1 < self->engine->norm_count && self->now.whole[norm] <= self->aims[norm])
        norm++;
    const double goal = fmax(self->aims[norm], norm == NORM_PLAIN ? self->settings.info.atol : 0);
    phrase text;
    snprintf(text.chars, sizeof text.chars, "a relative residual%s of %.3g where %.3g was needed%s",
             norm == NORM_PLAIN ? "" : ", once the rows are scaled alike,",
             self->now.whole[norm] / self->b_norms[norm], goal / self->b_norms[norm],
             self->aims[norm] < self->goals[norm] ? " at this contrast" : "");
    return text;
}

static gsh_status explain_incompatible(const solve *self) {
    const matrix_traits *traits = &self->engine->traits;
    const bool floats = self->engine->regions.map.count > 0;
    return fail(
        GSH_STAGNATED,
        "the system is incompatible: the matrix is singular, and %.3g of b's norm is out of "
        "any x's reach; x has %s. %s%s%s, or allow that much in the tolerance",
        self->unreachable / self->b_norms[NORM_PLAIN], name_shortfall(self).chars,
        floats ? "Where a region has no boundary value, make its sources cancel" : "",
        floats && traits_has(traits, ROW_EMPTY) ? ". " : "",
        traits_has(traits, ROW_EMPTY) ? "Where a row is empty, make b zero" : "");
}

gsh_status solve_explain(const solve *self) {
    DEFAULT_FLOAT_MODES;
    static const struct {
        gsh_status status;
        const char *verb;
    } failures[] = {[GSH_OUTCOME_OUT_OF_ITERATIONS] = {GSH_OUT_OF_ITERATIONS, "reached its limit"},
                    [GSH_OUTCOME_BREAKDOWN] = {GSH_BREAKDOWN, "broke down"},
                    [GSH_OUTCOME_NOT_POSITIVE_DEFINITE] = {GSH_NOT_POSITIVE_DEFINITE, "stopped"},
                    [GSH_OUTCOME_STAGNATED] = {GSH_STAGNATED, "stopped making progress"}};
    if (solve_succeeded(self))
        return GSH_OK;
    if (self->outcome == GSH_OUTCOME_INCOMPATIBLE)
        return explain_incompatible(self);
    const engine *runner = self->engine;
    const method *used = method_of(runner->method);
    const gsh_status status = failures[self->outcome].status;
    char story[2 * sizeof(phrase)];
    snprintf(story, sizeof story, "%s %s after %" PRId64 " iteration%s, with %s", used->name,
             failures[self->outcome].verb, self->iterations, self->iterations == 1 ? "" : "s",
             name_shortfall(self).chars);
    if (used->symmetric && runner->job.unsymmetric && !self->met_floor)
        return fail(status,
                    "%s. It needs a symmetric matrix, but %s; use bicgstab or gmres, or name no "
                    "method",
                    story, traits_name_unlike(&runner->traits, &runner->matrix).chars);
    if (runner->method == GSH_METHOD_MINRES && status == GSH_NOT_POSITIVE_DEFINITE)
        return fail(status,
                    "%s, since its preconditioner is not positive definite, nor negative definite; "
                    "use jacobi, one made from a definite matrix, or gmres",
                    story);
    if (runner->unfit)
        return fail(status, "%s", runner->unfit);
    if (!runner->job.unsymmetric && self->unreachable > self->goals[NORM_PLAIN])
        return fail(status,
                    "%s. The matrix is singular, and at least %.3g of b's norm is out of any x's "
                    "reach; add a boundary condition, or make the sources or loads balance",
                    story, self->unreachable / self->b_norms[NORM_PLAIN]);
    if (status == GSH_NOT_POSITIVE_DEFINITE)
        return fail(status,
                    "%s, since the matrix or its preconditioner is not positive definite, nor "
                    "negative definite; " SINGULAR_ADVICE ", or use gmres or bicgstab",
                    story);
    if (self->met_floor)
        return fail(status, "%s; %s", story, advise(self));
    return fail(status, "%s; %s, use a stronger preconditioner, or %s", story, advise(self),
                used->advice);
}
