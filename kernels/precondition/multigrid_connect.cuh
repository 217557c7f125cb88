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
/* A little over the usual 4/3, since the weights overestimate the spectrum. */
constexpr double PROLONGATION_STEP = 1.5;
/* A link is lopsided if its mirror image differs by this share of it. */
constexpr double LOPSIDED_SHARE = 0.25;

template <class T, class Put>
__device__ __forceinline__ void connect_row(const connect_arguments &job, int32_t row, Put put) {
    const level_survey &level = job.level;
    const auto strength = [&](int32_t column, double value) {
        const double size = value < 0 ? -value : SAME_SIGN_DISCOUNT * value;
        return level.roles[column] == ROW_ORDINARY ? size * level.candidate[column] : 0;
    };
    double strongest = 0;
    for_each_link<T>(level, row, [&](int32_t column, double value) {
        strongest = fmax(strongest, strength(column, value));
    });
    if (strongest == 0)
        return;
    const auto is_strong = [&](int32_t column, double value) {
        return strength(column, value) / strongest >= STRONG_SHARE;
    };
    double lumped = 0;
    for_each_link<T>(level, row, [&](int32_t column, double value) {
        lumped += is_strong(column, value) ? 0 : value * level.candidate[column];
    });
    lumped = fabs(level.diagonal[row]) + lumped / level.candidate[row];
    const double step = PROLONGATION_STEP * fabs(double(static_cast<T *>(level.weights)[row]));
    const double sign = copysign(1.0, level.diagonal[row]);
    for_each_entry<T>(level.matrix, row, [&](int32_t column, double value) {
        if (column == row) {
            put(row, 1 - step * lumped);
        } else if (is_strong(column, sign * value)) {
            put(column, -step * sign * value);
            if (level.sign || job.out.columns)
                return;
            const double own = level.row_factors[row] * value;
            const double mirror =
                level.row_factors[column] * find_value<T>(level.matrix, column, row);
            if (fabs(mirror - own) > LOPSIDED_SHARE * fabs(own))
                note_fault(job.lopsided, row);
        }
    });
}

/* Writes the Jacobi step that smooths the prolongation, with the weak links lumped into the
 * diagonal so that it treats the candidate as A does. Its pattern is the graph to aggregate. */
template <class T>
__device__ __forceinline__ void multigrid_connect(const connect_arguments &job) {
    write_rows<T>(job.out, [&](int64_t row, auto put) {
        if (job.level.roles[row] == ROW_ORDINARY)
            connect_row<T>(job, int32_t(row), put);
        else if (job.level.roles[row] == ROW_HUB)
            put(int32_t(row), 1);
    });
}

} // namespace

SPARSE_KERNELS(multigrid_connect)

#endif
