/* Every header of libcu++, CUB and Thrust asks this one of NVIDIA's what compiles it. It is told
 * nvcc, so that none takes the host's path, and given what nvcc would declare. */
#ifndef GPUSHIM_CPU_CUDA_CCCL_COMPILER_H
#define GPUSHIM_CPU_CUDA_CCCL_COMPILER_H

#include <gpushim/cpu/nvcc.hpp>

#pragma push_macro("__NVCC__")
#define __NVCC__ 1
#include_next <cuda/std/__cccl/compiler.h>
#pragma pop_macro("__NVCC__")

#endif
