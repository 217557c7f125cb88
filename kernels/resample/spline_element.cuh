/* Reads and writes real elements whose type is known only at run time. */
#ifndef KERNELS_RESAMPLE_SPLINE_ELEMENT_CUH
#define KERNELS_RESAMPLE_SPLINE_ELEMENT_CUH

#include <cfloat>
#include <gpushim/kernel.cuh>
#include <gpushim/view.h>
#include <kernels/covers.h>

#ifdef GSH_CPU
#include <gpushim/cpu/cuda/cuda_fp16.h>
/* Without optimization, GCC warns of each such request that it cannot keep. */
#ifdef __OPTIMIZE__
#define UNROLLED _Pragma("GCC unroll 64")
#else
#define UNROLLED
#endif
#define PARTLY_UNROLLED
#define ROLLED
#else
#include <cuda_fp16.h>
#define UNROLLED _Pragma("unroll")
#define PARTLY_UNROLLED _Pragma("unroll 7")
#define ROLLED _Pragma("unroll 1")
#endif

namespace {

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

/* Calls `function` with `data` as a pointer to its own type. */
template <class Function>
__device__ __forceinline__ auto with_type(int dtype, const void *data, Function function) {
    switch (dtype) {
    case GSH_BOOL:
    case GSH_UINT8:
        return function(static_cast<const uint8_t *>(data));
    case GSH_INT8:
        return function(static_cast<const int8_t *>(data));
    case GSH_INT16:
        return function(static_cast<const int16_t *>(data));
    case GSH_UINT16:
        return function(static_cast<const uint16_t *>(data));
    case GSH_INT32:
        return function(static_cast<const int32_t *>(data));
    case GSH_UINT32:
        return function(static_cast<const uint32_t *>(data));
    case GSH_INT64:
        return function(static_cast<const int64_t *>(data));
    case GSH_UINT64:
        return function(static_cast<const uint64_t *>(data));
    case GSH_FLOAT16:
        return function(static_cast<const __half *>(data));
    case GSH_FLOAT32:
        return function(static_cast<const float *>(data));
    default:
        return function(static_cast<const double *>(data));
    }
}

template <class Real, class T>
__device__ __forceinline__ Real widen(T value) {
    return Real(value);
}

template <class Real>
__device__ __forceinline__ Real widen(__half value) {
    return __half2float(value);
}

template <class Real>
__device__ __forceinline__ Real load_element(int dtype, const void *data, int64_t index) {
    return with_type(dtype, data, [=](auto *typed) { return widen<Real>(typed[index]); });
}

/* A value of any integer type. */
struct integer {
    uint64_t size;
    bool is_negative;
};

/* Rounds halves away from zero, and clips. NaN gives 0. */
__device__ __forceinline__ integer round_to_integer(double value) {
    /* A larger number is whole already, and the sum would be rounded. */
    const double rounded = fabs(value) + (fabs(value) < 0x1p52 ? 0.5 : 0);
    return {rounded < 0x1p64 ? uint64_t(rounded) : rounded > 0 ? UINT64_MAX : 0, value < 0};
}

__device__ __forceinline__ bool is_integer(int dtype) {
    return dtype >= GSH_INT8 && dtype <= GSH_UINT64;
}

/* Clips. */
__device__ __forceinline__ void store_integer(int dtype, void *data, int64_t index, integer value) {
    const bool is_signed = dtype <= GSH_INT64;
    const int bytes = 1 << (dtype - (is_signed ? GSH_INT8 : GSH_UINT8));
    const uint64_t highest = UINT64_MAX >> (64 - 8 * bytes + is_signed);
    const uint64_t bits = value.is_negative ? -min(value.size, is_signed ? highest + 1 : 0)
                                            : min(value.size, highest);
    if (bytes == 1)
        static_cast<uint8_t *>(data)[index] = uint8_t(bits);
    else if (bytes == 2)
        static_cast<uint16_t *>(data)[index] = uint16_t(bits);
    else if (bytes == 4)
        static_cast<uint32_t *>(data)[index] = uint32_t(bits);
    else
        static_cast<uint64_t *>(data)[index] = bits;
}

/* Rounding must not make an infinity of a region that holds the lowest float, to mark no data. */
template <class Real>
__device__ __forceinline__ float to_float(Real value) {
    if constexpr (sizeof(Real) > sizeof(float))
        if (fabs(value) > FLT_MAX && fabs(value) < FLT_MAX * (1 + 1e-5))
            return value < 0 ? -FLT_MAX : FLT_MAX;
    return float(value);
}

/* Rounding must not break up a mask's straight edge, where the value is just a half. */
__device__ __forceinline__ bool is_true(double value, bool is_signed) {
    constexpr double doubt = 1e-9;
    return value >= 0.5 - doubt || (is_signed && value <= doubt - 1);
}

template <class Real>
__device__ __forceinline__ void store_element(int dtype, void *data, int64_t index, Real value,
                                              bool is_signed) {
    if (dtype == GSH_FLOAT32)
        static_cast<float *>(data)[index] = to_float(value);
    else if (dtype == GSH_FLOAT64)
        static_cast<double *>(data)[index] = value;
    else if (dtype == GSH_FLOAT16)
        static_cast<__half *>(data)[index] = __half(value);
    else if (dtype == GSH_BOOL)
        static_cast<uint8_t *>(data)[index] = is_true(value, is_signed);
    else
        store_integer(dtype, data, index, round_to_integer(value));
}

} // namespace

#endif
