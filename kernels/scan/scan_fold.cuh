/* The reductions, as folds over one element type. Each has:
 *   start(any)       the state before the first element, given any element of the array
 *   add(state, x, y) takes an element in; y is the other factor of a dot product
 *   join(a, b)       merges state b into a
 *   put(state, ...)  writes a partial result, which the backend adds up or takes the greatest of
 *   finish(totals)   the result, in its own type */
#ifndef KERNELS_SCAN_SCAN_FOLD_CUH
#define KERNELS_SCAN_SCAN_FOLD_CUH

#include "scan.h"

#include <gpushim/kernel.cuh>
#include <math.h>
#include <type_traits>

namespace {

template <class T>
constexpr bool is_real = std::is_floating_point_v<T>;

template <class Sum>
struct adding {
    using state = Sum;
    static constexpr bool has_other = false;

    template <class T>
    __device__ static state start(T) {
        return 0;
    }
    __device__ static void join(state &a, state b) {
        a += b;
    }
    __device__ static void put(state sum, void *partials, int64_t index, int64_t) {
        static_cast<Sum *>(partials)[index] = sum;
    }
    __device__ static Sum total(const void *totals) {
        return *static_cast<const Sum *>(totals);
    }
};

/* Unsigned, so that overflow wraps. The product of two float32 is exact in float64. */
template <class T>
using sum_of = std::conditional_t<is_real<T>, double, uint64_t>;

template <class T>
struct sum_fold : adding<sum_of<T>> {
    __device__ static void add(sum_of<T> &sum, T x, T) {
        sum += sum_of<T>(x);
    }
    __device__ static auto finish(const void *totals) {
        return std::conditional_t<is_real<T>, T, uint64_t>(sum_fold::total(totals));
    }
};

/* The sum of bools. Any byte but 0 is true: Pillow's masks hold 255. */
template <class T>
struct count_fold : adding<uint64_t> {
    __device__ static void add(uint64_t &sum, T x, T) {
        sum += x != 0;
    }
};

template <class T>
struct dot_fold : adding<sum_of<T>> {
    static constexpr bool has_other = true;
    /* Bits above the result's are dropped anyway. */
    using factor = std::conditional_t<is_real<T> || sizeof(T) == 8, sum_of<T>, uint32_t>;

    __device__ static void add(sum_of<T> &sum, T x, T y) {
        sum += sum_of<T>(factor(x) * factor(y));
    }
    __device__ static T finish(const void *totals) {
        return T(dot_fold::total(totals));
    }
};

/* No square of these types comes near the ends of float64's range. */
template <class T>
struct norm_fold : adding<double> {
    __device__ static void add(double &sum, T x, T) {
        sum += double(x) * double(x);
    }
    __device__ static auto finish(const void *totals) {
        return std::conditional_t<is_real<T>, T, double>(sqrt(total(totals)));
    }
};

/* Blue's method: small and large elements are scaled by powers of two, and summed apart. Every
 * square then lies between 2^-948 and 2^900, which leaves room for any count. */
template <>
struct norm_fold<double> {
    struct state {
        double small, middle, large;
    };
    static constexpr bool has_other = false;
    static constexpr double LOW = 0x1p-450, HIGH = 0x1p450, UP = 0x1p600, DOWN = 0x1p-600;

    __device__ static state start(double) {
        return {0, 0, 0};
    }
    __device__ static void add(state &sums, double x, double) {
        const bool small = fabs(x)<LOW, large = fabs(x)> HIGH;
        const double scaled = x * (small ? UP : large ? DOWN : 1), square = scaled * scaled;
        if (small)
            sums.small += square;
        else if (large)
            sums.large += square;
        else
            sums.middle += square;
    }
    __device__ static void join(state &a, state b) {
        a = {a.small + b.small, a.middle + b.middle, a.large + b.large};
    }
    __device__ static void put(state sums, void *partials, int64_t index, int64_t plane_step) {
        double *at = static_cast<double *>(partials) + index;
        at[0] = sums.small;
        at[plane_step] = sums.middle;
        at[2 * plane_step] = sums.large;
    }
    __device__ static double finish(const void *totals) {
        const state sums = *static_cast<const state *>(totals);
        if (sums.large != 0)
            return sqrt(sums.large + sums.middle * DOWN * DOWN) * UP;
        if (sums.middle != 0)
            return sqrt(sums.middle + sums.small * DOWN * DOWN);
        return sqrt(sums.small) * DOWN;
    }
};

constexpr uint64_t SIGN_BIT = uint64_t(1) << 63;

/* An unsigned integer that is ordered as the numbers are. */
template <class T>
__device__ __forceinline__ uint64_t rank_of(T x) {
    if constexpr (is_real<T>) {
        const uint64_t bits = uint64_t(__double_as_longlong(double(x)));
        return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
    } else {
        return uint64_t(x) ^ (std::is_signed_v<T> ? SIGN_BIT : 0);
    }
}

template <class T>
__device__ __forceinline__ T from_rank(uint64_t rank) {
    if constexpr (is_real<T>)
        return T(__longlong_as_double(int64_t(rank & SIGN_BIT ? rank ^ SIGN_BIT : ~rank)));
    else
        return T(rank ^ (std::is_signed_v<T> ? SIGN_BIT : 0));
}

/* The best partial result is the greatest, and NaN beats them all. */
template <class T, bool Least>
struct extreme_fold {
    using state = T;
    static constexpr bool has_other = false;
    static constexpr uint64_t FLIP = Least ? ~uint64_t(0) : 0, NAN_RANK = ~uint64_t(0);

    __device__ static bool is_nan(T x) {
        if constexpr (is_real<T>)
            return isnan(x);
        else
            return false;
    }
    __device__ static T start(T any) {
        return any;
    }
    __device__ static void join(T &best, T x) {
        best = (Least ? x < best : x > best) | is_nan(x) ? x : best;
    }
    __device__ static void add(T &best, T x, T) {
        join(best, x);
    }
    __device__ static void put(T best, void *partials, int64_t index, int64_t) {
        static_cast<uint64_t *>(partials)[index] = is_nan(best) ? NAN_RANK : rank_of(best) ^ FLIP;
    }
    __device__ static T finish(const void *totals) {
        const uint64_t rank = *static_cast<const uint64_t *>(totals);
        if constexpr (is_real<T>)
            if (rank == NAN_RANK)
                return T(NAN);
        return from_rank<T>(rank ^ FLIP);
    }
};

template <class T>
using min_fold = extreme_fold<T, true>;
template <class T>
using max_fold = extreme_fold<T, false>;

} // namespace

#endif
