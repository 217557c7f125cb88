/* Makes the padded copy of footprint.h. */
#ifndef KERNELS_FILTER_FOOTPRINT_PAD_CUH
#define KERNELS_FILTER_FOOTPRINT_PAD_CUH

#include "footprint_rows.cuh"

#include <kernels/edges.cuh>
#include <kernels/halves.cuh>

namespace {

/* For an index past the ends of a row, whose channels move together. */
__device__ __attribute__((noinline)) int64_t extend_column(int mode, int64_t index, int64_t extent,
                                                           int32_t channels) {
    if (channels == 1)
        return extend_index(mode, index, extent);
    const int64_t channel = (index % channels + channels) % channels;
    const int64_t source = extend_index(mode, (index - channel) / channels, extent / channels);
    return source == OUTSIDE ? OUTSIDE : source * channels + channel;
}

struct padded_row {
    const footprint_pad_arguments &job;
    const piece &whole;
    const char *from;
    int32_t offset = 0;
    int32_t begin, end; /* the columns that are in the input */
    bool is_outside = false;

    INLINE padded_row(const footprint_pad_arguments &arguments, const piece &at)
        : job(arguments), whole(at), from(job.rows.array) {
        at.each_axis(job.rows, [&](int axis, int32_t index) {
            const int64_t source =
                extend_index(job.modes[axis], job.first[axis] + index, job.shape[axis]);
            is_outside |= source == OUTSIDE;
            from += source * job.rows.strides[axis];
            offset += index * job.rows.pitches[axis];
        });
        const int last = job.rows.ndim - 1;
        begin = int32_t(max(-job.first[last], int64_t(0)));
        end = is_outside ? 0 : int32_t(min(job.shape[last] - job.first[last], int64_t(at.end)));
    }

    INLINE bool is_inside(int32_t column) const {
        return column >= begin && column < end;
    }

    /* `Parts` is 2 where every other number is wanted, of complex ones. */
    template <class Element, int Parts = 1, class Padded, class Convert>
    INLINE void copy(Padded outside, Convert convert) const {
        const int last = job.rows.ndim - 1;
        const int64_t first = job.first[last];
        const Element *elements = reinterpret_cast<const Element *>(from);
        Padded *to = static_cast<Padded *>(job.rows.padded) + offset;
        whole.each_part(LANES, [&](const piece &part) {
            const int32_t far = part.column(LANES - 1);
            const bool is_whole = is_inside(part.first) && is_inside(far);
            if (is_whole || CAN_MASK_LANES) {
                const auto is_on = [&](int i) {
                    return !CAN_MASK_LANES || is_inside(part.column(i));
                };
                Element loaded[LANES] = {};
                const Element *source = elements + (first + part.first) * Parts;
                EACH_LANE(i) if (is_on(i)) loaded[i] = source[i * part.spacing * Parts];
                EACH_LANE(i) if (is_on(i))(to + part.first)[i * part.spacing] = convert(loaded[i]);
            }
            ROLLED
            for (int32_t i = part.first; !is_whole && i <= far && i < part.end; i += part.spacing) {
                if (CAN_MASK_LANES && is_inside(i))
                    continue;
                const int64_t source = is_inside(i) ? first + i
                                       : is_outside ? OUTSIDE
                                                    : extend_column(job.modes[last], first + i,
                                                                    job.shape[last], job.channels);
                to[i] = source == OUTSIDE ? outside : convert(elements[source * Parts]);
            }
        });
    }
};

template <class Bits, class Key>
INLINE void pad_keys(const padded_row &row) {
    const footprint_keys &keys = row.job.keys;
    const Key sign = Key(keys.sign), negative = Key(keys.negative), flipped = Key(keys.flipped);
    const Key greatest = Key(keys.greatest);
    const bool is_bool = sizeof(Bits) == 1 && row.job.rows.dtype == GSH_BOOL;
    const auto key_of = [=](Bits bits) {
        const Key value =
            sizeof bits < sizeof(Key) ? ((is_bool ? bits != 0 : bits) ^ sign) - sign : Key(bits);
        const Key key = value ^ flipped ^ (value < 0 ? negative : 0);
        return key < ~greatest ? ~key : key;
    };
    row.copy<Bits>(key_of(Bits(row.job.cval_bits)), key_of);
}

template <class Element, class Real, int Parts = 1>
INLINE void pad_values(const padded_row &row) {
    row.copy<Element, Parts>(Real(row.job.cval), [](Element value) { return Real(value); });
}

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

/* Of the types whose values a float holds. */
template <class Real>
INLINE void pad_narrow_values(const padded_row &row) {
    const int dtype = row.job.rows.dtype;
    const Real cval = Real(row.job.cval);
    const int32_t sign = dtype == GSH_INT8 ? 0x80 : dtype == GSH_INT16 ? 0x8000 : 0;
    const int32_t most = dtype == GSH_BOOL ? 1 : 0xff;
    if (dtype == GSH_FLOAT32)
        pad_values<float, Real>(row);
    else if (dtype == GSH_FLOAT16)
        row.copy<uint16_t>(cval, [](uint16_t bits) { return Real(half_value(bits)); });
    else if (dtype == GSH_INT16 || dtype == GSH_UINT16)
        row.copy<uint16_t>(cval, [=](int32_t bits) { return Real((bits ^ sign) - sign); });
    else
        row.copy<uint8_t>(cval,
                          [=](int32_t bits) { return Real((min(bits, most) ^ sign) - sign); });
}

INLINE void pad(const footprint_pad_arguments &job, const piece &whole) {
    const padded_row row(job, whole);
    switch (job.keys.item_bytes) {
    case 1:
        return pad_keys<uint8_t, int32_t>(row);
    case 2:
        return pad_keys<uint16_t, int32_t>(row);
    case 4:
        return pad_keys<uint32_t, int32_t>(row);
    case 8:
        return pad_keys<uint64_t, int64_t>(row);
    default:
        break;
    }
    switch (job.rows.dtype) {
    case GSH_INT32:
        return pad_values<int32_t, double>(row);
    case GSH_UINT32:
        return pad_values<uint32_t, double>(row);
    case GSH_INT64:
        return pad_values<int64_t, double>(row);
    case GSH_UINT64:
        return pad_values<uint64_t, double>(row);
    case GSH_FLOAT64:
        return pad_values<double, double>(row);
    case GSH_COMPLEX64:
        return pad_values<float, double, 2>(row);
    case GSH_COMPLEX128:
        return pad_values<double, double, 2>(row);
    default:
        return job.is_wide ? pad_narrow_values<double>(row) : pad_narrow_values<float>(row);
    }
}

} // namespace

#endif
