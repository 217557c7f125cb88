/* Routes a copy or fill by where its ends are, and orders it after other streams' work. */
#include "copy.h"

#include <base/error.h>
#include <core/device/ordering.h>
#include <core/memory/guard.h>

#include <string.h>

static usage *usage_of(const span *self) {
    return &self->buffer->root->usage;
}

/* The stream to use for a GPU's span: the caller's if it is that GPU's, else the default one,
 * which is opened in `spare`. */
static stream *stream_for(const span *self, stream *queue, stream *spare) {
    if (span_gpu(self) == queue->device)
        return queue;
    queue_open_default(span_gpu(self), spare);
    return spare;
}

static gsh_status follow(stream *queue, const span *self, bool capturable) {
    return span_gpu(self) == queue->device ? usage_follow(usage_of(self), queue, capturable)
                                           : GSH_OK;
}

/* Waits until the host may touch a span that it can reach. */
static gsh_status settle(const span *self, stream *queue) {
    if (!span_gpu(self))
        return GSH_OK;
    QUEUE(spare);
    queue = stream_for(self, queue, spare);
    TRY(usage_join(usage_of(self), queue));
    return CALL(queue->device, stream_synchronize, queue->native);
}

static bool is_identity(const plan *copy) {
    for (int32_t i = 0; i < copy->ndim; i++)
        if (copy->axes[i].extent > 1 && copy->axes[i].target != copy->axes[i].source)
            return false;
    return copy->target == copy->source && !copy->swap && !copy->conversion;
}

/* The two halves of a copy that goes through dense memory. */
static void split_at(const plan *copy, void *between, plan halves[2]) {
    halves[0] = plan_with_target(copy, between);
    halves[1] = plan_after(copy, between);
}

static gsh_status copy_on_host(stream *queue, const span *target, const span *source,
                               conversion *how) {
    TRY(settle(source, queue));
    TRY(settle(target, queue));
    plan copy = plan_make_converting(target, source, how);
    if (!spans_overlap(target, source))
        return host_copy(&copy);
    if (is_identity(&copy))
        return GSH_OK;
    copy = plan_simplified(&copy);
    if (plan_is_flat(&copy)) {
        memmove(copy.target, copy.source, (size_t)plan_bytes(&copy));
        return GSH_OK;
    }
    OWNED char *between = NULL;
    TRY(host_allocate(plan_bytes(&copy), &between));
    plan halves[2];
    split_at(&copy, between, halves);
    TRY(host_copy(&halves[0]));
    return host_copy(&halves[1]);
}

static gsh_status copy_on_gpu(stream *queue, const span *target, const span *source) {
    TRY(span_use(source, queue));
    TRY(span_use(target, queue));
    const plan copy = plan_make(target, source);
    if (!spans_overlap(target, source))
        return device_copy(queue, &copy);
    if (is_identity(&copy))
        return GSH_OK;
    HELD span between = {0};
    TRY(span_allocate(queue, source->dtype, source->ndim, source->shape, "copy scratch", &between));
    plan halves[2];
    split_at(&copy, between.data, halves);
    TRY(device_copy(queue, &halves[0]));
    return device_copy(queue, &halves[1]);
}

static gsh_status copy_across_link(stream *queue, direction way, const span *gpu_end,
                                   const span *host_end, conversion *how) {
    TRY(settle(host_end, queue));
    QUEUE(spare);
    stream *used = stream_for(gpu_end, queue, spare);
    const bool foreign = used != queue;
    TRY(way == TO_HOST || foreign ? usage_join(usage_of(gpu_end), used)
                                  : usage_note(usage_of(gpu_end), used));
    const plan ends = plan_make_converting(gpu_end, host_end, how);
    TRY(transfer_linear(used, way, &ends));
    return foreign ? CALL(used->device, stream_synchronize, used->native) : GSH_OK;
}

static gsh_status copy_between_gpus(stream *queue, const span *target, const span *source) {
    QUEUE(spare_from);
    QUEUE(spare_to);
    stream *from = stream_for(source, queue, spare_from), *to = stream_for(target, queue, spare_to);
    TRY(usage_join(usage_of(source), from));
    TRY(usage_join(usage_of(target), to));
    plan copy = plan_make(target, source);
    copy = plan_simplified(&copy);
    const int64_t nbytes = plan_bytes(&copy) < SLAB_BYTES ? plan_bytes(&copy) : SLAB_BYTES;
    OWNED char *between = NULL;
    TRY(host_allocate(nbytes, &between));
    const plan_cut cut = plan_split(&copy, nbytes);
    for (int64_t index = 0; index < cut.count; index++) {
        const plan slab = plan_box(&copy, &cut, index, NULL);
        plan halves[2];
        split_at(&slab, between, halves);
        halves[0] = plan_reversed(&halves[0]);
        TRY(transfer_linear(from, TO_HOST, &halves[0]));
        TRY(transfer_linear(to, TO_DEVICE, &halves[1]));
    }
    return CALL(to->device, stream_synchronize, to->native);
}

gsh_status span_convert(stream *queue, const span *target, const span *source, conversion *how) {
    if (span_count(target) == 0)
        return GSH_OK;
    if (queue->recording || (span_gpu(target) && span_gpu(target) == span_gpu(source)))
        return copy_on_gpu(queue, target, source);
    if (span_on_host(target) && span_on_host(source))
        return copy_on_host(queue, target, source, how);
    if (span_on_host(source))
        return copy_across_link(queue, TO_DEVICE, target, source, how);
    if (span_on_host(target))
        return copy_across_link(queue, TO_HOST, source, target, NULL);
    return copy_between_gpus(queue, target, source);
}

gsh_status span_copy(stream *queue, const span *target, const span *source) {
    return span_convert(queue, target, source, NULL);
}

gsh_status span_fill(stream *queue, const span *target, const void *element) {
    if (span_count(target) == 0)
        return GSH_OK;
    /* A copy of the element, which may lie inside the target. */
    char value[MAX_ITEM_BYTES];
    memcpy(value, element, (size_t)dtype_of(target->dtype)->size);
    const plan fill = plan_make(target, &(span){.data = value});
    if (!span_gpu(target) && !queue->recording)
        return host_copy(&fill);
    TRY(span_use(target, queue));
    return device_fill(queue, &fill);
}

gsh_status gsh_view_copy(gsh_stream stream, const gsh_view *target, const gsh_view *source) {
    QUEUE(queue);
    HELD span to = {0};
    HELD span from = {0};
    TRY(queue_open_capturable(stream, queue));
    TRY(span_resolve(target, SPAN_OUTPUT, "target", &to));
    TRY(span_resolve(source, SPAN_INPUT, "source", &from));
    TRY(span_expect_dtype(&from, "source", to.dtype));
    TRY(span_expect_shape(&from, "source", to.ndim, to.shape));
    if (span_gpu(&to) && span_gpu(&from) != queue->device)
        TRY(span_expect_device(&to, "target", queue));
    else if (span_gpu(&from))
        TRY(span_expect_device(&from, "source", queue));
    const bool capturable =
        span_gpu(&to) && span_gpu(&to) == span_gpu(&from) && !spans_overlap(&to, &from);
    TRY(follow(queue, &to, capturable));
    TRY(follow(queue, &from, capturable));
    if (queue->captured && !capturable)
        return queue_refuse_capture();
    TRY(span_copy(queue, &to, &from));
    return from.buffer && !to.buffer ? guard_verify(from.buffer->root) : GSH_OK;
}

gsh_status gsh_view_convert(gsh_stream stream, const gsh_view *target, const gsh_view *source,
                            int32_t *overflowed) {
    QUEUE(queue);
    HELD span to = {0};
    HELD span from = {0};
    TRY(queue_open(stream, queue));
    TRY(span_resolve(target, SPAN_OUTPUT, "target", &to));
    TRY(span_resolve(source, SPAN_INPUT, "source", &from));
    TRY(span_expect_shape(&from, "source", to.ndim, to.shape));
    if (span_gpu(&to))
        TRY(span_expect_device(&to, "target", queue));
    TRY(conversion_check(to.dtype, &from));
    TRY(follow(queue, &to, false));
    conversion how = conversion_make(to.dtype, &from);
    TRY(span_convert(queue, &to, &from, &how));
    if (overflowed)
        *overflowed = how.overflowed;
    return GSH_OK;
}

gsh_status gsh_view_fill(gsh_stream stream, const gsh_view *target, const void *element) {
    REQUIRE(element);
    QUEUE(queue);
    HELD span to = {0};
    TRY(queue_open_capturable(stream, queue));
    TRY(span_resolve(target, SPAN_OUTPUT, "target", &to));
    if (span_gpu(&to))
        TRY(span_expect_device(&to, "target", queue));
    TRY(follow(queue, &to, true));
    if (queue->captured && !span_gpu(&to))
        return queue_refuse_capture();
    return span_fill(queue, &to, element);
}
