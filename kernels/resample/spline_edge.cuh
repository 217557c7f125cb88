/* How an axis's samples go on past its ends, in each mode. */
#ifndef KERNELS_RESAMPLE_SPLINE_EDGE_CUH
#define KERNELS_RESAMPLE_SPLINE_EDGE_CUH

#include <gpushim/kernel.cuh>
#include <gpushim/resample.h>
#include <kernels/covers.h>

namespace {

/* The index of a sample whose value is cval. */
constexpr int64_t OUTSIDE = -1;

COVERS(gsh_extend_constant, GSH_EXTEND_CONSTANT, GSH_EXTEND_GRID_WRAP)

/* The sample that stands at `index` of an axis of n, where `index` is not far outside. CONSTANT and
 * WRAP act on positions alone, and mirror the samples. */
__device__ __forceinline__ int64_t extend_index(int mode, int64_t index, int64_t n) {
    if (uint64_t(index) < uint64_t(n))
        return index;
    if (mode == GSH_EXTEND_GRID_CONSTANT)
        return OUTSIDE;
    if (mode == GSH_EXTEND_NEAREST || n == 1)
        return index < 0 ? 0 : n - 1;
    const int repeated = mode == GSH_EXTEND_REFLECT;
    do {
        if (mode == GSH_EXTEND_GRID_WRAP)
            index += index < 0 ? n : -n;
        else
            index = index < 0 ? -index - repeated : 2 * (n - 1) + repeated - index;
    } while (uint64_t(index) >= uint64_t(n));
    return index;
}

} // namespace

#endif
