/* What multigrid learns about a level's rows: their scaling, the candidate and the smoother. */
#ifndef KERNELS_PRECONDITION_MULTIGRID_SURVEY_CUH
#define KERNELS_PRECONDITION_MULTIGRID_SURVEY_CUH

#include "multigrid.h"
#include <kernels/sparse/algebra.cuh>

namespace {

/* A row whose other entries add up to less than this share of its diagonal needs no coarse level.
 */
constexpr double DOMINATED_SHARE = 0.1;

__device__ __forceinline__ bool is_hub(const level_survey &level, int64_t row) {
    return level.matrix.offsets[row + 1] - level.matrix.offsets[row] > level.hub_length;
}

/* Calls visit(column, value) off the diagonal, as if the row's diagonal entry were positive. */
template <class T, class Visit>
__device__ __forceinline__ void for_each_link(const level_survey &level, int64_t row, Visit visit) {
    const double sign = copysign(1.0, level.diagonal[row]);
    for_each_entry<T>(level.matrix, row, [&](int32_t column, double value) {
        if (column != row)
            visit(column, sign * value);
    });
}

template <class T>
__device__ __forceinline__ void multigrid_measure(const survey_arguments &job) {
    const level_survey &level = job.level;
    for_each_index(level.matrix.count, [&](int64_t row) {
        const double entry = find_value<T>(level.matrix, row, row);
        /* An empty row, or a coarse unknown that stands for nothing, gets a mass of 1. */
        const double given = job.finest ? fabs(entry) : level.mass[row];
        const double mass = level.mass[row] = given == 0 ? 1 : given;
        const double sound = fabs(entry) > level.noise * mass ? entry : mass;
        level.diagonal[row] = level.sign ? level.sign * fabs(sound) : sound;
        level.row_factors[row] = copysign(1.0, level.diagonal[row]);
        if (job.candidate_kind == CANDIDATE_UNITS)
            level.candidate[row] = 1 / sqrt(fabs(sound));
        else if (job.candidate_kind == CANDIDATE_SOUGHT)
            level.candidate[row] = job.finest ? 1 / sqrt(mass) : 1;
    });
}

/* How far a row is from having a dominant diagonal, and from symmetry, if each guess about the
 * scaling is undone. Meanwhile the candidate holds the inverse roots of the diagonal. */
template <class T>
__device__ __forceinline__ void judge_row(const survey_arguments &job, int64_t row,
                                          double (&faults)[SCALINGS]) {
    const level_survey &level = job.level;
    const double own = level.candidate[row];
    double sums[3] = {}, skews[3] = {};
    for_each_link<T>(level, row, [&](int32_t column, double value) {
        const double ratio = level.candidate[column] / own;
        sums[0] += fabs(value);
        sums[1] += fabs(value) * ratio;
        sums[2] += fabs(value) * ratio * ratio;
        const bool later = column > row && column < job.first_earlier_ghost;
        const double mirror = level.sign || later ? 0 : find_value<T>(level.matrix, column, row);
        if (mirror == 0 || value == 0)
            return;
        const double skew = log(fabs(value / mirror)), explained = -2 * log(ratio);
        skews[0] += fabs(skew);
        skews[1] += fabs(skew + explained);
        skews[2] += fabs(skew - explained);
    });
    for (double &sum : sums)
        sum = sum > level.mass[row] ? log(sum / level.mass[row]) : 0;
    faults[SCALED_NOWHERE] = sums[0] + skews[0];
    faults[SCALED_BOTH_WAYS] = sums[1] + skews[0];
    faults[SCALED_ROWS] = sums[0] + skews[1];
    faults[SCALED_COLUMNS] = sums[2] + skews[2];
}

/* Constants are the smooth errors of a diffusion, however its coefficient jumps, but not once its
 * unknowns or equations have different units. Then the diagonal tells the units. The rows' faults
 * are added up as integers, whose sum does not depend on the order. */
template <class T>
__device__ __forceinline__ void multigrid_judge_scalings(const survey_arguments &job) {
    constexpr double unit = 1024, most = 1e6;
    unsigned long long totals[SCALINGS] = {};
    for_each_index(job.level.matrix.count, [&](int64_t row) {
        if (is_hub(job.level, row))
            return;
        double faults[SCALINGS];
        judge_row<T>(job, row, faults);
        for (int i = 0; i < SCALINGS; i++)
            totals[i] += unsigned(unit * fmin(faults[i], most));
    });
    for (int i = 0; i < SCALINGS; i++)
        if (totals[i] != 0)
            atomicAdd(job.faults + i, totals[i]);
}

/* Convection skews a matrix too, so a one-sided scaling has to explain most of the faults. */
__device__ __forceinline__ void undo_scaling(const survey_arguments &job) {
    const level_survey &level = job.level;
    int best = job.faults[SCALED_BOTH_WAYS] < job.faults[SCALED_NOWHERE] ? SCALED_BOTH_WAYS
                                                                         : SCALED_NOWHERE;
    const int one_sided =
        job.faults[SCALED_COLUMNS] < job.faults[SCALED_ROWS] ? SCALED_COLUMNS : SCALED_ROWS;
    if (!level.sign && job.faults[one_sided] < job.faults[best] / 2)
        best = one_sided;
    for_each_index(level.matrix.count, [&](int64_t row) {
        if (best != SCALED_BOTH_WAYS && job.candidate_kind == CANDIDATE_SOUGHT)
            level.candidate[row] = best == SCALED_COLUMNS ? 1 / level.mass[row] : 1;
        if (best == one_sided)
            level.row_factors[row] =
                best == SCALED_COLUMNS ? level.diagonal[row] : 1 / level.diagonal[row];
    });
}

/* A damped Jacobi sweep on A v = 0, as a ratio, so that v stays positive. */
template <class T>
__device__ __forceinline__ void multigrid_relax(const survey_arguments &job) {
    constexpr double most_ratio = 3;
    const level_survey &level = job.level;
    for_each_index(level.matrix.count, [&](int64_t row) {
        const double own = level.candidate[row];
        double raising = 0, lowering = fabs(level.diagonal[row]) * own;
        if (is_hub(level, row))
            raising = lowering;
        else
            for_each_link<T>(level, row, [&](int32_t column, double value) {
                const double term = value * level.candidate[column];
                raising -= term < 0 ? term : 0;
                lowering += term > 0 ? term : 0;
            });
        job.relaxed[row] = own * (1 + fmin(raising / lowering, most_ratio)) / 2;
    });
}

/* By Gershgorin's theorem, no eigenvalue of the weights times A is larger than 1. So the smoother
 * needs no estimate of the spectrum, which could fall short and make the cycle indefinite. */
template <class T>
__device__ __forceinline__ void multigrid_weigh(const survey_arguments &job) {
    const level_survey &level = job.level;
    for_each_index(level.matrix.count, [&](int64_t row) {
        double others = 0;
        for_each_link<T>(level, row, [&](int32_t column, double value) {
            others += fabs(value) * level.candidate[column];
        });
        others /= level.candidate[row];
        const double diagonal = level.diagonal[row];
        static_cast<T *>(level.weights)[row] = T(1 / (diagonal + copysign(others, diagonal)));
        level.roles[row] = others < DOMINATED_SHARE * fabs(diagonal) ? ROW_SMOOTHED
                           : is_hub(level, row)                      ? ROW_HUB
                                                                     : ROW_ORDINARY;
    });
}

template <class T>
__device__ __forceinline__ void multigrid_carry_mass(const carry_mass_arguments &job) {
    for_each_index(job.restriction.count, [&](int64_t row) {
        double mass = 0;
        for_each_entry<T>(job.restriction, row, [&](int32_t fine, double value) {
            const double size = job.of_system ? fabs(value) : job.level.candidate[fine];
            mass += fabs(value) * size * job.level.mass[fine];
        });
        job.coarse_mass[row] = mass;
    });
}

} // namespace

SPARSE_KERNELS(multigrid_measure)
SPARSE_KERNELS(multigrid_judge_scalings)
SPARSE_KERNEL(multigrid_undo_scaling, undo_scaling)
SPARSE_KERNELS(multigrid_relax)
SPARSE_KERNELS(multigrid_weigh)
SPARSE_KERNELS(multigrid_carry_mass)

#endif
