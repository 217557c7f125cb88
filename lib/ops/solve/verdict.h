/* The tests that a solve puts the x just measured to. None of them changes x. */
#ifndef SOLVE_VERDICT_H
#define SOLVE_VERDICT_H

#include "solve.h"

/* Of the estimate, over a cycle's least: a growth that hints at a singular matrix. */
enum { SUSPECT_GROWTH = 1000 };

iterate_note verdict_note_iterate(const solve *self);

/* Gives GSH_OUTCOME_CONVERGED, GSH_OUTCOME_INCOMPATIBLE if x is as good as any, or else 0. */
int32_t verdict_find_success(solve *self);

/* Sets `at_floor`. Waits for the stream. */
gsh_status verdict_check_floor(solve *self, stream *queue);

/* Gives the failure that a cycle's end, a CYCLE_ constant, amounts to, or 0. */
int32_t verdict_find_failure(const solve *self, int32_t ending);

/* CG's error falls at each step, even while its residual rises, if the system has a solution. */
bool verdict_still_progresses(const solve *self);

/* Gives the method that may succeed where one of our own choice has failed, or 0. */
int32_t verdict_choose_next_method(const solve *self, int32_t failure);

#endif
