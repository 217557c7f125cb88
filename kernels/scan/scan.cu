/* Differences, and the first and last steps of reductions. */
#include "scan.h"

#include "scan_fold.cuh"
#include "scan_pack.cuh"

#include <gpushim/view.h>
#include <kernels/covers.h>

/* For loops over a few leftover elements, whose unrolling would only slow the build. */
#ifdef GSH_CPU
#define ROLLED
#else
#define ROLLED _Pragma("unroll 1")
#endif

namespace {

/* Element i of the result is source[i + Ahead] - source[i + Ahead - 1]. */
template <class T, int Ahead>
__device__ __forceinline__ void subtract_tile(const difference_arguments &job, int64_t first) {
    using run = pack<T, DIFFERENCE_PACK_BYTES>;
    constexpr int step = DIFFERENCE_THREADS * run::size;
    const T *source = static_cast<const T *>(job.source) + first;
    T *target = static_cast<T *>(job.target) + first;
    run values[DIFFERENCE_PACKS];
    T neighbours[DIFFERENCE_PACKS];
    /* All loads come before any store, so that they are in flight together. */
    for (int k = 0; k < DIFFERENCE_PACKS; k++) {
        values[k].load(source + k * step, is_word_aligned(job.source));
        neighbours[k] = source[k * step + (Ahead ? run::size : -1)];
    }
    for (int k = 0; k < DIFFERENCE_PACKS; k++) {
        const T *at = values[k].at;
        run result;
        for (int i = 1; i < run::size; i++)
            result.at[i - Ahead] = T(at[i] - at[i - 1]);
        if constexpr (Ahead)
            result.at[run::size - 1] = T(neighbours[k] - at[run::size - 1]);
        else
            result.at[0] = T(at[0] - neighbours[k]);
        result.store(target + k * step, is_word_aligned(job.target));
    }
}

template <class T>
__device__ __forceinline__ void subtract(const difference_arguments &job) {
    constexpr int size = DIFFERENCE_PACK_BYTES / sizeof(T);
    constexpr int tile = DIFFERENCE_THREADS * DIFFERENCE_PACKS * size;
    const int64_t start = int64_t(blockIdx.x) * tile;
    if (start > 0 && start + tile <= job.count) {
        const int64_t first = start + threadIdx.x * size;
        return job.keeps_first ? subtract_tile<T, 0>(job, first) : subtract_tile<T, 1>(job, first);
    }
    const T *source = static_cast<const T *>(job.source);
    const int64_t end = start + tile < job.count ? start + tile : job.count;
    ROLLED
    for (int64_t i = start + threadIdx.x; i < end; i += DIFFERENCE_THREADS) {
        const int64_t at = i + !job.keeps_first;
        static_cast<T *>(job.target)[i] = at == 0 ? source[0] : T(source[at] - source[at - 1]);
    }
}

/* Which elements meet, and in what order, depends on their indices and never on their address. */
template <template <class> class Fold, class T>
__device__ __forceinline__ void fold_share(const fold_arguments &job, int64_t thread) {
    using fold = Fold<T>;
    using run = pack<T, FOLD_PACK_BYTES>;
    /* Several chains of operations, so that none waits for the one before. */
    constexpr int lanes = 4;
    const T *source = static_cast<const T *>(job.source);
    const T *other = fold::has_other ? static_cast<const T *>(job.other) : source;
    const bool aligned = is_word_aligned(source) && is_word_aligned(other);
    const int64_t packs = job.count / run::size, first = thread * job.thread_step;
    const int64_t last = first + job.depth * job.pack_step, end = last < packs ? last : packs;
    typename fold::state states[lanes];
    for (int lane = 0; lane < lanes; lane++)
        states[lane] = fold::start(source[0]);
    for (int64_t index = first; index < end; index += job.pack_step) {
        run x, y;
        x.load(source + index * run::size, aligned);
        if constexpr (fold::has_other)
            y.load(other + index * run::size, aligned);
        for (int i = 0; i < run::size; i += lanes)
            for (int lane = 0; lane < lanes; lane++)
                fold::add(states[lane], x.at[i + lane], (fold::has_other ? y : x).at[i + lane]);
    }
    fold::join(states[0], states[1]);
    fold::join(states[2], states[3]);
    fold::join(states[0], states[2]);
    ROLLED
    for (int64_t i = packs * run::size + thread; i < job.count; i += job.threads)
        fold::add(states[0], source[i], other[i]);
    fold::put(states[0], job.partials, thread, job.plane_step);
}

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

/* Calls `work` with a number of that type. A bool is a byte. */
template <class Work>
__device__ __forceinline__ void with_type(int32_t dtype, Work work) {
    switch (dtype) {
    case GSH_INT8: // NOLINT(bugprone-branch-clone): the types differ
        return work(int8_t());
    case GSH_INT16:
        return work(int16_t());
    case GSH_INT32:
        return work(int32_t());
    case GSH_INT64:
        return work(int64_t());
    case GSH_BOOL:
    case GSH_UINT8:
        return work(uint8_t());
    case GSH_UINT16:
        return work(uint16_t());
    case GSH_UINT32:
        return work(uint32_t());
    case GSH_UINT64:
        return work(uint64_t());
    case GSH_FLOAT32:
        return work(float());
    default:
        return work(double());
    }
}

__device__ __forceinline__ int64_t fold_thread() {
    return int64_t(blockIdx.x) * FOLD_THREADS + threadIdx.x;
}

template <template <class> class Fold>
__device__ __forceinline__ void fold_elements(const fold_arguments &job) {
    if (const int64_t thread = fold_thread(); thread < job.threads)
        with_type(job.dtype, [&](auto any) { fold_share<Fold, decltype(any)>(job, thread); });
}

template <template <class> class Fold>
__device__ __forceinline__ void finish(const fold_arguments &job) {
    with_type(job.dtype, [&](auto any) {
        auto result = Fold<decltype(any)>::finish(job.totals);
        *static_cast<decltype(result) *>(job.result) = result;
    });
}

} // namespace

#define DEFINE_DIFFERENCE(name, type)                                                              \
    DEFINE_KERNEL(name) {                                                                          \
        subtract<type>(job);                                                                       \
    }

DEFINE_DIFFERENCE(difference_8, uint8_t)
DEFINE_DIFFERENCE(difference_16, uint16_t)
DEFINE_DIFFERENCE(difference_32, uint32_t)
DEFINE_DIFFERENCE(difference_64, uint64_t)
DEFINE_DIFFERENCE(difference_float32, float)
DEFINE_DIFFERENCE(difference_float64, double)

#define DEFINE_REDUCTION(name)                                                                     \
    DEFINE_KERNEL(fold_##name) {                                                                   \
        fold_elements<name##_fold>(job);                                                           \
    }                                                                                              \
    DEFINE_KERNEL(fold_##name##_finish) {                                                          \
        finish<name##_fold>(job);                                                                  \
    }

DEFINE_REDUCTION(sum)
DEFINE_REDUCTION(min)
DEFINE_REDUCTION(max)
DEFINE_REDUCTION(norm)
DEFINE_REDUCTION(dot)

DEFINE_KERNEL(fold_count) {
    if (const int64_t thread = fold_thread(); thread < job.threads)
        fold_share<count_fold, uint8_t>(job, thread);
}
