/* Complex arithmetic, always in double precision. Numbers are ordered as NumPy orders them: by the
 * real part, and then by the imaginary one. */
#ifndef KERNELS_FORMULA_COMPLEX_CUH
#define KERNELS_FORMULA_COMPLEX_CUH

#include "real.cuh"

namespace {

#define COMPLEX_INLINE __attribute__((unused)) INLINE

COMPLEX_INLINE complex operator+(complex a, complex b) {
    return {a.re + b.re, a.im + b.im};
}

COMPLEX_INLINE complex operator-(complex a, complex b) {
    return {a.re - b.re, a.im - b.im};
}

COMPLEX_INLINE complex operator*(complex a, complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

COMPLEX_INLINE complex operator*(complex a, double b) {
    return {a.re * b, a.im * b};
}

COMPLEX_INLINE complex operator/(complex a, double b) {
    return {a.re / b, a.im / b};
}

COMPLEX_INLINE bool operator==(complex a, complex b) {
    return a.re == b.re && a.im == b.im;
}

COMPLEX_INLINE bool operator!=(complex a, complex b) {
    return !(a == b);
}

COMPLEX_INLINE bool operator<(complex a, complex b) {
    return a.re == b.re ? a.im < b.im : a.re < b.re && !isnan(a.im) && !isnan(b.im);
}

/* Smith's method, which squares nothing. */
APART complex divide(complex a, complex b) {
    if (b == complex{})
        return a / 0.0;
    if (fabs(b.re) >= fabs(b.im)) {
        const double ratio = b.im / b.re;
        return complex{a.re + a.im * ratio, a.im - a.re * ratio} / (b.re + b.im * ratio);
    }
    const double ratio = b.re / b.im;
    return complex{a.re * ratio + a.im, a.im * ratio - a.re} / (b.im + b.re * ratio);
}

/* So that each of the math library's functions is compiled once. */
COMPLEX_INLINE double real_of(formula_operation operation, double a, double b = 0) {
    return call_real(operation, a, b);
}

COMPLEX_INLINE double size_of(complex z) {
    return real_of(OP_HYPOT, z.re, z.im);
}

/* Those after which a number's size neither overflows nor loses digits. */
COMPLEX_INLINE int count_doublings(complex z) {
    const double larger = fmax(fabs(z.re), fabs(z.im));
    return larger > 0x1p1000 ? -1 : larger < 0x1p-1000 ? 54 : 0;
}

COMPLEX_INLINE complex square_root(complex z) {
    if (isinf(z.im) || z == complex{})
        return {fabs(z.im), z.im};
    const double scale = fmax(fabs(z.re), fabs(z.im)) > 1 ? 0.5 : 0x1p54;
    const complex scaled = z * (scale * scale);
    const double large = sqrt((fabs(scaled.re) + size_of(scaled)) / 2) / scale;
    const double small = fabs(z.im) / (2 * large);
    return z.re < 0 ? complex{small, copysign(large, z.im)} : complex{large, copysign(small, z.im)};
}

/* A part that is zero stays so, even beside an infinite factor. */
COMPLEX_INLINE double scale_part(double factor, double part) {
    return part == 0 ? part * copysign(1.0, factor) : factor * part;
}

APART complex exponential(complex z) {
    if (z.re == -HUGE_VAL && !isfinite(z.im))
        return {};
    /* The size may overflow where a part does not. */
    const double shift = z.re > 700 ? 700 : 0;
    const double size = real_of(OP_EXP, z.re - shift),
                 rest = shift > 0 ? real_of(OP_EXP, shift) : 1;
    return complex{size * real_of(OP_COS, z.im), scale_part(size, real_of(OP_SIN, z.im))} * rest;
}

/* The logarithm of `z`, whose real part is 1 + `above_one`. */
APART complex logarithm(complex z, double above_one) {
    const int doublings = count_doublings(z);
    const double size = size_of(z * ldexp(1.0, doublings));
    return {size > 0.7 && size < 1.5 ? real_of(OP_LOG1P, above_one * (z.re + 1) + z.im * z.im) / 2
                                     : real_of(OP_LOG, size) - doublings * LN2,
            real_of(OP_ARCTAN2, z.im, z.re)};
}

COMPLEX_INLINE complex power(complex base, complex exponent) {
    if (exponent == complex{})
        return {1, 0};
    if (base == complex{})
        return exponent.re > 0 ? complex{} : complex{NAN, NAN};
    if (exponent.im != 0 || exponent.re != rint(exponent.re) || fabs(exponent.re) >= 100)
        return exponential(exponent * logarithm(base, base.re - 1));
    int left = int(fabs(exponent.re));
    for (; left % 2 == 0; left /= 2)
        base = base * base;
    complex product = base;
    while ((left /= 2) != 0) {
        base = base * base;
        if (left % 2)
            product = product * base;
    }
    return exponent.re < 0 ? divide({1, 0}, product) : product;
}

APART complex hyperbolic(int operation, complex z) {
    const double sine = real_of(OP_SIN, z.im), cosine = real_of(OP_COS, z.im);
    const double odd = real_of(OP_SINH, z.re), even = real_of(OP_COSH, z.re);
    if (operation == OP_SINH)
        return {scale_part(cosine, odd), scale_part(even, sine)};
    if (operation == OP_COSH)
        return {even * cosine, sine == 0 ? scale_part(odd, sine) : scale_part(sine, odd)};
    if (fabs(z.re) > 300)
        return {copysign(1.0, z.re), isfinite(z.im) ? sine * cosine / odd / odd : 0};
    return complex{odd * even, sine * cosine} / (odd * odd + cosine * cosine);
}

APART complex call_complex(int operation, complex a, complex b) {
    switch (operation) {
    case OP_DIVIDE:
        return divide(a, b);
    case OP_RECIPROCAL:
        return divide({1, 0}, a);
    case OP_ABSOLUTE:
        return {size_of(a), 0};
    case OP_ANGLE:
        return {real_of(OP_ARCTAN2, a.im, a.re), 0};
    case OP_SIGN:
        if (isinf(a.re) != isinf(a.im))
            return isinf(a.re) ? complex{copysign(1.0, a.re), 0} : complex{0, copysign(1.0, a.im)};
        a = a * ldexp(1.0, count_doublings(a));
        return a == complex{} ? complex{} : a / size_of(a);
    case OP_RINT:
        return {rint(a.re), rint(a.im)};
    case OP_FMIN:
        return b < a || (a != a && b == b) ? b : a; // NOLINT(misc-redundant-expression)
    case OP_FMAX:
        return a < b || (a != a && b == b) ? b : a; // NOLINT(misc-redundant-expression)
    case OP_SQRT:
        return square_root(a);
    case OP_POWER:
        return power(a, b);
    case OP_EXP:
        return exponential(a);
    case OP_EXP2:
        return exponential(a * LN2);
    case OP_EXPM1: {
        const double half = real_of(OP_SIN, a.im / 2);
        return {real_of(OP_EXPM1, a.re) * real_of(OP_COS, a.im) - 2 * half * half,
                exponential(a).im};
    }
    case OP_LOG:
        return logarithm(a, a.re - 1);
    case OP_LOG2:
        return logarithm(a, a.re - 1) / LN2;
    case OP_LOG10:
        return logarithm(a, a.re - 1) / 2.30258509299404568402;
    case OP_LOG1P:
        return logarithm({a.re + 1, a.im}, a.re);
    case OP_COS:
        return hyperbolic(OP_COSH, {-a.im, a.re});
    case OP_SIN:
    case OP_TAN: {
        const complex turned = hyperbolic(operation == OP_SIN ? OP_SINH : OP_TANH, {-a.im, a.re});
        return {turned.im, -turned.re};
    }
    default:
        return hyperbolic(operation, a);
    }
}

} // namespace

#endif
