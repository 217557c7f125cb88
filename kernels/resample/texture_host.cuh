/* On the CPU, a fetch is a call that tests every setting. Where all of a filter's texels are inside
 * a texture of one channel, this reads them from memory, and gives just what the fetches would. */
#ifndef KERNELS_RESAMPLE_TEXTURE_HOST_CUH
#define KERNELS_RESAMPLE_TEXTURE_HOST_CUH

#include "spline_element.cuh"
#include "texture_host.h"

#include <gpushim/texture.h>

namespace {

__forceinline__ double unit_of(const gsh_image_argument &image, int axis) {
    return image.coords == GSH_COORDS_NORMALIZED ? image.extent[axis] : 1;
}

/* Reads a box of texels with this side, x fastest. False if it is not inside. */
template <int Side, int Ndim, class Real>
__forceinline__ bool read_box(const gsh_image_argument &image, const Real *at, Real *fractions,
                              float *texels) {
    const host_texture &memory = *reinterpret_cast<const host_texture *>(image.raw);
    const char *first = memory.data;
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++) {
        if (!(at[axis] >= 0 && at[axis] < Real(image.extent[axis] - (Side - 1))))
            return false;
        first += int(at[axis]) * memory.strides[axis];
        fractions[axis] = at[axis] - Real(int(at[axis]));
    }
    with_type(image.dtype, first, [&](auto *corner) {
        UNROLLED
        for (int i = 0; i < (Side == 1 ? 1 : 1 << Ndim); i++) {
            const char *row = reinterpret_cast<const char *>(corner) +
                              (i >> 1 & 1) * memory.strides[1] + (i >> 2) * memory.strides[2];
            texels[i] = widen<float>(reinterpret_cast<decltype(corner)>(row)[i & 1]);
        }
    });
    return true;
}

/* These three give NaN where they have no answer. */

template <int Ndim>
__forceinline__ float nearest_inside(const gsh_image_argument &image, const float *point) {
    double at[Ndim], fractions[Ndim];
    float texel;
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++)
        at[axis] = double(point[axis]) * unit_of(image, axis);
    return !image.normalized_values && read_box<1, Ndim>(image, at, fractions, &texel) ? texel
                                                                                       : NAN;
}

/* As the linear filter of lib/cpu/texture.c, which only float32 takes. Each product is exact, and
 * the sum has the same order. */
template <int Ndim>
__forceinline__ float blend_inside(const gsh_image_argument &image, const float *point) {
    typedef double pair __attribute__((vector_size(16)));
    constexpr int steps = TEXTURE_WEIGHT_STEPS;
    const host_texture &memory = *reinterpret_cast<const host_texture *>(image.raw);
    const char *first = memory.data;
    pair sides[Ndim];
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++) {
        const double at = double(point[axis]) * unit_of(image, axis) * steps - (steps - 1) / 2.0;
        if (!(at >= 0 && at < double(image.extent[axis] - 1) * steps))
            return NAN;
        const unsigned whole = unsigned(int(at));
        const double high = int(whole % steps) * (1.0 / steps);
        first += whole / steps * (axis == 0 ? sizeof(float) : memory.strides[axis]);
        sides[axis] = pair{1 - high, high};
    }
    double sum = 0;
    UNROLLED
    for (int row = 0; row < 1 << (Ndim - 1); row++) {
        const char *start = first;
        pair weights = sides[0];
        UNROLLED
        for (int axis = 1; axis < Ndim; axis++) {
            start += (row >> (axis - 1) & 1) * memory.strides[axis];
            weights *= sides[axis][row >> (axis - 1) & 1];
        }
        const float *texels = reinterpret_cast<const float *>(start);
        const pair terms = weights * pair{texels[0], texels[1]};
        sum = sum + terms[0] + terms[1];
    }
    return float(sum);
}

/* As filter_in_software, for a point in texels. */
template <int Ndim>
__forceinline__ float filter_inside(const gsh_image_argument &image, bool holds_integers,
                                    const float *point) {
    float at[Ndim], fractions[Ndim], texels[1 << Ndim];
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++)
        at[axis] = point[axis] - 0.5F;
    if (!read_box<2, Ndim>(image, at, fractions, texels))
        return NAN;
    const bool is_normalized = holds_integers && image.read == GSH_READ_NORMALIZED;
    if (is_normalized)
        for (float &texel : texels)
            texel = texel < -image.scale ? -image.scale : texel;
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++) {
        const float t = fractions[axis];
        UNROLLED
        for (int i = 0; i < 1 << (Ndim - 1 - axis); i++) {
            const float low = texels[2 * i], high = texels[2 * i + 1];
            texels[i] = holds_integers ? low + t * (high - low)
                        : t != 0       ? (1 - t) * low + t * high
                                       : low;
        }
    }
    return is_normalized ? texels[0] / image.scale : texels[0];
}

} // namespace

#endif
