/* Filters and resampling of arrays that are larger than memory.
 *
 * A call whose copies and scratch do not fit in the device's free memory, or under its limit, works
 * through its output in tiles, and returns when all are done. It fails with GSH_OUT_OF_MEMORY only
 * if the samples that one output needs do not fit. A filter gives the same bits either way. A
 * spline's values agree to within the rounding errors of its working type.
 *
 * An output that overlaps an input is written last, from a copy. Where the host has no room for
 * that copy it lies in a nameless file in the folder TMPDIR, or else in /var/tmp. */
#ifndef GPUSHIM_PROGRESS_H
#define GPUSHIM_PROGRESS_H

#include "status.h"

/* Is told between tiles what share of them is done, from 0 to 1. It runs on the calling thread,
 * with no lock held, and never in a call that needs no tiles. Any status but GSH_OK ends the call
 * with that status. The output is then partly written, or untouched if it overlaps an input. */
typedef gsh_status (*gsh_progress)(void *context, double done);

#endif
