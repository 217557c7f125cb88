/* CUDA's integer functions and intrinsics. */
#ifndef GPUSHIM_CPU_INTEGER_HPP
#define GPUSHIM_CPU_INTEGER_HPP

#include "bits.hpp"
#include "vector.hpp"

#define GSH_MIN_MAX(prefix, Result, A, B)                                                          \
    constexpr Result prefix##min(A a, B b) {                                                       \
        return (Result)a < (Result)b ? a : b;                                                      \
    }                                                                                              \
    constexpr Result prefix##max(A a, B b) {                                                       \
        return (Result)a > (Result)b ? a : b;                                                      \
    }
/* A signed and an unsigned number compare as unsigned, as in min(n, blockDim.x). */
#define GSH_MIN_MAX_OVERLOADS(T)                                                                   \
    GSH_MIN_MAX(, T, T, T)                                                                         \
    GSH_MIN_MAX(, unsigned T, unsigned T, unsigned T)                                              \
    GSH_MIN_MAX(, unsigned T, T, unsigned T)                                                       \
    GSH_MIN_MAX(, unsigned T, unsigned T, T)
GSH_MIN_MAX_OVERLOADS(int)
GSH_MIN_MAX_OVERLOADS(long)
GSH_MIN_MAX_OVERLOADS(long long)
/* Under NVRTC, int64_t is a long long. */
GSH_MIN_MAX(, long long, long, long long)
GSH_MIN_MAX(, long long, long long, long)
GSH_MIN_MAX(, unsigned long long, unsigned long, unsigned long long)
GSH_MIN_MAX(, unsigned long long, unsigned long long, unsigned long)
GSH_MIN_MAX(u, unsigned, unsigned, unsigned)
GSH_MIN_MAX(ll, long long, long long, long long)
GSH_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long)
#undef GSH_MIN_MAX
#undef GSH_MIN_MAX_OVERLOADS

inline int __popc(unsigned x) {
    return __builtin_popcount(x);
}

inline int __popcll(unsigned long long x) {
    return __builtin_popcountll(x);
}

inline int __clz(unsigned x) {
    return x ? __builtin_clz(x) : 32;
}

inline int __clzll(unsigned long long x) {
    return x ? __builtin_clzll(x) : 64;
}

inline int __ffs(int x) {
    return __builtin_ffs(x);
}

inline int __ffsll(long long x) {
    return __builtin_ffsll(x);
}

/* The place of the `offset`th set bit, counting up or down from `base`, or else all ones. */
inline unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0)
        return base < 32 && mask >> base & 1 ? base : ~0U;
    for (const int step = offset > 0 ? 1 : -1; base < 32; base += step)
        if (mask >> base & 1 && (offset -= step) == 0)
            return base;
    return ~0U;
}

inline unsigned __brev(unsigned x) {
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
    return __builtin_bswap32(x);
}

inline unsigned long long __brevll(unsigned long long x) {
    return (unsigned long long)__brev(unsigned(x)) << 32 | __brev(unsigned(x >> 32));
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    const unsigned long long bytes = (unsigned long long)high << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= unsigned(bytes >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return unsigned(((unsigned long long)high << 32 | low) << min(shift, 32U) >> 32);
}

inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return unsigned(((unsigned long long)high << 32 | low) >> min(shift, 32U));
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_lc(low, high, shift & 31);
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_rc(low, high, shift & 31);
}

inline int __mul24(int a, int b) {
    return int(unsigned(int(unsigned(a) << 8) >> 8) * unsigned(int(unsigned(b) << 8) >> 8));
}

inline unsigned __umul24(unsigned a, unsigned b) {
    return (a & 0xffffff) * (b & 0xffffff);
}

inline int __mulhi(int a, int b) {
    return int((long long)a * b >> 32);
}

inline unsigned __umulhi(unsigned a, unsigned b) {
    return unsigned((unsigned long long)a * b >> 32);
}

inline long long __mul64hi(long long a, long long b) {
    return (long long)(__int128_t(a) * b >> 64);
}

inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return (unsigned long long)(__uint128_t(a) * b >> 64);
}

inline int __hadd(int a, int b) {
    return int(((long long)a + b) >> 1);
}

inline int __rhadd(int a, int b) {
    return int(((long long)a + b + 1) >> 1);
}

inline unsigned __uhadd(unsigned a, unsigned b) {
    return unsigned(((unsigned long long)a + b) >> 1);
}

inline unsigned __urhadd(unsigned a, unsigned b) {
    return unsigned(((unsigned long long)a + b + 1) >> 1);
}

inline unsigned __sad(int a, int b, unsigned sum) {
    return unsigned(max(a, b)) - unsigned(min(a, b)) + sum;
}

inline unsigned __usad(unsigned a, unsigned b, unsigned sum) {
    return max(a, b) - min(a, b) + sum;
}

#define GSH_DP4A(T, Bytes)                                                                         \
    inline T __dp4a(Bytes a, Bytes b, T sum) {                                                     \
        return T(unsigned(sum) + unsigned(a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w));         \
    }                                                                                              \
    inline T __dp4a(T a, T b, T sum) {                                                             \
        return __dp4a(gsh::cpu::same_bits<Bytes>(a), gsh::cpu::same_bits<Bytes>(b), sum);          \
    }
GSH_DP4A(int, char4)
GSH_DP4A(unsigned, uchar4)
#undef GSH_DP4A

#endif
