/* The product of a sparse matrix and a vector, for kernels that fuse it with more work:
 *
 *     template <class T>
 *     __device__ __forceinline__ void residual(const residual_arguments &job) {
 *         for_each_product(job.matrix, (const T *)job.x, [&](int64_t row, T sum) {
 *             ((T *)job.r)[row] = ((const T *)job.b)[row] - sum;
 *         });
 *     }
 *     SPARSE_KERNELS(residual)
 *
 * Launch such a kernel with csr_launch. It must not write to x. */
#ifndef KERNELS_SPARSE_CSR_CUH
#define KERNELS_SPARSE_CSR_CUH

#include "grid.cuh"

namespace {

/* The last segment takes what is left over. */
__device__ __forceinline__ unsigned count_segments(unsigned length) {
    return length < CSR_SEGMENT_ENTRIES ? 1 : length / CSR_SEGMENT_ENTRIES;
}

__device__ __forceinline__ bool is_long(const csr_rows &matrix, unsigned length) {
    return length > 1u << (CSR_LONG_BITS + matrix.lane_bits);
}

__device__ __forceinline__ double &segment_sum(const csr_rows &matrix, unsigned begin) {
    return matrix.segment_sums[begin >> (CSR_LONG_BITS + matrix.lane_bits)];
}

/* A whole warp calls this. */
__device__ __forceinline__ double sum_long_row(const csr_rows &matrix, unsigned begin,
                                               unsigned end) {
    double sum = 0;
    for (unsigned i = threadIdx.x % WARP; i < count_segments(end - begin); i += WARP)
        sum += segment_sum(matrix, begin + i * CSR_SEGMENT_ENTRIES);
    return warp_sum(sum);
}

#ifdef GSH_CPU_BUILTIN

/* Calls finish(row, sum) once for each row, with the row's product with x, worked out as a Sum. */
template <class T, class Sum = T, class Finish>
inline void for_each_product(const csr_rows &given, const T *x, Finish finish) {
    constexpr int64_t AHEAD = 384; /* entries */
    const csr_rows matrix = given;
    const T *values = static_cast<const T *>(matrix.values);
    for_each_index(matrix.count, [&](int64_t row) {
        const int64_t begin = matrix.offsets[row], end = matrix.offsets[row + 1];
        /* Left to the processor's own prefetching, short rows take over half as long again. */
        __builtin_prefetch(values + begin + AHEAD);
        __builtin_prefetch(matrix.columns + begin + AHEAD);
        Sum sum = 0;
        if (__builtin_expect(is_long(matrix, unsigned(end - begin)), 0))
            sum = Sum(sum_long_row(matrix, unsigned(begin), unsigned(end)));
        else
            for (int64_t at = begin; at < end; at++)
                sum += Sum(values[at]) * Sum(x[matrix.columns[at]]);
        finish(row, sum);
    });
}

#else

constexpr unsigned CHUNK_ENTRIES = WARP * CSR_LANE_ENTRIES;

/* The warp multiplies `count` entries from `first` on, or a chunk of them. The matrix is read once
 * and marked so, which leaves the cache to the vectors. */
template <class T, class Sum>
__device__ __forceinline__ void multiply_chunk(const csr_rows &matrix, const T *x, unsigned first,
                                               unsigned count, Sum (&terms)[CSR_LANE_ENTRIES]) {
    const unsigned lane = threadIdx.x % WARP;
    const int32_t *columns = matrix.columns + (first + lane);
    const T *values = static_cast<const T *>(matrix.values) + (first + lane);
    int32_t column[CSR_LANE_ENTRIES];
    T value[CSR_LANE_ENTRIES], factor[CSR_LANE_ENTRIES];
#pragma unroll
    for (unsigned i = 0; i < CSR_LANE_ENTRIES; i++)
        column[i] = i * WARP + lane < count ? __ldcs(columns + i * WARP) : 0;
#pragma unroll
    for (unsigned i = 0; i < CSR_LANE_ENTRIES; i++)
        value[i] = i * WARP + lane < count ? __ldcs(values + i * WARP) : 0;
    /* Without these barriers the compiler puts the first uses among the loads, and the warp waits
     * for memory after every few of them. */
    __syncwarp();
#pragma unroll
    for (unsigned i = 0; i < CSR_LANE_ENTRIES; i++)
        factor[i] = i * WARP + lane < count ? __ldg(x + column[i]) : 0;
    __syncwarp();
#pragma unroll
    for (unsigned i = 0; i < CSR_LANE_ENTRIES; i++)
        terms[i] = Sum(value[i]) * Sum(factor[i]);
}

struct entry_range {
    unsigned begin, end;
};

/* The warp reads the entries of `all` in order, whatever rows they are in, and passes the terms
 * through shared memory to the lanes of their rows. Gives this lane's part of row `own`. */
template <class T, class Sum>
__device__ __forceinline__ Sum sum_short_rows(const csr_rows &matrix, const T *x, entry_range all,
                                              entry_range own) {
    __shared__ Sum chunks[SPARSE_THREADS / WARP][CHUNK_ENTRIES];
    Sum *chunk = chunks[threadIdx.x / WARP];
    const unsigned lanes = 1u << matrix.lane_bits;
    Sum sum = 0;
    for (unsigned first = all.begin; first < all.end; first += CHUNK_ENTRIES) {
        Sum terms[CSR_LANE_ENTRIES];
        multiply_chunk(matrix, x, first, all.end - first, terms);
#pragma unroll
        for (unsigned i = 0; i < CSR_LANE_ENTRIES; i++)
            chunk[i * WARP + threadIdx.x % WARP] = terms[i];
        __syncwarp();
        const unsigned end = min(min(own.end, all.end), first + CHUNK_ENTRIES);
#pragma unroll 1
        for (unsigned at = max(own.begin, first) + (threadIdx.x & (lanes - 1)); at < end;
             at += lanes)
            sum += chunk[at - first];
        __syncwarp();
    }
    return sum;
}

/* The warp's rows are consecutive. The first lane of each gets its sum. */
template <class T, class Sum>
__device__ __forceinline__ Sum sum_rows(const csr_rows &matrix, const T *x, entry_range own) {
    const unsigned lane = threadIdx.x % WARP, lanes = 1u << matrix.lane_bits;
    unsigned long_rows =
        __ballot_sync(ALL_LANES, (lane & (lanes - 1)) == 0 && is_long(matrix, own.end - own.begin));
    unsigned begin = __shfl_sync(ALL_LANES, own.begin, 0);
    Sum sum = 0;
    for (;; long_rows &= long_rows - 1) {
        const unsigned owner = long_rows ? __ffs(int(long_rows)) - 1 : WARP - 1;
        const unsigned end = __shfl_sync(ALL_LANES, long_rows ? own.begin : own.end, owner);
        sum += sum_short_rows<T, Sum>(matrix, x, {begin, end}, own);
        if (!long_rows)
            break;
        begin = __shfl_sync(ALL_LANES, own.end, owner);
        const double whole = sum_long_row(matrix, end, begin);
        if (lane == owner)
            sum = Sum(whole);
    }
    for (unsigned distance = lanes / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(ALL_LANES, sum, distance);
    return sum;
}

template <class T, class Sum = T, class Finish>
__device__ __forceinline__ void for_each_product(const csr_rows &matrix, const T *x,
                                                 Finish finish) {
    const unsigned count = matrix.count, step = gridDim.x * SPARSE_THREADS >> matrix.lane_bits;
    const auto entries_of = [&](unsigned row) {
        return entry_range{unsigned(__ldg(matrix.offsets + min(row, count))),
                           unsigned(__ldg(matrix.offsets + min(row + 1, count)))};
    };
    unsigned row = (blockIdx.x * SPARSE_THREADS + threadIdx.x) >> matrix.lane_bits;
    /* Asked for one round ahead, so that the entries' loads need not wait for it. */
    entry_range next = entries_of(row);
    for (; row - (threadIdx.x % WARP >> matrix.lane_bits) < count; row += step) {
        const entry_range own = next;
        next = entries_of(row + step);
        const Sum sum = sum_rows<T, Sum>(matrix, x, own);
        if (row < count && (threadIdx.x & ((1u << matrix.lane_bits) - 1)) == 0)
            finish(int64_t(row), sum);
    }
}

#endif

} // namespace

#endif
