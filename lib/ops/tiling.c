#include "tiling.h"

#include <base/integers.h>
#include <kernels/tiles.h>

enum { BLOCK_THREADS = 256 };

gsh_status launch_threads(stream *queue, int64_t threads, builtin_work work) {
    const int64_t blocks = divide_up(threads, BLOCK_THREADS);
    const launch_shape shape = {.grid = {blocks < INT32_MAX ? (uint32_t)blocks : INT32_MAX, 1, 1},
                                .block = {BLOCK_THREADS, 1, 1}};
    return builtin_launch(queue, &shape, work);
}

gsh_status launch_tiled(stream *queue, int64_t count, builtin_work work) {
    return launch_threads(queue, divide_up(count, TILE_ITEMS), work);
}
