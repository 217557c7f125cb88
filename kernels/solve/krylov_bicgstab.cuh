/* BiCGStab, preconditioned on the right. An iteration turns p, steps along z = M p, and then steps
 * along z = M r as far as lowers the residual most. x and r agree after either step, so a cycle may
 * end at any point. */
#ifndef KERNELS_SOLVE_KRYLOV_BICGSTAB_CUH
#define KERNELS_SOLVE_KRYLOV_BICGSTAB_CUH

#include "krylov_vectors.cuh"

namespace {

/* Whether the product of two vectors with these norms is no more than its own rounding error. */
template <class T>
__device__ __forceinline__ bool is_noise(double product, double norm, double other_norm) {
    return !(fabs(product) > epsilon<T> * norm * other_norm);
}

template <class T>
__device__ __forceinline__ void bicgstab_turn(const krylov_arguments &job) {
    if (job.state->done)
        return;
    const T beta = T(job.state->beta), omega = T(job.state->omega);
    const bool first = is_first_of_cycle(*job.state);
    for_each_index(job.packs, [&](int64_t i) {
        const pack<T> r = packs<T>(job.r)[i];
        if (first)
            packs<T>(job.p)[i] = packs<T>(job.shadow)[i] = r;
        else
            packs<T>(job.p)[i] =
                plus(r, beta, plus(packs<T>(job.p)[i], -omega, packs<T>(job.q)[i]));
    });
}

/* Sets out = A z, and contributes its products with `other` and with itself. A product that has to
 * be adjusted, or is an operator's or over ranks, is there already. */
template <class T>
__device__ __forceinline__ void multiply_and_weigh(const krylov_arguments &job, void *out,
                                                   const void *other) {
    double product = 0, squares = 0;
    if (!job.matrix.offsets)
        for_each_index(job.packs, [&](int64_t i) {
            const pack<T> made = packs<T>(out)[i];
            product += dot(packs<T>(other)[i], made);
            squares += dot(made, made);
        });
    else
        for_each_product(job.matrix, static_cast<const T *>(job.z), [&](int64_t row, T sum) {
            product += double(static_cast<const T *>(other)[row]) * double(sum);
            squares += double(sum) * double(sum);
            static_cast<T *>(out)[row] = sum;
        });
    contribute(job, 0, product);
    contribute(job, 1, squares);
}

template <class T>
__device__ __forceinline__ void bicgstab_find_alpha(const krylov_arguments &job) {
    if (job.state->done)
        return;
    multiply_and_weigh<T>(job, job.q, job.shadow);
    conclude(job, 2, [](krylov_state &state, const double *sums) {
        state.alpha = state.rho / sums[0];
        if (is_noise<T>(sums[0], state.norm, sqrt(sums[1])) ||
            !is_usable_step<T>(state, state.alpha))
            state.done = CYCLE_BROKE_DOWN;
    });
}

template <class T>
__device__ __forceinline__ void bicgstab_find_omega(const krylov_arguments &job) {
    if (job.state->done)
        return;
    multiply_and_weigh<T>(job, job.t, job.r);
    conclude(job, 2, [](krylov_state &state, const double *sums) {
        state.omega = sums[0] / sums[1];
        if (!is_usable_step<T>(state, state.omega) && count_iteration(state, state.estimate))
            state.done = CYCLE_BROKE_DOWN;
    });
}

/* Steps along z, whose product with the matrix is `image`. z may be r. Contributes the new
 * residual's products with itself and, if `Shadow`, with the shadow residual. */
template <class T, bool Shadow>
__device__ __forceinline__ void take_step(const krylov_arguments &job, double length,
                                          const void *image) {
    const T step = T(length * job.state->cycle.scale), fall = T(-length);
    double squares = 0, rho = 0;
    for_each_index(job.packs, [&](int64_t i) {
        const pack<T> x = plus(packs<T>(job.x)[i], step, packs<T>(job.z)[i]);
        const pack<T> r = plus(packs<T>(job.r)[i], fall, packs<T>(image)[i]);
        squares += dot(r, r);
        if (Shadow)
            rho += dot(r, packs<T>(job.shadow)[i]);
        packs<T>(job.x)[i] = x;
        packs<T>(job.r)[i] = r;
    });
    contribute(job, 0, squares);
    if (Shadow)
        contribute(job, 1, rho);
}

template <class T>
__device__ __forceinline__ void bicgstab_step_alpha(const krylov_arguments &job) {
    if (job.state->done)
        return;
    take_step<T, false>(job, job.state->alpha, job.q);
    conclude(job, 1, [](krylov_state &state, const double *sums) {
        state.estimate = sqrt(sums[0]);
        if (state.estimate <= state.cycle.goal)
            count_iteration(state, state.estimate);
    });
}

template <class T>
__device__ __forceinline__ void bicgstab_step_omega(const krylov_arguments &job) {
    if (job.state->done)
        return;
    take_step<T, true>(job, job.state->omega, job.t);
    conclude(job, 2, [](krylov_state &state, const double *sums) {
        if (!count_iteration(state, sqrt(sums[0])))
            return;
        state.beta = sums[1] / state.rho * (state.alpha / state.omega);
        state.rho = sums[1];
        if (is_noise<T>(state.rho, state.norm, state.estimate) || !isfinite(T(state.beta)))
            state.done = CYCLE_BROKE_DOWN;
    });
}

} // namespace

SPARSE_KERNELS(bicgstab_turn)
SPARSE_KERNELS(bicgstab_find_alpha)
SPARSE_KERNELS(bicgstab_step_alpha)
SPARSE_KERNELS(bicgstab_find_omega)
SPARSE_KERNELS(bicgstab_step_omega)

#endif
