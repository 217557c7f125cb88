/* Sparse matrices: their assembly, and their products with a vector, also over ranks. */
#include "sparse.h"

#include "assemble.cuh"
#include "csr.cuh"
#include "halo.cuh"

namespace {

/* The list's order varies from run to run, but no sum depends on it. */
__device__ __forceinline__ void list_segments(const list_segments_arguments &job) {
    for_each_index(job.matrix.count, [&](int64_t row) {
        const int32_t begin = job.matrix.offsets[row], end = job.matrix.offsets[row + 1];
        if (!is_long(job.matrix, end - begin))
            return;
        const int32_t count = int32_t(count_segments(end - begin));
        const int32_t first = atomicAdd(job.count, count);
        for (int32_t i = 0; job.segments && i < count; i++) {
            const int32_t start = begin + i * CSR_SEGMENT_ENTRIES;
            job.segments[first + i] = {start, i + 1 == count ? end : start + CSR_SEGMENT_ENTRIES};
        }
    });
}

template <class T>
__device__ __forceinline__ void csr_sum_segments(const sum_segments_arguments &job) {
    if (is_set(job.done))
        return;
    const T *x = static_cast<const T *>(job.x);
    for_each_warp(job.count, [&](int64_t index) {
        const unsigned begin = job.segments[index].begin, end = job.segments[index].end;
        double sum = 0;
#ifdef GSH_CPU_BUILTIN
        for (unsigned at = begin; at < end; at++)
            sum += double(static_cast<const T *>(job.matrix.values)[at]) *
                   double(x[job.matrix.columns[at]]);
#else
        for (unsigned first = begin; first < end; first += CHUNK_ENTRIES) {
            double terms[CSR_LANE_ENTRIES];
            multiply_chunk(job.matrix, x, first, end - first, terms);
            for (const double term : terms)
                sum += term;
        }
#endif
        sum = warp_sum(sum);
        if (threadIdx.x % WARP == 0)
            segment_sum(job.matrix, begin) = sum;
    });
}

template <class T>
__device__ __forceinline__ void csr_multiply(const multiply_arguments &job) {
    if (is_set(job.product.done))
        return;
    const T alpha = T(job.product.alpha), beta = T(job.product.beta);
    const T *z = static_cast<const T *>(job.product.z);
    T *y = static_cast<T *>(job.product.y);
    for_each_product(job.matrix, static_cast<const T *>(job.product.x), [&](int64_t row, T sum) {
        y[row] = z ? alpha * sum + beta * z[row] : alpha * sum;
    });
}

template <class T>
__device__ __forceinline__ void jacobi_apply(const scale_rows_arguments &job) {
    if (is_set(job.done))
        return;
    const T *factors = static_cast<const T *>(job.factors), *r = static_cast<const T *>(job.r);
    T *z = static_cast<T *>(job.z);
    for_each_index(job.count, [&](int64_t i) { z[i] = factors[i] * r[i]; });
}

} // namespace

SPARSE_KERNEL(csr_list_segments, list_segments)
SPARSE_KERNELS(csr_sum_segments)
SPARSE_KERNELS(csr_multiply)
SPARSE_KERNELS(jacobi_apply)
