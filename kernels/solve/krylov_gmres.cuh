/* GMRES, preconditioned on the right. The column's number is in the state, so that one recorded
 * iteration serves for all. Each new vector q = A M p is made orthogonal to the basis by classical
 * Gram-Schmidt, twice: that is as accurate as the modified form, in four launches at any column.
 *
 * Flexible GMRES keeps each M p too, and makes its step of those, so M may change as it goes. */
#ifndef KERNELS_SOLVE_KRYLOV_GMRES_CUH
#define KERNELS_SOLVE_KRYLOV_GMRES_CUH

#include "krylov_vectors.cuh"

namespace {

template <class T>
__device__ __forceinline__ void gmres_extend(const krylov_arguments &job) {
    if (job.state->done)
        return;
    const pack<T> *source = packs<T>(job.state->column == 0 ? job.r : job.q);
    pack<T> *added = basis_vector<T>(job, job.state->column);
    const double factor = 1 / job.state->norm;
    for_each_index(job.packs,
                   [&](int64_t i) { packs<T>(job.p)[i] = added[i] = times(source[i], factor); });
}

template <class T>
__device__ __forceinline__ void gmres_keep(const krylov_arguments &job) {
    if (job.state->done)
        return;
    pack<T> *kept = basis_vector<T>(job, job.state->column);
    for_each_index(job.packs, [&](int64_t i) { kept[i] = packs<T>(job.z)[i]; });
}

template <class T>
__device__ __forceinline__ void gmres_project(const krylov_arguments &job) {
    constexpr int TOGETHER = 6; /* basis vectors for each reading of q */
    if (job.state->done)
        return;
    const int count = job.state->column + 1;
    for (int first = 0; first < count; first += TOGETHER) {
        double products[TOGETHER] = {};
        for_each_index(job.packs, [&](int64_t i) {
            const pack<T> q = packs<T>(job.q)[i];
            /* The last vector stands in for those past it, so that no load waits for a branch. */
            for (int k = 0; k < TOGETHER; k++)
                products[k] += dot(q, basis_vector<T>(job, min(first + k, count - 1))[i]);
        });
        for (int k = 0; k < TOGETHER; k++)
            if (first + k < count)
                contribute(job, first + k, products[k]);
    }
    conclude(job, count, [&](krylov_state &state, const double *sums) {
        double *column = job.small.triangle + state.column * job.small.height;
        for (int k = 0; k < count; k++) {
            job.small.weights[k] = -sums[k];
            column[k] = job.again ? column[k] + sums[k] : sums[k];
        }
    });
}

template <class T>
__device__ __forceinline__ pack<T> add_combination(const krylov_arguments &job, int count,
                                                   int64_t i, pack<T> sum) {
    for (int k = 0; k < count; k++)
        sum = plus(sum, T(job.small.weights[k]), basis_vector<T>(job, k)[i]);
    return sum;
}

/* Takes the new column, whose entry under the diagonal is `below`, into the triangle by Givens
 * rotations. One that the earlier columns span is left out, since x would follow its noise. */
template <class T>
__device__ __forceinline__ void add_column(const least_squares &small, krylov_state &state,
                                           double below) {
    const int last = state.column;
    double *column = small.triangle + last * small.height;
    double lower = column[0], largest = 0;
    for (int k = 0; k < last; k++) {
        const double cosine = small.cosines[k], sine = small.sines[k], next = column[k + 1];
        column[k] = cosine * lower + sine * next;
        lower = cosine * next - sine * lower;
        largest = fmax(largest, fabs(column[k]));
    }
    const double diagonal = hypot(lower, below);
    if (!isfinite(diagonal) || diagonal <= epsilon<T> * largest) {
        state.done = CYCLE_BROKE_DOWN;
        return;
    }
    const double remaining = last == 0 ? state.estimate : small.right_side[last];
    column[last] = diagonal;
    small.cosines[last] = lower / diagonal;
    small.sines[last] = below / diagonal;
    small.right_side[last] = remaining * small.cosines[last];
    small.right_side[last + 1] = -remaining * small.sines[last];
    state.column++;
    state.norm = below;
    count_iteration(state, fabs(small.right_side[last + 1]));
}

template <class T>
__device__ __forceinline__ void gmres_subtract(const krylov_arguments &job) {
    if (job.state->done)
        return;
    const int count = job.state->column + 1;
    double squares = 0;
    for_each_index(job.packs, [&](int64_t i) {
        const pack<T> q = packs<T>(job.q)[i] = add_combination(job, count, i, packs<T>(job.q)[i]);
        squares += dot(q, q);
    });
    if (!job.again)
        return;
    contribute(job, 0, squares);
    conclude(job, 1, [&](krylov_state &state, const double *sums) {
        add_column<T>(job.small, state, sqrt(sums[0]));
    });
}

/* For one thread, at the cycle's end. */
__device__ __forceinline__ void solve_triangle(const krylov_arguments &job) {
    if (threadIdx.x != 0)
        return;
    const least_squares &small = job.small;
    const int count = job.state->column;
    for (int row = count - 1; row >= 0; row--) {
        double rest = small.right_side[row];
        for (int k = row + 1; k < count; k++)
            rest -= small.triangle[k * small.height + row] * small.weights[k];
        small.weights[row] = rest / small.triangle[row * small.height + row];
    }
    job.state->alpha = 1;
}

template <class T>
__device__ __forceinline__ void gmres_combine(const krylov_arguments &job) {
    const int count = job.state->column;
    for_each_index(job.packs, [&](int64_t i) {
        packs<T>(job.p)[i] = add_combination(job, count, i, pack<T>{});
    });
}

} // namespace

SPARSE_KERNELS(gmres_extend)
SPARSE_KERNELS(gmres_keep)
SPARSE_KERNELS(gmres_project)
SPARSE_KERNELS(gmres_subtract)
SPARSE_KERNEL(gmres_solve_triangle, solve_triangle)
SPARSE_KERNELS(gmres_combine)

#endif
