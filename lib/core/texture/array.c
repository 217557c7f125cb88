#include "array.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <core/memory/guard.h>

#include <stdlib.h>
#include <string.h>

static void discard(array *self) {
    usage_clear(&self->usage);
    free(self);
}

void array_keep(array *self) {
    self->keepers++;
}

void array_let_go(array *self) {
    if (--self->keepers > 0)
        return;
    CALL(self->device, array_destroy, self->native);
    discard(self);
}

static void free_storage(void *context) {
    array_let_go(context);
}

static void destroy(void *context) {
    array *self = context;
    allocations_remove(self->device, &self->record);
    usage_retire(&self->usage, &self->retiree, free_storage, self);
}

static gsh_status attempt_allocation(void *context) {
    array *self = context;
    return CALL(self->device, array_create, &self->format, &self->native);
}

static gsh_status allocate(stream *queue, int32_t dtype, int32_t ndim, const int64_t *shape,
                           const gsh_array_desc *desc, array **out) {
    gsh_array_desc settings;
    TRY(READ_DESCRIPTOR(gsh_array_desc, desc, &settings));
    array_format format;
    TRY(array_describe(queue->device, dtype, ndim, shape, &settings, &format));
    array *self =
        record_allocate(sizeof *self, offsetof(array, record), settings.label, settings.site);
    if (!self)
        return fail_host_memory(sizeof *self);
    object_init(&self->base, destroy);
    self->device = queue->device;
    self->format = format;
    self->channels = settings.channels;
    self->ndim = ndim;
    memcpy(self->shape, shape, (size_t)ndim * sizeof *shape);
    self->keepers = 1;
    self->record.memory = GSH_MEMORY_ARRAY;
    self->record.nbytes =
        format.texel_bytes * format.extent[0] * format.extent[1] * format.extent[2];
    usage_init(&self->usage, queue);
    const gsh_status status =
        allocations_add(self->device, &self->record, attempt_allocation, self);
    if (status != GSH_OK)
        discard(self);
    else
        *out = self;
    return status;
}

gsh_status array_create(stream *queue, const span *source, const gsh_array_desc *desc,
                        array **out) {
    TRY(allocate(queue, source->dtype, source->ndim, source->shape, desc, out));
    return array_transfer(queue, *out, NULL, source, true);
}

static gsh_status poison(stream *queue, array *self) {
    char element[MAX_ITEM_BYTES];
    span everywhere = span_dense(element, self->format.dtype, self->ndim, self->shape);
    memset(element, POISON_BYTE, sizeof element);
    memset(everywhere.strides, 0, sizeof everywhere.strides);
    return array_transfer(queue, self, NULL, &everywhere, true);
}

gsh_status gsh_array_allocate(gsh_stream stream, int32_t dtype, int32_t ndim, const int64_t *shape,
                              const gsh_array_desc *desc, gsh_array *out) {
    REQUIRE_OUT(out);
    REQUIRE(shape);
    QUEUE(queue);
    HELD array *self = NULL;
    TRY(queue_open(stream, queue));
    TRY(allocate(queue, dtype, ndim, shape, desc, &self));
    if (checks_enabled(queue->device))
        TRY(poison(queue, self));
    return handle_create(KIND_ARRAY, self, &out->id);
}

gsh_status gsh_array_create(gsh_stream stream, const gsh_view *source, const gsh_array_desc *desc,
                            gsh_array *out) {
    REQUIRE_OUT(out);
    QUEUE(queue);
    HELD span data = {0};
    HELD array *self = NULL;
    TRY(queue_open(stream, queue));
    TRY(span_resolve(source, SPAN_INPUT, "source", &data));
    TRY(array_create(queue, &data, desc, &self));
    return handle_create(KIND_ARRAY, self, &out->id);
}

gsh_status gsh_array_get_info(gsh_array array, gsh_array_info *info) {
    HELD struct array *self = NULL;
    TRY(array_resolve(array, &self));
    gsh_array_info value = {.device = device_handle(self->device),
                            .nbytes = self->record.nbytes,
                            .dtype = self->format.dtype,
                            .ndim = self->ndim,
                            .kind = self->format.kind,
                            .channels = self->channels,
                            .writable = self->format.writable};
    memcpy(value.shape, self->shape, sizeof value.shape);
    return WRITE_DESCRIPTOR(gsh_array_info, info, &value);
}

gsh_status gsh_array_get_native(gsh_array array, void **native) {
    REQUIRE(native);
    *native = NULL;
    HELD struct array *self = NULL;
    TRY(array_resolve(array, &self));
    self->usage.exposed = true;
    *native = self->native;
    return GSH_OK;
}

gsh_status gsh_array_release(gsh_array array) {
    return handle_release(KIND_ARRAY, array.id);
}
