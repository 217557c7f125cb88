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

INLINE run locate(const formula_arguments &job, formula_step array, int64_t index) {
    const int64_t *words = job.words + array.at, *strides = words + 1;
    char *address = as<char *>(words[0]);
    if (array.source == SOURCE_FLAT)
        return {address + index * strides[0], strides[0], INT64_MAX};
    const int last = job.ndim - 1;
    int64_t outer = divide_index(index, job.axes[last]);
    const int64_t column = index - outer * job.axes[last].extent;
    address += column * strides[last];
    for (int axis = last - 1; axis > 0; axis--) {
        index = outer;
        outer = divide_index(index, job.axes[axis]);
        address += (index - outer * job.axes[axis].extent) * strides[axis];
    }
    return {address + outer * strides[0], strides[last], job.axes[last].extent - column};
}

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

/* Calls `work` with an unsigned number of the element's size, or with a word if it fills one. */
template <class M, class Work>
INLINE void with_bits(int dtype, Work work) {
#define SIZE_BITS(constant, number, name, kind, size) | uint64_t(size / 2 - size / 16) << 4 * number
    constexpr uint64_t half_sizes = 0 GSH_DTYPE_TABLE(SIZE_BITS);
#undef SIZE_BITS
    const unsigned half = half_sizes >> 4 * dtype & 15;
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
        convert([](Uint bits) { return decode_half(uint16_t(bits)); });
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
        return to_word<M>(encode_half(real));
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

template <class M, bool Stores>
APART typename M::word move_element(const formula_arguments &job, formula_step array, int64_t index,
                                    typename M::word lane) {
    char *address = locate(job, array, index).address;
    with_bits<M>(array.dtype, [&](auto any) {
        move<M, Stores>(*reinterpret_cast<decltype(any) *>(address), lane);
    });
    return lane;
}

#ifdef GSH_CPU

template <class M, bool Stores, class Bits>
INLINE void move_run(const run &from, int64_t count, typename M::word *lanes) {
    int64_t done = 0;
    if (from.stride == sizeof(Bits) && count >= GROUP) {
        Bits *elements = reinterpret_cast<Bits *>(from.address);
        done = count / GROUP * GROUP;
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
APART void move_lanes(const formula_arguments &job, formula_step array, const position &at,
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

/* Moves two whole packs, each in one instruction if it can. */
template <class M, bool Stores>
INLINE void move_packs(int dtype, char *const (&packs)[PACKS], int64_t stride,
                       typename M::lane_array &lanes) {
    with_bits<M>(dtype, [&](auto any) {
        using Bits = decltype(any);
        struct alignas(sizeof(Bits) * M::pack) pack {
            Bits at[M::pack];
        };
        __builtin_assume(__isGlobal(packs[0]));
        __builtin_assume(__isGlobal(packs[1]));
        const auto addresses = unsigned(uintptr_t(packs[0]) | uintptr_t(packs[1]));
        if (stride == sizeof(Bits) && addresses % sizeof(pack) == 0) {
            pack whole[PACKS];
            UNROLLED
            for (int p = 0; p < PACKS && !Stores; p++)
                whole[p] = *reinterpret_cast<const pack *>(packs[p]);
            each_lane<M>(M::lanes, [&](int i) {
                move<M, Stores>(whole[i / M::pack].at[i % M::pack], lanes[i]);
            });
            UNROLLED
            for (int p = 0; p < PACKS && Stores; p++)
                *reinterpret_cast<pack *>(packs[p]) = whole[p];
        } else {
            each_lane<M>(M::lanes, [&](int i) {
                char *address = packs[i / M::pack] + i % M::pack * stride;
                move<M, Stores>(*reinterpret_cast<Bits *>(address), lanes[i]);
            });
        }
    });
}

template <class M, bool Stores>
INLINE void move_lanes(const formula_arguments &job, formula_step array, const position &at,
                       int count, typename M::lane_array &lanes) {
    if (count == M::lanes) {
        const run low = locate(job, array, at.first);
        const run high = array.source == SOURCE_FLAT
                             ? run{low.address + at.gap * low.stride, low.stride, low.length}
                             : locate(job, array, at.first + at.gap);
        const int reach = (M::pack - 1) * at.spacing;
        if (array.source == SOURCE_FLAT || (low.length > reach && high.length > reach))
            return move_packs<M, Stores>(array.dtype, {low.address, high.address},
                                         low.stride * at.spacing, lanes);
    }
    each_lane<M>(M::lanes, [&](int i) {
        lanes[i] = i < count ? move_element<M, Stores>(job, array, at.first + at.offset<M>(i),
                                                       Stores ? lanes[i] : typename M::word())
                             : typename M::word();
    });
}

#endif

} // namespace

#endif
