/* CUDA's qualifiers. */
#ifndef GPUSHIM_CPU_QUALIFIERS_HPP
#define GPUSHIM_CPU_QUALIFIERS_HPP

/* The library finds kernels and variables by these words, and then removes them itself. */
#ifdef GSH_CPU_SCANNED
#define __global__ __global__
#define __device__ __device__
#define __constant__ __device__ __constant__
#define __managed__ __device__
#define __launch_bounds__(...) __launch_bounds__(__VA_ARGS__)
#else
#define __global__
#define __device__
#define __constant__ __attribute__((used))
#define __managed__ __attribute__((used))
#define __launch_bounds__(...)
#endif

#define __host__
#define __grid_constant__
#define __maxnreg__(count)
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

/* A host thread runs one block at a time. The library places an `extern` name when it loads the
 * module, and in any other model the linker would fix that name's address first, outside the
 * module's memory. */
#define GSH_SHARED thread_local __attribute__((tls_model("global-dynamic")))
#define __shared__ GSH_SHARED

/* Clang would move accesses through such a pointer across a barrier. */
#ifdef __clang__
#define __restrict__
#define __restrict
#endif

#endif
