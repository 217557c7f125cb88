#include "texture.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/integers.h>
#include <base/profile.h>
#include <core/device/recording.h>

#include <stdlib.h>
#include <string.h>

gsh_status texture_resolve(gsh_texture handle, texture **out) {
    return handle_resolve(KIND_TEXTURE, handle.id, out);
}

gsh_status texture_use(texture *self, stream *queue) {
    if (self->device != queue->device)
        return fail(GSH_WRONG_DEVICE, "the texture is on %s, but the stream is on %s",
                    self->device->id, queue->device->id);
    return stream_use(queue, self, self->uses);
}

static void free_texture(void *context) {
    texture *self = context;
    if (self->argument.raw && self->argument.raw != self->argument.object)
        CALL(self->device, texture_destroy, self->argument.raw);
    if (self->argument.object)
        CALL(self->device, texture_destroy, self->argument.object);
    if (self->array)
        array_let_go(self->array);
    free(self);
}

static void destroy(void *context) {
    texture *self = context;
    void *storage = self->array ? (void *)self->array : self->buffer;
    if (self->argument.object)
        usage_retire(self->uses, &self->retiree, free_texture, self);
    else
        free_texture(self);
    object_drop(storage);
}

static gsh_status start(device *owner, const array_format *format, int32_t channels, int32_t ndim,
                        const int64_t *shape, texture **out) {
    TRY(host_allocate(sizeof **out, out));
    texture *self = *out;
    object_init(&self->base, destroy);
    self->device = owner;
    self->info = (gsh_texture_info){.device = device_handle(owner),
                                    .dtype = format->dtype,
                                    .kind = format->kind,
                                    .channels = channels,
                                    .data_ndim = ndim};
    memcpy(self->info.shape, shape, (size_t)ndim * sizeof *shape);
    return GSH_OK;
}

static gsh_status finish(texture *self, const texture_source *source, const array_format *format,
                         const texture_format *sampling) {
    native_texture native = 0;
    TRY(CALL(self->device, texture_create, source, format, sampling, &native));
    self->argument.object = native;
    /* Software filters read single texels, which the same object gives only if it is plain. */
    if (sampling->linear || sampling->normalized_coords || sampling->normalized_values ||
        sampling->address[0] || sampling->address[1] || sampling->address[2])
        TRY(CALL(self->device, texture_create, source, format, &(texture_format){0}, &native));
    self->argument.raw = native;
    return GSH_OK;
}

static gsh_status create(array *image, const gsh_texture_desc *desc, gsh_texture *out) {
    HELD texture *self = NULL;
    texture_format sampling;
    TRY(start(image->device, &image->format, image->channels, image->ndim, image->shape, &self));
    TRY(texture_configure(self, &image->format, false, desc, &sampling));
    self->array = object_hold(image);
    self->uses = &image->usage;
    array_keep(image);
    TRY(finish(self, &(texture_source){.array = image->native}, &image->format, &sampling));
    return handle_create(KIND_TEXTURE, self, &out->id);
}

gsh_status gsh_texture_create(gsh_array array, const gsh_texture_desc *desc, gsh_texture *out) {
    REQUIRE_OUT(out);
    HELD struct array *image = NULL;
    TRY(array_resolve(array, &image));
    return create(image, desc, out);
}

gsh_status gsh_texture_upload(gsh_stream stream, const gsh_view *source,
                              const gsh_array_desc *array_desc, const gsh_texture_desc *desc,
                              gsh_texture *out) {
    REQUIRE_OUT(out);
    QUEUE(queue);
    HELD span data = {0};
    HELD array *image = NULL;
    TRY(queue_open(stream, queue));
    TRY(span_resolve(source, SPAN_INPUT, "source", &data));
    /* Bad settings are refused before the upload, not after it. */
    gsh_array_desc settings;
    array_format format;
    TRY(READ_DESCRIPTOR(gsh_array_desc, array_desc, &settings));
    TRY(array_describe(queue->device, data.dtype, data.ndim, data.shape, &settings, &format));
    TRY(texture_configure(&(texture){.info.channels = settings.channels}, &format, false, desc,
                          &(texture_format){0}));
    TRY(array_create(queue, &data, array_desc, &image));
    return create(image, desc, out);
}

gsh_status texture_wrap(const span *data, int32_t channels, const gsh_texture_desc *desc,
                        texture **out) {
    if (!data->buffer)
        return fail(GSH_INVALID_ARGUMENT, "the view must be of a buffer, not of host memory");
    array_format format;
    texture_source source;
    texture_format sampling;
    TRY(array_describe_memory(data, channels, &format, &source));
    TRY(start(data->buffer->device, &format, channels, data->ndim, data->shape, out));
    texture *self = *out;
    TRY(texture_configure(self, &format, format.ndim == 1, desc, &sampling));
    self->buffer = object_hold(data->buffer);
    self->uses = &data->buffer->root->usage;
    return finish(self, &source, &format, &sampling);
}

gsh_status gsh_texture_wrap(const gsh_view *view, int32_t channels, const gsh_texture_desc *desc,
                            gsh_texture *out) {
    REQUIRE_OUT(out);
    HELD span data = {0};
    HELD texture *self = NULL;
    TRY(span_resolve(view, SPAN_INPUT, "the view", &data));
    TRY(texture_wrap(&data, channels ? channels : 1, desc, &self));
    return handle_create(KIND_TEXTURE, self, &out->id);
}

gsh_status gsh_view_allocate_pitched(gsh_stream stream, int32_t dtype, int32_t ndim,
                                     const int64_t *shape, const gsh_buffer_desc *desc,
                                     gsh_view *out) {
    PROFILED_CALL;
    TRY(view_clear_output(out));
    REQUIRE(shape);
    TRY(dtype_check(dtype));
    if (ndim < 2 || ndim > GSH_MAX_NDIM)
        return fail(GSH_SHAPE_MISMATCH, "pitched memory has rows, so 2 to %d axes, not %d",
                    GSH_MAX_NDIM, ndim);
    int64_t nbytes;
    TRY(shape_measure("pitched memory", ndim, shape, dtype_of(dtype)->size, &nbytes));
    span rows = span_dense(NULL, dtype, ndim, shape);
    /* Wider than a texture needs, so that one can start at any row. */
    const int64_t blocks[] = {shape[0], nbytes ? divide_up(rows.strides[0], BACKEND_ALIGNMENT) : 0};
    TRY(shape_measure("padded memory", 2, blocks, BACKEND_ALIGNMENT, &nbytes));
    rows.strides[0] = blocks[1] * BACKEND_ALIGNMENT;
    gsh_view view = span_view(&rows, false);
    TRY(gsh_buffer_allocate(stream, nbytes, desc, &view.buffer));
    return WRITE_DESCRIPTOR(gsh_view, out, &view);
}

gsh_status gsh_texture_get_array(gsh_texture texture, gsh_array *out) {
    REQUIRE_OUT(out);
    HELD struct texture *self = NULL;
    TRY(texture_resolve(texture, &self));
    if (!self->array)
        return fail(GSH_NOT_FOUND, "the texture is over a buffer, so it has no array");
    return handle_create(KIND_ARRAY, self->array, &out->id);
}

gsh_status gsh_texture_get_info(gsh_texture texture, gsh_texture_info *info) {
    HELD struct texture *self = NULL;
    TRY(texture_resolve(texture, &self));
    return WRITE_DESCRIPTOR(gsh_texture_info, info, &self->info);
}

gsh_status gsh_texture_get_native(gsh_texture texture, uint64_t *native) {
    REQUIRE(native);
    *native = 0;
    HELD struct texture *self = NULL;
    TRY(texture_resolve(texture, &self));
    self->uses->exposed = true;
    *native = self->argument.object;
    return GSH_OK;
}

gsh_status gsh_texture_release(gsh_texture texture) {
    return handle_release(KIND_TEXTURE, texture.id);
}
