#include "launch.h"

#include <base/error.h>
#include <base/integers.h>
#include <core/copy/copy.h>
#include <kernels/sparse/csr.h>

/* On the CPU a block is one loop, which should be long enough to be worth starting. The bound does
 * not depend on the number of cores, so neither do the sums. */
enum { HOST_BLOCK_WORK = 1024, HOST_MAX_BLOCKS = 512 };

static int64_t count_blocks(device *owner, int64_t threads, int64_t per_multiprocessor) {
    const bool host = owner->backend->is_host;
    const int64_t wanted = divide_up(threads, host ? HOST_BLOCK_WORK : SPARSE_THREADS);
    if (wanted <= 1)
        return 1;
    const int64_t most =
        host ? HOST_MAX_BLOCKS : per_multiprocessor * device_limit(owner, PROPERTY_multiprocessors);
    return wanted < most ? wanted : most > 0 ? most : 1;
}

int64_t sparse_count_blocks(device *owner, int64_t threads) {
    return count_blocks(owner, threads, SPARSE_BLOCKS_PER_MULTIPROCESSOR);
}

static gsh_status launch_blocks(stream *queue, int64_t blocks, builtin_work work) {
    const launch_shape shape = {.grid = {(uint32_t)blocks, 1, 1}, .block = {SPARSE_THREADS, 1, 1}};
    return builtin_launch(queue, &shape, work);
}

gsh_status sparse_launch(stream *queue, int64_t threads, builtin_work work) {
    return launch_blocks(queue, sparse_count_blocks(queue->device, threads), work);
}

gsh_status sparse_sum_over_ranks(stream *queue, communicator *ranks, mailbox *box, bool may_wait,
                                 builtin_work reader) {
    const launch_shape shape = {.grid = {1, 1, 1}, .block = {SPARSE_THREADS, 1, 1}};
    return schedule_sum(queue, ranks, box, may_wait, &shape, reader);
}

gsh_status mailbox_allocate(stream *queue, int64_t count, const char *label, span *out) {
    TRY(vector_allocate_in(queue, GSH_MEMORY_PINNED,
                           (int64_t)(sizeof(mailbox) / sizeof(double)) + count, label, out));
    return span_fill(queue, out, &(double){0});
}

gsh_status sparse_launch_filling(stream *queue, int64_t threads, builtin_work work) {
    const int64_t room = device_limit(queue->device, PROPERTY_max_threads_per_multiprocessor);
    return launch_blocks(queue, count_blocks(queue->device, threads, room / SPARSE_THREADS), work);
}

gsh_status sparse_launch_wide(stream *queue, int64_t threads, builtin_work work) {
    enum { MOST_BLOCKS = 1 << 22 }; /* their threads are counted in 32 bits */
    if (queue->device->backend->runs_host_code || threads <= SPARSE_THREADS)
        return sparse_launch(queue, threads, work);
    const int64_t wanted = divide_up(threads, SPARSE_THREADS);
    return launch_blocks(queue, wanted < MOST_BLOCKS ? wanted : MOST_BLOCKS, work);
}

gsh_status vector_allocate(stream *queue, int32_t dtype, int64_t count, const char *label,
                           span *out) {
    TRY(span_allocate(queue, dtype, 1, &(int64_t){count ? count : 1}, label, out));
    out->shape[0] = count;
    return GSH_OK;
}

gsh_status vector_allocate_in(stream *queue, int32_t memory, int64_t count, const char *label,
                              span *out) {
    gsh_buffer_desc desc = attribution_describe(label);
    buffer *made = NULL;
    desc.memory = queue->device->backend->is_host ? GSH_MEMORY_POOLED : memory;
    TRY(buffer_allocate(queue, count * (int64_t)sizeof(double), &desc, &made));
    *out = span_dense(made->data, GSH_FLOAT64, 1, &count);
    out->buffer = made;
    return GSH_OK;
}

gsh_status vector_upload(stream *queue, int32_t dtype, const void *host, int64_t count,
                         const char *label, span *out) {
    TRY(vector_allocate(queue, dtype, count, label, out));
    return vector_write(queue, out, 0, count, host);
}

gsh_status vector_zeros(stream *queue, int32_t dtype, int64_t count, const char *label, span *out) {
    TRY(vector_allocate(queue, dtype, count, label, out));
    return span_fill(queue, out, &(int64_t){0});
}

gsh_status faults_allocate(stream *queue, int64_t count, span *out) {
    TRY(vector_allocate(queue, GSH_INT32, count, "checks of input", out));
    return span_fill(queue, out, &(int32_t){NO_FAULT});
}

span vector_part(const span *vector, int64_t first, int64_t count) {
    span part = *vector;
    part.data += first * part.strides[0];
    part.shape[0] = count;
    return part;
}

gsh_status vector_read(stream *queue, const span *vector, int64_t first, int64_t count,
                       void *host) {
    const span part = vector_part(vector, first, count);
    const span target = span_dense(host, vector->dtype, 1, &count);
    return span_copy(queue, &target, &part);
}

gsh_status vector_write(stream *queue, const span *vector, int64_t first, int64_t count,
                        const void *host) {
    const span part = vector_part(vector, first, count);
    const span source = span_dense((void *)host, vector->dtype, 1, &count);
    return span_copy(queue, &part, &source);
}
