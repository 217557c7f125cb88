/* The tests that a solve puts the x just measured to. None of them changes x. */
#ifndef SOLVE_VERDICT_H
#define SOLVE_VERDICT_H

#include "solve.h"

/* Of the estimate, over a cycle's least: a growth that hints at a singular matrix. */
enum { SUSPECT_GROWTH = 1000 };

/* By then a stale preconditioner has cost several set-ups, and may never arrive. */
enum { MOST_STALE_ITERATIONS = 200 };

iterate_note verdict_note_iterate(const solve *self);

/* Sets `aims`, once b has been measured. */
void verdict_choose_aims(solve *self);

/* Gives GSH_OUTCOME_CONVERGED, GSH_OUTCOME_INCOMPATIBLE if x is as good as any, or else 0. */
int32_t verdict_find_success(const solve *self);

/* Sets `at_floor` and `blown_up`. `estimate_arrived` if x ends a cycle that met its goal. Waits for
 * the stream. */
gsh_status verdict_check_floor(solve *self, stream *queue, bool estimate_arrived);

/* After that, gives the outcome of an x that can get no better, or 0 if it is none but failure. */
int32_t verdict_find_floor_outcome(const solve *self);

/* Gives the failure that a cycle's end, a CYCLE_ constant, amounts to, or 0. */
int32_t verdict_find_failure(const solve *self, int32_t ending);

/* CG's error falls at each step, even while its residual rises, if the system has a solution. */
bool verdict_still_progresses(const solve *self);

/* Gives the method that may succeed where one of our own choice has failed, or 0. It is the same
 * one if the preconditioner is stale, since a new engine has a fresh one. */
int32_t verdict_choose_next_method(const solve *self, int32_t failure);

#endif
