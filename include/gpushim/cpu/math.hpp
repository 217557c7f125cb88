/* The elementary functions that CUDA has and the C library lacks.
 *
 * Some C libraries declare a few of these, such as sinpi. Each is noexcept, as they have it, so
 * that what follows is then the definition of what they declared. */
#ifndef GPUSHIM_CPU_MATH_HPP
#define GPUSHIM_CPU_MATH_HPP

/* Unlike <cmath>, this puts the overloads for float in the global namespace, as CUDA does. */
#include <math.h>

/* A NaN loses to a number. Spelled out because fmin is a call that stops vectorization. */
#define GSH_MIN_MAX(Result, A, B)                                                                  \
    constexpr Result min(A a, B b) {                                                               \
        return b < a || __builtin_isnan(a) ? b : a;                                                \
    }                                                                                              \
    constexpr Result max(A a, B b) {                                                               \
        return b > a || __builtin_isnan(a) ? b : a;                                                \
    }
GSH_MIN_MAX(float, float, float)
GSH_MIN_MAX(double, double, double)
GSH_MIN_MAX(double, float, double)
GSH_MIN_MAX(double, double, float)
#undef GSH_MIN_MAX

/* C++ would give a double. */
inline float pow(float x, int n) noexcept {
    return float(pow(double(x), double(n)));
}

inline double rsqrt(double x) noexcept {
    return 1 / sqrt(x);
}

inline float rsqrtf(float x) noexcept {
    return 1 / sqrtf(x);
}

inline double rcbrt(double x) noexcept {
    return 1 / cbrt(x);
}

inline float fdividef(float x, float y) noexcept {
    return x / y;
}

/* The angle is reduced before it is multiplied by pi, so whole and half turns are exact. */
inline double sinpi(double x) noexcept {
    const double turn = remainder(x, 2), size = fabs(turn);
    const double value = sin(M_PI * (size > 0.5 ? 1 - size : size));
    return copysign(value, value == 0 ? x : turn);
}

inline double cospi(double x) noexcept {
    return sin(M_PI * (0.5 - fabs(remainder(x, 2))));
}

inline void sincospi(double x, double *sine, double *cosine) noexcept {
    *sine = sinpi(x);
    *cosine = cospi(x);
}

namespace gsh::cpu {

/* hypot neither overflows nor underflows on the way. */
template <class T>
inline double euclidean_length(int count, const T *values) {
    double length = 0;
    for (int i = 0; i < count; i++)
        length = hypot(length, double(values[i]));
    return length;
}

} // namespace gsh::cpu

#define GSH_NORMS(T, f)                                                                            \
    inline T norm##f(int count, const T *values) noexcept {                                        \
        return T(gsh::cpu::euclidean_length(count, values));                                       \
    }                                                                                              \
    inline T norm3d##f(T a, T b, T c) noexcept {                                                   \
        const T values[] = {a, b, c};                                                              \
        return norm##f(3, values);                                                                 \
    }                                                                                              \
    inline T norm4d##f(T a, T b, T c, T d) noexcept {                                              \
        const T values[] = {a, b, c, d};                                                           \
        return norm##f(4, values);                                                                 \
    }                                                                                              \
    inline T rhypot##f(T a, T b) noexcept {                                                        \
        return 1 / hypot##f(a, b);                                                                 \
    }                                                                                              \
    inline T rnorm##f(int count, const T *values) noexcept {                                       \
        return 1 / norm##f(count, values);                                                         \
    }                                                                                              \
    inline T rnorm3d##f(T a, T b, T c) noexcept {                                                  \
        return 1 / norm3d##f(a, b, c);                                                             \
    }                                                                                              \
    inline T rnorm4d##f(T a, T b, T c, T d) noexcept {                                             \
        return 1 / norm4d##f(a, b, c, d);                                                          \
    }
GSH_NORMS(double, )
GSH_NORMS(float, f)
#undef GSH_NORMS

/* For `namef`: the overload `name(float)`, and a definition through `name(double)`. */
#define GSH_FLOAT_OVERLOAD(name)                                                                   \
    inline float name(float x) noexcept {                                                          \
        return name##f(x);                                                                         \
    }
#define GSH_FLOAT_FORMS(name)                                                                      \
    inline float name##f(float x) noexcept {                                                       \
        return float(name(double(x)));                                                             \
    }                                                                                              \
    GSH_FLOAT_OVERLOAD(name)

GSH_FLOAT_FORMS(rcbrt)
GSH_FLOAT_FORMS(sinpi)
GSH_FLOAT_FORMS(cospi)
GSH_FLOAT_OVERLOAD(rsqrt)
GSH_FLOAT_OVERLOAD(exp10)

inline void sincospif(float x, float *sine, float *cosine) noexcept {
    *sine = sinpif(x);
    *cosine = cospif(x);
}

inline void sincospi(float x, float *sine, float *cosine) noexcept {
    sincospif(x, sine, cosine);
}

inline void sincos(float x, float *sine, float *cosine) noexcept {
    sincosf(x, sine, cosine);
}

#endif
