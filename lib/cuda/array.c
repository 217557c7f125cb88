/* Arrays, texture objects and surface objects. */
#include "gpu.h"

#include <base/dtype.h>
#include <inttypes.h>
#include <kernels/covers.h>
#include <string.h>

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static struct cudaChannelFormatDesc describe_words(const array_format *format) {
    const dtype_row *word = dtype_of(format->word_dtype);
    const int bits = 8 * word->size;
    return (struct cudaChannelFormatDesc){.x = bits,
                                          .y = format->words > 1 ? bits : 0,
                                          .z = format->words > 2 ? bits : 0,
                                          .w = format->words > 2 ? bits : 0,
                                          .f = word->kind == 'f'   ? cudaChannelFormatKindFloat
                                               : word->kind == 'i' ? cudaChannelFormatKindSigned
                                                                   : cudaChannelFormatKindUnsigned};
}

/* CUDA gathers only from an array that was made for it, which has smaller limits than others. */
static bool can_gather(backend_device *device, const array_format *format) {
    const int *most = gpu_of(device)->properties.maxTexture2DGather;
    return format->kind == GSH_ARRAY_PLAIN && format->ndim == 2 && format->extent[0] <= most[0] &&
           format->extent[1] <= most[1];
}

gsh_status gpu_array_create(backend_device *device, const array_format *format,
                            native_array *array) {
    static const unsigned kinds[] = {[GSH_ARRAY_LAYERED] = cudaArrayLayered,
                                     [GSH_ARRAY_CUBEMAP] = cudaArrayCubemap,
                                     [GSH_ARRAY_LAYERED_CUBEMAP] =
                                         cudaArrayLayered | cudaArrayCubemap};
    ENTER(device);
    const unsigned flags = kinds[format->kind] |
                           (format->writable ? cudaArraySurfaceLoadStore : 0) |
                           (can_gather(device, format) ? cudaArrayTextureGather : 0);
    const struct cudaChannelFormatDesc channels = describe_words(format);
    /* CUDA reads the number of axes from which extents are zero. */
    const bool has_depth = format->ndim > 2 || format->kind != GSH_ARRAY_PLAIN;
    const struct cudaExtent extent = {(size_t)format->extent[0],
                                      format->ndim > 1 ? (size_t)format->extent[1] : 0,
                                      has_depth ? (size_t)format->extent[2] : 0};
    const int64_t nbytes =
        format->extent[0] * format->extent[1] * format->extent[2] * format->texel_bytes;
    const cudaError_t code =
        nbytes > (int64_t)gpu_of(device)->properties.totalGlobalMem
            ? cudaErrorMemoryAllocation
            : cudaMalloc3DArray((cudaArray_t *)array, &channels, extent, flags);
    return gpu_result(device, code, "allocate an array");
}

gsh_status gpu_array_destroy(backend_device *device, native_array array) {
    ENTER(device);
    return gpu_result(device, cudaFreeArray((cudaArray_t)array), "free an array");
}

gsh_status gpu_array_copy(backend_device *device, native_stream stream, native_array array,
                          const array_format *format, const array_region *region, void *texels,
                          bool into_array) {
    ENTER_ON(device, stream);
    /* Unlike an allocation, a copy has 1 for an axis that the array lacks, also between layers. */
    const struct cudaExtent extent = {(size_t)region->extent[0], (size_t)region->extent[1],
                                      (size_t)region->extent[2]};
    const struct cudaPos origin = {(size_t)region->origin[0], (size_t)region->origin[1],
                                   (size_t)region->origin[2]};
    const struct cudaPitchedPtr dense = {texels, extent.width * (size_t)format->texel_bytes,
                                         extent.width, extent.height};
    struct cudaMemcpy3DParms copy = {.extent = extent, .kind = cudaMemcpyDefault};
    *(into_array ? &copy.dstArray : &copy.srcArray) = (cudaArray_t)array;
    *(into_array ? &copy.dstPos : &copy.srcPos) = origin;
    *(into_array ? &copy.srcPtr : &copy.dstPtr) = dense;
    return gpu_result(device, cudaMemcpy3DAsync(&copy, (cudaStream_t)stream), "copy an array");
}

static struct cudaResourceDesc describe_source(const texture_source *source,
                                               const array_format *format) {
    /* CUDA wants the union's unused bytes to be zero, which an initializer does not promise. */
    struct cudaResourceDesc resource;
    memset(&resource, 0, sizeof resource);
    if (source->array) {
        resource.resType = cudaResourceTypeArray;
        resource.res.array.array = (cudaArray_t)source->array;
    } else if (format->ndim == 1) {
        resource.resType = cudaResourceTypeLinear;
        resource.res.linear.devPtr = source->memory;
        resource.res.linear.desc = describe_words(format);
        resource.res.linear.sizeInBytes = (size_t)(format->extent[0] * format->texel_bytes);
    } else {
        resource.resType = cudaResourceTypePitch2D;
        resource.res.pitch2D.devPtr = source->memory;
        resource.res.pitch2D.desc = describe_words(format);
        resource.res.pitch2D.width = (size_t)format->extent[0];
        resource.res.pitch2D.height = (size_t)format->extent[1];
        resource.res.pitch2D.pitchInBytes = (size_t)source->pitch;
    }
    return resource;
}

/* The limit on linear memory depends on the format, so the device's property is only its most. */
static gsh_status explain_refusal(backend_device *device, const struct cudaResourceDesc *resource,
                                  int64_t texels, cudaError_t code) {
    size_t most = 0;
    if (code == cudaErrorInvalidValue && resource->resType == cudaResourceTypeLinear) {
        cudaGetLastError();
        if (cudaDeviceGetTexture1DLinearMaxWidth(&most, &resource->res.linear.desc,
                                                 gpu_of(device)->ordinal) == cudaSuccess &&
            (size_t)texels > most)
            return fail(GSH_OUT_OF_RANGE,
                        "a texture over a buffer on %s has a limit of %zu texels of this size, "
                        "not %" PRId64,
                        device->id, most, texels);
    }
    return gpu_result(device, code, "create a texture");
}

COVERS(gsh_address_constant, GSH_ADDRESS_CLAMP, GSH_ADDRESS_MIRROR)

gsh_status gpu_texture_create(backend_device *device, const texture_source *source,
                              const array_format *format, const texture_format *sampling,
                              native_texture *texture) {
    static const enum cudaTextureAddressMode modes[] = {
        [GSH_ADDRESS_CLAMP] = cudaAddressModeClamp,
        [GSH_ADDRESS_BORDER] = cudaAddressModeBorder,
        [GSH_ADDRESS_WRAP] = cudaAddressModeWrap,
        [GSH_ADDRESS_MIRROR] = cudaAddressModeMirror};
    ENTER(device);
    const struct cudaResourceDesc resource = describe_source(source, format);
    struct cudaTextureDesc settings = {
        .filterMode = sampling->linear ? cudaFilterModeLinear : cudaFilterModePoint,
        .readMode =
            sampling->normalized_values ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
        .normalizedCoords = sampling->normalized_coords || format->kind >= GSH_ARRAY_CUBEMAP};
    /* CUDA takes an integer texture's colour as the bits of these floats. */
    memcpy(settings.borderColor, sampling->border, sizeof settings.borderColor);
    for (int axis = 0; axis < 3; axis++)
        settings.addressMode[axis] = modes[sampling->address[axis]];
    cudaTextureObject_t object = 0;
    const cudaError_t code = cudaCreateTextureObject(&object, &resource, &settings, NULL);
    *texture = object;
    return explain_refusal(device, &resource, format->extent[0], code);
}

gsh_status gpu_texture_destroy(backend_device *device, native_texture texture) {
    ENTER(device);
    return gpu_result(device, cudaDestroyTextureObject(texture), "destroy a texture");
}

gsh_status gpu_surface_create(backend_device *device, native_array array,
                              const array_format *format, native_surface *surface) {
    ENTER(device);
    const struct cudaResourceDesc resource =
        describe_source(&(texture_source){.array = array}, format);
    cudaSurfaceObject_t object = 0;
    const cudaError_t code = cudaCreateSurfaceObject(&object, &resource);
    *surface = object;
    return gpu_result(device, code, "create a surface");
}

gsh_status gpu_surface_destroy(backend_device *device, native_surface surface) {
    ENTER(device);
    return gpu_result(device, cudaDestroySurfaceObject(surface), "destroy a surface");
}
