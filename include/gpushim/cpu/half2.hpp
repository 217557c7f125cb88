/* CUDA's __half2: two of __half, worked on side by side. */
#ifndef GPUSHIM_CPU_HALF2_HPP
#define GPUSHIM_CPU_HALF2_HPP

#include "half.hpp"

struct alignas(4) __half2 {
    __half x, y;

    __half2() = default;
    constexpr __half2(__half low, __half high) : x(low), y(high) {}
};

typedef __half2 half2;

#define GSH_HALF2(Result, signature, ...)                                                          \
    inline Result signature {                                                                      \
        return {__VA_ARGS__};                                                                      \
    }
GSH_HALF2(__half2, make_half2(__half low, __half high), low, high)
GSH_HALF2(__half2, __halves2half2(__half low, __half high), low, high)
GSH_HALF2(__half2, __half2half2(__half both), both, both)
GSH_HALF2(__half2, __floats2half2_rn(float low, float high), low, high)
GSH_HALF2(__half2, __float2half2_rn(float both), both, both)
GSH_HALF2(__half2, __float22half2_rn(float2 pair), pair.x, pair.y)
GSH_HALF2(__half2, __low2half2(__half2 a), a.x, a.x)
GSH_HALF2(__half2, __high2half2(__half2 a), a.y, a.y)
GSH_HALF2(__half2, __lowhigh2highlow(__half2 a), a.y, a.x)
GSH_HALF2(__half2, __lows2half2(__half2 a, __half2 b), a.x, b.x)
GSH_HALF2(__half2, __highs2half2(__half2 a, __half2 b), a.y, b.y)
GSH_HALF2(float2, __half22float2(__half2 a), a.x, a.y)
GSH_HALF2(__half, __low2half(__half2 a), a.x)
GSH_HALF2(__half, __high2half(__half2 a), a.y)

inline float __low2float(__half2 a) {
    return a.x;
}

inline float __high2float(__half2 a) {
    return a.y;
}

#define GSH_HALF2_UNARY(name, each) GSH_HALF2(__half2, name(__half2 a), each(a.x), each(a.y))
#define GSH_HALF2_FUNCTION(name) GSH_HALF2_UNARY(h2##name, h##name)
GSH_HALF_FUNCTIONS(GSH_HALF2_FUNCTION)
GSH_HALF2_FUNCTION(rcp)
GSH_HALF2_UNARY(__habs2, __habs)
GSH_HALF2_UNARY(__hneg2, __hneg)
GSH_HALF2_UNARY(operator-, __hneg)

#define GSH_HALF2_BINARY(name, each)                                                               \
    GSH_HALF2(__half2, name(__half2 a, __half2 b), each(a.x, b.x), each(a.y, b.y))
#define GSH_HALF2_ARITHMETIC(name, each, op)                                                       \
    GSH_HALF2_BINARY(name, each)                                                                   \
    GSH_HALF2_BINARY(operator op, each)                                                            \
    inline __half2 &operator op##=(__half2 &a, __half2 b) {                                        \
        return a = name(a, b);                                                                     \
    }
GSH_HALF2_ARITHMETIC(__hadd2, __hadd, +)
GSH_HALF2_ARITHMETIC(__hsub2, __hsub, -)
GSH_HALF2_ARITHMETIC(__hmul2, __hmul, *)
GSH_HALF2_ARITHMETIC(__h2div, __hdiv, /)
GSH_HALF2_BINARY(__hmin2, __hmin)
GSH_HALF2_BINARY(__hmax2, __hmax)
GSH_HALF2_BINARY(__heq2, __heq)
GSH_HALF2_BINARY(__hne2, __hne)
GSH_HALF2_BINARY(__hlt2, __hlt)
GSH_HALF2_BINARY(__hle2, __hle)
GSH_HALF2_BINARY(__hgt2, __hgt)
GSH_HALF2_BINARY(__hge2, __hge)

/* Each holds if it does for both halves. */
#define GSH_HALF2_BOTH(name, each)                                                                 \
    inline bool name(__half2 a, __half2 b) {                                                       \
        return each(a.x, b.x) && each(a.y, b.y);                                                   \
    }
#define GSH_HALF2_COMPARISON(name, op, unordered)                                                  \
    GSH_HALF2_BOTH(__hb##name##2, __h##name)                                                       \
    GSH_HALF2_BOTH(__hb##name##u2, __h##name##u)                                                   \
    GSH_HALF2_BOTH(operator op, __h##name##unordered)
GSH_HALF2_COMPARISON(eq, ==, )
GSH_HALF2_COMPARISON(ne, !=, u)
GSH_HALF2_COMPARISON(lt, <, )
GSH_HALF2_COMPARISON(le, <=, )
GSH_HALF2_COMPARISON(gt, >, )
GSH_HALF2_COMPARISON(ge, >=, )
#undef GSH_HALF2_BOTH
#undef GSH_HALF2_COMPARISON

inline __half2 __hfma2(__half2 a, __half2 b, __half2 c) {
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}

/* As on a GPU, each half is atomic by itself. */
inline __half2 atomicAdd(__half2 *address, __half2 value) {
    return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}

#undef GSH_HALF2
#undef GSH_HALF2_UNARY
#undef GSH_HALF2_FUNCTION
#undef GSH_HALF2_BINARY
#undef GSH_HALF2_ARITHMETIC

#endif
