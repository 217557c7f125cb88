/* Runs an operation on operands that lie anywhere: in one piece if that fits, and else in tiles. */
#ifndef TILE_TILES_H
#define TILE_TILES_H

#include "work.h"

/* Behaves as gpushim/progress.h says. */
gsh_status tiles_run(stream *queue, const tiled_work *work);

#endif
