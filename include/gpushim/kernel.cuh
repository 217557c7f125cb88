/* For kernel authors. From C++17 on, it gives gsh::texture and gsh::surface. Under a host compiler
 * it also supplies CUDA's own names, so that the same source runs on the CPU device, and defines
 * GSH_CPU. */
#ifndef GPUSHIM_KERNEL_CUH
#define GPUSHIM_KERNEL_CUH

#ifdef __CUDACC__
/* Follows a kernel that a module built ahead of time offers to the CPU device. */
#define GSH_EXPORT_KERNEL(...)
#else
#define GSH_CPU 1
/* The C library's old name for lgamma is what programs call a constant of their own. */
#pragma push_macro("gamma")
#undef gamma
#define gamma gsh_c_library_gamma
#include <math.h>
#pragma pop_macro("gamma")

#include "cpu/barrier.hpp"
#include "cpu/launch.hpp"
#include "cpu/library.hpp"
#include "cpu/surface.hpp"
#include "cpu/sync.hpp"

/* These come last, since the C and C++ libraries' headers give the names other meanings. The first
 * is empty, which suits both CUDA's qualifier and the attribute that later headers spell with it.
 */
#define __noinline__
#ifndef GSH_CPU_BUILTIN
/* Users' sources take their device path, for an architecture that has atomics on doubles but none
 * of the instructions that they would reach for with PTX. */
#define __CUDACC__ 1
#define __CUDA_ARCH__ 600
#endif
#endif

/* NVRTC finds a header in memory only by its whole name. */
#if __cplusplus >= 201703L
#include <gpushim/kernel/surface.cuh>
#include <gpushim/kernel/texture.cuh>
#endif

#ifdef GSH_CPU
#include "cpu/lockstep.hpp"
#endif

#endif
