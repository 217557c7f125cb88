/* Textures: filtered reads of an array or a buffer. Texel centres lie at i + 0.5. */
#ifndef GPUSHIM_TEXTURE_H
#define GPUSHIM_TEXTURE_H

#include "array.h"
#include "buffer.h"
#include "number.h"

/* For float32 the linear filter has the hardware's precision, weights in steps of 1/256, on both
 * devices. gsh_texture_sample, gsh_texture_resample and kernel.cuh's typed texture filter the other
 * types in software, with exact weights. CUDA's own fetches always use the hardware, which rounds a
 * result to 16 bits for float16 and 8- and 16-bit integers. It cannot filter the rest, so such a
 * texture is refused for a plain cudaTextureObject_t parameter. */
enum { GSH_FILTER_POINT = 0, GSH_FILTER_LINEAR = 1 };

/* What lies outside the array: the nearest texel, the border colour, the array repeated, or its
 * mirror image. CUDA has the last two for normalized coordinates only. */
enum gsh_address_constant {
    GSH_ADDRESS_CLAMP = 0,
    GSH_ADDRESS_BORDER = 1,
    GSH_ADDRESS_WRAP = 2,
    GSH_ADDRESS_MIRROR = 3
};

/* An axis of n texels spans 0 to n, or 0 to 1. */
enum { GSH_COORDS_TEXEL = 0, GSH_COORDS_NORMALIZED = 1 };

/* How 8- and 16-bit integers are read. Normalized values lie in [0, 1] or [-1, 1], where a signed
 * type's two lowest values are both -1.
 * - AUTO: CUDA's fetches give integers from a point filter and normalized values from a linear one.
 *   gsh_texture_sample, gsh_texture_resample and the typed texture give the data's own units.
 * - ELEMENT: a kernel fetches integers, so a linear filter is refused.
 * - NORMALIZED: everything gives normalized values. Refused for other types. */
enum { GSH_READ_AUTO = 0, GSH_READ_ELEMENT = 1, GSH_READ_NORMALIZED = 2 };

/* Layers, faces and channels take no address mode. Entries past the image's axes must be 0, unless
 * all three are the same. */
typedef struct gsh_texture_desc {
    int64_t struct_size;
    int32_t filter;     /* a GSH_FILTER_ constant */
    int32_t coords;     /* a GSH_COORDS_ constant */
    int32_t read;       /* a GSH_READ_ constant */
    int32_t address[3]; /* a GSH_ADDRESS_ constant for each of the image's axes, slowest first */
    double border[4];   /* for each channel, or real and imaginary part, in the data's own units */
} gsh_texture_desc;

/* Sets `border`, for data of that type, from one number or from one for each channel. Fails with
 * GSH_SHAPE_MISMATCH, with GSH_TYPE_MISMATCH for an imaginary part that real data would lose, and
 * with GSH_OUT_OF_RANGE for integer data and a number that a double would round. */
GSH_API gsh_status gsh_texture_set_border(gsh_texture_desc *desc, int32_t dtype, int32_t channels,
                                          const gsh_number *values, int64_t count);

typedef struct gsh_texture_info {
    int64_t struct_size;
    gsh_device device;
    double scale;         /* a kernel's fetch times this is in the data's own units */
    int32_t sample_dtype; /* the type that gsh_texture_sample and gsh_texture_resample write */
    int32_t ndim;         /* the columns of gsh_texture_sample's points */
    int32_t filter;
    int32_t coords;
    int32_t read;
    int32_t address[3];
    double border[4];
    int32_t dtype; /* the rest describe the data, as in gsh_array_info */
    int32_t kind;
    int32_t channels;
    int32_t data_ndim;
    int64_t shape[GSH_MAX_NDIM];
} gsh_texture_info;

/* Makes a texture over `array`, which it keeps alive. Fails with GSH_INVALID_ARGUMENT for settings
 * that CUDA would ignore, such as wrap or mirror with texel coordinates, a border colour with no
 * border, or an address mode or coordinates for a cubemap. Fails with GSH_OUT_OF_RANGE for a border
 * colour that the type cannot hold. */
GSH_API gsh_status gsh_texture_create(gsh_array array, const gsh_texture_desc *desc,
                                      gsh_texture *out);

/* Makes a texture over a buffer's own memory, which it keeps alive. `view` starts at a multiple of
 * the device's texture_alignment, and its texels are dense, with 2 or 4 `channels` as a last axis
 * (else 0 or 1). One axis gives linear memory, for tex1Dfetch, which takes no filter, address mode
 * or coordinates, and reads 0 outside. Two give a pitched image, whose row stride is a multiple of
 * texture_pitch_alignment. A write to the buffer shows from the next launch on.
 * Fails with GSH_INVALID_ARGUMENT for host memory, any other layout, or a setting that would be
 * ignored, and with GSH_OUT_OF_RANGE past the device's limits. */
GSH_API gsh_status gsh_texture_wrap(const gsh_view *view, int32_t channels,
                                    const gsh_texture_desc *desc, gsh_texture *out);

/* As gsh_buffer_allocate, for an image that gsh_texture_wrap accepts from any row on. `out`, whose
 * struct_size is set, gets a view of 2 or more axes that is dense but for strides[0], the pitch.
 * The caller releases out->buffer. */
GSH_API gsh_status gsh_view_allocate_pitched(gsh_stream stream, int32_t dtype, int32_t ndim,
                                             const int64_t *shape, const gsh_buffer_desc *desc,
                                             gsh_view *out);

/* gsh_array_create and gsh_texture_create in one call, which refuses a bad setting first. */
GSH_API gsh_status gsh_texture_upload(gsh_stream stream, const gsh_view *source,
                                      const gsh_array_desc *array_desc,
                                      const gsh_texture_desc *desc, gsh_texture *out);

/* Gives a new handle to the texture's array, which the caller releases. Fails with GSH_NOT_FOUND
 * for a texture over a buffer. */
GSH_API gsh_status gsh_texture_get_array(gsh_texture texture, gsh_array *out);

GSH_API gsh_status gsh_texture_get_info(gsh_texture texture, gsh_texture_info *info);

/* Gives the cudaTextureObject_t, for use in a kernel of the texture's device. The texture is then
 * destroyed only after a device-wide wait. */
GSH_API gsh_status gsh_texture_get_native(gsh_texture texture, uint64_t *native);

/* Fetches the texture at n points. `points` is float32 or float64 with shape (n, ndim). Its columns
 * are x, y, z in the texture's coordinates, or for a cubemap a direction, and then the layer if it
 * has layers, which is rounded down and clamped. `out` has shape (n), or (n, channels), and the
 * texture's sample_dtype: float32, or float64 for it and wider integers, or the data's complex
 * type. Either may be host memory or a buffer of the stream's device, in any layout. */
GSH_API gsh_status gsh_texture_sample(gsh_stream stream, gsh_texture texture,
                                      const gsh_view *points, const gsh_view *out);

/* Computes out[i] = a[matrix * i + offset] with the texture's filter and address modes. Indices are
 * slowest first, and whole numbers are texel centres, whatever the texture's coordinates.
 * `matrix` is ndim by ndim, row by row, and may be singular. `offset` has ndim values, or is null
 * for none. `out` has ndim axes of any extents, then the channels, and the texture's sample_dtype.
 * Layers and cubemaps fail with GSH_NOT_SUPPORTED. Fails with GSH_INVALID_ARGUMENT for a NaN or an
 * infinity, and with GSH_OUT_OF_RANGE if a coordinate would overflow float32. */
GSH_API gsh_status gsh_texture_resample(gsh_stream stream, gsh_texture texture,
                                        const double *matrix, const double *offset,
                                        const gsh_view *out);

/* The same, with the map in any of the forms that gsh_view_transform takes. */
GSH_API gsh_status gsh_texture_transform(gsh_stream stream, gsh_texture texture,
                                         const gsh_view *matrix, const gsh_view *offset,
                                         int32_t axes, const gsh_view *out);

GSH_API gsh_status gsh_texture_release(gsh_texture texture);

#endif
