/* Reading the regions, and the sums that regions.cu has made over them. */
#ifndef KERNELS_SOLVE_REGIONS_CUH
#define KERNELS_SOLVE_REGIONS_CUH

#include "regions.h"
#include <kernels/sparse/rows.cuh>

namespace {

/* Of each half of a term, which leaves room to add 2^31 of them. */
constexpr int REGION_SUM_BITS = 30;

template <class T>
__device__ __forceinline__ int32_t region_of(const csr_rows &matrix, const region_map &regions,
                                             int64_t row) {
    return regions.of_row ? regions.of_row[row] : is_linked<T>(matrix, row) ? 0 : NO_REGION;
}

template <class T>
__device__ __forceinline__ double weight_in_sum(const region_map &regions, int64_t row) {
    return regions.weights ? static_cast<const T *>(regions.weights)[row] : 1;
}

/* The exponent of a unit of the sum's high half. */
__device__ __forceinline__ int unit_of(const region_sum &sum) {
    return sum.largest > 0 && isfinite(sum.largest) ? ilogb(sum.largest) - REGION_SUM_BITS : 0;
}

__device__ __forceinline__ double count_units(const region_sum &sum) {
    return double(int64_t(sum.high)) + double(int64_t(sum.low)) / (1 << REGION_SUM_BITS);
}

/* What to take from this row of the summed vector, so that each region's sum becomes zero. */
template <class T>
__device__ __forceinline__ double regional_mean(const csr_rows &matrix, const region_map &regions,
                                                int64_t row) {
    const int32_t region = region_of<T>(matrix, regions, row);
    if (region == NO_REGION)
        return 0;
    const region_sum &sum = regions.sums[region];
    return ldexp(count_units(sum) / double(sum.rows), unit_of(sum)) /
           weight_in_sum<T>(regions, row);
}

} // namespace

#endif
