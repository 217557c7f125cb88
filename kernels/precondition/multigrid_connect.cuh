/* The strong links between a level's rows, along which smooth errors change little. */
#ifndef KERNELS_PRECONDITION_MULTIGRID_CONNECT_CUH
#define KERNELS_PRECONDITION_MULTIGRID_CONNECT_CUH

#include "multigrid_survey.cuh"

namespace {

/* A link is strong from this share of its row's strongest. Above a quarter, so that the diagonal
 * links of stretched bilinear elements are weak. */
constexpr double STRONG_SHARE = 0.3;
/* Smooth errors need not be alike across an entry of the diagonal's sign, so it counts for less. */
constexpr double SAME_SIGN_DISCOUNT = 0.1;
/* A link is lopsided if its mirror image differs by this share of it. */
constexpr double LOPSIDED_SHARE = 0.25;

/* `value` is as for_each_link gives it. */
__device__ __forceinline__ double link_strength(const level_survey &level, int32_t column,
                                                double value) {
    const double size = value < 0 ? -value : SAME_SIGN_DISCOUNT * value;
    return level.roles[column] == ROW_ORDINARY ? size * level.candidate[column] : 0;
}

template <class T>
__device__ __forceinline__ double strongest_link(const level_survey &level, int64_t row) {
    double strongest = 0;
    for_each_link<T>(level, row, [&](int32_t column, double value) {
        strongest = fmax(strongest, link_strength(level, column, value));
    });
    return strongest;
}

template <class T, class Put>
__device__ __forceinline__ void connect_row(const connect_arguments &job, int32_t row, Put put) {
    const level_survey &level = job.level;
    const double strongest = strongest_link<T>(level, row);
    if (strongest == 0)
        return;
    const double sign = copysign(1.0, level.diagonal[row]);
    put(row);
    for_each_link<T>(level, row, [&](int32_t column, double value) {
        if (link_strength(level, column, value) / strongest < STRONG_SHARE)
            return;
        put(column);
        if (level.sign)
            return;
        const double own = level.row_factors[row] * sign * value;
        const double mirror = level.row_factors[column] * find_value<T>(level.matrix, column, row);
        if (fabs(mirror - own) > LOPSIDED_SHARE * fabs(own))
            note_fault(job.lopsided, row);
    });
}

/* Writes the graph to aggregate. A row with a link stores its diagonal, so there is room. */
template <class T>
__device__ __forceinline__ void multigrid_connect(const connect_arguments &job) {
    for_each_index(job.links.count, [&](int64_t row) {
        int32_t at = job.links.offsets[row];
        const auto put = [&](int32_t column) { job.links.columns[at++] = column; };
        if (job.level.roles[row] == ROW_ORDINARY)
            connect_row<T>(job, int32_t(row), put);
        else if (job.level.roles[row] == ROW_HUB)
            put(int32_t(row));
        job.links.ends[row] = at;
    });
}

} // namespace

SPARSE_KERNELS(multigrid_connect)

#endif
