/* How much memory there is, how much a tile takes, and so how the output is cut. */
#ifndef TILE_LAYOUT_H
#define TILE_LAYOUT_H

#include "work.h"

/* A lane takes tiles from upload to download, one by one, on a thread and a stream of its own. */
typedef struct tile_layout {
    int64_t shape[GSH_MAX_NDIM]; /* of a tile of the output */
    int64_t count;               /* of the tiles */
    int32_t lanes;
    int64_t lane_bytes;
} tile_layout;

/* The bytes that may still be taken: under the limit, and if `asks_device`, of its free memory. */
gsh_status room_on(device *owner, bool asks_device, int64_t *nbytes);

/* The most bytes on the device at once for a tile of those shapes. For work AT_POINTS, `out_shape`
 * is the number of points. */
int64_t tile_measure(const tiled_work *work, const stream *queue, const int64_t *input_shape,
                     const int64_t *out_shape);

/* The host's bytes for each point of a tile, which count as the lane's too. */
int64_t point_bytes(const tiled_work *work);

/* Fails with GSH_OUT_OF_MEMORY if not even one output fits in `room`, and leaves `out` alone. */
gsh_status layout_choose(const tiled_work *work, const stream *queue, int64_t room,
                         tile_layout *out);

#endif
