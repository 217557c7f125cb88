/* Stands in for CUDA's header of bfloat16. */
#ifndef GPUSHIM_CPU_CUDA_CUDA_BF16_H
#define GPUSHIM_CPU_CUDA_CUDA_BF16_H

#include "cuda_fp16.h"

#define GSH_FORMAT bfloat16
#define GSH_HALF __nv_bfloat16
#define GSH_PAIR __nv_bfloat162
#define GSH_RAW __nv_bfloat16_raw
#define GSH_PAIR_RAW __nv_bfloat162_raw
#define GSH_NAME(before, after) before##bfloat16##after
#define GSH_TWICE __bfloat162bfloat162
#include <gpushim/cpu/half_type.hpp>

#include <gpushim/cpu/half_pair.hpp>

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#endif
