/* Gaps: samples that would spoil much or all of a spline, and their stand-ins. */
#ifndef KERNELS_RESAMPLE_SPLINE_GAPS_CUH
#define KERNELS_RESAMPLE_SPLINE_GAPS_CUH

#include "spline_element.cuh"

namespace {

/* The limits of float32 and float64, to however many digits, are the usual marks of missing data.
 * `is_huge` is the survey's. */
template <class Real>
__device__ __forceinline__ bool is_marker(Real value, bool is_huge) {
    const Real size = fabs(value);
    if constexpr (sizeof(Real) == sizeof(float))
        return !is_huge && size >= 3.3999e38F;
    else
        return size >= 1.7e308 || (!is_huge && size >= 3.3999e38 && size <= 3.4031e38);
}

/* Gives each gap the nearest finite sample, or the mean of two that are as near, or 0 if none is
 * within `reach`. Two windows on a line thus agree, except within `reach` of their ends. */
template <class Real>
__device__ __forceinline__ void fill_gaps(Real *samples, int size, int reach) {
    const int none = reach + 1;
    for (int begin = 0; begin < size; begin++) {
        int end = begin;
        while (end < size && !isfinite(samples[end]))
            end++;
        ROLLED
        for (int i = begin; i < end; i++) {
            const int back = begin > 0 ? i - begin + 1 : none, ahead = end < size ? end - i : none;
            samples[i] = min(back, ahead) > reach ? 0
                         : back < ahead           ? samples[begin - 1]
                         : ahead < back           ? samples[end]
                                                  : (samples[begin - 1] + samples[end]) / 2;
        }
        begin = end;
    }
}

} // namespace

#endif
