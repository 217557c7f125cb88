/* The backend sorts keys alone, and pairs of 4- or 8-byte words. Everything else sorts positions by
 * their keys' ranks, and then gathers. */
#include "plain.h"

#include "keys.h"
#include "sort.h"

#include <base/error.h>
#include <base/integers.h>
#include <core/device/builtin.h>
#include <kernels/sort/sort.h>

/* Up to this many indices, a launch to widen them costs more than sorting them at full width. */
enum { FEW_KEYS = 4096 };

static int32_t item_bytes(const span *self) {
    return dtype_of(self->dtype)->size;
}

static gsh_status allocate(stream *queue, int32_t dtype, int64_t count, span *out) {
    return span_allocate(queue, dtype, 1, &count, "sort scratch", out);
}

static launch_shape shape_for(int64_t count) {
    return shape_for_threads(divide_up(count, SORT_ITEMS));
}

static sort_job describe(column keys, column values, int32_t order) {
    sort_job job = {.keys = keys.from->data,
                    .sorted_keys = keys.to->data,
                    .count = span_count(keys.from),
                    .order = keys_order(keys.from, order),
                    .key_bytes = item_bytes(keys.from),
                    .rank_bits = 8 * item_bytes(keys.from)};
    if (values.from) {
        job.values = values.from->data;
        job.sorted_values = values.to->data;
        job.value_bytes = item_bytes(values.from);
    }
    return job;
}

static gsh_status reserve(stream *queue, const sort_job *job, span *scratch) {
    int64_t nbytes = 0;
    TRY(CALL(queue->device, sort, queue->native, job, NULL, &nbytes));
    return allocate(queue, GSH_UINT8, nbytes, scratch);
}

static gsh_status submit(stream *queue, const sort_job *job, const span *scratch) {
    return CALL(queue->device, sort, queue->native, job, scratch->data,
                &(int64_t){span_bytes(scratch)});
}

static gsh_status run(stream *queue, const sort_job *job) {
    HELD span scratch = {0};
    TRY(reserve(queue, job, &scratch));
    return submit(queue, job, &scratch);
}

static bool wants_wide_positions(int64_t count) {
    return count <= FEW_KEYS || count > UINT32_MAX;
}

static gsh_status sort_positions(stream *queue, const span *keys, int32_t order, int32_t base,
                                 const span *positions) {
    HELD span ranks = {0};
    HELD span scratch = {0};
    const int64_t count = span_count(keys);
    TRY(allocate(queue, item_bytes(keys) == 8 ? GSH_UINT64 : GSH_UINT32, count, &ranks));
    sort_job job =
        describe((column){&ranks, &ranks}, (column){positions, positions}, GSH_ORDER_ASCENDING);
    job.rank_bits = 8 * item_bytes(keys);
    TRY(reserve(queue, &job, &scratch));
    const sort_number_arguments numbering = {.keys = keys->data,
                                             .ranks = ranks.data,
                                             .positions = positions->data,
                                             .count = count,
                                             .base = base,
                                             .order = keys_order(keys, order),
                                             .key_bytes = item_bytes(keys),
                                             .position_bytes = item_bytes(positions)};
    const launch_shape shape = shape_for(count);
    TRY(builtin_launch(queue, &shape, sort_number_kernel(&numbering)));
    return submit(queue, &job, &scratch);
}

gsh_status plain_argsort(stream *queue, const span *keys, int32_t order, int32_t base,
                         const span *out) {
    const int64_t count = span_count(keys);
    if (count == 0)
        return GSH_OK;
    if (wants_wide_positions(count))
        return sort_positions(queue, keys, order, base, out);
    HELD span positions = {0};
    TRY(allocate(queue, GSH_UINT32, count, &positions));
    TRY(sort_positions(queue, keys, order, 0, &positions));
    const sort_widen_arguments widening = {(const uint32_t *)positions.data, (int64_t *)out->data,
                                           count, base};
    const launch_shape shape = shape_for(count);
    return builtin_launch(queue, &shape, sort_widen_kernel(&widening));
}

static gsh_status gather(stream *queue, column items, const span *positions) {
    const sort_gather_arguments job = {.source = items.from->data,
                                       .positions = positions->data,
                                       .out = items.to->data,
                                       .count = span_count(positions),
                                       .item_bytes = item_bytes(items.from),
                                       .position_bytes = item_bytes(positions)};
    const launch_shape shape = shape_for(job.count);
    return builtin_launch(queue, &shape, sort_gather_kernel(&job));
}

static bool is_word(const span *self) {
    return item_bytes(self) == 4 || item_bytes(self) == 8;
}

bool plain_sort_is_direct(const span *keys, const span *values) {
    return !values || (is_word(keys) && is_word(values));
}

gsh_status plain_sort(stream *queue, column keys, column values, int32_t order) {
    const sort_job job = describe(keys, values, order);
    if (job.count == 0)
        return GSH_OK;
    if (plain_sort_is_direct(keys.from, values.from))
        return run(queue, &job);
    HELD span positions = {0};
    TRY(allocate(queue, wants_wide_positions(job.count) ? GSH_INT64 : GSH_UINT32, job.count,
                 &positions));
    TRY(sort_positions(queue, keys.from, order, 0, &positions));
    TRY(gather(queue, keys, &positions));
    return gather(queue, values, &positions);
}

gsh_status sort_in_place(stream *queue, const span *keys, const span *values, int32_t key_bits) {
    sort_job job = describe((column){keys, keys}, (column){values, values}, GSH_ORDER_ASCENDING);
    if (job.count == 0)
        return GSH_OK;
    if (key_bits > 0 && key_bits < job.rank_bits)
        job.rank_bits = key_bits;
    TRY(span_use(keys, queue));
    if (values)
        TRY(span_use(values, queue));
    return run(queue, &job);
}
