/* The true residual, and how large it is. */
#ifndef KERNELS_SOLVE_KRYLOV_MEASURE_CUH
#define KERNELS_SOLVE_KRYLOV_MEASURE_CUH

#include "krylov_vectors.cuh"

namespace {

/* A 2-norm of numbers of any size: the squares of huge and of tiny ones have sums of their own. */
struct norm_sums {
    static constexpr double EDGE = 0x1p300, SHIFT = 0x1p600;
    double tiny = 0, ordinary = 0, huge = 0;

    __device__ __forceinline__ void add(double value) {
        if (fabs(value) < 1 / EDGE)
            tiny += (value * SHIFT) * (value * SHIFT);
        else if (fabs(value) > EDGE)
            huge += (value * (1 / SHIFT)) * (value * (1 / SHIFT));
        else
            ordinary += value * value;
    }

    __device__ __forceinline__ void hand_in(const krylov_arguments &job, int64_t norm) const {
        contribute(job, norm * NORM_SUMS, tiny);
        contribute(job, norm * NORM_SUMS + 1, ordinary);
        contribute(job, norm * NORM_SUMS + 2, huge);
    }

    static __device__ __forceinline__ double total(const double *sums, int64_t norm) {
        sums += norm * NORM_SUMS;
        return hypot(hypot(sqrt(sums[0]) / SHIFT, sqrt(sums[1])), sqrt(sums[2]) * SHIFT);
    }
};

/* r = b - A x. In double, so that a float32 residual is not lost in its own rounding. */
template <class T>
__device__ __forceinline__ void krylov_residual(const krylov_arguments &job) {
    norm_sums plain;
    const auto finish = [&](int64_t row, double sum) {
        const T r = T(static_cast<const T *>(job.b)[row] - sum);
        static_cast<T *>(job.r)[row] = r;
        plain.add(r);
    };
    if (job.matrix.offsets)
        for_each_product<T, double>(job.matrix, static_cast<const T *>(job.x), finish);
    else
        for_each_index(job.matrix.count,
                       [&](int64_t row) { finish(row, static_cast<const T *>(job.r)[row]); });
    plain.hand_in(job, NORM_PLAIN);
    conclude(job, NORM_SUMS, [](krylov_state &state, const double *sums) {
        state.norms[NORM_PLAIN] = norm_sums::total(sums, NORM_PLAIN);
    });
}

/* The part of a row's residual that no x can remove. The regions' sums are of the same vector. */
template <class T>
__device__ __forceinline__ double unreachable_part(const krylov_arguments &job, int64_t row,
                                                   double residual) {
    if (job.skips_empty_rows && residual != 0 && is_empty<T>(job.matrix, row))
        return residual;
    return job.regions.count ? regional_mean<T>(job.matrix, job.regions, row) : 0;
}

/* The norms of z less its unreachable part, and that part's. */
template <class T>
__device__ __forceinline__ void krylov_assess(const krylov_arguments &job) {
    norm_sums norms[NORMS + 1];
    for_each_index(job.matrix.count, [&](int64_t row) {
        const double whole = static_cast<const T *>(job.z)[row];
        const double unreachable = unreachable_part<T>(job, row, whole), rest = whole - unreachable;
        const double weight = job.weights ? fabs(static_cast<const T *>(job.weights)[row]) : 0;
        norms[NORM_PLAIN].add(rest);
        norms[NORM_SCALED].add(rest * weight);
        norms[NORM_HALF_SCALED].add(rest * sqrt(weight));
        norms[NORMS].add(unreachable);
    });
    for (int norm = 0; norm <= NORMS; norm++)
        norms[norm].hand_in(job, norm);
    conclude(job, MOST_SUMS, [](krylov_state &state, const double *sums) {
        for (int norm = 0; norm < NORMS; norm++)
            state.norms[norm] = norm_sums::total(sums, norm);
        state.unreachable = norm_sums::total(sums, NORMS);
        state.rounding.backward_error = 0;
    });
}

/* The backward error is Oettli and Prager's: the least share by which the entries of A and b must
 * change to make x exact. This follows krylov_assess of r. */
template <class T>
__device__ __forceinline__ void krylov_find_rounding(const rounding_arguments &given) {
    const krylov_arguments &job = given.job;
    const T *x = static_cast<const T *>(job.x);
    double greatest = 0, work = 0, missed_work = 0, work_terms = 0;
    for_each_index(job.matrix.count, [&](int64_t row) {
        const double b = static_cast<const T *>(job.b)[row];
        const double whole = static_cast<const T *>(job.r)[row];
        const double rest = whole - unreachable_part<T>(job, row, whole), residual = fabs(rest);
        const double weight = job.weights ? fabs(static_cast<const T *>(job.weights)[row]) : 0;
        double terms = fabs(b);
        for_each_entry<T>(job.matrix, row,
                          [&](int32_t column, double value) { terms += fabs(value * x[column]); });
        work += x[row] * ((b - whole) / given.b_norm);
        missed_work += x[row] * (rest / given.b_norm);
        work_terms += fabs(x[row] * (terms / given.b_norm));
        if ((residual > given.negligible || residual * weight > given.negligible_scaled) &&
            residual > greatest * terms)
            greatest = residual / terms;
    });
    note_greatest(&job.state->rounding.backward_error, greatest);
    contribute(job, 0, work);
    contribute(job, 1, missed_work);
    contribute(job, 2, work_terms);
    conclude(job, 3, [](krylov_state &state, const double *sums) {
        state.rounding.work = sums[0];
        state.rounding.missed_work = sums[1];
        state.rounding.work_terms = sums[2];
    });
}

} // namespace

SPARSE_KERNELS(krylov_residual)
SPARSE_KERNELS(krylov_assess)
SPARSE_KERNELS(krylov_find_rounding)

#endif
