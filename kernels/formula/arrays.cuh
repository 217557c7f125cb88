/* Moves a register's elements to and from arrays of any type and strides. */
#ifndef KERNELS_FORMULA_ARRAYS_CUH
#define KERNELS_FORMULA_ARRAYS_CUH

#include "complex.cuh"

#include <gpushim/view.h>
#include <kernels/covers.h>

namespace {

/* Lane i of pack p has the element first + p * gap + i * spacing, in the C order of the job's axes,
 * if that is before `end`. The first lane always has one. */
struct position {
    int64_t first, end;
    int gap, spacing;

    template <class M>
    INLINE int offset(int lane) const {
        return lane / M::pack * gap + lane % M::pack * spacing;
    }

    template <class M>
    INLINE int count() const {
        const int64_t left = end - first;
        if (offset<M>(M::lanes - 1) < left)
            return M::lanes;
        if constexpr (PACKS == 1)
            return int(left);
        int count = 0;
        each_lane<M>(M::lanes, [&](int lane) { count += offset<M>(lane) < int(left); });
        return count;
    }
};

/* An element, the bytes to the next, and how many go on at that stride, itself included. */
struct run {
    char *address;
    int64_t stride, length;
};

INLINE int64_t divide_index(int64_t index, const formula_axis &axis) {
    return int64_t((__umul64hi(index, axis.magic) + index) >> axis.shift);
}

INLINE run locate(const formula_arguments &job, unsigned at, bool is_flat, int64_t index) {
    const int64_t *words = job.words + at, *strides = words + 1;
    char *address = as<char *>(words[0]);
    if (is_flat)
        return {address + index * strides[0], strides[0], INT64_MAX};
    const int last = job.ndim - 1;
    int64_t outer = divide_index(index, job.axes[last]);
    const int64_t column = index - outer * job.axes[last].extent;
    address += column * strides[last];
    ROLLED
    for (int axis = last - 1; axis > 0; axis--) {
        index = outer;
        outer = divide_index(index, job.axes[axis]);
        address += (index - outer * job.axes[axis].extent) * strides[axis];
    }
    return {address + outer * strides[0], strides[last], job.axes[last].extent - column};
}

INLINE run locate(const formula_arguments &job, const instruction &array, int64_t index) {
    return locate(job, array.at, array.source != SOURCE_STRIDED, index);
}

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

/* Calls `work` with an unsigned number of the element's size, or with a word if it fills one. */
template <class M, class Work>
INLINE void with_bits(int dtype, Work work) {
#define SIZE_BITS(constant, number, name, kind, size) | uint64_t(size / 2 - size / 16) << 4 * number
    constexpr uint64_t half_sizes = 0 GSH_DTYPE_TABLE(SIZE_BITS);
#undef SIZE_BITS
    const unsigned half = half_sizes >> 4 * dtype & 15;
    // NOLINTBEGIN(bugprone-branch-clone): the types differ
    if (half == 2)
        work(uint32_t());
    else if (half == 0)
        work(uint8_t());
    else if (half == 1)
        work(uint16_t());
    else if constexpr (sizeof(typename M::word) == 8)
        work(uint64_t());
    else if constexpr (M::parts == 2)
        half == 4 ? work(uint64_t()) : work(typename M::word());
    // NOLINTEND(bugprone-branch-clone)
}

template <class M, class Bits>
INLINE typename M::word widen(Bits bits) {
    if constexpr (std::is_integral_v<Bits>)
        return to_word<M>(bits);
    else
        return bits;
}

/* From an element's bits to a lane's value. Any byte but 0 is true: Pillow's masks hold 255. */
template <class M>
ON_REGISTERS void decode(int dtype, int count, typename M::lane_array &lanes) {
    const auto convert = [&](auto function) {
        each_lane<M>(count, [&](auto i) { lanes[i] = to_word<M>(function(lanes[i].part[0])); });
    };
    using Uint = typename M::Uint;
    constexpr bool is_wide = sizeof(Uint) == 8;
    if (dtype == (is_wide ? GSH_FLOAT64 : GSH_FLOAT32))
        return;
    if (dtype == GSH_BOOL)
        convert([](Uint bits) { return bits != 0; });
    else if (dtype == GSH_INT8)
        convert([](Uint bits) { return int8_t(bits); });
    else if (dtype == GSH_INT16)
        convert([](Uint bits) { return int16_t(bits); });
    else if (dtype == GSH_FLOAT16)
        convert([](Uint bits) { return half_value(uint16_t(bits)); });
    else if (is_wide && dtype == GSH_INT32)
        convert([](Uint bits) { return int32_t(bits); });
    else if (is_wide && dtype == GSH_FLOAT32)
        convert([](Uint bits) { return as<float>(uint32_t(bits)); });
    else if constexpr (M::parts == 2)
        if (dtype == GSH_COMPLEX64)
            convert([](Uint bits) {
                return complex{as<float>(uint32_t(bits)), as<float>(uint32_t(bits >> 32))};
            });
}

/* The way back, which rounds. A store wraps integers by dropping their high bytes. */
template <class M>
INLINE typename M::word encode(int dtype, typename M::word value) {
    const auto real = as<typename M::Real>(value);
    if (dtype == GSH_FLOAT16)
        return to_word<M>(half_bits(real));
    if (dtype == GSH_FLOAT32)
        return to_word<M>(as<uint32_t>(float(real)));
    if constexpr (M::parts == 2)
        if (dtype == GSH_COMPLEX64)
            return to_word<M>(uint64_t(as<uint32_t>(float(as<complex>(value).im))) << 32 |
                              as<uint32_t>(float(real)));
    return value;
}

template <class M>
INLINE void encode(int dtype, int count, typename M::lane_array &lanes) {
    const auto convert = [&](int known) {
        each_lane<M>(count, [&](auto i) { lanes[i] = encode<M>(known, lanes[i]); });
    };
    if (dtype == GSH_FLOAT16)
        convert(GSH_FLOAT16);
    else if (sizeof(typename M::Real) == 8 && dtype == GSH_FLOAT32)
        convert(GSH_FLOAT32);
    else if (M::parts == 2 && dtype == GSH_COMPLEX64)
        convert(GSH_COMPLEX64);
}

template <class M, bool Stores, class Bits>
INLINE void move(Bits &element, typename M::word &lane) {
    if constexpr (Stores)
        element = as<Bits>(lane);
    else
        lane = widen<M>(element);
}

#ifdef GSH_CPU

/* The next register's elements can then arrive while this one is worked on. */
INLINE void prefetch_after(const char *address, int64_t nbytes) {
    for (int64_t ahead = 0; ahead < nbytes; ahead += 64)
        __builtin_prefetch(address + nbytes + ahead);
}

template <class M, bool Stores, class Bits>
INLINE void move_run(const run &from, int64_t count, typename M::word *lanes) {
    int64_t done = 0;
    if (from.stride == sizeof(Bits) && count >= GROUP) {
        Bits *elements = reinterpret_cast<Bits *>(from.address);
        done = count / GROUP * GROUP;
        prefetch_after(from.address, count * from.stride);
        if constexpr (sizeof(Bits) == sizeof *lanes)
            Stores ? memcpy(elements, lanes, done * sizeof(Bits))
                   : memcpy(lanes, elements, done * sizeof(Bits));
        else
            each_lane<M>(int(done), [&](auto i) { move<M, Stores>(elements[i], lanes[i]); });
    }
    for (; done < count; done++)
        move<M, Stores>(*reinterpret_cast<Bits *>(from.address + done * from.stride), lanes[done]);
}

template <class M, bool Stores>
APART void move_lanes(const formula_arguments &job, const instruction &array, const position &at,
                      int count, typename M::lane_array &lanes) {
    with_bits<M>(array.dtype, [&](auto any) {
        for (int64_t done = 0, length; done < count; done += length) {
            const run next = locate(job, array, at.first + done);
            length = next.length < count - done ? next.length : count - done;
            move_run<M, Stores, decltype(any)>(next, length, lanes + done);
        }
    });
    for (int lane = count; !Stores && lane % GROUP != 0; lane++)
        lanes[lane] = {};
}

#else

template <class T>
INLINE T &in_global(char *address) {
    __builtin_assume(__isGlobal(address));
    return *reinterpret_cast<T *>(address);
}

/* Moves a whole register whose packs are dense and aligned, each in one instruction. */
template <class M, bool Stores, class Bits>
INLINE void move_packs(char *address, int gap, typename M::lane_array &lanes) {
    struct alignas(sizeof(Bits) * M::pack) pack {
        Bits at[M::pack];
    };
    pack packs[PACKS];
    UNROLLED
    for (int p = 0; p < PACKS && !Stores; p++)
        packs[p] = in_global<pack>(address + p * gap * int(sizeof(Bits)));
    each_lane<M>(M::lanes,
                 [&](int i) { move<M, Stores>(packs[i / M::pack].at[i % M::pack], lanes[i]); });
    UNROLLED
    for (int p = 0; p < PACKS && Stores; p++)
        in_global<pack>(address + p * gap * int(sizeof(Bits))) = packs[p];
}

APART char *locate_apart(const formula_arguments &job, unsigned at, int64_t index) {
    return locate(job, at, false, index).address;
}

/* Moves any pack. It finds all the addresses first, so that the loads are in flight together.
 * Lanes with no element take the last one's address. */
template <class M, bool Stores>
INLINE void move_pack(const formula_arguments &job, const instruction &array, const position &at,
                      int first_lane, int count, typename M::lane_array &lanes) {
    int64_t index = at.first;
    /* Or else what follows is worked out ahead of all the steps, and fills the registers. */
    asm volatile("" : "+l"(index));
    index += at.offset<M>(first_lane);
    const run row = locate(job, array, index);
    const int reach = (M::pack - 1) * at.spacing;
    char *addresses[M::pack];
    UNROLLED
    for (int i = 0; i < M::pack; i++)
        addresses[i] = i ? addresses[i - 1] + row.stride * at.spacing : row.address;
    if (row.length <= reach || count < first_lane + M::pack) {
        UNROLLED
        for (int i = 1; i < M::pack; i++)
            if (first_lane + i >= count)
                addresses[i] = addresses[i - 1];
            else if (row.length <= i * at.spacing)
                addresses[i] = locate_apart(job, array.at, index + i * at.spacing);
    }
    with_bits<M>(array.dtype, [&](auto any) {
        UNROLLED
        for (int i = 0; i < M::pack; i++)
            if (!Stores || first_lane + i < count)
                move<M, Stores>(in_global<decltype(any)>(addresses[i]), lanes[first_lane + i]);
    });
}

template <class M, bool Stores>
INLINE void move_lanes(const formula_arguments &job, const instruction &array, const position &at,
                       int count, typename M::lane_array &lanes) {
    if (array.source == SOURCE_PACKED && count == M::lanes)
        return with_bits<M>(array.dtype, [&](auto any) {
            char *address = as<char *>(job.words[array.at]) + at.first * sizeof any;
            move_packs<M, Stores, decltype(any)>(address, at.gap, lanes);
        });
    UNROLLED
    for (int lane = 0; lane < M::lanes; lane += M::pack)
        if (lane < count)
            move_pack<M, Stores>(job, array, at, lane, count, lanes);
}

#endif

} // namespace

#endif
