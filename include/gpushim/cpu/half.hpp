/* CUDA's __half. Each operation is done in double, which is exact or leaves no doubt, and rounded
 * once, so arithmetic gives the GPU's bits. */
#ifndef GPUSHIM_CPU_HALF_HPP
#define GPUSHIM_CPU_HALF_HPP

#include "library.hpp"

namespace gsh::cpu {

inline unsigned short encode_half(int mode, double x) {
    constexpr int infinity = 0x7c00, nan = 0x7fff;
    if (isnan(x))
        return nan;
    const int sign = signbit(x) ? 0x8000 : 0;
    if (isinf(x))
        return sign | infinity;
    /* Subnormals are spaced like the lowest binade, and a carry out of the significand lands in
     * the exponent, so neither is a special case. */
    const int exponent = max(int(same_bits<unsigned long long>(x) >> 52 & 0x7ff) - 1023, -14);
    const double per_step = same_bits<double>((1023ULL + 10 - exponent) << 52);
    const int size = ((exponent + 14) << 10) + int(fabs(round_to_whole(mode, x * per_step)));
    const bool outwards = mode == FE_TONEAREST || mode == (sign ? FE_DOWNWARD : FE_UPWARD);
    return sign | min(size, outwards ? infinity : infinity - 1);
}

inline float decode_half(unsigned bits) {
    const unsigned size = bits & 0x7fff;
    const float value = size < 0x400    ? float(size) * 0x1p-24F
                        : size < 0x7c00 ? same_bits<float>((size << 13) + ((127 - 15) << 23))
                                        : same_bits<float>(size << 13 | 0x7f800000);
    return bits & 0x8000 ? -value : value;
}

} // namespace gsh::cpu

struct __half_raw {
    unsigned short x;
};

struct __half {
    __half() = default;
    constexpr __half(__half_raw raw) : bits(raw.x) {}
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
    __half(Number value) : bits(gsh::cpu::encode_half(FE_TONEAREST, double(value))) {}

    constexpr operator __half_raw() const {
        return {bits};
    }
    operator float() const {
        return gsh::cpu::decode_half(bits);
    }

  private:
    unsigned short bits;
};

typedef __half half;

inline float __half2float(__half h) {
    return h;
}

inline __half __float2half(float x) {
    return x;
}

inline __half __double2half(double x) {
    return x;
}

#define GSH_TO_HALF(name, mode, From)                                                              \
    inline __half name(From x) {                                                                   \
        return __half_raw{gsh::cpu::encode_half(mode, double(x))};                                 \
    }
#define GSH_FROM_HALF(name, mode, To)                                                              \
    inline To name(__half h) {                                                                     \
        return gsh::cpu::round_to_integer<To>(mode, float(h));                                     \
    }
#define GSH_HALF_CONVERSIONS(name, T)                                                              \
    GSH_EACH_MODE(GSH_TO_HALF, __##name##2half, T)                                                 \
    GSH_EACH_MODE(GSH_FROM_HALF, __half2##name, T)
GSH_EACH_MODE(GSH_TO_HALF, __float2half, float)
GSH_HALF_CONVERSIONS(short, short)
GSH_HALF_CONVERSIONS(ushort, unsigned short)
GSH_HALF_CONVERSIONS(int, int)
GSH_HALF_CONVERSIONS(uint, unsigned)
GSH_HALF_CONVERSIONS(ll, long long)
GSH_HALF_CONVERSIONS(ull, unsigned long long)
#undef GSH_TO_HALF
#undef GSH_FROM_HALF
#undef GSH_HALF_CONVERSIONS

inline unsigned short __half_as_ushort(__half h) {
    return __half_raw(h).x;
}

inline short __half_as_short(__half h) {
    return short(__half_as_ushort(h));
}

inline __half __ushort_as_half(unsigned short bits) {
    return __half_raw{bits};
}

inline __half __short_as_half(short bits) {
    return __ushort_as_half(bits);
}

#define GSH_HALF_ARITHMETIC(name, op)                                                              \
    inline __half name(__half a, __half b) {                                                       \
        return double(a) op double(b);                                                             \
    }                                                                                              \
    inline __half operator op(__half a, __half b) {                                                \
        return name(a, b);                                                                         \
    }                                                                                              \
    inline __half &operator op##=(__half &a, __half b) {                                           \
        return a = name(a, b);                                                                     \
    }
GSH_HALF_ARITHMETIC(__hadd, +)
GSH_HALF_ARITHMETIC(__hsub, -)
GSH_HALF_ARITHMETIC(__hmul, *)
GSH_HALF_ARITHMETIC(__hdiv, /)
#undef GSH_HALF_ARITHMETIC

#define GSH_HALF_STEP(op, step)                                                                    \
    inline __half &operator op(__half &h) {                                                        \
        return h += __half(step);                                                                  \
    }                                                                                              \
    inline __half operator op(__half &h, int) {                                                    \
        const __half before = h;                                                                   \
        op h;                                                                                      \
        return before;                                                                             \
    }
GSH_HALF_STEP(++, 1)
GSH_HALF_STEP(--, -1)
#undef GSH_HALF_STEP

inline __half __hfma(__half a, __half b, __half c) {
    return double(a) * double(b) + double(c);
}

inline __half __hmin(__half a, __half b) {
    return min(float(a), float(b));
}

inline __half __hmax(__half a, __half b) {
    return max(float(a), float(b));
}

/* The operators compare as floats. Of these functions, a NaN makes those that end in u true and
 * the others false. */
#define GSH_HALF_COMPARISON(name, op)                                                              \
    inline bool name(__half a, __half b) {                                                         \
        return !isunordered(float(a), float(b)) && float(a) op float(b);                           \
    }                                                                                              \
    inline bool name##u(__half a, __half b) {                                                      \
        return isunordered(float(a), float(b)) || float(a) op float(b);                            \
    }
GSH_HALF_COMPARISON(__heq, ==)
GSH_HALF_COMPARISON(__hne, !=)
GSH_HALF_COMPARISON(__hlt, <)
GSH_HALF_COMPARISON(__hle, <=)
GSH_HALF_COMPARISON(__hgt, >)
GSH_HALF_COMPARISON(__hge, >=)
#undef GSH_HALF_COMPARISON

inline bool __hisnan(__half h) {
    return isnan(float(h));
}

inline int __hisinf(__half h) {
    return !isinf(float(h)) ? 0 : float(h) > 0 ? 1 : -1;
}

/* Each is h<name> for __half and h2<name> for __half2. */
#define GSH_HALF_FUNCTIONS(define)                                                                 \
    define(sqrt) define(rsqrt) define(exp) define(exp2) define(exp10) define(log) define(log2)     \
        define(log10) define(sin) define(cos) define(tanh) define(floor) define(ceil)              \
            define(trunc) define(rint)
#define GSH_HALF_FUNCTION(name)                                                                    \
    inline __half h##name(__half h) {                                                              \
        return name(double(h));                                                                    \
    }
GSH_HALF_FUNCTIONS(GSH_HALF_FUNCTION)
#undef GSH_HALF_FUNCTION

inline __half hrcp(__half h) {
    return 1 / double(h);
}

inline __half __habs(__half h) {
    return fabs(float(h));
}

inline __half __hneg(__half h) {
    return -float(h);
}

inline __half operator-(__half h) {
    return __hneg(h);
}

inline __half atomicAdd(__half *address, __half value) {
    return gsh::cpu::atomic_update(address, [=](__half old) { return old + value; });
}

#endif
