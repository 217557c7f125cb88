/* The maps of zooms, shifts and rotations. Each is written into a call that has only its spans. */
#ifndef RESAMPLE_MOVES_H
#define RESAMPLE_MOVES_H

#include "run.h"

/* For spans with as many axes. */
void move_zoom(resampling *call, bool is_grid_mode);
gsh_status move_shift(resampling *call, const double *shift);

/* Checks the spans' shapes too. */
gsh_status move_rotate(resampling *call, double degrees, int32_t axis, int32_t other_axis);

#endif
