/* Strided copies and fills within a GPU, as launches of kernels/copy/copy.cu. */
#include "copy.h"

#include <base/error.h>
#include <base/integers.h>
#include <core/device/builtin.h>

#include <kernels/copy/copy.h>
#include <string.h>

enum { MAX_BLOCKS = 1 << 20 };

static void add_axis(copy_arguments *copy, int64_t extent, int64_t target, int64_t source) {
    if (extent > 1)
        copy->axes[copy->ndim++] = (copy_axis){extent, target, source};
}

/* The widest word, up to 16 bytes, that divides all of these. */
static int32_t common_word(uint64_t bits) {
    bits |= MAX_ITEM_BYTES;
    return (int32_t)(bits & -bits);
}

/* Restates the plan in aligned words: several elements to a word where the last axis is dense, and
 * several words to an element where it is unaligned or its bytes are to be reversed. */
static void describe(const plan *whole, bool fill, copy_arguments *copy) {
    const plan_axis last = whole->axes[whole->ndim - 1];
    const bool dense =
        !whole->swap && last.target == whole->item && last.source == (fill ? 0 : whole->item);
    const int64_t run = dense ? last.extent * whole->item : whole->item;
    uint64_t bits = (uintptr_t)whole->target | (fill ? 0 : (uintptr_t)whole->source);
    for (int32_t i = 0; i < whole->ndim - dense; i++) {
        bits |= (uint64_t)(whole->axes[i].target | whole->axes[i].source);
        add_axis(copy, whole->axes[i].extent, whole->axes[i].target, whole->axes[i].source);
    }
    const int32_t word = copy->word = whole->swap ? 1 : common_word(bits | (uint64_t)run);
    copy->target = whole->target;
    copy->source = fill ? NULL : whole->source;
    if (whole->swap) {
        copy->source += whole->swap - 1;
        add_axis(copy, whole->item / whole->swap, whole->swap, whole->swap);
        add_axis(copy, whole->swap, 1, -1);
    } else if (fill && word < whole->item) {
        add_axis(copy, run / whole->item, whole->item, 0);
        add_axis(copy, whole->item / word, word, word);
    } else {
        add_axis(copy, run / word, word, fill ? 0 : word);
    }
    if (copy->ndim == 0)
        copy->axes[copy->ndim++] = (copy_axis){1, 0, 0};
    copy->count = plan_bytes(whole) / word;
}

static gsh_status launch_copy(stream *queue, int64_t blocks, builtin_work work) {
    const launch_shape shape = {.grid = {blocks < MAX_BLOCKS ? (uint32_t)blocks : MAX_BLOCKS, 1, 1},
                                .block = {COPY_THREADS, 1, 1}};
    return builtin_launch(queue, &shape, work);
}

static gsh_status launch_linear(stream *queue, const copy_arguments *copy) {
    return launch_copy(queue, divide_up(copy->count, 4 * COPY_THREADS), copy_linear_kernel(copy));
}

/* The kernel takes its tiles from the last two axes, so `rows` moves next to the last. */
static gsh_status launch_tiles(stream *queue, copy_arguments *copy, int32_t rows) {
    copy_axis *tiled = &copy->axes[copy->ndim - 2];
    const copy_axis moved = copy->axes[rows];
    copy->axes[rows] = tiled[0];
    tiled[0] = moved;
    copy->count = copy->count / tiled[0].extent / tiled[1].extent *
                  divide_up(tiled[0].extent, COPY_TILE) * divide_up(tiled[1].extent, COPY_TILE);
    return launch_copy(queue, copy->count, copy_tiles_kernel(copy));
}

gsh_status device_copy(stream *queue, const plan *copy) {
    const plan whole = plan_simplified(copy);
    if (plan_is_flat(&whole) && !queue->recording && !queue->captured) {
        error_mute();
        const gsh_status status = CALL(queue->device, copy, queue->native, whole.target,
                                       whole.source, plan_bytes(&whole));
        error_unmute();
        if (status != GSH_NOT_SUPPORTED)
            return error_raise(status);
    }
    copy_arguments arguments = {0};
    describe(&whole, false, &arguments);
    const int32_t rows = plan_transposed_axis(&whole);
    if (rows >= 0 && arguments.word == whole.item && whole.axes[rows].extent >= COPY_TILE / 4 &&
        whole.axes[whole.ndim - 1].extent >= COPY_TILE / 4)
        return launch_tiles(queue, &arguments, rows);
    return launch_linear(queue, &arguments);
}

gsh_status device_fill(stream *queue, const plan *copy) {
    plan whole = plan_simplified(copy);
    whole.axes[0].source = 0;
    copy_arguments arguments = {0};
    const plan repeat = {.target = (char *)&arguments.pattern,
                         .source = whole.source,
                         .item = whole.item,
                         .swap = whole.swap,
                         .ndim = 1,
                         .axes = {{MAX_ITEM_BYTES / whole.item, whole.item, 0}}};
    host_copy_serial(&repeat);
    whole.swap = 0;
    describe(&whole, true, &arguments);
    return launch_linear(queue, &arguments);
}
