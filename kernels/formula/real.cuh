/* The functions of integers and real numbers that are too long to repeat for each lane. They give
 * NumPy's values, and never a signal. */
#ifndef KERNELS_FORMULA_REAL_CUH
#define KERNELS_FORMULA_REAL_CUH

#include "lanes.cuh"

#include <kernels/halves.cuh>

namespace {

/* NumPy leaves what does not fit to the processor. Both devices give what it gives on x86-64. */
template <class Real>
INLINE int32_t to_int32(Real x) {
    return fabs(x) < Real(0x1p31) ? int32_t(x) : INT32_MIN;
}

template <class Real>
INLINE int64_t to_int64(Real x) {
    return fabs(x) < Real(0x1p63) ? int64_t(x) : INT64_MIN;
}

template <class Real>
INLINE uint64_t to_uint64(Real x) {
    return x >= Real(0x1p64) ? 0 : x >= Real(0x1p63) ? uint64_t(x) : uint64_t(to_int64(x));
}

/* Of the two, the first if it is NaN or strictly beyond, as in NumPy. */
template <class T>
INLINE T least(T a, T b) {
    return int(a < b) | int(a != a) ? a : b; // NOLINT(misc-redundant-expression)
}

template <class T>
INLINE T greatest(T a, T b) {
    return int(b < a) | int(a != a) ? a : b; // NOLINT(misc-redundant-expression)
}

template <class T>
APART T call_integer(int operation, T a, T b) {
    using Uint = std::make_unsigned_t<T>;
    using Int = std::make_signed_t<T>;
    if (operation == OP_ORDER)
        return Int(a) < 0 || Uint(a) < Uint(b) ? T(-1) : T(a != b);
    if (operation == OP_POWER) {
        Uint power = 1, base = a;
        for (Uint exponent = b; exponent != 0; exponent >>= 1, base *= base)
            power *= exponent & 1 ? base : 1;
        return T(power);
    }
    if (b == 0)
        return 0;
    if (std::is_signed_v<T> && b == T(-1))
        return operation == OP_FLOOR_DIVIDE ? T(0 - Uint(a)) : 0;
    const T quotient = a / b, rest = a - quotient * b;
    const bool is_past = std::is_signed_v<T> && rest != 0 && Int(rest ^ b) < 0;
    if (operation == OP_FLOOR_DIVIDE)
        return quotient - is_past;
    return operation == OP_REMAINDER && is_past ? rest + b : rest;
}

/* The quotient comes from the exact remainder, so that the two agree. */
template <class T>
INLINE T divide_real(int operation, T a, T b) {
    const T rest = fmod(a, b);
    if (operation == OP_FMOD || b == 0)
        return operation == OP_FLOOR_DIVIDE ? a / b : rest;
    const bool is_past = rest != 0 && (b < 0) != (rest < 0);
    if (operation == OP_REMAINDER)
        return rest == 0 ? copysign(T(0), b) : is_past ? rest + b : rest;
    const T quotient = (a - rest) / b - T(is_past), whole = floor(quotient);
    return quotient == 0 ? copysign(T(0), a / b) : whole + T(quotient - whole > T(0.5));
}

constexpr double PI = 3.14159265358979323846, LN2 = 0.69314718055994530942;

template <class T>
APART T call_real(int operation, T a, T b) {
    switch (operation) {
    case OP_FLOOR_DIVIDE:
    case OP_REMAINDER:
    case OP_FMOD:
        return divide_real(operation, a, b);
    case OP_POWER:
        return pow(a, b);
    case OP_CUBE:
        return a * a * a;
    case OP_RECIPROCAL:
        return 1 / a;
    case OP_SIGN:
        return a > 0 ? 1 : a < 0 ? -1 : a == 0 ? 0 : a;
    case OP_FMIN:
        return a <= b || isnan(b) ? a : b;
    case OP_FMAX:
        return a >= b || isnan(b) ? a : b;
    case OP_FLOOR:
        return floor(a);
    case OP_CEIL:
        return ceil(a);
    case OP_TRUNC:
        return trunc(a);
    case OP_RINT:
        return rint(a);
    case OP_CBRT:
        return cbrt(a);
    case OP_EXP:
        return exp(a);
    case OP_EXP2:
        return exp2(a);
    case OP_EXPM1:
        return expm1(a);
    case OP_LOG:
        return log(a);
    case OP_LOG2:
        return log2(a);
    case OP_LOG10:
        return log10(a);
    case OP_LOG1P:
        return log1p(a);
    case OP_LOGADDEXP:
        return a == b ? a + T(LN2) : greatest(a, b) + log1p(exp(-fabs(a - b)));
    case OP_SIN:
        return sin(a);
    case OP_COS:
        return cos(a);
    case OP_TAN:
        return tan(a);
    case OP_ARCSIN:
        return asin(a);
    case OP_ARCCOS:
        return acos(a);
    case OP_ARCTAN:
        return atan(a);
    case OP_ARCTAN2:
        return atan2(a, b);
    case OP_SINH:
        return sinh(a);
    case OP_COSH:
        return cosh(a);
    case OP_TANH:
        return tanh(a);
    case OP_ARCSINH:
        return asinh(a);
    case OP_ARCCOSH:
        return acosh(a);
    case OP_ARCTANH:
        return atanh(a);
    case OP_HYPOT:
        /* A GPU's is an ulp or two off, which next to the largest number is an overflow. */
        return fabs(a) + fabs(b) == fmax(fabs(a), fabs(b)) ? fabs(a) + fabs(b) : hypot(a, b);
    case OP_COPYSIGN:
        return copysign(a, b);
    case OP_HEAVISIDE:
        return a > 0 ? 1 : a < 0 ? 0 : a == 0 ? b : a;
    case OP_RADIANS:
        return a * (T(PI) / 180);
    case OP_DEGREES:
        return a * (180 / T(PI));
    case OP_ERF:
        return erf(a);
    default:
        return erfc(a);
    }
}

} // namespace

#endif
