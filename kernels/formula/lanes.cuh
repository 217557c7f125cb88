/* The machines, their registers, and the loops over lanes, which are all that a GPU and a CPU do
 * differently in arithmetic. */
#ifndef KERNELS_FORMULA_LANES_CUH
#define KERNELS_FORMULA_LANES_CUH

#include "formula.h"

#include <gpushim/kernel.cuh>
#include <math.h>
#include <string.h>
#include <type_traits>

#define INLINE __device__ __forceinline__
#define APART __device__ __attribute__((noinline, unused))

/* A GPU keeps lanes in registers only while everything that indexes them is inlined and unrolled.
 */
#ifdef GSH_CPU
#define ON_REGISTERS APART
#define UNROLLED
#define ROLLED
#else
#define ON_REGISTERS INLINE
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#endif

/* The busiest loops also get wider vectors where the processor has them. Their results are equal.
 */
#if defined(GSH_CPU) && defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__clang__)
#define ON_WIDE_REGISTERS __attribute__((target_clones("avx2", "default")))
#else
#define ON_WIDE_REGISTERS ON_REGISTERS
#endif

namespace {

#ifdef GSH_CPU
constexpr int REGISTER_BYTES = FORMULA_CPU_REGISTER_BYTES, PACKS = 1;
#else
constexpr int REGISTER_BYTES = FORMULA_GPU_REGISTER_BYTES, PACKS = FORMULA_PACKS;
#endif

struct complex {
    double re, im;
};

/* A real value has a second part of zero, so it is a complex one too. */
template <class Uint, int Parts>
struct lane_word {
    Uint part[Parts];
};

template <class I, class R, int Parts>
struct machine {
    using Int = I;
    using Uint = std::make_unsigned_t<I>;
    using Real = R;
    using word = lane_word<Uint, Parts>;
    static constexpr int parts = Parts, lanes = REGISTER_BYTES / sizeof(word), pack = lanes / PACKS;
    using lane_array = word[lanes];
};

/* The first bytes of `from`, as another type. */
template <class T, class From>
INLINE T as(const From &from) {
    T value;
    memcpy(&value, &from, sizeof value);
    return value;
}

/* Where a word is read in parts, nvcc keeps each part in a register of its own. */
template <class T, class Uint, int Parts>
INLINE T as(const lane_word<Uint, Parts> &word) {
    if constexpr (std::is_same_v<T, lane_word<Uint, Parts>>)
        return word;
    else if constexpr (std::is_same_v<T, complex>)
        return {as<double>(word.part[0]), as<double>(word.part[1])};
    else if constexpr (std::is_integral_v<T>)
        return T(word.part[0]);
    else
        return as<T>(word.part[0]);
}

template <class M, class T>
INLINE typename M::word to_word(T value) {
    if constexpr (std::is_same_v<T, complex>)
        return {{as<uint64_t>(value.re), as<uint64_t>(value.im)}};
    else if constexpr (std::is_floating_point_v<T>)
        return {{as<typename M::Uint>(typename M::Real(value))}};
    else
        return {{typename M::Uint(value)}};
}

/* A step from one load, where nvcc would read the bit fields byte by byte. */
struct instruction {
#define DECLARE_FIELD(name, bits) unsigned name;
    FORMULA_STEP_TABLE(DECLARE_FIELD)
#undef DECLARE_FIELD

    INLINE instruction(const formula_step &step) {
        unsigned rest = reinterpret_cast<const uint32_t &>(step);
#define READ_FIELD(name, bits) name = rest & ((1U << (bits)) - 1), rest >>= (bits);
        FORMULA_STEP_TABLE(READ_FIELD) // NOLINT(clang-analyzer-deadcode.DeadStores)
#undef READ_FIELD
    }
};

#ifdef GSH_CPU

/* Loops of this fixed length become vector instructions. */
constexpr int GROUP = 8;

#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC unroll 2") _Pragma("GCC ivdep")
#endif

/* An operation reads left() and right(), and writes `result`. A core reads them where they lie. */
template <class M>
struct registers {
    using word = typename M::word;
    alignas(64) typename M::lane_array result, other = {}, slots[FORMULA_SLOTS];
    const word *left_lanes = other, *right_lanes = other;
    int count; /* of the lanes that hold elements */

    INLINE const word *left() const {
        return left_lanes;
    }
    INLINE const word *right() const {
        return right_lanes;
    }
    INLINE word &slot(long number, long lane) {
        return slots[number][lane];
    }
    INLINE void copy(word *to, const word *from) const {
        if (to != from)
            memcpy(to, from, (count + GROUP - 1) / GROUP * GROUP * sizeof(word));
    }
    INLINE void note_result() {
        left_lanes = result;
    }
    INLINE void gather_result() {
        copy(result, left_lanes);
    }
};

/* May go a little past `count`, where the lanes hold harmless values. */
template <class M, class Work>
INLINE void each_lane(int count, Work work) {
    for (long first = 0; first < count; first += GROUP)
        INDEPENDENT for (long i = 0; i < GROUP; i++) work(first + i);
}

/* Joins the terms of exactly `count` lanes, in an order that depends on nothing else. */
template <class M, class T, class Term, class Join>
INLINE T join_lanes(int count, T identity, Term term, Join join) {
    T chains[GROUP];
    for (T &chain : chains)
        chain = identity;
    long first = 0;
    for (; first + GROUP <= count; first += GROUP)
        _Pragma("GCC unroll 4") for (long i = 0; i < GROUP; i++) chains[i] =
            join(chains[i], term(first + i));
    T total = identity;
    for (; first < count; first++)
        total = join(total, term(first));
    for (const T &chain : chains)
        total = join(total, chain);
    return total;
}

#else

template <class M>
struct registers {
    using word = typename M::word;
    typename M::lane_array result = {}, other = {};
    int count;

    INLINE const word *left() const {
        return result;
    }
    INLINE const word *right() const {
        return other;
    }
    INLINE word &slot(int number, int lane) {
        extern __shared__ uint4 formula_slots[];
        return reinterpret_cast<word *>(
            formula_slots)[(number * M::lanes + lane) * FORMULA_THREADS + threadIdx.x];
    }
    INLINE void note_result() {}
    INLINE void gather_result() {}
};

template <class M, class Work>
INLINE void each_lane(int, Work work) {
    UNROLLED
    for (int i = 0; i < M::lanes; i++)
        work(i);
}

template <class M, class T, class Term, class Join>
INLINE T join_lanes(int count, T, Term term, Join join) {
    T total = term(0);
    UNROLLED
    for (int i = 1; i < M::lanes; i++)
        if (i < count)
            total = join(total, term(i));
    return total;
}

#endif

} // namespace

#endif
