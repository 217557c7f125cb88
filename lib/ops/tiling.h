/* Launches of the kernels that kernels/tiles.h describes. Counts are positive. */
#ifndef OPS_TILING_H
#define OPS_TILING_H

#include <core/device/builtin.h>

/* For a kernel that loops if the grid is too small for `threads`. */
gsh_status launch_threads(stream *queue, int64_t threads, builtin_work work);

/* With a thread for every TILE_ITEMS elements. */
gsh_status launch_tiled(stream *queue, int64_t count, builtin_work work);

#endif
