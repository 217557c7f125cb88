/* The texture<> and surface<> references that CUDA 12 removed, which gsh_module_bind_texture and
 * gsh_module_bind_surface bind. gsh_module_compile includes this for a source that needs it.
 *
 * To nvcc a reference is the host's variable unless it is marked __device__. With
 * GSH_MARK_REFERENCES defined, macros named `texture` and `surface` mark each. */
#ifndef GPUSHIM_REFERENCES_CUH
#define GPUSHIM_REFERENCES_CUH

#include <gpushim/kernel.cuh>
#include <gpushim/kernel/reference_state.h>

/* PyCUDA's sources are wrapped in extern "C". */
extern "C++" {

#ifdef GSH_CPU
#include <gpushim/cpu/texture_types.hpp>
/* The address escapes, or the compiler would fold a static reference, which no code writes. */
#define GSH_REFERENCE_CONSTRUCTOR(...)                                                             \
    __VA_ARGS__ {                                                                                  \
        __asm__ __volatile__("" : : "r"(this) : "memory");                                         \
    }
#define GSH_REFERENCE_FUNCTION inline
static __attribute__((used)) char GSH_REFERENCE_MARKER;
#else
#define GSH_REFERENCE_CONSTRUCTOR(...)                                                             \
    __host__ __device__ constexpr __VA_ARGS__ {}
#define GSH_REFERENCE_FUNCTION __device__ __forceinline__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 177
static __device__ char GSH_REFERENCE_MARKER;
#pragma nv_diagnostic pop
#endif

namespace gsh {
namespace detail {

template <class Texel>
struct reference_texel {
    static_assert(sizeof(Texel) == 0, "a texture reference holds 1, 2 or 4 floats or integers of "
                                      "at most 32 bits; for doubles, use PyCUDA's fp_tex_double");
};

#define GSH_TEXEL(Texel, Number, count, Real, Four)                                                \
    template <>                                                                                    \
    struct reference_texel<Texel> {                                                                \
        enum { kind = (Number)0.5 != 0 ? 'f' : (Number)-1 > (Number)0 ? 'u' : 'i' };               \
        enum { bytes = sizeof(Number), channels = count };                                         \
        typedef Real normalized;                                                                   \
        typedef Four gathered;                                                                     \
    };
#define GSH_TEXELS(Number, name)                                                                   \
    GSH_TEXEL(Number, Number, 1, float, name##4)                                                   \
    GSH_TEXEL(name##1, Number, 1, float1, name##4)                                                 \
    GSH_TEXEL(name##2, Number, 2, float2, name##4)                                                 \
    GSH_TEXEL(name##4, Number, 4, float4, name##4)
GSH_TEXEL(char, char, 1, float, char4)
GSH_TEXELS(signed char, char)
GSH_TEXELS(unsigned char, uchar)
GSH_TEXELS(short, short)
GSH_TEXELS(unsigned short, ushort)
GSH_TEXELS(int, int)
GSH_TEXELS(unsigned, uint)
GSH_TEXELS(float, float)
#undef GSH_TEXELS
#undef GSH_TEXEL

template <class Texel, cudaTextureReadMode Mode>
struct reference_read {
    typedef Texel fetched;
    typedef typename reference_texel<Texel>::gathered gathered;
};

template <class Texel>
struct reference_read<Texel, cudaReadModeNormalizedFloat> {
    typedef typename reference_texel<Texel>::normalized fetched;
    typedef float4 gathered;
};

/* The library refuses a launch beforehand where it compiled the kernel, and so knows its uses. */
GSH_REFERENCE_FUNCTION bool is_bound(const gsh_reference_state &state) {
#if defined(GSH_CPU)
    if (!state.object && !state.report)
        cpu::stop("a texture or surface reference was used while unbound");
    if (!state.object)
        __atomic_store_n(state.report, 1, __ATOMIC_RELAXED);
    return state.object != 0;
#elif defined(GSH_NVRTC_PRELUDE)
    return true;
#else
    if (!state.object && !state.report)
        __trap();
    if (!state.object)
        *state.report = 1;
    return state.object != 0;
#endif
}

} // namespace detail
} // namespace gsh

template <class Texel, int Shape = cudaTextureType1D,
          cudaTextureReadMode Mode = cudaReadModeElementType>
struct texture {
    mutable gsh_reference_state gsh_state;

    /* The arguments set nothing: a texture that disagrees with one is refused. */
    GSH_REFERENCE_CONSTRUCTOR(texture(int normalized = GSH_REFERENCE_UNSAID,
                                      int filter = GSH_REFERENCE_UNSAID,
                                      int address = GSH_REFERENCE_UNSAID)
                              : gsh_state{0, nullptr, 0, GSH_REFERENCE_TEXTURE, Shape,
                                          gsh::detail::reference_texel<Texel>::kind,
                                          gsh::detail::reference_texel<Texel>::bytes,
                                          gsh::detail::reference_texel<Texel>::channels,
                                          Mode == cudaReadModeNormalizedFloat, normalized, filter,
                                          address, 0})
};

template <class Ignored, int Shape = cudaSurfaceType1D>
struct surface {
    mutable gsh_reference_state gsh_state;

    GSH_REFERENCE_CONSTRUCTOR(surface()
                              : gsh_state{0, nullptr, 0, GSH_REFERENCE_SURFACE, Shape, 0, 0, 0, 0,
                                          GSH_REFERENCE_UNSAID, GSH_REFERENCE_UNSAID,
                                          GSH_REFERENCE_UNSAID, 0})
};

#define GSH_LIST(...) __VA_ARGS__
#define GSH_FETCH(name, result, Shape, place, ...)                                                 \
    template <class Texel, cudaTextureReadMode Mode>                                               \
    GSH_REFERENCE_FUNCTION typename gsh::detail::reference_read<Texel, Mode>::result name(         \
        const texture<Texel, cudaTextureType##Shape, Mode> &from, __VA_ARGS__) {                   \
        typedef typename gsh::detail::reference_read<Texel, Mode>::result Result;                  \
        return gsh::detail::is_bound(from.gsh_state)                                               \
                   ? name<Result>(from.gsh_state.object, GSH_LIST place)                           \
                   : Result();                                                                     \
    }
GSH_FETCH(tex1Dfetch, fetched, 1D, (x), int x)
GSH_FETCH(tex1D, fetched, 1D, (x), float x)
GSH_FETCH(tex2D, fetched, 2D, (x, y), float x, float y)
GSH_FETCH(tex3D, fetched, 3D, (x, y, z), float x, float y, float z)
GSH_FETCH(tex1DLayered, fetched, 1DLayered, (x, layer), float x, int layer)
GSH_FETCH(tex2DLayered, fetched, 2DLayered, (x, y, layer), float x, float y, int layer)
GSH_FETCH(texCubemap, fetched, Cubemap, (x, y, z), float x, float y, float z)
GSH_FETCH(texCubemapLayered, fetched, CubemapLayered, (x, y, z, layer), float x, float y, float z,
          int layer)
GSH_FETCH(tex2Dgather, gathered, 2D, (x, y, channel), float x, float y, int channel = 0)
#undef GSH_FETCH

#define GSH_SURFACE(Shape, place, ...)                                                             \
    template <class Value>                                                                         \
    GSH_REFERENCE_FUNCTION Value surf##Shape##read(                                                \
        const surface<void, cudaSurfaceType##Shape> &from, __VA_ARGS__,                            \
        cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                                     \
        return gsh::detail::is_bound(from.gsh_state)                                               \
                   ? surf##Shape##read<Value>(from.gsh_state.object, GSH_LIST place, mode)         \
                   : Value();                                                                      \
    }                                                                                              \
    template <class Value>                                                                         \
    GSH_REFERENCE_FUNCTION void surf##Shape##read(                                                 \
        Value *result, const surface<void, cudaSurfaceType##Shape> &from, __VA_ARGS__,             \
        cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                                     \
        *result = surf##Shape##read<Value>(from, GSH_LIST place, mode);                            \
    }                                                                                              \
    template <class Value>                                                                         \
    GSH_REFERENCE_FUNCTION void surf##Shape##write(                                                \
        Value value, const surface<void, cudaSurfaceType##Shape> &to, __VA_ARGS__,                 \
        cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                                     \
        if (gsh::detail::is_bound(to.gsh_state))                                                   \
            surf##Shape##write(value, to.gsh_state.object, GSH_LIST place, mode);                  \
    }
GSH_SURFACE(1D, (x), int x)
GSH_SURFACE(2D, (x, y), int x, int y)
GSH_SURFACE(3D, (x, y, z), int x, int y, int z)
GSH_SURFACE(1DLayered, (x, layer), int x, int layer)
GSH_SURFACE(2DLayered, (x, y, layer), int x, int y, int layer)
GSH_SURFACE(Cubemap, (x, y, face), int x, int y, int face)
GSH_SURFACE(CubemapLayered, (x, y, layer_face), int x, int y, int layer_face)
#undef GSH_SURFACE
#undef GSH_LIST
#undef GSH_REFERENCE_CONSTRUCTOR
#undef GSH_REFERENCE_FUNCTION

} // extern "C++"

#if defined(GSH_MARK_REFERENCES) && defined(__NVCC__) && !defined(__CUDACC_RTC__)
/* The mark means nothing on a parameter or a typedef. */
#pragma nv_diag_suppress 1835
#define texture __device__ texture
#define surface __device__ surface
#endif

#endif
