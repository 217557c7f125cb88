/* How a pass reads, joins and writes values. */
#ifndef KERNELS_FILTER_PASS_VALUES_CUH
#define KERNELS_FILTER_PASS_VALUES_CUH

#include "pass.h"

#include <cfloat>
#include <kernels/edges.cuh>
#include <kernels/halves.cuh>
#include <kernels/tiles.h>
#include <type_traits>

#define INLINE __device__ __forceinline__
#define APART __device__ __attribute__((noinline))
#ifdef GSH_CPU
#define ROLLED
#else
#define ROLLED _Pragma("unroll 1")
#endif

namespace {

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

template <class Value>
constexpr bool is_label = std::is_same_v<Value, int64_t>;

/* Calls work(element, convert), with a number of the type that the input's elements are read as.
 * The launch picks a `Value` that holds them. */
template <class Value, class Work>
INLINE void with_input(const pass_arguments &job, Work work) {
    const uint64_t flip = job.label_flip;
    const auto convert = [=](auto element) {
        if constexpr (is_label<Value>)
            return Value(uint64_t(element) ^ flip);
        else
            return Value(element);
    };
    const int dtype = job.input_dtype;
    if constexpr (!is_label<Value>) {
        if (dtype == GSH_FLOAT32)
            return work(float(), convert);
        if (dtype == GSH_FLOAT16)
            return work(uint16_t(), [](uint16_t bits) { return Value(half_value(bits)); });
    }
    if constexpr (std::is_same_v<Value, double>) {
        if (dtype == GSH_FLOAT64)
            return work(double(), convert);
        if (dtype == GSH_UINT64)
            return work(uint64_t(), convert);
    }
    if constexpr (sizeof(Value) == 8) {
        if (job.input_bytes == 8)
            return work(int64_t(), convert);
        if (dtype == GSH_INT32)
            return work(int32_t(), convert);
        if (dtype == GSH_UINT32)
            return work(uint32_t(), convert);
    }
    const int32_t sign = dtype == GSH_INT8 ? 0x80 : dtype == GSH_INT16 ? 0x8000 : 0;
    const auto extend = [=](int32_t bits) { return convert((bits ^ sign) - sign); };
    if (dtype == GSH_BOOL)
        return work(uint8_t(), [=](uint8_t bits) { return convert(int32_t(bits != 0)); });
    // NOLINTNEXTLINE(bugprone-branch-clone): the types differ
    return job.input_bytes == 2 ? work(uint16_t(), extend) : work(uint8_t(), extend);
}

template <class Value>
INLINE Value outside_value(const pass_arguments &job, int64_t lane) {
    if constexpr (is_label<Value>)
        return job.label_cval;
    else
        return Value(lane & 1 ? job.cval[1] : job.cval[0]);
}

/* The value at any `position` of a line. */
template <class Value>
INLINE Value load_extended(const pass_arguments &job, int64_t group, int64_t position,
                           int64_t lane) {
    const int64_t source = extend_index(job.mode, position, job.length);
    Value value = outside_value<Value>(job, lane);
    if (source != OUTSIDE)
        with_input<Value>(job, [&](auto element, auto convert) {
            const auto *elements = reinterpret_cast<const decltype(element) *>(job.input);
            value = convert(elements[(group * job.length + source) * job.inner + lane]);
        });
    return value;
}

/* Drops the fraction, and keeps the low bits. NaN gives 0, and what is past 64 bits is clipped. */
template <class Word, class Real>
INLINE Word truncate(Real value) {
#ifndef GSH_CPU
    if constexpr (sizeof(Word) < 8)
        return Word(sizeof value == 4 ? __float2ll_rz(value) : __double2ll_rz(value));
#endif
    if (fabs(value) < Real(0x1p63))
        return Word(int64_t(value));
    if (value > 0)
        return sizeof(Word) == 8 && value < Real(0x1p64) ? Word(value) : Word(UINT64_MAX);
    return Word(uint64_t(value < 0) << 63);
}

/* Calls work(convert), where that gives an element of the output. */
template <class Value, class Work>
INLINE void with_output(const pass_arguments &job, Work work) {
    const int dtype = job.out_dtype;
    const uint64_t flip = job.label_flip;
    const auto as_integer = [&](auto word) {
        using Word = decltype(word);
        work([=](Value value) {
            if constexpr (is_label<Value>)
                return Word(uint64_t(value) ^ flip);
            else
                return truncate<Word>(value);
        });
    };
    if constexpr (!is_label<Value>) {
        if (dtype == GSH_FLOAT32)
            return work([](Value value) { return float(value); });
        if (dtype == GSH_FLOAT16)
            return work([](Value value) { return half_bits(value); });
    }
    if constexpr (std::is_same_v<Value, double>)
        if (dtype == GSH_FLOAT64)
            return work([](double value) { return value; });
    if constexpr (sizeof(Value) == 8) {
        if (job.out_bytes == 8)
            return as_integer(uint64_t());
        if (job.out_bytes == 4)
            return as_integer(uint32_t());
    }
    if (job.out_bytes == 2)
        return as_integer(uint16_t());
    if (dtype != GSH_BOOL)
        return as_integer(uint8_t());
    if constexpr (is_label<Value>)
        work([=](Value value) { return uint8_t(uint64_t(value) != flip); });
    else
        work([](Value value) { return uint8_t(fabs(value) >= 1); });
}

/* One that is never fused with the sum that follows. */
INLINE double product(double a, double b) {
#ifdef GSH_CPU
    return a * b;
#else
    return __dmul_rn(a, b);
#endif
}

INLINE float product(float a, float b) {
    return a * b;
}

/* Undoes the weights' scale. Rounding must not make an infinity of a region that holds the lowest
 * float, to mark no data. */
INLINE float rescale(float sum, float scale, float limit) {
    const float value = sum * scale, finite = sum < 0 ? -FLT_MAX : FLT_MAX;
    return (fabsf(value) > FLT_MAX) & (fabsf(sum) < limit) ? finite : value;
}

struct add {
    INLINE double operator()(double a, double b) const {
        return a + b;
    }
};

/* A NaN wins. */
template <bool IsMaximum>
struct extreme {
    template <class Value>
    INLINE Value operator()(Value a, Value b) const {
#if __CUDA_ARCH__ >= 800
        if constexpr (std::is_same_v<Value, float>) {
            if constexpr (IsMaximum)
                asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
            else
                asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
            return a;
        }
#endif
        const Value number = (IsMaximum ? a > b : a < b) ? a : b;
        return a != a ? a : number; // NOLINT(misc-redundant-expression): NaN
    }
};

/* A box of the array, and where its lines lie in nearby memory. */
struct tile {
    int64_t group, position, lane; /* of the first output */
    int groups, positions, lanes;
    int lead, inside; /* the positions to load that are before the line's start, and on it */

    INLINE explicit tile(const pass_arguments &job) {
        const pass_tiling &tiles = job.tiles;
        const uint32_t row = blockIdx.x / tiles.across, slab = row / tiles.along;
        position = int64_t(row - slab * tiles.along) * tiles.positions;
        lane = int64_t(blockIdx.x - row * tiles.across) * tiles.lanes;
        group = int64_t(slab) * tiles.groups;
        groups = int(min(int64_t(tiles.groups), job.outer - group));
        positions = int(min(int64_t(tiles.positions), job.length - position));
        lanes = int(min(int64_t(tiles.lanes), job.inner - lane));
        lead = int(max(job.before - position, int64_t(0)));
        inside = int(min(int64_t(reach(job)), job.length - position + job.before)) - lead;
    }

    INLINE int reach(const pass_arguments &job) const {
        return positions + job.size - 1;
    }

    /* Of the element of its first line at `along`. */
    INLINE int64_t offset(const pass_arguments &job, int64_t along) const {
        return (group * job.length + along) * job.inner + lane;
    }
};

/* Some positions of a tile, as stretches that are contiguous both in the array and nearby. */
struct strips {
    int count, length, near_pitch;
    int64_t far_pitch;

    INLINE strips(const pass_arguments &job, const tile &box, int positions, int position_pitch,
                  int group_pitch) {
        const bool is_whole = job.tiles.across == 1;
        count = is_whole ? box.groups : positions;
        length = is_whole ? positions * box.lanes : box.lanes;
        near_pitch = is_whole ? group_pitch : position_pitch;
        far_pitch = is_whole ? job.length * job.inner : job.inner;
    }
};

INLINE double weight_at(const pass_arguments &job, int index) {
    return job.far_weights ? job.far_weights[index] : job.near_weights[index];
}

} // namespace

#endif
