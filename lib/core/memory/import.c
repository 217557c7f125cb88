/* Buffers over memory that belongs to someone else. */
#include "pins.h"
#include "span.h"
#include <base/descriptor.h>
#include <base/error.h>
#include <base/profile.h>

#include <stdlib.h>

typedef struct imported {
    buffer buffer;
    gsh_import_desc owner;
    address_range pinned;
    uint64_t pin_ticket; /* 0 unless page-locked here */
} imported;

static void give_back(void *context) {
    imported *self = context;
    if (self->pin_ticket)
        pins_release(self->pinned.start, self->pinned.end, self->pin_ticket);
    if (self->owner.deleter && !host_is_exiting())
        error_shelter(self->owner.deleter, self->owner.context);
    usage_clear(&self->buffer.usage);
    free(self);
}

static void destroy(void *context) {
    imported *self = context;
    live_remove(&self->buffer.live);
    /* With no deleter, the owner may free the memory on return, so it must be unlocked by then. */
    if (self->buffer.record.memory == GSH_MEMORY_REGISTERED && !self->owner.deleter)
        self->buffer.usage.exposed = true;
    usage_retire(&self->buffer.usage, &self->buffer.retiree, give_back, self);
}

gsh_status gsh_pointer_get_device(const void *pointer, gsh_device *out) {
    REQUIRE_OUT(out);
    int32_t count = 0;
    device *own = NULL;
    TRY(device_count_gpus(&count));
    TRY(device_find_own_gpu(&own));
    for (int32_t i = 0; i < count; i++) {
        device *gpu = device_at(1 + (own->index - 1 + i) % count);
        pointer_place place;
        if (CALL(gpu, owns, pointer, false, &place)) {
            *out = device_handle(place.anywhere ? device_find_home(own, pointer) : gpu);
            return GSH_OK;
        }
    }
    return fail(GSH_NOT_FOUND, "no GPU knows the address %p: it is freed, or ordinary host memory",
                pointer);
}

/* Memory that another library locked may have another address on the GPU than on the host. It is
 * then used as the GPU's own is. */
static gsh_status locate(buffer *memory) {
    device *gpu = memory->device;
    pointer_place first, last;
    if (!CALL(gpu, owns, memory->data, true, &first) ||
        !CALL(gpu, owns, memory->data + memory->nbytes - 1, true, &last) ||
        (uintptr_t)last.address - (uintptr_t)first.address != (uintptr_t)memory->nbytes - 1)
        return fail(GSH_WRONG_DEVICE,
                    "the %s at %p are not memory of %s; check the address, shape and strides",
                    text_bytes(memory->nbytes).chars, (void *)memory->data, gpu->id);
    memory->data = first.address;
    memory->usage.range = (address_range){first.address, last.address + 1};
    memory->usage.host_readers = first.host_visible;
    if (first.host_visible)
        memory->flags |= GSH_BUFFER_HOST_VISIBLE;
    return usage_allow_aliases(&memory->usage);
}

static gsh_status claim(imported *self) {
    buffer *memory = &self->buffer;
    device *gpu = memory->device;
    TRY(CALL(gpu, check));
    const bool registered = memory->record.memory == GSH_MEMORY_REGISTERED;
    if (memory->nbytes == 0 || gpu->backend->is_host) {
        memory->flags |= registered || gpu->backend->is_host ? GSH_BUFFER_HOST_VISIBLE : 0;
        return GSH_OK;
    }
    if (registered) {
        char *end = memory->data + memory->nbytes;
        self->pinned = (address_range){memory->data, end};
        TRY(pins_acquire(gpu, memory->data, end, memory->flags & GSH_BUFFER_READ_ONLY,
                         &self->pin_ticket));
    }
    return locate(memory);
}

static gsh_status create(stream *queue, const span *data, int32_t memory, bool read_only,
                         int64_t *offset, imported **out) {
    int64_t low = 0, high = 0;
    if (span_count(data) > 0)
        span_reach(data, 0, &low, &high);
    *offset = -low;
    TRY(host_allocate(sizeof **out, out));
    buffer *self = &(*out)->buffer;
    object_init(&self->base, destroy);
    self->root = self;
    self->device = queue->device;
    self->data = high > low ? data->data + low : NULL;
    self->nbytes = high - low;
    self->flags = read_only ? GSH_BUFFER_READ_ONLY : 0;
    self->record = (record){.label = "", .site = "", .memory = memory};
    usage_init(&self->usage, queue);
    if (self->device->backend->is_host) {
        self->live = (live_range){.data = self->data,
                                  .nbytes = self->nbytes,
                                  .kind = LIVE_WRAPPED,
                                  .is_read_only = read_only};
        live_add(&self->live);
    }
    return claim(*out);
}

static gsh_status import(gsh_stream stream, const gsh_view *given, const gsh_import_desc *desc,
                         int32_t memory, gsh_view *out) {
    /* The two views may be one, so the input is read before the output is cleared. */
    gsh_view foreign;
    const gsh_status readable = READ_DESCRIPTOR(gsh_view, given, &foreign);
    TRY(view_clear_output(out));
    TRY(readable);
    foreign.struct_size = sizeof foreign;
    QUEUE(queue);
    HELD span data = {0};
    gsh_import_desc owner;
    TRY(queue_open_capturable(stream, queue));
    TRY(READ_DESCRIPTOR(gsh_import_desc, desc, &owner));
    TRY(span_resolve(given ? &foreign : NULL, SPAN_INPUT, "the foreign view", &data));
    if (data.buffer)
        return fail(GSH_INVALID_ARGUMENT,
                    "the foreign view is of a buffer; give an address in host");

    const bool read_only = foreign.flags & GSH_VIEW_READ_ONLY;
    HELD imported *self = NULL;
    int64_t offset = 0;
    TRY(create(queue, &data, memory, read_only, &offset, &self));
    gsh_view result = span_view(&data, read_only);
    result.offset = offset;
    TRY(buffer_publish(&self->buffer, &result.buffer));
    self->owner = owner;
    host_watch_exit();
    return WRITE_DESCRIPTOR(gsh_view, out, &result);
}

gsh_status gsh_view_import(gsh_stream stream, const gsh_view *foreign, const gsh_import_desc *desc,
                           gsh_view *out) {
    PROFILED_CALL;
    return import(stream, foreign, desc, GSH_MEMORY_IMPORTED, out);
}

gsh_status gsh_view_register(gsh_stream stream, const gsh_view *host, const gsh_import_desc *desc,
                             gsh_view *out) {
    PROFILED_CALL;
    return import(stream, host, desc, GSH_MEMORY_REGISTERED, out);
}
