/* The reductions, as folds with one kind of state. Each has:
 *   start()               the state of no elements
 *   of(over, value, index, earlier)
 *                         the state of some lanes, to be joined to `earlier`. over(identity, term,
 *                         join) joins their terms, and the functions give a lane's value and place
 *   join(a, b)            merges b into a
 *   finish(state, fold)   the result, as a word of the widest machine */
#ifndef KERNELS_FORMULA_FOLDS_CUH
#define KERNELS_FORMULA_FOLDS_CUH

#include "complex.cuh"

#include <limits>

namespace {

using widest = machine<int64_t, double, 2>;

template <class Number>
struct fold_state {
    Number value, shift;
    double squares;
    int64_t whole; /* an integer value, a count or an index */
};

template <class M>
using number_of = std::conditional_t<M::parts == 2, complex, double>;

template <class M>
using state_of = fold_state<number_of<M>>;

/* Integers are added up in 64 bits, where they wrap, and floats in double precision. */
template <class T>
using total_of = std::conditional_t<std::is_integral_v<T>, uint64_t,
                                    std::conditional_t<std::is_same_v<T, complex>, T, double>>;

/* Keeps a value of any type in a field that is at least as large. */
template <class Field, class T>
INLINE void put(Field &field, T value) {
    memcpy(&field, &value, sizeof value);
}

struct plus {
    template <class T>
    INLINE T operator()(T a, T b) const {
        return a + b;
    }
};

struct times {
    template <class T>
    INLINE T operator()(T a, T b) const {
        return a * b;
    }
};

/* Never fused with an addition, which a compiler might do in one kernel and not in another. */
template <class T>
INLINE T product(T a, double b) {
#ifndef GSH_CPU
    if constexpr (std::is_same_v<T, double>)
        return __dmul_rn(a, b);
    else
#endif
        return a * b;
}

template <class T>
INLINE double square_of(T x) {
    if constexpr (std::is_same_v<T, complex>)
        return square_of(x.re) + square_of(x.im);
    else
        return product(double(x), x);
}

template <class State, class T, class Join, int Identity>
struct total_fold {
    using Total = total_of<T>;

    INLINE static Total identity() {
        Total total = {};
        put(total, std::conditional_t<std::is_integral_v<T>, uint64_t, double>(Identity));
        return total;
    }
    INLINE static State holding(Total total) {
        State state = {};
        put(state.value, total);
        return state;
    }
    INLINE static State start() {
        return holding(identity());
    }
    template <class Over, class Value, class Index>
    INLINE static State of(Over over, Value value, Index, const State &) {
        return holding(over(
            identity(), [&](auto i) { return Total(as<T>(value(i))); }, Join()));
    }
    /* Sums of float64 keep what each addition rounds off, in `shift`. */
    static constexpr bool compensates = Identity == 0 && sizeof(T) > 4 && !std::is_integral_v<T>;

    INLINE static void join(State &a, const State &b) {
        const Total ours = as<Total>(a.value), theirs = as<Total>(b.value);
        const Total total = Join()(ours, theirs);
        put(a.value, total);
        if constexpr (compensates) {
            const Total part = total - ours, lost = (ours - (total - part)) + (theirs - part);
            put(a.shift, as<Total>(a.shift) + (as<Total>(b.shift) + lost));
        }
    }
    INLINE static widest::word finish(const State &state, const formula_fold &fold) {
        Total total = as<Total>(state.value);
        /* Beside an infinity, what was lost is NaN. */
        if constexpr (compensates)
            if (const Total lost = as<Total>(state.shift); lost == lost) // NOLINT
                total = total + lost;
        if (fold.ending == END_VALUE)
            return to_word<widest>(total);
        /* Only small integers are added up for a mean, so the sum is within int64. */
        if constexpr (std::is_integral_v<T>)
            return to_word<widest>(double(int64_t(total)) / fold.divisor);
        else
            return to_word<widest>(total / fold.divisor);
    }
};

/* NaN beats every number, and of equals the first wins. */
template <class State, class T, bool Least>
struct extreme_fold {
    static constexpr auto low = std::numeric_limits<T>::lowest();
    static constexpr auto high = std::numeric_limits<T>::max();

    INLINE static T worst() {
        constexpr double end = Least ? HUGE_VAL : -HUGE_VAL;
        if constexpr (std::is_same_v<T, complex>)
            return {end, end};
        else if constexpr (std::is_integral_v<T>)
            return Least ? high : low;
        else
            return T(end);
    }
    INLINE static bool beats(T a, T b) {
        return (Least ? a < b : b < a) || (a != a && b == b); // NOLINT(misc-redundant-expression)
    }
    INLINE static State start() {
        State state = {};
        put(state.value, worst());
        state.whole = INT64_MAX;
        return state;
    }
    template <class Over, class Value, class Index>
    INLINE static State of(Over over, Value value, Index index, const State &earlier) {
        State state = start();
        const T best = over(
            worst(), [&](auto i) { return as<T>(value(i)); },
            [](T a, T b) { return Least ? least(a, b) : greatest(a, b); });
        put(state.value, best);
        if (index.is_wanted && (earlier.whole == INT64_MAX || beats(best, as<T>(earlier.value))))
            state.whole = index.first + over(
                                            INT32_MAX,
                                            [&](auto i) {
                                                const bool is_worse = beats(best, as<T>(value(i)));
                                                return is_worse ? INT32_MAX : index(i);
                                            },
                                            [](int a, int b) { return a < b ? a : b; });
        return state;
    }
    INLINE static void join(State &a, const State &b) {
        const T ours = as<T>(a.value), theirs = as<T>(b.value);
        if (beats(theirs, ours) || (b.whole < a.whole && !beats(ours, theirs))) {
            put(a.value, theirs);
            a.whole = b.whole;
        }
    }
    INLINE static widest::word finish(const State &state, const formula_fold &fold) {
        return fold.ending == END_INDEX ? to_word<widest>(state.whole + fold.first_index)
                                        : to_word<widest>(as<T>(state.value));
    }
};

/* The count, the mean, and the squares about it, joined by Chan's formula. The mean is kept as a
 * difference from one of the elements, so a large common part costs no digits. */
template <class State, class T>
struct moments_fold {
    using Total = total_of<T>;

    INLINE static State start() {
        return {};
    }
    template <class Over, class Value, class Index>
    INLINE static State of(Over over, Value value, Index, const State &) {
        const Total shift = as<T>(value(0));
        const auto apart = [&](auto i) { return Total(as<T>(value(i))) - shift; };
        const Total mean = product(over(Total(), apart, plus()), 1 / double(over.count));
        State state = {};
        put(state.value, mean);
        put(state.shift, shift);
        state.squares = over(
            0.0, [&](auto i) { return square_of(apart(i) - mean); }, plus());
        state.whole = over.count;
        return state;
    }
    INLINE static void join(State &a, const State &b) {
        if (a.whole == 0) {
            a = b;
        } else if (b.whole != 0) {
            const Total mean = as<Total>(a.value);
            const Total step =
                (as<Total>(b.shift) - as<Total>(a.shift)) + (as<Total>(b.value) - mean);
            const double share = double(b.whole) / double(a.whole + b.whole);
            put(a.value, mean + product(step, share));
            a.squares += b.squares + product(square_of(step), double(a.whole) * share);
            a.whole += b.whole;
        }
    }
    INLINE static widest::word finish(const State &state, const formula_fold &fold) {
        const double variance = state.squares / fold.divisor;
        return to_word<widest>(fold.ending == END_QUOTIENT ? variance : sqrt(variance));
    }
};

/* Blue's method: small and large elements are scaled by powers of two, and summed apart. Every
 * square then lies between 2^-948 and 2^900, which leaves room for any count. */
template <class State, class T>
struct squares_fold {
    struct sums {
        double small, middle, large;

        INLINE sums operator+(const sums &more) const {
            return {small + more.small, middle + more.middle, large + more.large};
        }
    };
    static constexpr double LOW = 0x1p-450, HIGH = 0x1p450, UP = 0x1p600, DOWN = 0x1p-600;

    INLINE static sums square(double x) {
        const bool small = LOW > fabs(x), large = fabs(x) > HIGH;
        const double square = square_of(x * (small ? UP : large ? DOWN : 1));
        return {small ? square : 0, small || large ? 0 : square, large ? square : 0};
    }
    INLINE static sums square(complex x) {
        return square(x.re) + square(x.im);
    }
    INLINE static sums read(const State &state) {
        return {as<double>(state.value), state.squares, as<double>(state.shift)};
    }
    INLINE static State holding(const sums &total) {
        State state = {};
        put(state.value, total.small);
        put(state.shift, total.large);
        state.squares = total.middle;
        return state;
    }
    INLINE static State start() {
        return {};
    }
    template <class Over, class Value, class Index>
    INLINE static State of(Over over, Value value, Index, const State &) {
        /* No square of a float32 comes near the ends of float64's range. */
        if constexpr (sizeof(T) == 4)
            return holding({0,
                            over(
                                0.0, [&](auto i) { return square_of(as<T>(value(i))); }, plus()),
                            0});
        else
            return holding(over(
                sums(), [&](auto i) { return square(as<T>(value(i))); }, plus()));
    }
    INLINE static void join(State &a, const State &b) {
        a = holding(read(a) + read(b));
    }
    INLINE static widest::word finish(const State &state, const formula_fold &) {
        const sums total = read(state);
        if (total.large != 0)
            return to_word<widest>(sqrt(total.large + total.middle * DOWN * DOWN) * UP);
        if (total.middle != 0)
            return to_word<widest>(sqrt(total.middle + total.small * DOWN * DOWN));
        return to_word<widest>(sqrt(total.small) * DOWN);
    }
};

template <class State, class T, class Work>
INLINE void with_fold_of(int operation, Work work) {
    if (operation == FOLD_SUM)
        work(total_fold<State, T, plus, 0>());
    else if (operation == FOLD_LEAST)
        work(extreme_fold<State, T, true>());
    else if (operation == FOLD_GREATEST)
        work(extreme_fold<State, T, false>());
    else if (operation == FOLD_PRODUCT)
        work(total_fold<State, T, times, 1>());
    else if constexpr (!std::is_integral_v<T>)
        operation == FOLD_MOMENTS ? work(moments_fold<State, T>()) : work(squares_fold<State, T>());
}

/* Calls `work` with the job's fold. The complex machine gets integers and reals only from formulas
 * such as sum(abs(z)), but folds them as the wide one does. */
template <class M, class Work>
INLINE void with_fold(const formula_fold &fold, Work work) {
    using State = state_of<M>;
    static_assert(sizeof(State) <= FOLD_STATE_BYTES);
    if (fold.type == CLASS_REAL)
        with_fold_of<State, typename M::Real>(fold.operation, work);
    else if (fold.type == CLASS_SIGNED)
        with_fold_of<State, typename M::Int>(fold.operation, work);
    else if (fold.type == CLASS_UNSIGNED)
        with_fold_of<State, typename M::Uint>(fold.operation, work);
    else if constexpr (M::parts == 2)
        with_fold_of<State, complex>(fold.operation, work);
}

} // namespace

#endif
