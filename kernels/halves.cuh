/* float16 for kernels that only read and write it, without the time that CUDA's header takes. */
#ifndef KERNELS_HALVES_CUH
#define KERNELS_HALVES_CUH

#include <gpushim/kernel.cuh>
#include <stdint.h>

#ifdef GSH_CPU
#include <gpushim/cpu/half.hpp>
#endif

static __device__ __forceinline__ float half_value(uint16_t bits) {
#ifdef GSH_CPU
    return gsh::cpu::float16::decode(bits);
#else
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#endif
}

/* Rounds once, to the nearest. */
#ifdef GSH_CPU
__attribute__((noinline, unused)) static uint16_t half_bits(double value) {
    return gsh::cpu::float16::encode(FE_TONEAREST, value);
}
#else
static __device__ __forceinline__ uint16_t half_bits(double value) {
    uint16_t bits;
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
    return bits;
}

static __device__ __forceinline__ uint16_t half_bits(float value) {
    uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
#endif

#endif
