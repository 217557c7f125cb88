/* What libcu++, CUB and Thrust expect of nvcc, beyond what every kernel is given. */
#ifndef GPUSHIM_CPU_NVCC_HPP
#define GPUSHIM_CPU_NVCC_HPP

#include "ptx.hpp"

#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define __CUDA_ARCH_LIST__ __CUDA_ARCH__
#define CUDART_VERSION 13000

/* The stand-in for cuda_fp8.h is empty. */
#define CCCL_DISABLE_NVFP8_SUPPORT
#define _CCCL_DISABLE_NVFP8_SUPPORT
/* These keep out the host code that calls CUDA's runtime and its profiler. */
#undef THRUST_DEVICE_SYSTEM
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP
#define CCCL_DISABLE_NVTX
/* The processor's atomics work on a thread's own variables too. */
#define _CCCL_ATOMIC_UNSAFE_AUTOMATIC_STORAGE
#define _LIBCUDACXX_ATOMIC_UNSAFE_AUTOMATIC_STORAGE

enum cudaDeviceAttr : int;
enum cudaSharedMemConfig {
    cudaSharedMemBankSizeDefault,
    cudaSharedMemBankSizeFourByte,
    cudaSharedMemBankSizeEightByte
};

#define GSH_PAIRWISE(name, Pair, each)                                                             \
    inline unsigned name(unsigned first, unsigned second) {                                        \
        const Pair a = gsh::cpu::same_bits<Pair>(first), b = gsh::cpu::same_bits<Pair>(second);    \
        return gsh::cpu::same_bits<unsigned>(make_##Pair(each(a.x, b.x), each(a.y, b.y)));         \
    }
GSH_PAIRWISE(__vmins2, short2, min)
GSH_PAIRWISE(__vmaxs2, short2, max)
GSH_PAIRWISE(__vminu2, ushort2, min)
GSH_PAIRWISE(__vmaxu2, ushort2, max)
#undef GSH_PAIRWISE

#define GSH_ADDRESS_SPACE(Result, name, Argument)                                                  \
    Result name(Argument) __attribute__((error(#name " is not supported on the CPU device, which " \
                                                     "has one address space")));
GSH_ADDRESS_SPACE(unsigned, __isGlobal, const void *)
GSH_ADDRESS_SPACE(unsigned, __isShared, const void *)
GSH_ADDRESS_SPACE(unsigned, __isConstant, const void *)
GSH_ADDRESS_SPACE(unsigned, __isGridConstant, const void *)
GSH_ADDRESS_SPACE(unsigned, __isLocal, const void *)
GSH_ADDRESS_SPACE(size_t, __cvta_generic_to_shared, const void *)
GSH_ADDRESS_SPACE(size_t, __cvta_generic_to_global, const void *)
GSH_ADDRESS_SPACE(void *, __cvta_shared_to_generic, size_t)
GSH_ADDRESS_SPACE(void *, __cvta_global_to_generic, size_t)
#undef GSH_ADDRESS_SPACE

#endif
