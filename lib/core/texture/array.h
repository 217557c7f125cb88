/* Arrays: image storage that only copies, textures and surfaces reach. */
#ifndef TEXTURE_ARRAY_H
#define TEXTURE_ARRAY_H

#include <core/memory/span.h>

enum { ARRAY_CUBE_FACES = 6 };

typedef struct array {
    object base;
    device *device;
    native_array native;
    array_format format;
    int32_t channels;
    int32_t ndim; /* with layers, faces and channels, as the caller sees it */
    int64_t shape[GSH_MAX_NDIM];
    record record;
    usage usage; /* its textures' too */
    retiree retiree;
    _Atomic int32_t keepers;
} array;

const char *array_kind_name(int32_t kind);

/* The axes of layers and faces, which come before the image's. */
int32_t array_leading_axes(int32_t kind);

/* Checks everything about a new array, and makes settings->channels at least 1. */
gsh_status array_describe(device *owner, int32_t dtype, int32_t ndim, const int64_t *shape,
                          gsh_array_desc *settings, array_format *format);

/* Likewise for a buffer's memory that a texture is to read in place. */
gsh_status array_describe_memory(const span *data, int32_t channels, array_format *format,
                                 texture_source *source);

/* Both give a reference. */
static inline gsh_status array_resolve(gsh_array handle, array **out) {
    return handle_resolve(KIND_ARRAY, handle.id, out);
}
gsh_status array_create(stream *queue, const span *source, const gsh_array_desc *desc, array **out);

/* Keeps the storage, but not the array's place among the allocations: for a texture, which may be
 * destroyed only some time after its release. */
void array_keep(array *self);
void array_let_go(array *self);

/* Copies between `data` and the region at `origin`, or the whole array if that is null. */
gsh_status array_transfer(stream *queue, array *self, const int64_t *origin, const span *data,
                          bool into_array);

#endif
