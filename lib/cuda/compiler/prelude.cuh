/* Comes before every source that NVRTC compiles. It holds what nvcc takes from the host's standard
 * library and NVRTC lacks. The types are those that libcu++ chooses under NVRTC, so both may meet.
 */
#pragma once
#define GSH_NVRTC_PRELUDE

#include <gpushim/kernel.cuh>

/* libcu++, and sources written for bare NVRTC, define some of these macros again. */
#pragma nv_diag_suppress 47

using uint = unsigned int;
using ushort = unsigned short;
using ulong = unsigned long;

#define GSH_INTEGERS(bits, type)                                                                   \
    using int##bits##_t = signed type;                                                             \
    using uint##bits##_t = unsigned type;                                                          \
    using int_least##bits##_t = signed type;                                                       \
    using uint_least##bits##_t = unsigned type;                                                    \
    using int_fast##bits##_t = signed type;                                                        \
    using uint_fast##bits##_t = unsigned type;                                                     \
    namespace std {                                                                                \
    using ::int##bits##_t;                                                                         \
    using ::uint##bits##_t;                                                                        \
    using ::int_least##bits##_t;                                                                   \
    using ::uint_least##bits##_t;                                                                  \
    using ::int_fast##bits##_t;                                                                    \
    using ::uint_fast##bits##_t;                                                                   \
    }
GSH_INTEGERS(8, char)
GSH_INTEGERS(16, short)
GSH_INTEGERS(32, int)
GSH_INTEGERS(64, long long)
#undef GSH_INTEGERS
using intptr_t = int64_t;
using uintptr_t = uint64_t;
using intmax_t = int64_t;
using uintmax_t = uint64_t;

#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define CHAR_MIN (char(-1) < 0 ? SCHAR_MIN : 0)
#define CHAR_MAX (char(-1) < 0 ? SCHAR_MAX : UCHAR_MAX)
#define SHRT_MIN (-SHRT_MAX - 1)
#define SHRT_MAX 0x7fff
#define USHRT_MAX 0xffff
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 0x7fffffff
#define UINT_MAX 0xffffffff
#define LONG_MIN (-LONG_MAX - 1)
#define LONG_MAX 0x7fffffffffffffffL
#define ULONG_MAX 0xffffffffffffffffUL
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 0x7fffffffffffffffLL
#define ULLONG_MAX 0xffffffffffffffffULL

#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LLONG_MIN
#define INT64_MAX LLONG_MAX
#define UINT64_MAX ULLONG_MAX
#define SIZE_MAX ULONG_MAX
#define INT32_C(value) value
#define UINT32_C(value) value##U
#define INT64_C(value) value##LL
#define UINT64_C(value) value##ULL
#define PRId32 "d"
#define PRIu32 "u"
#define PRId64 "lld"
#define PRIu64 "llu"
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))

#define FLT_RADIX 2
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_MIN 1.1754943508222875e-38F
#define FLT_MAX 3.4028234663852886e+38F
#define FLT_EPSILON 1.1920928955078125e-7F
#define DBL_MANT_DIG 53
#define DBL_DIG 15
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_EXP 1024
#define DBL_MIN 2.2250738585072014e-308
#define DBL_MAX 1.7976931348623157e+308
#define DBL_EPSILON 2.220446049250313e-16

#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#else
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#endif
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

/* std::complex is libcu++'s, whose functions those below would hide. The call finds them by its
 * argument, and prefers them as more specialized. */
#if __cplusplus >= 201402L
#define GSH_COMPLEX(name)                                                                          \
    template <typename T, typename = decltype(conj(T()))>                                          \
    __device__ auto name(const T &z) {                                                             \
        return name(z);                                                                            \
    }
#else
#define GSH_COMPLEX(name)
#endif
#define GSH_MATH(name)                                                                             \
    namespace std {                                                                                \
    using ::name;                                                                                  \
    using ::name##f;                                                                               \
    }
/* C++ takes an integer as a double, where NVRTC alone finds the call ambiguous. */
#define GSH_MATH_OF_ONE(name)                                                                      \
    template <typename T, typename = decltype(T() % 1)>                                            \
    __device__ double name(T x) {                                                                  \
        return name(double(x));                                                                    \
    }                                                                                              \
    GSH_MATH(name)
// clang-format off
GSH_MATH_OF_ONE(acos) GSH_MATH_OF_ONE(acosh) GSH_MATH_OF_ONE(asin) GSH_MATH_OF_ONE(asinh)
GSH_MATH_OF_ONE(atan) GSH_MATH_OF_ONE(atanh) GSH_MATH_OF_ONE(cbrt) GSH_MATH_OF_ONE(ceil)
GSH_MATH_OF_ONE(cos) GSH_MATH_OF_ONE(cosh) GSH_MATH_OF_ONE(erf) GSH_MATH_OF_ONE(erfc)
GSH_MATH_OF_ONE(exp) GSH_MATH_OF_ONE(exp2) GSH_MATH_OF_ONE(expm1) GSH_MATH_OF_ONE(fabs)
GSH_MATH_OF_ONE(floor) GSH_MATH_OF_ONE(lgamma) GSH_MATH_OF_ONE(log) GSH_MATH_OF_ONE(log10)
GSH_MATH_OF_ONE(log1p) GSH_MATH_OF_ONE(log2) GSH_MATH_OF_ONE(logb) GSH_MATH_OF_ONE(nearbyint)
GSH_MATH_OF_ONE(rint) GSH_MATH_OF_ONE(round) GSH_MATH_OF_ONE(sin) GSH_MATH_OF_ONE(sinh)
GSH_MATH_OF_ONE(sqrt) GSH_MATH_OF_ONE(tan) GSH_MATH_OF_ONE(tanh) GSH_MATH_OF_ONE(tgamma)
GSH_MATH_OF_ONE(trunc)
GSH_MATH(atan2) GSH_MATH(copysign) GSH_MATH(fdim) GSH_MATH(fma) GSH_MATH(fmax) GSH_MATH(fmin)
GSH_MATH(fmod) GSH_MATH(frexp) GSH_MATH(hypot) GSH_MATH(ilogb) GSH_MATH(ldexp) GSH_MATH(llrint)
GSH_MATH(llround) GSH_MATH(lrint) GSH_MATH(lround) GSH_MATH(modf) GSH_MATH(nextafter) GSH_MATH(pow)
GSH_MATH(remainder) GSH_MATH(remquo) GSH_MATH(scalbn)
#undef GSH_MATH_OF_ONE
#undef GSH_MATH

namespace std {
using ::abs; using ::labs; using ::llabs; using ::isfinite; using ::isinf; using ::isnan;
using ::signbit; using ::printf; using ::malloc; using ::free; using ::memcpy; using ::memset;
using ::size_t; using ::ptrdiff_t; using ::intptr_t; using ::uintptr_t; using ::intmax_t;
using ::uintmax_t;
GSH_COMPLEX(abs) GSH_COMPLEX(exp) GSH_COMPLEX(log) GSH_COMPLEX(sqrt) GSH_COMPLEX(sin)
GSH_COMPLEX(cos) GSH_COMPLEX(tan) GSH_COMPLEX(sinh) GSH_COMPLEX(cosh) GSH_COMPLEX(tanh)
#undef GSH_COMPLEX
        // clang-format on
        using nullptr_t = decltype(nullptr);

    template <typename T>
    __device__ constexpr const T &min(const T &a, const T &b) {
        return b < a ? b : a;
    }

    template <typename T>
    __device__ constexpr const T &max(const T &a, const T &b) {
        return a < b ? b : a;
    }

    template <typename T>
    __device__ constexpr const T &clamp(const T &x, const T &low, const T &high) {
        return x < low ? low : high < x ? high : x;
    }
} // namespace std
