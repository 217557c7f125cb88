/* Works out a launch's grid and block, and holds them to the kernel's and the device's limits. */
#include "call.h"
#include <base/descriptor.h>
#include <base/error.h>
#include <base/integers.h>

#include <inttypes.h>

/* Larger blocks gain nothing in a kernel that works at any block size, and balance worse. */
enum { PICKED_THREADS = 256, WARP = 32 };

static gsh_status check_extent(const kernel *target, const char *what, int axis, int64_t extent,
                               int64_t limit) {
    if (extent >= 1 && extent <= limit)
        return GSH_OK;
    return fail(extent < 1 ? GSH_INVALID_ARGUMENT : GSH_OUT_OF_RANGE,
                "kernel \"%s\": the %s is %" PRId64
                " along %c, but on %s it must be from 1 to %" PRId64,
                target->name, what, extent, "xyz"[axis], target -> device -> id, limit);
}

/* A warp along x, for whole memory transactions; then the axes that still have work, in turn. */
static void pick_block(const kernel *target, const int64_t threads[3], int64_t block[3]) {
    const int64_t most = target->info.max_block_threads < PICKED_THREADS
                             ? target->info.max_block_threads
                             : PICKED_THREADS;
    if (threads[1] == 1 && threads[2] == 1) {
        const int64_t warps = threads[0] < most ? divide_up(threads[0], WARP) * WARP : most;
        block[0] = warps > 0 && warps < most ? warps : most;
        return;
    }
    int64_t total = block[0] = 1;
    for (; total < WARP && total < threads[0] && 2 * total <= most; total *= 2)
        block[0] *= 2;
    for (int turn = 1, stuck = 0; stuck < 3 && 2 * total <= most; turn++) {
        const int axis = turn % 3;
        const bool others_done = block[1] >= threads[1] && block[2] >= threads[2];
        const bool grows = block[axis] < threads[axis] && (axis > 0 || others_done) &&
                           2 * block[axis] <= target->max_block[axis];
        stuck = grows ? 0 : stuck + 1;
        block[axis] <<= grows;
        total <<= grows;
    }
}

static gsh_status read_threads(const kernel *target, gsh_launch_desc *shape, bool *empty) {
    if (shape->thread_ndim < 1 || shape->thread_ndim > 3)
        return fail(GSH_INVALID_ARGUMENT,
                    "kernel \"%s\": thread_ndim is %" PRId64 ", not 1, 2 or 3", target->name,
                    shape->thread_ndim);
    if (shape->grid[0] || shape->grid[1] || shape->grid[2])
        return fail(GSH_INVALID_ARGUMENT, "kernel \"%s\": give a grid or threads, not both",
                    target->name);
    for (int axis = 0; axis < 3; axis++) {
        if (axis >= shape->thread_ndim && (uint64_t)shape->threads[axis] > 1)
            return fail(GSH_INVALID_ARGUMENT,
                        "kernel \"%s\": threads is %" PRId64
                        " along %c, but thread_ndim is %" PRId64,
                        target->name, shape->threads[axis], "xyz"[axis], shape -> thread_ndim);
        if (axis >= shape->thread_ndim)
            shape->threads[axis] = 1;
        if (shape->threads[axis] < 0)
            return fail(GSH_INVALID_ARGUMENT, "kernel \"%s\": threads is negative: %" PRId64,
                        target->name, shape->threads[axis]);
        *empty |= shape->threads[axis] == 0;
    }
    if (shape->block[0] == 0 && shape->block[1] == 1 && shape->block[2] == 1)
        pick_block(target, shape->threads, shape->block);
    return GSH_OK;
}

gsh_status launch_shape_resolve(const kernel *target, const gsh_launch_desc *desc,
                                launch_shape *out) {
    gsh_launch_desc shape;
    TRY(READ_DESCRIPTOR(gsh_launch_desc, desc, &shape));
    const bool by_threads = shape.thread_ndim || shape.threads[0];
    if (!by_threads && (!shape.grid[0] || !shape.block[0]))
        return fail(GSH_INVALID_ARGUMENT, "kernel \"%s\": give a grid and a block, or threads",
                    target->name);
    shape.block[1] += shape.block[1] == 0;
    shape.block[2] += shape.block[2] == 0;
    bool empty = false;
    if (by_threads)
        TRY(read_threads(target, &shape, &empty));
    for (int axis = 0; axis < 3; axis++) {
        TRY(check_extent(target, "block", axis, shape.block[axis], target->max_block[axis]));
        int64_t blocks = shape.grid[axis] + (axis > 0 && shape.grid[axis] == 0);
        if (by_threads)
            blocks = empty ? 1 : divide_up(shape.threads[axis], shape.block[axis]);
        TRY(check_extent(target, "grid", axis, blocks, target->max_grid[axis]));
        out->grid[axis] = empty ? 0 : (uint32_t)blocks;
        out->block[axis] = (uint32_t)shape.block[axis];
    }
    const int64_t threads = shape.block[0] * shape.block[1] * shape.block[2];
    if (threads > target->info.max_block_threads)
        return fail(GSH_OUT_OF_RANGE,
                    "kernel \"%s\": a block of %" PRId64 " threads is past its limit of %" PRId64
                    " on %s",
                    target->name, threads, target->info.max_block_threads, target->device->id);
    if (shape.shared_bytes < 0 || shape.shared_bytes > target->max_dynamic_shared_bytes)
        return fail(shape.shared_bytes < 0 ? GSH_INVALID_ARGUMENT : GSH_OUT_OF_RANGE,
                    "kernel \"%s\": %" PRId64 " bytes of dynamic shared memory were asked for, but "
                    "on %s it can have 0 to %" PRId64,
                    target->name, shape.shared_bytes, target->device->id,
                    target->max_dynamic_shared_bytes);
    out->shared_bytes = (uint32_t)shape.shared_bytes;
    out->packed_bytes = target->packed_bytes;
    return GSH_OK;
}
