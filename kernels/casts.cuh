/* Casts of floats to integers. NumPy and SciPy leave what does not fit to the processor. Both
 * devices give what they give on x86-64. */
#ifndef KERNELS_CASTS_CUH
#define KERNELS_CASTS_CUH

#include <gpushim/kernel.cuh>
#include <math.h>
#include <stdint.h>

template <class Real>
static __device__ __forceinline__ int32_t to_int32(Real x) {
    return fabs(x) < Real(0x1p31) ? int32_t(x) : INT32_MIN;
}

template <class Real>
static __device__ __forceinline__ int64_t to_int64(Real x) {
    return fabs(x) < Real(0x1p63) ? int64_t(x) : INT64_MIN;
}

template <class Real>
static __device__ __forceinline__ uint64_t to_uint64(Real x) {
    return x >= Real(0x1p64) ? 0 : x >= Real(0x1p63) ? uint64_t(x) : uint64_t(to_int64(x));
}

#endif
