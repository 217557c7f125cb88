/* The bits of CUDA's 16-bit floats. Each operation is done in double, which is exact or leaves no
 * doubt, and rounded once, so arithmetic gives the GPU's bits. */
#ifndef GPUSHIM_CPU_HALF_HPP
#define GPUSHIM_CPU_HALF_HPP

#include "library.hpp"

namespace gsh::cpu {

/* These two set the last bit of a result that is not exact, so that it can be rounded again. */
template <class Number>
inline double odd_double(Number x) {
    if constexpr (std::is_integral_v<Number> && sizeof x == 8)
        if (fabs(double(x)) >= 0x1p53 && x & 0x7ff)
            return double((x & ~Number(0x7ff)) | 0x800);
    return double(x);
}

inline double odd_sum(double a, double b) {
    const double sum = a + b, part = sum - a, lost = (a - (sum - part)) + (b - part);
    if (!isfinite(sum) || lost == 0 || same_bits<unsigned long long>(sum) & 1)
        return sum;
    return nextafter(sum, lost * INFINITY);
}

template <int FractionBits>
struct short_float {
    static constexpr int unit = 1 << FractionBits, infinity = 0x8000 - unit, nan = 0x7fff;
    static constexpr int bias = (0x4000 >> FractionBits) - 1;

    template <class Number>
    static unsigned short encode(int mode, Number number) {
        const double x = odd_double(number);
        if (isnan(x))
            return nan;
        const int sign = signbit(x) ? 0x8000 : 0;
        if (isinf(x))
            return sign | infinity;
        /* Subnormals are spaced like the lowest binade, and a carry out of the significand lands
         * in the exponent, so neither is a special case. */
        const int power = max(int(same_bits<unsigned long long>(x) >> 52 & 0x7ff) - 1023, 1 - bias);
        const double per_step = same_bits<double>((1023ULL + FractionBits - power) << 52);
        const int size = (power + bias - 1) * unit + int(fabs(round_to_whole(mode, x * per_step)));
        const bool outwards = mode == FE_TONEAREST || mode == (sign ? FE_DOWNWARD : FE_UPWARD);
        return sign | min(size, outwards ? infinity : infinity - 1);
    }

    static float decode(unsigned bits) {
        if constexpr (bias == 127)
            return same_bits<float>(bits << 16);
        const unsigned size = bits & 0x7fff;
        const float value = size < unit       ? float(size) * 0x1p-24F
                            : size < infinity ? same_bits<float>((size << 13) + ((127 - 15) << 23))
                                              : same_bits<float>(size << 13 | 0x7f800000);
        return bits & 0x8000 ? -value : value;
    }
};

using float16 = short_float<10>;
using bfloat16 = short_float<7>;

} // namespace gsh::cpu

#endif
