/* Stands in for CUDA's header of half precision. */
#ifndef GPUSHIM_CPU_CUDA_CUDA_FP16_H
#define GPUSHIM_CPU_CUDA_CUDA_FP16_H

#include <gpushim/cpu/half.hpp>

#define GSH_FORMAT float16
#define GSH_HALF __half
#define GSH_PAIR __half2
#define GSH_RAW __half_raw
#define GSH_PAIR_RAW __half2_raw
#define GSH_NAME(before, after) before##half##after
#define GSH_TWICE __half2half2
#include <gpushim/cpu/half_type.hpp>

#include <gpushim/cpu/half_pair.hpp>

typedef __half half;
typedef __half2 half2;

#endif
