/* What one thread can tell of a row of a sparse matrix. */
#ifndef KERNELS_SPARSE_ROWS_CUH
#define KERNELS_SPARSE_ROWS_CUH

#include "algebra.cuh"

namespace {

template <class T>
constexpr double epsilon = sizeof(T) == 4 ? 0x1p-23 : 0x1p-52;

/* Whether it has a value off the diagonal. */
template <class T>
__device__ __forceinline__ bool is_linked(const csr_rows &matrix, int64_t row) {
    for (int32_t at = matrix.offsets[row], end = matrix.offsets[row + 1]; at < end; at++)
        if (matrix.columns[at] != row && value_at<T>(matrix, at) != 0)
            return true;
    return false;
}

template <class T>
__device__ __forceinline__ bool is_empty(const csr_rows &matrix, int64_t row) {
    return !is_linked<T>(matrix, row) && find_value<T>(matrix, row, row) == 0;
}

struct row_outline {
    double diagonal, largest_link, sum;
    bool adds_to_zero; /* but for the rounding of its assembly */
};

template <class T>
__device__ __forceinline__ row_outline outline_row(const csr_rows &matrix, int64_t row) {
    constexpr double noise = (sizeof(T) == 4 ? 2 : 64) * epsilon<T>;
    double diagonal = 0, largest = 0, sum = 0, magnitudes = 0;
    for_each_entry<T>(matrix, row, [&](int32_t column, double value) {
        diagonal = column == row ? value : diagonal;
        largest = column != row && fabs(value) > largest ? fabs(value) : largest;
        sum += value;
        magnitudes += fabs(value);
    });
    return {diagonal, largest, sum, isfinite(magnitudes) && fabs(sum) <= noise * magnitudes};
}

/* Numbers that are not negative are in the order of their bits. */
__device__ __forceinline__ unsigned long long *bits_at(double *number) {
    return reinterpret_cast<unsigned long long *>(number);
}

/* As in note_fault, the plain read spares most threads the atomic. */
__device__ __forceinline__ void note_greatest(double *greatest, double size) {
    if (!(size <= *static_cast<volatile double *>(greatest)))
        atomicMax(bits_at(greatest), static_cast<unsigned long long>(__double_as_longlong(size)));
}

__device__ __forceinline__ void note_least(double *least, double size) {
    if (size < *static_cast<volatile double *>(least))
        atomicMin(bits_at(least), static_cast<unsigned long long>(__double_as_longlong(size)));
}

} // namespace

#endif
