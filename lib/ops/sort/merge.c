#include "merge.h"

#include "keys.h"

#include <base/error.h>
#include <base/integers.h>
#include <base/workers.h>
#include <kernels/sort/sort.h>
#include <ops/tiling.h>

/* The lengths from which a line repays a radix sort of its own. On the CPU such sorts run one after
 * another, while merges use every core. */
enum { LONG_ON_GPU = 1 << 19, LONG_PER_CORE = 64 };

/* What one thread merges: a GPU wants neighbours near each other, and a core few searches. */
enum { CHUNK_ON_GPU = 4, CHUNK_ON_CPU = 256 };

bool merge_suits(const stream *queue, const span *keys) {
    const int64_t length = keys_length(keys);
    const bool is_host = queue->device->backend->is_host;
    return length < span_count(keys) && length < LONG_ON_GPU &&
           (!is_host || length / LONG_PER_CORE < workers_count());
}

/* The passes write to the two sides by turns, and the last to side 0. Where that would make the
 * first write over the keys that it reads, one more pass only copies. */
static gsh_status run_passes(stream *queue, const span *keys, int32_t order, int32_t base,
                             const sort_columns sides[2]) {
    sort_lines_arguments job = {.from = {.keys = keys->data},
                                .count = span_count(keys),
                                .length = keys_length(keys),
                                .run = SORT_FIRST_RUN,
                                .base = base,
                                .order = keys_order(keys, order),
                                .key_bytes = dtype_of(keys->dtype)->size};
    int32_t merges = 0;
    while (job.run << merges < job.length)
        merges++;
    merges += sides[merges % 2].keys == keys->data;
    job.to = sides[merges % 2];
    TRY(launch_threads(queue, job.count, sort_runs_kernel(&job)));
    const int64_t most = queue->device->backend->is_host ? CHUNK_ON_CPU : CHUNK_ON_GPU;
    for (; merges > 0; merges--, job.run *= 2) {
        job.from = job.to;
        job.to = sides[(merges - 1) % 2];
        job.chunk = most < 2 * job.run ? most : 2 * job.run;
        job.line_chunks = divide_up(job.length, job.chunk);
        job.count = span_count(keys) / job.length * job.line_chunks;
        TRY(launch_threads(queue, job.count, sort_merge_kernel(&job)));
    }
    return GSH_OK;
}

static gsh_status allocate_like(stream *queue, const span *like, span *out) {
    return span_allocate(queue, like->dtype, like->ndim, like->shape, "sort scratch", out);
}

gsh_status merge_sort(stream *queue, const span *keys, int32_t order, const span *out) {
    HELD span spare = {0};
    if (keys_length(keys) > SORT_FIRST_RUN || out->data == keys->data)
        TRY(allocate_like(queue, keys, &spare));
    return run_passes(queue, keys, order, 0,
                      (sort_columns[]){{.keys = out->data}, {.keys = spare.data}});
}

gsh_status merge_argsort(stream *queue, const span *keys, int32_t order, int32_t base,
                         const span *out) {
    HELD span sorted = {0};
    HELD span spare_keys = {0};
    HELD span spare_positions = {0};
    TRY(allocate_like(queue, keys, &sorted));
    if (keys_length(keys) > SORT_FIRST_RUN) {
        TRY(allocate_like(queue, keys, &spare_keys));
        TRY(allocate_like(queue, out, &spare_positions));
    }
    return run_passes(queue, keys, order, base,
                      (sort_columns[]){{sorted.data, (int64_t *)out->data},
                                       {spare_keys.data, (int64_t *)spare_positions.data}});
}
