/* What the Krylov methods share: vectors in packs, sums over a launch, and the end of an iteration.
 */
#ifndef KERNELS_SOLVE_KRYLOV_VECTORS_CUH
#define KERNELS_SOLVE_KRYLOV_VECTORS_CUH

#include "krylov.h"
#include "regions.cuh"
#include <kernels/sparse/csr.cuh>

namespace {

/* One load's worth. With less, a GPU's threads would not keep its memory busy. */
template <class T>
struct alignas(16) pack {
    static constexpr int size = 16 / sizeof(T);
    T at[size];
};

template <class T>
__device__ __forceinline__ pack<T> *packs(const void *vector) {
    return static_cast<pack<T> *>(const_cast<void *>(vector));
}

template <class T>
__device__ __forceinline__ pack<T> *basis_vector(const krylov_arguments &job, int64_t index) {
    return packs<T>(job.basis) + index * job.basis_step;
}

/* a + factor b */
template <class T>
__device__ __forceinline__ pack<T> plus(pack<T> a, T factor, pack<T> b) {
    for (int i = 0; i < a.size; i++)
        a.at[i] += factor * b.at[i];
    return a;
}

template <class T>
__device__ __forceinline__ pack<T> times(pack<T> a, pack<T> b) {
    for (int i = 0; i < a.size; i++)
        a.at[i] *= b.at[i];
    return a;
}

/* For a factor that may be outside T's range. */
template <class T>
__device__ __forceinline__ pack<T> times(pack<T> a, double factor) {
    for (int i = 0; i < a.size; i++)
        a.at[i] = T(a.at[i] * factor);
    return a;
}

template <class T>
__device__ __forceinline__ double dot(pack<T> a, pack<T> b) {
    double sum = double(a.at[0]) * double(b.at[0]);
    for (int i = 1; i < a.size; i++)
        sum += double(a.at[i]) * double(b.at[i]);
    return sum;
}

#ifdef GSH_CPU_BUILTIN

constexpr unsigned WARPS = 1;

inline double block_sum(double value) {
    return value;
}

inline bool block_any(bool value) {
    return value;
}

#else

constexpr unsigned WARPS = SPARSE_THREADS / WARP;

/* The first thread gets the sum. */
__device__ __forceinline__ double block_sum(double value) {
    __shared__ double sums[WARPS];
    value = warp_sum(value);
    if (threadIdx.x % WARP == 0)
        sums[threadIdx.x / WARP] = value;
    __syncthreads();
    for (unsigned warp = 1; threadIdx.x == 0 && warp < WARPS; warp++)
        value += sums[warp];
    __syncthreads();
    return value;
}

/* A barrier too. */
__device__ __forceinline__ bool block_any(bool value) {
    return __syncthreads_or(value);
}

#endif

/* Every thread gives its part of each of the launch's sums, and then calls conclude. */
__device__ __forceinline__ void contribute(const krylov_arguments &job, int64_t sum, double part) {
    part = block_sum(part);
    if (threadIdx.x == 0)
        job.partial_sums[sum * gridDim.x + blockIdx.x] = part;
}

__device__ __forceinline__ bool is_last_to_arrive(krylov_state *state) {
    __threadfence();
    const bool last = atomicInc(&state->arrivals, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
    return last;
}

/* The order does not depend on which block does this. */
__device__ __forceinline__ void add_blocks(const krylov_arguments &job, int64_t count) {
    constexpr unsigned LOADS = 6; /* that wait for memory together */
    for (int64_t sum = threadIdx.x / WARP; sum < count; sum += WARPS) {
        const double *parts = job.partial_sums + sum * gridDim.x;
        double total = 0;
        for (unsigned first = threadIdx.x % WARP; first < gridDim.x; first += LOADS * WARP)
            for (unsigned i = 0; i < LOADS; i++)
                total += first + i * WARP < gridDim.x ? __ldcg(parts + first + i * WARP) : 0;
        total = warp_sum(total);
        if (threadIdx.x % WARP == 0)
            (job.mail ? job.mail->values : job.sums)[sum] = total;
    }
}

/* A sum that waits for the next would cost a cycle that is about to end a preconditioner's work. */
__device__ __forceinline__ bool is_near_end(const krylov_state &state) {
    return state.estimate <= 30 * state.cycle.goal || state.iterations + 1 >= state.cycle.limit;
}

/* The last block to finish adds up `count` sums. One of its threads calls decide(state, sums), and
 * may write the state: no other still reads it. */
template <class Decide>
__device__ __forceinline__ void conclude(const krylov_arguments &job, int64_t count,
                                         Decide decide) {
    if (!block_any(threadIdx.x == 0 && is_last_to_arrive(job.state)))
        return;
    if (job.reads_mail)
        for_each_index(count, [&](int64_t sum) { job.sums[sum] = job.mail->values[sum]; });
    else
        add_blocks(job, count);
    block_any(false);
    if (threadIdx.x != 0)
        return;
    if (job.mail && !job.reads_mail) {
        job.mail->count = count;
        job.mail->urgent = is_near_end(*job.state);
    } else {
        decide(*job.state, static_cast<const double *>(job.sums));
    }
}

__device__ __forceinline__ bool is_first_of_cycle(const krylov_state &state) {
    return state.iterations == state.cycle.start;
}

/* Gives whether the cycle goes on. */
__device__ __forceinline__ bool count_iteration(krylov_state &state, double estimate,
                                                bool other_goals_met = true) {
    const krylov_cycle &cycle = state.cycle;
    const int64_t iterations = state.iterations + 1;
    const bool met = estimate <= (other_goals_met ? cycle.goal : cycle.enough);
    const int32_t done = !isfinite(estimate)         ? CYCLE_BROKE_DOWN
                         : met                       ? CYCLE_MET_GOAL
                         : iterations == cycle.limit ? CYCLE_MET_LIMIT
                                                     : CYCLE_RUNNING;
    state.iterations = iterations;
    state.history[iterations % HISTORY_RING] = state.estimate = estimate;
    state.done = done;
    return done == CYCLE_RUNNING;
}

/* A method for symmetric matrices that often `strays` from orthogonality, while the residual hardly
 * falls, would creep on for ever. */
__device__ __forceinline__ void watch_for_straying(krylov_state &state, bool strays) {
    constexpr int64_t MOST_STRAYS = 40;
    const bool gained = state.estimate < 0.8 * state.least_estimate;
    state.strays = gained ? 0 : state.strays + strays;
    if (gained)
        state.least_estimate = state.estimate;
    if (state.strays == MOST_STRAYS)
        state.done = CYCLE_ASTRAY;
}

/* Whether the vectors, and x, can take a step of this length. */
template <class T>
__device__ __forceinline__ bool is_usable_step(const krylov_state &state, double step) {
    return step != 0 && isfinite(T(step)) && isfinite(T(step * state.cycle.scale));
}

} // namespace

#endif
