/* How an axis's samples go on past its ends, in each mode, for resampling and filters. */
#ifndef KERNELS_EDGES_CUH
#define KERNELS_EDGES_CUH

#include <gpushim/kernel.cuh>
#include <gpushim/resample.h>
#include <kernels/covers.h>

namespace {

/* The index of a sample whose value is cval. */
constexpr int64_t OUTSIDE = -1;

COVERS(gsh_extend_constant, GSH_EXTEND_CONSTANT, GSH_EXTEND_GRID_WRAP)

/* The sample that stands at `index` of an axis of n, which is at least 1. CONSTANT and WRAP act on
 * positions alone, and mirror the samples. `Index` is signed, and holds 2 n. */
template <class Index>
__device__ __forceinline__ Index extend_index_as(int mode, Index index, Index n) {
    if (index >= 0 && index < n)
        return index;
    if (mode == GSH_EXTEND_GRID_CONSTANT)
        return OUTSIDE;
    if (mode == GSH_EXTEND_NEAREST || n == 1)
        return index < 0 ? 0 : n - 1;
    const int repeated = mode == GSH_EXTEND_REFLECT;
    const Index period = mode == GSH_EXTEND_GRID_WRAP ? n : 2 * (n - 1 + repeated);
    /* Long division by shifts, which takes far fewer registers than a GPU's own, and no time for
     * the usual index that is just outside. */
    Index rest = index < 0 ? -1 - index : index, multiple = period;
    while (multiple <= rest >> 1)
        multiple <<= 1;
    for (; rest >= period; multiple >>= 1)
        rest -= rest >= multiple ? multiple : 0;
    const Index phase = index < 0 ? period - 1 - rest : rest;
    return phase < n ? phase : period - repeated - phase;
}

__device__ __forceinline__ int64_t extend_index(int mode, int64_t index, int64_t n) {
    return extend_index_as<int64_t>(mode, index, n);
}

} // namespace

#endif
