/* What an operation tells about itself, so that it can be done in tiles. */
#ifndef TILE_WORK_H
#define TILE_WORK_H

#include "progress.h"

#include <core/memory/span.h>

/* The operands of a whole call, or of a part of one. */
typedef struct tile {
    span input, out;
    span points; /* with no axes unless the work is AT_POINTS */
    /* The index in the whole output of the first element of `out` that is kept. */
    int64_t first[GSH_MAX_NDIM];
    /* What to take from a position in the whole input to have it in `input`: whole numbers. */
    double shift[GSH_MAX_NDIM];
    bool is_whole;
} tile;

/* Where in the input an output lies.
 * - AT_INDEX: at its own index. A tile's `input` and `out` have one shape, which takes in the
 *   reach, and only the part of `out` that no cut has spoilt is kept.
 * - AT_MAP: at matrix * index + offset.
 * - AT_POINTS: at its point plus `offset`. A tile's points have had `offset` and `shift` applied.
 */
typedef enum tile_place { AT_INDEX, AT_MAP, AT_POINTS } tile_place;

typedef struct tiled_work {
    tile whole; /* the caller's own spans */
    tile_place place;
    double matrix[GSH_MAX_NDIM][GSH_MAX_NDIM], offset[GSH_MAX_NDIM];
    /* For each axis of the input: how far from the indices around an output's position samples
     * still count, and the GSH_EXTEND_ constant that `run` applies at the ends. A map has no
     * reach along an axis that it leaves alone. */
    int64_t reach[GSH_MAX_NDIM];
    int32_t mode[GSH_MAX_NDIM];
    /* Where the rounding of work AT_INDEX depends on more: an element's index in a tile differs
     * from its own by a multiple of `grain`, and no axis is cut to under `shortest`. 0 asks
     * nothing. */
    int64_t grain[GSH_MAX_NDIM], shortest[GSH_MAX_NDIM];
    progress_settings watch;

    const void *context;
    /* The most bytes that `run` takes from the pool. It reads only shapes and types. */
    int64_t (*measure)(const void *context, const stream *queue, const tile *part);
    /* The spans are plain, on the device and apart, and `out` is not empty. Several threads may run
     * it at once. */
    gsh_status (*run)(const void *context, stream *queue, const tile *part);
} tiled_work;

#endif
