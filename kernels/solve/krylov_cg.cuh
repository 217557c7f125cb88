/* Conjugate gradients. An iteration is three kernels: turn, multiply and update. x takes each step
 * an iteration late, when p is being read anyway, and krylov_correct adds the last.
 *
 * With no preconditioner z is r, and with a diagonal it is made from r when needed. With any other,
 * an iteration begins by applying it, and cg_weigh. */
#ifndef KERNELS_SOLVE_KRYLOV_CG_CUH
#define KERNELS_SOLVE_KRYLOV_CG_CUH

#include "krylov_vectors.cuh"

namespace {

template <class T>
__device__ __forceinline__ pack<T> preconditioned(const krylov_arguments &job, int64_t i,
                                                  pack<T> z) {
    return job.diagonal ? times(z, packs<T>(job.diagonal)[i]) : z;
}

/* Ends the cycle unless a quadratic form's value has the sign that it had so far. */
__device__ __forceinline__ bool check_sign(krylov_state &state, double value, double sign) {
    if (!isfinite(value))
        state.done = CYCLE_BROKE_DOWN;
    else if (value * sign <= 0)
        state.done = CYCLE_INDEFINITE;
    return isfinite(value) && value * sign > 0;
}

/* The preconditioner may be definite in either sign. Rho never exceeds an earlier value by more
 * than the condition number, so past MOST_GROWTH the matrix is as good as singular. */
template <class T>
__device__ __forceinline__ void choose_turn(krylov_state &state, double rho) {
    constexpr double MOST_GROWTH = sizeof(T) == 4 ? 1e7 : 1e14;
    const bool first = is_first_of_cycle(state);
    if (!check_sign(state, rho, copysign(1.0, first ? rho : state.rho)))
        return;
    state.least_rho = first ? fabs(rho) : fmin(state.least_rho, fabs(rho));
    if (fabs(rho) > MOST_GROWTH * state.least_rho)
        state.done = CYCLE_DIVERGED;
    state.beta = first ? 0 : rho / state.rho;
    state.rho = rho;
}

template <class T>
__device__ __forceinline__ void cg_weigh(const krylov_arguments &job) {
    if (job.state->done)
        return;
    double rho = 0;
    for_each_index(job.packs, [&](int64_t i) {
        rho += dot(packs<T>(job.r)[i], preconditioned(job, i, packs<T>(job.z)[i]));
    });
    contribute(job, 0, rho);
    conclude(job, 1,
             [](krylov_state &state, const double *sums) { choose_turn<T>(state, sums[0]); });
}

template <class T>
__device__ __forceinline__ void cg_turn(const krylov_arguments &job) {
    const T step = T(job.state->alpha * job.state->cycle.scale), beta = T(job.state->beta);
    if (job.state->done)
        return;
    for_each_index(job.packs, [&](int64_t i) {
        const pack<T> x = packs<T>(job.x)[i], p = packs<T>(job.p)[i];
        const pack<T> z = preconditioned(job, i, packs<T>(job.z)[i]);
        packs<T>(job.x)[i] = plus(x, step, p);
        packs<T>(job.p)[i] = plus(z, beta, p);
    });
}

template <class T>
__device__ __forceinline__ void cg_multiply(const krylov_arguments &job) {
    if (job.state->done)
        return;
    const T *p = static_cast<const T *>(job.p);
    T *q = static_cast<T *>(job.q);
    double curvature = 0;
    if (job.matrix.offsets)
        for_each_product(job.matrix, p, [&](int64_t row, T sum) {
            curvature += double(__ldg(p + row)) * double(sum);
            q[row] = sum;
        });
    else
        for_each_index(job.packs,
                       [&](int64_t i) { curvature += dot(packs<T>(p)[i], packs<T>(q)[i]); });
    contribute(job, 0, curvature);
    conclude(job, 1, [&](krylov_state &state, const double *sums) {
        const double alpha = state.rho / sums[0];
        const bool usable = is_usable_step<T>(state, alpha);
        /* An operator's sign is that of the last curvature, which had rho's sign times alpha's. */
        const double last =
            is_first_of_cycle(state) ? sums[0] : state.alpha * copysign(1.0, state.rho);
        const bool definite = check_sign(state, sums[0], job.sign ? job.sign : copysign(1.0, last));
        if (definite && !usable)
            state.done = CYCLE_BROKE_DOWN;
        state.alpha = definite && usable ? alpha : 0;
    });
}

template <class T>
__device__ __forceinline__ void cg_update(const krylov_arguments &job) {
    const T alpha = T(job.state->alpha);
    if (job.state->done)
        return;
    double squares = 0, rho = 0;
    for_each_index(job.packs, [&](int64_t i) {
        const pack<T> before = packs<T>(job.r)[i], q = packs<T>(job.q)[i];
        const pack<T> diagonal = job.diagonal ? packs<T>(job.diagonal)[i] : pack<T>{};
        const pack<T> r = packs<T>(job.r)[i] = plus(before, -alpha, q);
        squares += dot(r, r);
        if (job.diagonal)
            rho += dot(r, times(r, diagonal));
    });
    contribute(job, 0, squares);
    if (job.diagonal)
        contribute(job, 1, rho);
    conclude(job, job.diagonal ? 2 : 1, [&](krylov_state &state, const double *sums) {
        if (count_iteration(state, sqrt(sums[0])) && job.z == job.r)
            choose_turn<T>(state, sums[job.diagonal ? 1 : 0]);
    });
}

/* cg_update for a matrix that is unsymmetric, or whose rows have weights. It follows every norm,
 * since a new start for the sake of one would throw away what CG has learned. */
template <class T>
__device__ __forceinline__ void cg_update_watching(const krylov_arguments &job) {
    enum { RHO = NORMS, OVERLAP, SUMS };
    static_assert(int(SUMS) <= int(MOST_WAITING), "over ranks, these go with the next sum");
    const T alpha = T(job.state->alpha);
    const double *units = job.state->cycle.units;
    const double plain_unit = units[NORM_PLAIN], scaled_unit = units[NORM_SCALED];
    const double half_scaled_unit = units[NORM_HALF_SCALED] * units[NORM_HALF_SCALED];
    if (job.state->done)
        return;
    double parts[SUMS] = {};
    for_each_index(job.packs, [&](int64_t i) {
        const pack<T> before = packs<T>(job.r)[i], q = packs<T>(job.q)[i];
        const pack<T> weights = job.weights ? packs<T>(job.weights)[i] : pack<T>{};
        const pack<T> r = plus(before, -alpha, q);
        if (job.unsymmetric)
            parts[OVERLAP] += dot(r, preconditioned(job, i, packs<T>(job.z)[i]));
        parts[RHO] += dot(r, preconditioned(job, i, r));
        packs<T>(job.r)[i] = r;
        for (int k = 0; k < r.size; k++) {
            const double value = r.at[k], weighted = value * weights.at[k];
            const double plain = value * plain_unit, scaled = weighted * scaled_unit;
            parts[NORM_PLAIN] += plain * plain;
            parts[NORM_SCALED] += scaled * scaled;
            parts[NORM_HALF_SCALED] += fabs(value * half_scaled_unit * weighted);
        }
    });
    for (int sum = 0; sum < SUMS; sum++)
        contribute(job, sum, parts[sum]);
    conclude(job, SUMS, [&](krylov_state &state, const double *sums) {
        const double *goals = state.cycle.goals;
        const bool met = sqrt(sums[NORM_SCALED]) <= goals[NORM_SCALED] &&
                         sqrt(sums[NORM_HALF_SCALED]) <= goals[NORM_HALF_SCALED];
        if (!count_iteration(state, sqrt(sums[NORM_PLAIN]) / plain_unit, met))
            return;
        /* With a symmetric matrix each residual is orthogonal to the last z. */
        watch_for_straying(state, fabs(sums[OVERLAP] / state.rho) > 0.25);
        if (job.z == job.r)
            choose_turn<T>(state, sums[RHO]);
    });
}

} // namespace

SPARSE_KERNELS(cg_weigh)
SPARSE_KERNELS(cg_turn)
SPARSE_KERNELS(cg_multiply)
SPARSE_KERNELS(cg_update)
SPARSE_KERNELS(cg_update_watching)

#endif
