/* The backend sorts keys alone, and pairs of 4- or 8-byte words. Everything else sorts positions by
 * their keys' ranks, and then gathers. */
#include "plain.h"

#include "keys.h"
#include "merge.h"
#include "sort.h"

#include <base/error.h>
#include <kernels/sort/sort.h>
#include <ops/tiling.h>

/* Up to this many indices, a launch to widen them costs more than sorting them at full width. */
enum { FEW_KEYS = 4096 };

static int32_t item_bytes(const span *self) {
    return dtype_of(self->dtype)->size;
}

static gsh_status allocate(stream *queue, int32_t dtype, int64_t count, span *out) {
    return span_allocate(queue, dtype, 1, &count, "sort scratch", out);
}

static sort_job describe(column keys, column values, int32_t order) {
    sort_job job = {.keys = keys.from->data,
                    .sorted_keys = keys.to->data,
                    .count = keys_length(keys.from),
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

/* `job` is for the first line of `total` keys. Values go with a single line only. */
static gsh_status run(stream *queue, sort_job job, int64_t total) {
    HELD span scratch = {0};
    TRY(reserve(queue, &job, &scratch));
    for (int64_t done = 0; done < total; done += job.count) {
        TRY(submit(queue, &job, &scratch));
        job.keys = (const char *)job.keys + job.count * job.key_bytes;
        job.sorted_keys = (char *)job.sorted_keys + job.count * job.key_bytes;
    }
    return GSH_OK;
}

static bool wants_wide_positions(int64_t count) {
    return count <= FEW_KEYS || count > UINT32_MAX;
}

/* `positions` has as many elements as `keys`, and counts within each line. */
static gsh_status sort_positions(stream *queue, const span *keys, int32_t order, int32_t base,
                                 const span *positions) {
    HELD span ranks = {0};
    HELD span scratch = {0};
    const int64_t count = keys_length(keys);
    TRY(allocate(queue, item_bytes(keys) == 8 ? GSH_UINT64 : GSH_UINT32, count, &ranks));
    sort_job job =
        describe((column){&ranks, &ranks}, (column){positions, positions}, GSH_ORDER_ASCENDING);
    job.rank_bits = 8 * item_bytes(keys);
    TRY(reserve(queue, &job, &scratch));
    for (int64_t done = 0; done < span_count(keys); done += count) {
        job.values = job.sorted_values = positions->data + done * item_bytes(positions);
        const sort_number_arguments numbering = {.keys = keys->data + done * item_bytes(keys),
                                                 .ranks = ranks.data,
                                                 .positions = job.sorted_values,
                                                 .count = count,
                                                 .base = base,
                                                 .order = keys_order(keys, order),
                                                 .key_bytes = item_bytes(keys),
                                                 .position_bytes = item_bytes(positions)};
        TRY(launch_tiled(queue, count, sort_number_kernel(&numbering)));
        TRY(submit(queue, &job, &scratch));
    }
    return GSH_OK;
}

gsh_status plain_argsort(stream *queue, const span *keys, int32_t order, int32_t base,
                         const span *out) {
    const int64_t count = span_count(keys);
    if (count == 0)
        return GSH_OK;
    if (merge_suits(queue, keys))
        return merge_argsort(queue, keys, order, base, out);
    if (wants_wide_positions(keys_length(keys)))
        return sort_positions(queue, keys, order, base, out);
    HELD span positions = {0};
    TRY(allocate(queue, GSH_UINT32, count, &positions));
    TRY(sort_positions(queue, keys, order, 0, &positions));
    const sort_widen_arguments widening = {(const uint32_t *)positions.data, (int64_t *)out->data,
                                           count, base};
    return launch_tiled(queue, count, sort_widen_kernel(&widening));
}

static gsh_status gather(stream *queue, column items, const span *positions) {
    const sort_gather_arguments job = {.source = items.from->data,
                                       .positions = positions->data,
                                       .out = items.to->data,
                                       .count = span_count(positions),
                                       .item_bytes = item_bytes(items.from),
                                       .position_bytes = item_bytes(positions)};
    return launch_tiled(queue, job.count, sort_gather_kernel(&job));
}

static bool is_word(const span *self) {
    return item_bytes(self) == 4 || item_bytes(self) == 8;
}

bool plain_sort_is_direct(const span *keys, const span *values) {
    return !values || (is_word(keys) && is_word(values));
}

gsh_status plain_sort(stream *queue, column keys, column values, int32_t order) {
    const sort_job job = describe(keys, values, order);
    if (span_count(keys.from) == 0)
        return GSH_OK;
    if (merge_suits(queue, keys.from))
        return merge_sort(queue, keys.from, order, keys.to);
    if (plain_sort_is_direct(keys.from, values.from))
        return run(queue, job, span_count(keys.from));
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
    return run(queue, job, job.count);
}
