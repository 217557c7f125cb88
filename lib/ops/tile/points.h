/* A tile of work AT_POINTS, whose points may lie anywhere in the input. */
#ifndef TILE_POINTS_H
#define TILE_POINTS_H

#include "work.h"

/* Fills `target`, which is the box of the output at `first`, in at most `budget` bytes. */
gsh_status points_run(const tiled_work *work, stream *queue, int64_t budget, progress *watch,
                      const int64_t *first, const span *target);

#endif
