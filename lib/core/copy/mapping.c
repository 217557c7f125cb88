/* Mappings: the buffer's own memory where the host can reach it, and otherwise a copy. */
#include "copy.h"
#include <base/descriptor.h>
#include <base/error.h>
#include <core/device/event.h>
#include <core/device/ordering.h>
#include <core/memory/guard.h>

#include <stdlib.h>

typedef struct mapping {
    object base;
    device *device;
    span host;     /* holds its buffer */
    span original; /* for a copy, until it is unmapped; holds its buffer */
    int32_t access;
    bool in_place;
    _Atomic bool unmapped;
} mapping;

static void destroy(void *context) {
    mapping *self = context;
    if (self->in_place)
        self->host.buffer->root->usage.host_readers--;
    object_drop(self->host.buffer);
    object_drop(self->original.buffer);
    free(self);
}

static gsh_status map_copy(mapping *self, stream *queue, const span *data, bool waits) {
    /* Only pinned memory can be filled without waiting, but pinning takes longer than staging. */
    const gsh_buffer_desc desc = {.label = "mapping",
                                  .memory = waits ? GSH_MEMORY_POOLED : GSH_MEMORY_PINNED};
    buffer *memory = NULL;
    TRY(buffer_allocate(waits ? &device_at(0)->default_stream : queue, span_bytes(data), &desc,
                        &memory));
    self->host = span_dense(memory->data, data->dtype, data->ndim, data->shape);
    self->host.buffer = memory;
    self->original = *data;
    object_hold(data->buffer);
    return self->access & GSH_ACCESS_READ ? span_copy(queue, &self->host, data) : GSH_OK;
}

gsh_status gsh_mapping_create(gsh_stream stream, const gsh_view *view, int32_t access,
                              gsh_event *ready, gsh_mapping *out) {
    QUEUE(queue);
    if (ready)
        ready->id = 0;
    REQUIRE_OUT(out);
    if (access < GSH_ACCESS_READ || access > GSH_ACCESS_READ_WRITE)
        return fail(GSH_INVALID_ARGUMENT, "%d is none of the GSH_ACCESS_ constants", access);
    HELD span data = {0};
    TRY(queue_open(stream, queue));
    TRY(span_resolve(view, access & GSH_ACCESS_WRITE ? SPAN_OUTPUT : SPAN_INPUT, "the view",
                     &data));
    TRY(span_expect_buffer(&data, "the view", queue));
    TRY(usage_join(&data.buffer->root->usage, queue));

    HELD mapping *self = NULL;
    TRY(host_allocate(sizeof *self, &self));
    object_init(&self->base, destroy);
    self->device = queue->device;
    self->access = access;
    if (span_on_host(&data)) {
        self->host = data;
        self->in_place = true;
        object_hold(data.buffer);
        data.buffer->root->usage.host_readers++;
    } else {
        TRY(map_copy(self, queue, &data, !ready));
    }
    live_note_all_written(&data.buffer->root->live);
    TRY(guard_verify(data.buffer->root));
    TRY(handle_create(KIND_MAPPING, self, &out->id));
    const gsh_status status = event_record_or_wait(queue, ready);
    if (status != GSH_OK) {
        handle_release(KIND_MAPPING, out->id);
        out->id = 0;
    }
    return status;
}

gsh_status gsh_mapping_get_view(gsh_mapping mapping, gsh_view *host) {
    HELD struct mapping *self = NULL;
    TRY(handle_resolve(KIND_MAPPING, mapping.id, &self));
    gsh_view value = span_view(&self->host, !(self->access & GSH_ACCESS_WRITE));
    value.host = self->host.data;
    return WRITE_DESCRIPTOR(gsh_view, host, &value);
}

static gsh_status write_back(mapping *self, stream *queue, gsh_event *done) {
    const bool copies = self->original.buffer && self->access & GSH_ACCESS_WRITE;
    if (copies)
        TRY(span_copy(queue, &self->original, &self->host));
    return copies || done ? event_record_or_wait(queue, done) : GSH_OK;
}

gsh_status gsh_mapping_unmap(gsh_stream stream, gsh_mapping mapping, gsh_event *done) {
    if (done)
        done->id = 0;
    QUEUE(queue);
    HELD struct mapping *self = NULL;
    TRY(queue_open(stream, queue));
    TRY(handle_resolve(KIND_MAPPING, mapping.id, &self));
    if (self->device != queue->device)
        return fail(GSH_WRONG_DEVICE, "the mapping is of %s, but the stream is on %s",
                    self->device->id, queue->device->id);
    if (atomic_exchange(&self->unmapped, true))
        return fail(GSH_INVALID_ARGUMENT, "the mapping was already unmapped");
    const gsh_status status = write_back(self, queue, done);
    if (status != GSH_OK) {
        self->unmapped = false;
        return status;
    }
    object_drop(self->original.buffer);
    self->original.buffer = NULL;
    return GSH_OK;
}

gsh_status gsh_mapping_get_device(gsh_mapping mapping, gsh_device *out) {
    REQUIRE_OUT(out);
    HELD struct mapping *self = NULL;
    TRY(handle_resolve(KIND_MAPPING, mapping.id, &self));
    *out = device_handle(self->device);
    return GSH_OK;
}

gsh_status gsh_mapping_release(gsh_mapping mapping) {
    return handle_release(KIND_MAPPING, mapping.id);
}
