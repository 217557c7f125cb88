/* CUDA's texture functions, over the library's software sampler. */
#ifndef GPUSHIM_CPU_TEXTURE_HPP
#define GPUSHIM_CPU_TEXTURE_HPP

#include "abi.h"
#include "bits.hpp"
#include "sync.hpp"

#include <type_traits>

typedef unsigned long long cudaTextureObject_t;

namespace gsh::cpu {

template <class T>
inline T channel_as(uint32_t bits) {
    static_assert(sizeof(T) <= sizeof bits, "a fetch gives at most 32 bits a channel");
    if constexpr (std::is_integral_v<T>)
        return T(bits);
    else
        return same_bits<T>(bits);
}

template <class T>
inline T texel_as(const uint32_t texel[4]) {
    if constexpr (std::is_arithmetic_v<T>) {
        return channel_as<T>(texel[0]);
    } else {
        using Channel = decltype(T::x);
        constexpr int count = sizeof(T) / sizeof(Channel);
        static_assert(count != 3, "a fetch gives 1, 2 or 4 channels");
        const auto at = [=](int channel) { return channel_as<Channel>(texel[channel]); };
        if constexpr (count == 1)
            return {at(0)};
        else if constexpr (count == 2)
            return {at(0), at(1)};
        else
            return {at(0), at(1), at(2), at(3)};
    }
}

/* A small number is no address: it is a handle that was never set, or a size given in its place. */
template <class Image>
static inline const Image *image_at(unsigned long long handle, uint32_t tag,
                                    const char *otherwise) {
    const auto *image = reinterpret_cast<const Image *>(handle);
    if (handle < 0x10000 || image->tag != tag)
        stop(otherwise);
    return image;
}

/* Calls an entry of the sampler. */
template <class T, class Entry, class... Place>
static inline T fetch(cudaTextureObject_t texture, Entry gsh_cpu_texture::*entry, Place... place) {
    const auto *sampler = image_at<gsh_cpu_texture>(
        texture, GSH_CPU_TEXTURE_TAG,
        "a fetch needs a texture, but got a surface or a number; check the kernel's arguments");
    uint32_t texel[4] = {};
    (sampler->*entry)(sampler, place..., texel);
    return texel_as<T>(texel);
}

} // namespace gsh::cpu

template <class T>
static inline T tex1Dfetch(cudaTextureObject_t texture, int x) {
    return gsh::cpu::fetch<T>(texture, &gsh_cpu_texture::fetch_index, x);
}

template <class T>
static inline T tex3D(cudaTextureObject_t texture, float x, float y, float z) {
    const float position[3] = {x, y, z};
    return gsh::cpu::fetch<T>(texture, &gsh_cpu_texture::fetch, position);
}

template <class T>
static inline T tex2D(cudaTextureObject_t texture, float x, float y) {
    return tex3D<T>(texture, x, y, 0);
}

template <class T>
static inline T tex1D(cudaTextureObject_t texture, float x) {
    return tex3D<T>(texture, x, 0, 0);
}

template <class T>
static inline T texCubemapLayered(cudaTextureObject_t texture, float x, float y, float z,
                                  int layer) {
    const float position[3] = {x, y, z};
    return gsh::cpu::fetch<T>(texture, &gsh_cpu_texture::fetch_layer, position, uint32_t(layer));
}

template <class T>
static inline T texCubemap(cudaTextureObject_t texture, float x, float y, float z) {
    return texCubemapLayered<T>(texture, x, y, z, 0);
}

template <class T>
static inline T tex2DLayered(cudaTextureObject_t texture, float x, float y, int layer) {
    return texCubemapLayered<T>(texture, x, y, 0, layer);
}

template <class T>
static inline T tex1DLayered(cudaTextureObject_t texture, float x, int layer) {
    return texCubemapLayered<T>(texture, x, 0, 0, layer);
}

template <class T>
static inline T tex2Dgather(cudaTextureObject_t texture, float x, float y, int channel = 0) {
    return gsh::cpu::fetch<T>(texture, &gsh_cpu_texture::gather, x, y, channel);
}

/* Each also has a spelling that gives its result through a pointer. */
#define GSH_FETCH_INTO(name)                                                                       \
    template <class T, class... Place>                                                             \
    static inline void name(T *result, cudaTextureObject_t texture, Place... place) {              \
        *result = name<T>(texture, place...);                                                      \
    }
GSH_FETCH_INTO(tex1Dfetch)
GSH_FETCH_INTO(tex1D)
GSH_FETCH_INTO(tex2D)
GSH_FETCH_INTO(tex3D)
GSH_FETCH_INTO(tex1DLayered)
GSH_FETCH_INTO(tex2DLayered)
GSH_FETCH_INTO(texCubemap)
GSH_FETCH_INTO(texCubemapLayered)
GSH_FETCH_INTO(tex2Dgather)
#undef GSH_FETCH_INTO

#endif
