/* Arrays: CUDA's opaque image storage, which textures read and surfaces write.
 *
 * Axes are slowest first, so a fetch at (x, y, z) reads a[z][y][x]. Layers, then cube faces, come
 * before the image's axes, and 2, 3 or 4 channels are an axis after them. An array holds any
 * element type but bool, bit for bit, up to 16 bytes a texel. 3 channels are stored as 4, the last
 * 0. To a kernel's own fetch, a 64-bit number is two 32-bit integers, low half first. */
#ifndef GPUSHIM_ARRAY_H
#define GPUSHIM_ARRAY_H

#include "view.h"

enum {
    GSH_ARRAY_PLAIN = 0,          /* (x), (y, x) or (z, y, x) */
    GSH_ARRAY_LAYERED = 1,        /* (layers, x) or (layers, y, x) */
    GSH_ARRAY_CUBEMAP = 2,        /* (6, n, n), with faces +x, -x, +y, -y, +z, -z */
    GSH_ARRAY_LAYERED_CUBEMAP = 3 /* (layers, 6, n, n) */
};

typedef struct gsh_array_desc {
    int64_t struct_size;
    const char *label; /* what it holds, for memory reports; may be null */
    const char *site;  /* where it was made, such as GSH_SITE; may be null */
    int32_t kind;      /* a GSH_ARRAY_ constant */
    int32_t channels;  /* 2 to 4 if the last axis is channels; else 0 or 1 */
    int32_t writable;  /* 1 if surfaces may be made over it */
    int32_t reserved;  /* must be 0 */
} gsh_array_desc;

typedef struct gsh_array_info {
    int64_t struct_size;
    gsh_device device;
    int64_t nbytes; /* as stored */
    int32_t dtype;
    int32_t ndim; /* of `shape`, with layers, faces and channels */
    int64_t shape[GSH_MAX_NDIM];
    int32_t kind;
    int32_t channels;
    int32_t writable;
    int32_t reserved;
} gsh_array_info;

/* Allocates an uninitialized array on the stream's device. Fails with GSH_TYPE_MISMATCH for a type
 * that arrays do not hold, GSH_SHAPE_MISMATCH for an empty shape or one that does not fit the kind,
 * GSH_OUT_OF_RANGE past the device's max_texture_ properties or, if it is writable, its
 * max_surface_ ones, and GSH_OUT_OF_MEMORY. */
GSH_API gsh_status gsh_array_allocate(gsh_stream stream, int32_t dtype, int32_t ndim,
                                      const int64_t *shape, const gsh_array_desc *desc,
                                      gsh_array *out);

/* Allocates an array with the type and shape of `source`, and copies `source` into it. */
GSH_API gsh_status gsh_array_create(gsh_stream stream, const gsh_view *source,
                                    const gsh_array_desc *desc, gsh_array *out);

/* Copies `source`, of any layout, in host memory or a buffer, into the array. With a null `origin`
 * the shapes must be equal. Otherwise `origin` holds an index for each axis, and `source` goes to
 * the region that starts there, which has all the channels. Textures show the new values to work
 * queued afterwards. Fails with GSH_OUT_OF_RANGE if the region leaves the array. */
GSH_API gsh_status gsh_array_write(gsh_stream stream, gsh_array array, const int64_t *origin,
                                   const gsh_view *source);

/* The same from host memory of any element type, by the rules of gsh_view_convert. */
GSH_API gsh_status gsh_array_convert(gsh_stream stream, gsh_array array, const int64_t *origin,
                                     const gsh_view *source, int32_t *overflowed);

/* Copies the array, or the region of it that starts at `origin`, into `target`, after the work of
 * every stream that has used the array. */
GSH_API gsh_status gsh_array_read(gsh_stream stream, gsh_array array, const int64_t *origin,
                                  const gsh_view *target);

GSH_API gsh_status gsh_array_get_info(gsh_array array, gsh_array_info *info);

/* Gives the cudaArray_t, or on the CPU the address of the dense data. As with
 * gsh_buffer_get_pointer, the memory is then freed only after a device-wide wait. */
GSH_API gsh_status gsh_array_get_native(gsh_array array, void **native);

/* Releases the handle. The storage lives while a texture, a surface or queued work uses it. */
GSH_API gsh_status gsh_array_release(gsh_array array);

#endif
