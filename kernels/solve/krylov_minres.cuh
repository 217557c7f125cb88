/* MINRES. Lanczos's recurrence makes vectors u that are orthonormal in M's inner product, and
 * p = M u. Rotations keep its tridiagonal matrix factored, and x steps along directions that each
 * need the last two. The basis holds two u and two directions, and each new one replaces the older.
 *
 * The rotations give only the residual's norm in M's product, which is not what a tolerance bounds.
 * So r has a recurrence too, and that holds even if the matrix or M is not symmetric. */
#ifndef KERNELS_SOLVE_KRYLOV_MINRES_CUH
#define KERNELS_SOLVE_KRYLOV_MINRES_CUH

#include "krylov_vectors.cuh"

namespace {

enum { NEWER, OLDER };

template <class T>
__device__ __forceinline__ pack<T> *lanczos_vector(const krylov_arguments &job, int age) {
    return basis_vector<T>(job, (job.state->column + age) % 2);
}

template <class T>
__device__ __forceinline__ pack<T> *direction(const krylov_arguments &job, int age) {
    return basis_vector<T>(job, 2 + (job.state->column + age) % 2);
}

/* The preconditioner may be definite in either sign. */
__device__ __forceinline__ void start_recurrence(krylov_state &state, double square) {
    minres_state &own = state.minres = {};
    own.sign = copysign(1.0, square);
    own.remaining = state.norm = sqrt(fabs(square));
    own.cosine = -1;
    own.pivots[NEWER] = own.pivots[OLDER] = 1;
    state.beta = 0;
    if (!isfinite(square) || square == 0)
        state.done = square == 0 ? CYCLE_INDEFINITE : CYCLE_BROKE_DOWN;
}

/* Gives the new direction's length. It is p, of length 1, and a part of the two before it. */
__device__ __forceinline__ double measure_direction(minres_state &own) {
    const double newer = own.turns[NEWER], older = own.turns[OLDER];
    const double with_newer = newer * own.squares[NEWER] + older * own.product;
    const double with_older = newer * own.product + older * own.squares[OLDER];
    own.squares[OLDER] = own.squares[NEWER];
    own.squares[NEWER] = 1 + fabs(newer * with_newer + older * with_older);
    own.product = with_newer;
    return sqrt(own.squares[NEWER]);
}

/* Takes in the column (beta, alpha, below), and chooses the step. A direction that the matrix takes
 * to rounding is a null vector, along which x would grow for no gain. */
template <class T>
__device__ __forceinline__ void rotate(krylov_state &state, double below) {
    constexpr double LEAST_IMAGE = 4 * epsilon<T>;
    minres_state &own = state.minres;
    const double above = own.cosine * own.carried + own.sine * state.alpha;
    const double lower = own.sine * own.carried - own.cosine * state.alpha;
    const double pivot = hypot(lower, below);
    own.turns[NEWER] = -above / own.pivots[NEWER];
    own.turns[OLDER] = -own.topmost / own.pivots[OLDER];
    own.topmost = own.sine * below;
    own.carried = -own.cosine * below;
    own.pivots[OLDER] = own.pivots[NEWER];
    own.pivots[NEWER] = pivot;
    own.cosine = lower / pivot;
    own.sine = below / pivot;
    own.step = own.cosine * own.remaining / pivot;
    own.remaining *= own.sine;
    own.largest = fmax(own.largest, fmax(fabs(state.alpha), below));
    state.norm = state.beta = below;
    if (pivot <= LEAST_IMAGE * own.largest * measure_direction(own))
        state.done = CYCLE_DIVERGED;
    else if (own.step != 0 && !is_usable_step<T>(state, own.step))
        state.done = CYCLE_BROKE_DOWN;
}

/* Finds alpha. Taking the older vector out of q first keeps the new one nearer to orthogonal. */
template <class T>
__device__ __forceinline__ void minres_project(const krylov_arguments &job) {
    if (job.state->done)
        return;
    const pack<T> *older = lanczos_vector<T>(job, OLDER);
    const T beta = T(job.state->beta);
    double alpha = 0;
    for_each_index(job.packs, [&](int64_t i) {
        const pack<T> p = packs<T>(job.p)[i], q = plus(packs<T>(job.q)[i], -beta, older[i]);
        packs<T>(job.q)[i] = q;
        alpha += dot(p, q);
    });
    contribute(job, 0, alpha);
    conclude(job, 1, [](krylov_state &state, const double *sums) { state.alpha = sums[0]; });
}

template <class T>
__device__ __forceinline__ void minres_subtract(const krylov_arguments &job) {
    if (job.state->done)
        return;
    const pack<T> *newer = lanczos_vector<T>(job, NEWER);
    const T alpha = T(job.state->alpha);
    for_each_index(job.packs, [&](int64_t i) {
        packs<T>(job.q)[i] = plus(packs<T>(job.q)[i], -alpha, newer[i]);
    });
}

/* z is M q, and q is r itself at the opening of a cycle. */
template <class T>
__device__ __forceinline__ void minres_weigh(const krylov_arguments &job) {
    if (job.state->done)
        return;
    const bool opening = job.q == job.r;
    const pack<T> *older = opening ? packs<T>(job.q) : lanczos_vector<T>(job, OLDER);
    double square = 0, overlap = 0;
    for_each_index(job.packs, [&](int64_t i) {
        const pack<T> z = packs<T>(job.z)[i];
        square += dot(z, packs<T>(job.q)[i]);
        overlap += dot(z, older[i]);
    });
    contribute(job, 0, square);
    contribute(job, 1, overlap);
    conclude(job, 2, [&](krylov_state &state, const double *sums) {
        const double definite = sums[0] * state.minres.sign;
        if (opening)
            start_recurrence(state, sums[0]);
        else if (!isfinite(definite) || definite < 0)
            state.done = isfinite(definite) ? CYCLE_INDEFINITE : CYCLE_BROKE_DOWN;
        else
            rotate<T>(state, sqrt(definite));
        state.minres.overlap = sums[1] / state.norm;
    });
}

template <class T>
__device__ __forceinline__ void minres_start(const krylov_arguments &job) {
    if (job.state->done)
        return;
    const double inverse = 1 / job.state->norm, sign = job.state->minres.sign;
    for_each_index(job.packs, [&](int64_t i) {
        packs<T>(job.p)[i] = times(packs<T>(job.z)[i], sign * inverse);
        basis_vector<T>(job, 0)[i] = times(packs<T>(job.r)[i], inverse);
        for (int k = 1; k < MINRES_VECTORS; k++)
            basis_vector<T>(job, k)[i] = pack<T>{};
    });
}

/* Makes the new direction from p and moves x along it. The next p is z times `factor`. */
template <class T>
__device__ __forceinline__ void step_along_direction(const krylov_arguments &job, double factor) {
    const minres_state &own = job.state->minres;
    const T newer_turn = T(own.turns[NEWER]), older_turn = T(own.turns[OLDER]);
    const T step = T(own.step * job.state->cycle.scale);
    const pack<T> *newer = direction<T>(job, NEWER);
    pack<T> *older = direction<T>(job, OLDER);
    for_each_index(job.packs, [&](int64_t i) {
        const pack<T> p = packs<T>(job.p)[i], z = packs<T>(job.z)[i], x = packs<T>(job.x)[i];
        const pack<T> way = older[i] = plus(plus(p, newer_turn, newer[i]), older_turn, older[i]);
        packs<T>(job.p)[i] = times(z, factor);
        packs<T>(job.x)[i] = plus(x, step, way);
    });
}

/* Steps, and makes q the next u. */
template <class T>
__device__ __forceinline__ void minres_update(const krylov_arguments &job) {
    /* Between vectors that a symmetric matrix and M leave orthogonal but for rounding. */
    constexpr double MOST_OVERLAP = 1e-3;
    if (job.state->done)
        return;
    const minres_state &own = job.state->minres;
    const double inverse = job.state->norm > 0 ? 1 / job.state->norm : 0;
    step_along_direction<T>(job, own.sign * inverse);
    const T step = T(own.step);
    const double kept = own.sine * own.sine, scaled_unit = job.state->cycle.units[NORM_SCALED];
    pack<T> *next = lanczos_vector<T>(job, OLDER);
    double plain = 0, scaled = 0;
    for_each_index(job.packs, [&](int64_t i) {
        const pack<T> q = packs<T>(job.q)[i];
        const pack<T> weights = job.weights ? packs<T>(job.weights)[i] : pack<T>{};
        const pack<T> r = packs<T>(job.r)[i] = plus(times(packs<T>(job.r)[i], kept), -step, q);
        next[i] = times(q, inverse);
        plain += dot(r, r);
        for (int k = 0; k < r.size; k++) {
            const double value = double(r.at[k]) * weights.at[k] * scaled_unit;
            scaled += value * value;
        }
    });
    contribute(job, NORM_PLAIN, plain);
    contribute(job, NORM_SCALED, scaled);
    conclude(job, 2, [](krylov_state &state, const double *sums) {
        const bool met = sqrt(sums[NORM_SCALED]) <= state.cycle.goals[NORM_SCALED];
        state.column = 1 - state.column;
        if (!count_iteration(state, sqrt(sums[NORM_PLAIN]), met))
            return;
        /* A residual is left, so q is not zero, though M gives it no length. */
        if (state.norm == 0)
            state.done = CYCLE_INDEFINITE;
        watch_for_straying(state, fabs(state.minres.overlap) > MOST_OVERLAP);
    });
}

} // namespace

SPARSE_KERNELS(minres_start)
SPARSE_KERNELS(minres_project)
SPARSE_KERNELS(minres_subtract)
SPARSE_KERNELS(minres_weigh)
SPARSE_KERNELS(minres_update)

#endif
