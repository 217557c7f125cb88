/* Two 16-bit floats, worked on side by side. It follows half_type.hpp, and also takes GSH_PAIR and
 * GSH_PAIR_RAW as the types, and GSH_TWICE as the function that makes one of a number. */

struct alignas(4) GSH_PAIR_RAW {
    unsigned short x, y;
};

struct alignas(4) GSH_PAIR {
    GSH_HALF x, y;

    GSH_PAIR() = default;
    constexpr GSH_PAIR(GSH_HALF low, GSH_HALF high) : x(low), y(high) {}
    constexpr GSH_PAIR(GSH_PAIR_RAW raw) : x(GSH_RAW{raw.x}), y(GSH_RAW{raw.y}) {}
    constexpr operator GSH_PAIR_RAW() const {
        return {GSH_RAW(x).x, GSH_RAW(y).x};
    }
};

#define GSH_HALF2(Result, signature, ...)                                                          \
    inline Result signature {                                                                      \
        return {__VA_ARGS__};                                                                      \
    }
GSH_HALF2(GSH_PAIR, GSH_NAME(make_, 2)(GSH_HALF low, GSH_HALF high), low, high)
GSH_HALF2(GSH_PAIR, GSH_NAME(__halves2, 2)(GSH_HALF low, GSH_HALF high), low, high)
GSH_HALF2(GSH_PAIR, GSH_TWICE(GSH_HALF both), both, both)
GSH_HALF2(GSH_PAIR, GSH_NAME(__floats2, 2_rn)(float low, float high), low, high)
GSH_HALF2(GSH_PAIR, GSH_NAME(__float2, 2_rn)(float both), both, both)
GSH_HALF2(GSH_PAIR, GSH_NAME(__float22, 2_rn)(float2 pair), pair.x, pair.y)
GSH_HALF2(GSH_PAIR, GSH_NAME(__low2, 2)(GSH_PAIR a), a.x, a.x)
GSH_HALF2(GSH_PAIR, GSH_NAME(__high2, 2)(GSH_PAIR a), a.y, a.y)
GSH_HALF2(GSH_PAIR, __lowhigh2highlow(GSH_PAIR a), a.y, a.x)
GSH_HALF2(GSH_PAIR, GSH_NAME(__lows2, 2)(GSH_PAIR a, GSH_PAIR b), a.x, b.x)
GSH_HALF2(GSH_PAIR, GSH_NAME(__highs2, 2)(GSH_PAIR a, GSH_PAIR b), a.y, b.y)
GSH_HALF2(float2, GSH_NAME(__, 22float2)(GSH_PAIR a), a.x, a.y)
GSH_HALF2(GSH_HALF, GSH_NAME(__low2, )(GSH_PAIR a), a.x)
GSH_HALF2(GSH_HALF, GSH_NAME(__high2, )(GSH_PAIR a), a.y)

inline float __low2float(GSH_PAIR a) {
    return a.x;
}

inline float __high2float(GSH_PAIR a) {
    return a.y;
}

#define GSH_HALF2_UNARY(name, each) GSH_HALF2(GSH_PAIR, name(GSH_PAIR a), each(a.x), each(a.y))
#define GSH_HALF2_FUNCTION(name) GSH_HALF2_UNARY(h2##name, h##name)
GSH_HALF_FUNCTIONS(GSH_HALF2_FUNCTION)
GSH_HALF2_FUNCTION(rcp)
GSH_HALF2_UNARY(__habs2, __habs)
GSH_HALF2_UNARY(__hneg2, __hneg)
GSH_HALF2_UNARY(operator-, __hneg)

#define GSH_HALF2_BINARY(name, each)                                                               \
    GSH_HALF2(GSH_PAIR, name(GSH_PAIR a, GSH_PAIR b), each(a.x, b.x), each(a.y, b.y))
#define GSH_HALF2_ARITHMETIC(name, each, op)                                                       \
    GSH_HALF2_BINARY(name, each)                                                                   \
    GSH_HALF2_BINARY(operator op, each)                                                            \
    inline GSH_PAIR &operator op##=(GSH_PAIR &a, GSH_PAIR b) {                                     \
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
    inline bool name(GSH_PAIR a, GSH_PAIR b) {                                                     \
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

inline GSH_PAIR __hfma2(GSH_PAIR a, GSH_PAIR b, GSH_PAIR c) {
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}

/* As on a GPU, each half is atomic by itself. */
inline GSH_PAIR atomicAdd(GSH_PAIR *address, GSH_PAIR value) {
    return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}

#undef GSH_HALF2
#undef GSH_HALF2_UNARY
#undef GSH_HALF2_FUNCTION
#undef GSH_HALF2_BINARY
#undef GSH_HALF2_ARITHMETIC
#undef GSH_FORMAT
#undef GSH_HALF
#undef GSH_PAIR
#undef GSH_RAW
#undef GSH_PAIR_RAW
#undef GSH_NAME
#undef GSH_TWICE
