/* How the kernels of sparse matrices share out work, in launches of the shape in csr.h.
 *
 * A GPU's threads interleave, so that their loads coalesce. On the CPU the first thread of each
 * block takes one run of the work and the others do nothing, so no barrier is needed. */
#ifndef KERNELS_SPARSE_GRID_CUH
#define KERNELS_SPARSE_GRID_CUH

#include "csr.h"

#include <gpushim/kernel.cuh>

/* Defines a kernel that calls a function with its argument. */
#define SPARSE_KERNEL(name, ...)                                                                   \
    DEFINE_KERNEL(name, __launch_bounds__(SPARSE_THREADS, SPARSE_BLOCKS_PER_MULTIPROCESSOR)) {     \
        if (takes_part())                                                                          \
            __VA_ARGS__(job);                                                                      \
    }

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 800
#define FILLING_BLOCKS 4
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define FILLING_BLOCKS 8
#else
#define FILLING_BLOCKS 6
#endif

/* The same, with so few registers that a GPU holds its most threads: for sparse_launch_filling. */
#define FILLING_KERNEL(name, ...)                                                                  \
    DEFINE_KERNEL(name, __launch_bounds__(SPARSE_THREADS, FILLING_BLOCKS)) {                       \
        if (takes_part())                                                                          \
            __VA_ARGS__(job);                                                                      \
    }

/* Defines the two of DECLARE_SPARSE_KERNELS from `template <class T> void name(arguments)`. */
#define SPARSE_KERNELS(name)                                                                       \
    SPARSE_KERNEL(name##_float32, name<float>)                                                     \
    SPARSE_KERNEL(name##_float64, name<double>)

namespace {

__device__ __forceinline__ bool is_set(const int32_t *flag) {
    return flag && *flag;
}

/* The plain read spares a million threads with the same fault from queueing at one word. */
__device__ __forceinline__ void note_fault(int32_t *least, int64_t index) {
    if (index < *static_cast<volatile int32_t *>(least))
        atomicMin(least, int32_t(index));
}

/* The first place from `begin` up to `end` whose value is at least `wanted`, or else `end`. */
template <class T>
__device__ __forceinline__ int64_t lower_bound(const T *values, int64_t begin, int64_t end,
                                               int64_t wanted) {
    while (begin < end) {
        const int64_t middle = (begin + end) / 2;
        if (values[middle] < wanted)
            begin = middle + 1;
        else
            end = middle;
    }
    return begin;
}

#ifdef GSH_CPU_BUILTIN

/* The threads that act as one in for_each_warp and warp_sum. */
constexpr unsigned WARP = 1;

inline bool takes_part() {
    return threadIdx.x == 0;
}

/* Calls visit(i) once for each i below `count`. */
template <class Visit>
inline void for_each_index(int64_t count, Visit visit) {
    const int64_t share = (count + gridDim.x - 1) / gridDim.x, first = share * blockIdx.x;
    const int64_t end = first + share < count ? first + share : count;
    for (int64_t i = first; i < end; i++)
        visit(i);
}

template <class Visit>
inline void for_each_warp(int64_t count, Visit visit) {
    for_each_index(count, visit);
}

inline double warp_sum(double value) {
    return value;
}

#else

constexpr unsigned WARP = 32, ALL_LANES = ~0u;

__device__ __forceinline__ bool takes_part() {
    return true;
}

template <class Visit>
__device__ __forceinline__ void for_each_index(int64_t count, Visit visit) {
    const unsigned step = gridDim.x * SPARSE_THREADS;
#pragma unroll 1
    for (int64_t i = blockIdx.x * SPARSE_THREADS + threadIdx.x; i < count; i += step)
        visit(i);
}

/* Calls visit(i) on every lane of one warp, for each i below `count`. */
template <class Visit>
__device__ __forceinline__ void for_each_warp(int64_t count, Visit visit) {
    for_each_index(count * WARP, [&](int64_t thread) { visit(thread / WARP); });
}

/* Every lane gets the sum. */
__device__ __forceinline__ double warp_sum(double value) {
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

#endif

} // namespace

#endif
