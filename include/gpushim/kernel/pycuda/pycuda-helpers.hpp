/* PyCUDA's fp_tex and fp_surf functions, which carry doubles and complex numbers through references
 * as 32-bit integers. Their coordinates count texels. */
#ifndef GPUSHIM_KERNEL_PYCUDA_HELPERS_HPP
#define GPUSHIM_KERNEL_PYCUDA_HELPERS_HPP

#include <gpushim/kernel/pycuda/pycuda-complex.hpp>
#include <gpushim/references.cuh>

extern "C++" {

typedef float fp_tex_float;
typedef int2 fp_tex_double;
typedef uint2 fp_tex_cfloat;
typedef int4 fp_tex_cdouble;

namespace gsh {
namespace detail {

/* Between a value and the texel that has its bytes. */
template <class Either>
struct fp_pair {
    typedef Either value;
    typedef Either texel;
    typedef int layer_place;
};

#define GSH_PAIR(Either, Value, Texel)                                                             \
    template <>                                                                                    \
    struct fp_pair<Either> {                                                                       \
        typedef Value value;                                                                       \
        typedef Texel texel;                                                                       \
        typedef float layer_place;                                                                 \
    };
#define GSH_PAIRS(Value, Texel) GSH_PAIR(Value, Value, Texel) GSH_PAIR(Texel, Value, Texel)
GSH_PAIRS(double, fp_tex_double)
GSH_PAIRS(pycuda::complex<float>, fp_tex_cfloat)
GSH_PAIRS(pycuda::complex<double>, fp_tex_cdouble)
#undef GSH_PAIRS
#undef GSH_PAIR

template <class To, class From>
__device__ __forceinline__ To fp_cast(From from) {
    static_assert(sizeof(To) == sizeof from, "the fp_tex functions need cudaReadModeElementType");
    To to;
    memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

} // namespace detail
} // namespace gsh

#define GSH_LIST(...) __VA_ARGS__
#define GSH_FETCH(name, Shape, place, ...)                                                         \
    template <class Texel, cudaTextureReadMode Mode>                                               \
    __device__ __forceinline__ typename gsh::detail::fp_pair<Texel>::value fp_##name(              \
        const texture<Texel, cudaTextureType##Shape, Mode> &from, __VA_ARGS__) {                   \
        typedef typename gsh::detail::fp_pair<Texel>::value Value;                                 \
        return gsh::detail::fp_cast<Value>(name(from, GSH_LIST place));                            \
    }
GSH_FETCH(tex1Dfetch, 1D, (i), int i)
GSH_FETCH(tex2D, 2D, (i, j), int i, int j)
GSH_FETCH(tex3D, 3D, (i, j, k), int i, int j, int k)
GSH_FETCH(tex2DLayered, 2DLayered, (i, j, layer),
          typename gsh::detail::fp_pair<Texel>::layer_place i,
          typename gsh::detail::fp_pair<Texel>::layer_place j, int layer)
#undef GSH_FETCH
#undef GSH_LIST

#define GSH_SURFACE(Shape)                                                                         \
    template <class Value>                                                                         \
    __device__ __forceinline__ void fp_surf##Shape##read(                                          \
        Value *result, const surface<void, cudaSurfaceType##Shape> &from, int i, int j, int k,     \
        cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                                     \
        typedef typename gsh::detail::fp_pair<Value>::texel Texel;                                 \
        *result = gsh::detail::fp_cast<Value>(                                                     \
            surf##Shape##read<Texel>(from, i * int(sizeof(Texel)), j, k, mode));                   \
    }                                                                                              \
    template <class Value>                                                                         \
    __device__ __forceinline__ void fp_surf##Shape##write(                                         \
        Value value, const surface<void, cudaSurfaceType##Shape> &to, int i, int j, int k,         \
        cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                                     \
        typedef typename gsh::detail::fp_pair<Value>::texel Texel;                                 \
        surf##Shape##write(gsh::detail::fp_cast<Texel>(value), to, i *int(sizeof(Texel)), j, k,    \
                           mode);                                                                  \
    }
GSH_SURFACE(2DLayered)
GSH_SURFACE(3D)
#undef GSH_SURFACE

} // extern "C++"

#endif
