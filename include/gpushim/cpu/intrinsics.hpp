/* CUDA's fast approximations, bit casts, cache hints and clock. */
#ifndef GPUSHIM_CPU_INTRINSICS_HPP
#define GPUSHIM_CPU_INTRINSICS_HPP

#include "bits.hpp"

#include <math.h>
#include <time.h>
#include <type_traits>

/* These are as exact as the ordinary functions. glibc declares most of the names for its own use,
 * as noexcept, and exports none. */
#define GSH_FAST(name)                                                                             \
    inline float __##name(float x) noexcept {                                                      \
        return name(x);                                                                            \
    }
GSH_FAST(expf)
GSH_FAST(exp10f)
GSH_FAST(logf)
GSH_FAST(log2f)
GSH_FAST(log10f)
GSH_FAST(sinf)
GSH_FAST(cosf)
GSH_FAST(tanf)
GSH_FAST(tanhf)
#undef GSH_FAST

inline float __powf(float x, float y) noexcept {
    return powf(x, y);
}

inline void __sincosf(float x, float *sine, float *cosine) noexcept {
    sincosf(x, sine, cosine);
}

inline float __fdividef(float x, float y) {
    return x / y;
}

inline float __frsqrt_rn(float x) {
    return float(1 / sqrt(double(x)));
}

/* NaN gives 0. */
inline float __saturatef(float x) {
    return x > 1 ? 1 : x > 0 ? x : 0;
}

#define GSH_BIT_CAST(name, To, From)                                                               \
    inline To name(From x) {                                                                       \
        return gsh::cpu::same_bits<To>(x);                                                         \
    }
GSH_BIT_CAST(__float_as_int, int, float)
GSH_BIT_CAST(__float_as_uint, unsigned, float)
GSH_BIT_CAST(__int_as_float, float, int)
GSH_BIT_CAST(__uint_as_float, float, unsigned)
GSH_BIT_CAST(__double_as_longlong, long long, double)
GSH_BIT_CAST(__longlong_as_double, double, long long)
#undef GSH_BIT_CAST

inline int __double2hiint(double x) {
    return int(__double_as_longlong(x) >> 32);
}

inline int __double2loint(double x) {
    return int(__double_as_longlong(x));
}

inline double __hiloint2double(int high, int low) {
    return gsh::cpu::same_bits<double>((unsigned long long)high << 32 | unsigned(low));
}

#define GSH_HINTED_LOAD(name)                                                                      \
    template <class T>                                                                             \
    inline T name(const T *address) {                                                              \
        return *address;                                                                           \
    }
GSH_HINTED_LOAD(__ldg)
GSH_HINTED_LOAD(__ldca)
GSH_HINTED_LOAD(__ldcg)
GSH_HINTED_LOAD(__ldcs)
GSH_HINTED_LOAD(__ldlu)
#undef GSH_HINTED_LOAD

/* Fetches again at every call. */
template <class T>
inline T __ldcv(const T *address) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return *address;
}

#define GSH_HINTED_STORE(name)                                                                     \
    template <class T>                                                                             \
    inline void name(T *address, std::remove_cv_t<T> value) {                                      \
        *address = value;                                                                          \
    }
GSH_HINTED_STORE(__stwb)
GSH_HINTED_STORE(__stcg)
GSH_HINTED_STORE(__stcs)
GSH_HINTED_STORE(__stwt)
#undef GSH_HINTED_STORE

#ifndef __clang__
#define __builtin_assume(claim) ((void)sizeof(bool(claim)))
#endif

/* Counts nanoseconds, as would a GPU at 1 GHz. */
inline long long clock64() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

#endif
