/* Weights for the diagonal of an unsymmetric matrix, before its approximate inverse is factored.
 *
 * Where convection outweighs the diagonal, so do the factors' other entries, and along the flow
 * their condition then grows exponentially. A heavier diagonal prevents that. The weights come from
 * ratios that no scaling of rows or columns changes, and are 1 for an M-matrix. */
#ifndef KERNELS_PRECONDITION_AINV_WEIGH_CUH
#define KERNELS_PRECONDITION_AINV_WEIGH_CUH

#include "ainv.h"
#include <kernels/sparse/algebra.cuh>

namespace {

/* Central differences need 0.71 in one dimension. More only weakens the preconditioner. */
constexpr double SKEW_SHARE = 0.8;

/* Short rows with the same columns form a dense block, which the factors invert as it is. */
__device__ __forceinline__ bool share_a_block(const csr_rows &a, int64_t row, int64_t other) {
    const int32_t begin = a.offsets[row], length = a.offsets[row + 1] - begin;
    const int32_t others_begin = a.offsets[other];
    if (length > AINV_MAX_WIDTH || a.offsets[other + 1] - others_begin != length)
        return false;
    for (int32_t i = 0; i < length; i++)
        if (a.columns[begin + i] != a.columns[others_begin + i])
            return false;
    return true;
}

/* Calls visit(column, strength) for the links whose two directions have opposite signs, as central
 * differences give. */
template <class T, class Visit>
__device__ __forceinline__ void for_each_skew_link(const ainv_weigh_arguments &job, int64_t row,
                                                   Visit visit) {
    const T *inverse = static_cast<const T *>(job.inverse_diagonal);
    for_each_entry<T>(job.matrix, row, [&](int32_t column, double value) {
        const double back = find_value<T>(job.matrix, column, row) * inverse[column];
        const double round_trip = value * inverse[row] * back;
        if (round_trip < 0 && !share_a_block(job.matrix, row, column))
            visit(column, sqrt(-round_trip));
    });
}

template <class T>
__device__ __forceinline__ void ainv_find_ends(const ainv_weigh_arguments &job) {
    for_each_index(job.matrix.count, [&](int64_t row) {
        bool leads_on = false;
        for_each_skew_link<T>(job, row, [&](int32_t column, double) { leads_on |= column > row; });
        job.ends_chains[row] = !leads_on;
    });
}

/* The growth needs a chain of skew links through ascending rows. A saddle point's links between
 * velocity and pressure are skew too, but all end in a block of pressures, whose Schur complement
 * the plain factors find. A flow whose cells are in no order has only scattered ends. */
__device__ __forceinline__ bool is_in_closing_block(const ainv_weigh_arguments &job, int64_t row) {
    constexpr int64_t LEAST_ROWS = 16;
    int64_t begin = row, end = row;
    while (end < job.matrix.count && end - begin < LEAST_ROWS && job.ends_chains[end])
        end++;
    while (end > row && begin > 0 && end - begin < LEAST_ROWS && job.ends_chains[begin - 1])
        begin--;
    return end - begin == LEAST_ROWS;
}

template <class T>
__device__ __forceinline__ double measure_skew(const ainv_weigh_arguments &job, int64_t row) {
    double sum = 0;
    for_each_skew_link<T>(job, row, [&](int32_t column, double strength) {
        sum += is_in_closing_block(job, column > row ? column : row) ? 0 : strength;
    });
    return sum;
}

/* From 0 to 1: how nearly a direct link cancels a detour by way of a third row. */
__device__ __forceinline__ double cancellation(double direct, double detour) {
    const double ratio = direct == 0 ? 0 : detour / direct;
    return ratio > 0 ? 2 / (sqrt(ratio) + 1 / sqrt(ratio)) : 0;
}

/* The most that links cancel in one direction and not in the other, as in upwind differences of
 * higher order. */
template <class T>
__device__ __forceinline__ double measure_overshoot(const ainv_weigh_arguments &job, int64_t row) {
    const T *inverse = static_cast<const T *>(job.inverse_diagonal);
    const auto a = [&](int64_t i, int64_t j) { return find_value<T>(job.matrix, i, j); };
    const int32_t begin = job.pattern.offsets[row], diagonal = job.pattern.offsets[row + 1] - 1;
    double most = 0;
    for (int32_t by = begin; by < diagonal; by++) {
        const int32_t via = job.pattern.columns[by];
        if (share_a_block(job.matrix, row, via))
            continue;
        const double out = a(row, via), in = a(via, row) * inverse[via];
        for (int32_t to = begin; to < diagonal; to++) {
            const int32_t end = job.pattern.columns[to];
            if (end == via)
                continue;
            const double there = out * (a(via, end) * inverse[via]), back = a(end, via) * in;
            if (there != 0 || back != 0)
                most = fmax(
                    most, fabs(cancellation(a(row, end), there) - cancellation(a(end, row), back)));
        }
    }
    return most;
}

template <class T>
__device__ __forceinline__ void ainv_weigh(const ainv_weigh_arguments &job) {
    for_each_index(job.matrix.count, [&](int64_t row) {
        const double excess =
            fmax(SKEW_SHARE * measure_skew<T>(job, row), measure_overshoot<T>(job, row));
        job.weights[row] = hypot(1.0, excess);
    });
}

} // namespace

#endif
