/* Reading a sparse matrix entry by entry, and writing a new one row by row. */
#ifndef KERNELS_SPARSE_ALGEBRA_CUH
#define KERNELS_SPARSE_ALGEBRA_CUH

#include "algebra.h"
#include "grid.cuh"

/* Before a loop whose unrolling would cost more build time than it saves. */
#ifdef GSH_CPU_BUILTIN
#define ROLLED
#else
#define ROLLED _Pragma("unroll 1")
#endif

namespace {

/* Sorts after every real column. */
constexpr int32_t NO_COLUMN = INT32_MAX;

template <class T>
__device__ __forceinline__ double value_at(const csr_rows &matrix, int64_t entry) {
    return static_cast<const T *>(matrix.values)[entry];
}

/* Zero if it is not stored. */
template <class T>
__device__ __forceinline__ double find_value(const csr_rows &matrix, int64_t row, int64_t column) {
    const int64_t end = matrix.offsets[row + 1];
    const int64_t at = lower_bound(matrix.columns, matrix.offsets[row], end, column);
    return at < end && matrix.columns[at] == column ? value_at<T>(matrix, at) : 0;
}

/* Calls visit(column, value) for each entry of a row, in order. */
template <class T, class Visit>
__device__ __forceinline__ void for_each_entry(const csr_rows &matrix, int64_t row, Visit visit) {
    for (int32_t at = matrix.offsets[row], end = matrix.offsets[row + 1]; at < end; at++)
        visit(matrix.columns[at], value_at<T>(matrix, at));
}

/* Calls write(row, put) for each row, which calls put(column, value) for ascending columns. It is
 * compiled once to count and once to store, so that counting works out no values. */
template <class T, class Write>
__device__ __forceinline__ void write_rows(const csr_target &out, Write write) {
    for_each_index(out.count, [&](int64_t row) {
        if (!out.columns) {
            int32_t length = 0;
            write(row, [&](int32_t, double) { length++; });
            out.offsets[row] = length;
            return;
        }
        int32_t at = out.offsets[row];
        write(row, [&](int32_t column, double value) {
            out.columns[at] = column;
            static_cast<T *>(out.values)[at++] = T(value);
        });
    });
}

/* As write_rows, with no values: a row calls put(column). */
template <class Write>
__device__ __forceinline__ void write_pattern(const csr_target &out, Write write) {
    for_each_index(out.count, [&](int64_t row) {
        int32_t at = out.columns ? out.offsets[row] : 0;
        write(row, [&](int32_t column) {
            if (out.columns)
                out.columns[at] = column;
            at++;
        });
        if (!out.columns)
            out.offsets[row] = at;
    });
}

/* The sums for a few entries of a known pattern, from `first` up to at most `end`. */
template <int32_t ENTRIES>
struct register_tile {
    static constexpr int32_t WIDTH = ENTRIES;
    int32_t first, count;
    int32_t columns[WIDTH];
    double sums[WIDTH];

    __device__ __forceinline__ register_tile(const csr_target &out, int32_t first, int32_t end)
        : first(first), count(end - first < WIDTH ? end - first : WIDTH) {
        for (int32_t i = 0; i < WIDTH; i++) {
            columns[i] = out.columns[first + min(i, count - 1)];
            sums[i] = 0;
        }
    }

    __device__ __forceinline__ int32_t last_column() const {
        return columns[WIDTH - 1];
    }

    /* Does nothing for a column that is not the tile's. */
    __device__ __forceinline__ void add(int32_t column, double term) {
        for (int32_t i = 0; i < WIDTH; i++)
            sums[i] += columns[i] == column ? term : 0;
    }

    template <class T>
    __device__ __forceinline__ void store(const csr_target &out) const {
        for (int32_t i = 0; i < WIDTH; i++)
            if (i < count)
                static_cast<T *>(out.values)[first + i] = T(sums[i]);
    }
};

} // namespace

#endif
