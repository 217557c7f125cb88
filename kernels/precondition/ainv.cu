/* The set-up of the factored sparse approximate inverse. */
#include "ainv.h"

#include "ainv_weigh.cuh"
#include <kernels/sparse/algebra.cuh>

namespace {

/* A symmetric matrix may keep the column of a boundary row. In the pattern, that column would
 * spread other rows' residuals into an unknown that is already exact. */
template <class T>
__device__ __forceinline__ void ainv_drop_lone_rows(const ainv_lone_arguments &job) {
    const csr_rows &a = job.matrix;
    for_each_index(a.count, [&](int64_t row) {
        for (int32_t at = a.offsets[row]; at < a.offsets[row + 1]; at++)
            if (a.columns[at] != row && value_at<T>(a, at) != 0)
                return;
        static_cast<T *>(job.inverse_diagonal)[row] = 0;
    });
}

/* Calls visit(column, size) for each column below `row` at which the matrix or its transpose is
 * not zero, in order. */
template <class T, class Visit>
__device__ __forceinline__ void for_each_earlier(const ainv_pattern_arguments &job, int64_t row,
                                                 Visit visit) {
    const csr_rows &a = job.matrix, &b = job.transposed;
    const T *inverse = static_cast<const T *>(job.inverse_diagonal);
    if (inverse[row] == 0)
        return;
    /* The diagonal is now known to be stored in both, so neither cursor leaves its row. */
    for (int32_t in_a = a.offsets[row], in_b = b.offsets[row];;) {
        const int32_t column = min(a.columns[in_a], b.columns[in_b]);
        if (column == row)
            return;
        double size = 0;
        if (a.columns[in_a] == column)
            size += fabs(value_at<T>(a, in_a++));
        if (b.columns[in_b] == column)
            size += fabs(value_at<T>(b, in_b++));
        if (size > 0 && inverse[column] != 0)
            visit(column, size);
    }
}

/* Adds an entry at the end of a full row if it is larger than the smallest, which then leaves.
 * Gives the size that was smallest. */
template <class T>
__device__ __forceinline__ T displace(int32_t *columns, T *sizes, int32_t column, T size) {
    constexpr int32_t last = AINV_MAX_WIDTH - 2;
    int32_t smallest = 0;
    for (int32_t i = 1; i <= last; i++)
        smallest = sizes[i] < sizes[smallest] ? i : smallest;
    const T least = sizes[smallest];
    if (size <= least)
        return least;
    for (int32_t i = smallest; i < last; i++) {
        columns[i] = columns[i + 1];
        sizes[i] = sizes[i + 1];
    }
    columns[last] = column;
    sizes[last] = size;
    return least;
}

/* A long row keeps the entries that are largest once the diagonal is scaled to one. */
template <class T>
__device__ __forceinline__ void ainv_pattern(const ainv_pattern_arguments &job) {
    const T *inverse = static_cast<const T *>(job.inverse_diagonal);
    write_rows<T>(job.out, [&](int64_t row, auto put) {
        int32_t seen = 0;
        T too_small = 0; /* spares one thread a search for each entry of a dense row */
        for_each_earlier<T>(job, row, [&](int32_t column, double size) {
            const T scaled = T(size * sqrt(fabs(double(inverse[column]))));
            if (++seen < AINV_MAX_WIDTH) {
                put(column, scaled);
            } else if (job.out.columns && scaled > too_small) {
                const int32_t begin = job.out.offsets[row];
                too_small = displace(job.out.columns + begin,
                                     static_cast<T *>(job.out.values) + begin, column, scaled);
            }
        });
        put(int32_t(row), 0);
    });
}

__device__ __forceinline__ void measure_width(const ainv_width_arguments &job) {
    int32_t widest = 0;
    for_each_index(job.pattern.count, [&](int64_t row) {
        widest = max(widest, job.pattern.offsets[row + 1] - job.pattern.offsets[row]);
    });
    atomicMax(job.widest, widest);
}

/* The rows and columns of the matrix that one row of the pattern names. */
struct local_system {
    double *cells;
    int32_t size;

    __device__ __forceinline__ double &operator()(int32_t row, int32_t column) const {
        return cells[(row * size + column) * int32_t(WARP)];
    }
};

/* Factors it in place as L U, with ones on L's diagonal. Gives the first pivot that is no use, as a
 * share of its diagonal entry, or else 1. */
template <class T>
__device__ __forceinline__ double decompose(const ainv_factor_arguments &job, const int32_t *names,
                                            local_system a) {
    for (int32_t i = 0; i < a.size; i++) {
        for (int32_t j = 0; j < a.size; j++)
            a(i, j) = find_value<T>(job.matrix, names[i], names[j]);
        if (job.weights)
            a(i, i) *= job.weights[names[i]];
        const double diagonal = a(i, i);
        for (int32_t k = 0; k < i; k++) {
            const double multiple = a(i, k) /= a(k, k);
            for (int32_t j = k + 1; j < a.size; j++)
                a(i, j) -= multiple * a(k, j);
        }
        const double share = a(i, i) / diagonal;
        if (!((job.upper ? fabs(share) : share) > job.noise))
            return share;
    }
    return 1;
}

/* With G the last row of L's inverse and H the last column of U's, the local system's inverse is
 * H G plus that of the system without its last row and column. So this row adds H G to M. */
template <class T>
__device__ __forceinline__ void factor_row(const ainv_factor_arguments &job, int64_t row,
                                           double *cells) {
    const int32_t begin = job.pattern.offsets[row];
    const local_system a = {cells, job.pattern.offsets[row + 1] - begin};
    const int32_t last = a.size - 1;
    const double share = decompose<T>(job, job.pattern.columns + begin, a);
    if (share == 1) {
        for (int32_t k = last - 1; k >= 0; k--) {
            double lower = a(last, k), upper = a(k, last);
            for (int32_t j = k + 1; j < last; j++) {
                lower += a(last, j) * a(j, k);
                upper += a(k, j) * a(j, last);
            }
            a(last, k) = -lower;
            a(k, last) = -upper / a(k, k);
        }
    } else {
        /* The local system is singular, or needs pivoting: the row does as Jacobi does. */
        if (!job.upper && share < -sqrt(job.noise))
            note_fault(job.indefinite, row);
        for (int32_t k = 0; k < last; k++)
            a(last, k) = a(k, last) = 0;
        a(last, last) = find_value<T>(job.matrix, row, row);
    }
    const double pivot = a(last, last); /* zero only for an empty row */
    const double scale = pivot == 0 ? 0 : 1 / sqrt(fabs(pivot)), sign = copysign(1.0, pivot);
    a(last, last) = 1;
    for (int32_t k = 0; k <= last; k++) {
        static_cast<T *>(job.lower)[begin + k] = T(a(last, k) * scale);
        if (job.upper)
            static_cast<T *>(job.upper)[begin + k] = T(a(k, last) * scale * sign);
    }
}

/* A thread uses the same scratch for all its rows, so that it stays in cache. A warp's is
 * interleaved. */
template <class T>
__device__ __forceinline__ void ainv_factor(const ainv_factor_arguments &job) {
    const int64_t thread = WARP == 1 ? blockIdx.x : blockIdx.x * SPARSE_THREADS + threadIdx.x;
    const int64_t lane = thread % WARP;
    double *cells = job.scratch + (thread - lane) * job.width * job.width + lane;
    for_each_index(job.pattern.count, [&](int64_t row) { factor_row<T>(job, row, cells); });
}

} // namespace

SPARSE_KERNELS(ainv_drop_lone_rows)
SPARSE_KERNELS(ainv_pattern)
SPARSE_KERNELS(ainv_find_ends)
SPARSE_KERNELS(ainv_weigh)
SPARSE_KERNEL(ainv_measure_width, measure_width)
SPARSE_KERNELS(ainv_factor)
