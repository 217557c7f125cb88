/* A 16-bit float, with the names that CUDA gives it. The includer defines GSH_HALF and GSH_RAW as
 * the types, GSH_FORMAT, and GSH_NAME(before, after) to put the type's word in a function's name.
 */

struct GSH_RAW {
    unsigned short x;
};

struct GSH_HALF {
    GSH_HALF() = default;
    constexpr GSH_HALF(GSH_RAW raw) : __x(raw.x) {}
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
    GSH_HALF(Number value) : __x(gsh::cpu::GSH_FORMAT::encode(FE_TONEAREST, value)) {}

    /* A template, so that the type stays trivial to copy. */
    template <class Same, std::enable_if_t<std::is_same_v<Same, GSH_HALF>, int> = 0>
    GSH_HALF(const volatile Same &other) : __x(other.__x) {}

    constexpr operator GSH_RAW() const {
        return {__x};
    }
    operator float() const volatile {
        return gsh::cpu::GSH_FORMAT::decode(__x);
    }
    operator float() const {
        return gsh::cpu::GSH_FORMAT::decode(__x);
    }

  protected:
    unsigned short __x; /* libcu++ reaches it by this name */
};

inline float GSH_NAME(__, 2float)(GSH_HALF h) {
    return h;
}

inline GSH_HALF GSH_NAME(__float2, )(float x) {
    return x;
}

inline GSH_HALF GSH_NAME(__double2, )(double x) {
    return x;
}

#define GSH_TO_HALF(name, mode, From)                                                              \
    inline GSH_HALF name(From x) {                                                                 \
        return GSH_RAW{gsh::cpu::GSH_FORMAT::encode(mode, x)};                                     \
    }
#define GSH_FROM_HALF(name, mode, To)                                                              \
    inline To name(GSH_HALF h) {                                                                   \
        return gsh::cpu::round_to_integer<To>(mode, float(h));                                     \
    }
#define GSH_HALF_MODES(define, name, T) GSH_EACH_MODE(define, name, T)
#define GSH_HALF_CONVERSIONS(name, T)                                                              \
    GSH_HALF_MODES(GSH_TO_HALF, GSH_NAME(__##name##2, ), T)                                        \
    GSH_HALF_MODES(GSH_FROM_HALF, GSH_NAME(__, 2##name), T)
GSH_HALF_MODES(GSH_TO_HALF, GSH_NAME(__float2, ), float)
GSH_HALF_CONVERSIONS(short, short)
GSH_HALF_CONVERSIONS(ushort, unsigned short)
GSH_HALF_CONVERSIONS(int, int)
GSH_HALF_CONVERSIONS(uint, unsigned)
GSH_HALF_CONVERSIONS(ll, long long)
GSH_HALF_CONVERSIONS(ull, unsigned long long)
#undef GSH_TO_HALF
#undef GSH_FROM_HALF
#undef GSH_HALF_MODES
#undef GSH_HALF_CONVERSIONS

inline unsigned short GSH_NAME(__, _as_ushort)(GSH_HALF h) {
    return GSH_RAW(h).x;
}

inline short GSH_NAME(__, _as_short)(GSH_HALF h) {
    return short(GSH_NAME(__, _as_ushort)(h));
}

inline GSH_HALF GSH_NAME(__ushort_as_, )(unsigned short bits) {
    return GSH_RAW{bits};
}

inline GSH_HALF GSH_NAME(__short_as_, )(short bits) {
    return GSH_NAME(__ushort_as_, )(bits);
}

#define GSH_HALF_ARITHMETIC(name, op)                                                              \
    inline GSH_HALF name(GSH_HALF a, GSH_HALF b) {                                                 \
        return double(a) op double(b);                                                             \
    }                                                                                              \
    inline GSH_HALF operator op(GSH_HALF a, GSH_HALF b) {                                          \
        return name(a, b);                                                                         \
    }                                                                                              \
    inline GSH_HALF &operator op##=(GSH_HALF &a, GSH_HALF b) {                                     \
        return a = name(a, b);                                                                     \
    }
GSH_HALF_ARITHMETIC(__hadd, +)
GSH_HALF_ARITHMETIC(__hsub, -)
GSH_HALF_ARITHMETIC(__hmul, *)
GSH_HALF_ARITHMETIC(__hdiv, /)
#undef GSH_HALF_ARITHMETIC

#define GSH_HALF_STEP(op, step)                                                                    \
    inline GSH_HALF &operator op(GSH_HALF &h) {                                                    \
        return h += GSH_HALF(step);                                                                \
    }                                                                                              \
    inline GSH_HALF operator op(GSH_HALF &h, int) {                                                \
        const GSH_HALF before = h;                                                                 \
        op h;                                                                                      \
        return before;                                                                             \
    }
GSH_HALF_STEP(++, 1)
GSH_HALF_STEP(--, -1)
#undef GSH_HALF_STEP

inline GSH_HALF __hfma(GSH_HALF a, GSH_HALF b, GSH_HALF c) {
    return gsh::cpu::odd_sum(double(a) * double(b), double(c));
}

inline GSH_HALF __hmin(GSH_HALF a, GSH_HALF b) {
    return min(float(a), float(b));
}

inline GSH_HALF __hmax(GSH_HALF a, GSH_HALF b) {
    return max(float(a), float(b));
}

inline GSH_HALF __hmin_nan(GSH_HALF a, GSH_HALF b) {
    return isunordered(float(a), float(b)) ? GSH_HALF(NAN) : __hmin(a, b);
}

inline GSH_HALF __hmax_nan(GSH_HALF a, GSH_HALF b) {
    return isunordered(float(a), float(b)) ? GSH_HALF(NAN) : __hmax(a, b);
}

/* The operators compare as floats. Of these functions, a NaN makes those that end in u true and
 * the others false. */
#define GSH_HALF_COMPARISON(name, op)                                                              \
    inline bool name(GSH_HALF a, GSH_HALF b) {                                                     \
        return !isunordered(float(a), float(b)) && float(a) op float(b);                           \
    }                                                                                              \
    inline bool name##u(GSH_HALF a, GSH_HALF b) {                                                  \
        return isunordered(float(a), float(b)) || float(a) op float(b);                            \
    }
GSH_HALF_COMPARISON(__heq, ==)
GSH_HALF_COMPARISON(__hne, !=)
GSH_HALF_COMPARISON(__hlt, <)
GSH_HALF_COMPARISON(__hle, <=)
GSH_HALF_COMPARISON(__hgt, >)
GSH_HALF_COMPARISON(__hge, >=)
#undef GSH_HALF_COMPARISON

inline bool __hisnan(GSH_HALF h) {
    return isnan(float(h));
}

inline int __hisinf(GSH_HALF h) {
    return !isinf(float(h)) ? 0 : float(h) > 0 ? 1 : -1;
}

/* Each is h<name> for one number and h2<name> for a pair. */
#define GSH_HALF_FUNCTIONS(define)                                                                 \
    define(sqrt) define(rsqrt) define(exp) define(exp2) define(exp10) define(log) define(log2)     \
        define(log10) define(sin) define(cos) define(tanh) define(floor) define(ceil)              \
            define(trunc) define(rint)
#define GSH_HALF_FUNCTION(name)                                                                    \
    inline GSH_HALF h##name(GSH_HALF h) {                                                          \
        return name(double(h));                                                                    \
    }
GSH_HALF_FUNCTIONS(GSH_HALF_FUNCTION)
#undef GSH_HALF_FUNCTION

inline GSH_HALF hrcp(GSH_HALF h) {
    return 1 / double(h);
}

inline GSH_HALF __habs(GSH_HALF h) {
    return fabs(float(h));
}

inline GSH_HALF __hneg(GSH_HALF h) {
    return -float(h);
}

inline GSH_HALF operator-(GSH_HALF h) {
    return __hneg(h);
}

inline GSH_HALF operator+(GSH_HALF h) {
    return h;
}

inline GSH_HALF atomicAdd(GSH_HALF *address, GSH_HALF value) {
    return gsh::cpu::atomic_update(address, [=](GSH_HALF old) { return old + value; });
}
