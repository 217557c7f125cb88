/* Finds the key of a rank in each element's footprint, or the highest if that is NaN's. */
#ifndef KERNELS_FILTER_RANKS_CUH
#define KERNELS_FILTER_RANKS_CUH

#include "footprint_rows.cuh"
#include "networks.cuh"

#include <stdlib.h>
#include <string.h>
#include <type_traits>

namespace {

template <class Key>
constexpr Key HIGHEST = Key(std::make_unsigned_t<Key>(-1) / 2);

template <class Key>
struct key_row : row_start {
    const Key *from;

    INLINE key_row(const footprint_rows &rows, const piece &at)
        : row_start(rows, at), from(static_cast<const Key *>(rows.padded) + offset) {}
};

/* The keys that one comparison of a network takes. */
template <class Key>
struct pack_of {
    using type = Key;
};

#ifdef GSH_CPU
template <>
struct pack_of<int32_t> {
    typedef int32_t type __attribute__((vector_size(16)));
};
#endif

template <class Key>
using pack = typename pack_of<Key>::type;

template <class Key>
constexpr int PACK_LANES = sizeof(pack<Key>) / sizeof(Key);

template <class Key>
INLINE pack<Key> load_pack(const Key *keys) {
#ifdef GSH_CPU
    pack<Key> loaded;
    memcpy(&loaded, keys, sizeof loaded);
    return loaded;
#else
    return __ldg(keys);
#endif
}

template <class Key, class Keys>
INLINE Keys element_bits(const footprint_keys &keys, Keys key, Keys highest) {
    key = highest > Key(keys.greatest) ? highest : key;
    return key ^ Key(keys.flipped) ^ (key >> (8 * sizeof(Key) - 1) & Key(keys.negative));
}

template <class Key>
INLINE void store_bits(const footprint_keys &keys, char *row, int32_t column, Key bits) {
    if (sizeof(Key) == 8 || keys.item_bytes == 4)
        reinterpret_cast<Key *>(row)[column] = bits;
    else if (keys.item_bytes == 2)
        reinterpret_cast<uint16_t *>(row)[column] = uint16_t(bits);
    else
        row[column] = char(bits);
}

template <class Key>
INLINE void store_pack(const footprint_keys &keys, char *row, const piece &part, pack<Key> key,
                       pack<Key> highest) {
    const pack<Key> bits = element_bits<Key>(keys, key, highest);
    if constexpr (PACK_LANES<Key> == 1)
        store_bits(keys, row, part.first, bits);
    else
        for (int i = 0; i < min(PACK_LANES<Key>, part.end - part.first); i++)
            store_bits<Key>(keys, row, part.first + i, bits[i]);
}

/* Calls work(lane, key) for each tap. */
template <class Key, class Work>
INLINE void each_key(const footprint_rank_arguments &job, const Key *row, const piece &part,
                     Work work) {
    for (int32_t tap = 0; tap < job.count; tap++) {
        const Key *keys = row + part.first + __ldg(job.offsets + tap);
        EACH_LANE(i) work(i, __ldg(keys + i * part.spacing));
    }
}

/* Halves the range from `low` to `high` that holds the rank, by counting the keys up to its middle,
 * until just one value is left in it. That needs no memory, and no more passes than keys have bits.
 */
template <class Key>
INLINE void bisect(const footprint_rank_arguments &job, const Key *row, const piece &part,
                   Key (&low)[LANES], Key (&high)[LANES]) {
    using Gap = std::make_unsigned_t<Key>;
    int32_t below[LANES] = {}, up_to[LANES];
    EACH_LANE(i) up_to[i] = job.count;
    for (;;) {
        int32_t is_open = 0, counts[LANES] = {};
        EACH_LANE(i) is_open |= (low[i] < high[i]) & (up_to[i] - below[i] > 1);
        if (!is_open)
            break;
        Key middle[LANES];
        EACH_LANE(i) middle[i] = low[i] + Key((Gap(high[i]) - Gap(low[i])) / 2);
        each_key(job, row, part, [&](int i, Key key) { counts[i] += key > middle[i]; });
        EACH_LANE(i) {
            const int32_t count = job.count - counts[i];
            const bool is_lower = count > job.rank;
            high[i] = is_lower ? middle[i] : high[i];
            up_to[i] = is_lower ? count : up_to[i];
            low[i] = Key(Gap(is_lower ? low[i] : middle[i]) + !is_lower);
            below[i] = is_lower ? below[i] : count;
        }
    }
    each_key(job, row, part,
             [&](int i, Key key) { high[i] = lesser(high[i], key < low[i] ? HIGHEST<Key> : key); });
}

#ifdef GSH_CPU
constexpr int32_t MAX_RUNNING = 4096;

/* For a window that is a stretch of the row. It is kept sorted as one key leaves and one enters. */
template <class Key>
INLINE void rank_by_running(const footprint_rank_arguments &job, const key_row<Key> &row,
                            const piece &whole) {
    Key sorted[MAX_RUNNING];
    int32_t count = 0;
    const auto count_below = [&](Key key) {
        int32_t first = 0;
        for (int32_t left = count; left > 1; left -= left / 2)
            first += sorted[first + left / 2] < key ? left / 2 : 0;
        return first + (count && sorted[first] < key);
    };
    const auto replace = [&](int32_t hole, Key key) {
        const int32_t below = count_below(key), place = below - (below > hole);
        const int32_t low = min(hole, place);
        memmove(sorted + low + (place < hole), sorted + low + (place > hole),
                abs(place - hole) * sizeof key);
        sorted[place] = key;
    };
    const Key *keys = row.from + job.offsets[0];
    for (; count < job.count; count++)
        replace(count, keys[whole.first + count]);
    for (int32_t i = whole.first; i < whole.end; i++) {
        store_bits(job.keys, row.to, i,
                   element_bits<Key>(job.keys, sorted[job.rank], sorted[count - 1]));
        if (i + 1 < whole.end)
            replace(count_below(keys[i]), keys[i + count]);
    }
}
#endif

template <class Key>
INLINE void rank_by_bisection(const footprint_rank_arguments &job, const piece &whole) {
    const key_row<Key> row(job.rows, whole);
#ifdef GSH_CPU
    if (job.count > FOOTPRINT_MAX_SORTED && job.count <= MAX_RUNNING &&
        job.offsets[job.count - 1] - job.offsets[0] == job.count - 1)
        return rank_by_running(job, row, whole);
#endif
    whole.each_part(LANES, [&](const piece &part) {
        Key lowest[LANES], highest[LANES], found[LANES];
        EACH_LANE(i) lowest[i] = HIGHEST<Key>, highest[i] = ~HIGHEST<Key>;
        each_key(job, row.from, part, [&](int i, Key key) {
            lowest[i] = lesser(lowest[i], key);
            highest[i] = greater(highest[i], key);
        });
        EACH_LANE(i) found[i] = job.rank == 0 ? lowest[i] : highest[i];
        if (job.rank > 0 && job.rank < job.count - 1)
            bisect(job, row.from, part, lowest, found);
        EACH_LANE(i) {
            if (part.column(i) < part.end)
                store_bits(job.keys, row.to, part.column(i),
                           element_bits<Key>(job.keys, found[i], highest[i]));
        }
    });
}

/* The lowest key stands in for the taps that there are not. */
template <class Key, int Count>
INLINE void rank_by_sorting(const footprint_rank_arguments &job, const key_row<Key> &row,
                            const piece &whole) {
    whole.each_part(PACK_LANES<Key>, [&](const piece &part) {
        pack<Key> keys[Count];
        UNROLLED
        for (int i = 0; i < Count; i++)
            keys[i] = i < job.count ? load_pack(row.from + part.first + job.listed[i])
                                    : pack<Key>() + ~HIGHEST<Key>;
        sort_runs<Count>(keys);
        const int wanted = job.rank + Count - job.count;
        pack<Key> found = keys[0];
        UNROLLED
        for (int i = 1; i < Count; i++)
            found = i <= wanted ? keys[i] : found;
        store_pack<Key>(job.keys, row.to, part, found, keys[Count - 1]);
    });
}

template <class Key>
INLINE void rank_of_few(const footprint_rank_arguments &job, const piece &whole) {
    const key_row<Key> row(job.rows, whole);
    if (job.count <= 9)
        rank_by_sorting<Key, 9>(job, row, whole);
    else
        rank_by_sorting<Key, FOOTPRINT_MAX_SORTED>(job, row, whole);
}

/* The median of `Depth` slices of `Slice` keys, along an axis. Each slice is sorted once. Two
 * neighbours have all slices but one in common, which are merged once for both. Of the half of all
 * keys that ends in the median, some number is then from the odd slice, and each is tried. */
template <class Key, int Depth, int Slice>
INLINE void median_by_sliding(const footprint_rank_arguments &job, const key_row<Key> &row,
                              int length, const piece &whole) {
    constexpr int COMMON = (Depth - 1) * Slice, RANK = Depth * Slice / 2;
    const int32_t pitch = job.rows.pitches[job.axis] / FOOTPRINT_SLIDE;
    const int64_t stride = job.rows.strides[job.axis] / FOOTPRINT_SLIDE;
    whole.each_part(PACK_LANES<Key>, [&](const piece &part) {
        pack<Key> window[COMMON + 2 * Slice] = {}, common[COMMON] = {};
        const auto read = [&](int step, pack<Key> *slice) {
            const Key *keys = row.from + part.first + (step + Depth - 1) * pitch;
            UNROLLED
            for (int i = 0; i < Slice; i++)
                slice[i] = load_pack(keys + job.listed[i]);
            sort_runs<Slice>(slice);
        };
        const auto write = [&](int step, const pack<Key> *odd) {
            pack<Key> median = common[RANK];
            UNROLLED
            for (int i = 0; i < Slice; i++)
                median = lesser(median, greater(odd[i], common[RANK - 1 - i]));
            store_pack<Key>(job.keys, row.to + step * stride, part, median,
                            greater(odd[Slice - 1], common[COMMON - 1]));
        };
        ROLLED for (int step = 1 - Depth; step < length; step += 2) {
            UNROLLED
            for (int i = 0; i < COMMON; i++)
                window[i] = window[i + 2 * Slice];
            read(step, window + COMMON);
            read(min(step + 1, length - 1), window + COMMON + Slice);
            if (step < 0)
                continue;
            UNROLLED
            for (int i = 0; i < COMMON; i++)
                common[i] = window[Slice + i];
            sort_runs<Depth - 1, Slice>(common);
            write(step, window);
            if (step + 1 < length)
                write(step + 1, window + COMMON + Slice);
        }
    });
}

template <class Key>
INLINE void median_of_box(const footprint_rank_arguments &job, const piece &whole) {
    const key_row<Key> row(job.rows, whole);
    int length = 0;
    whole.each_axis(job.rows, [&](int axis, int32_t run) {
        if (axis == job.axis)
            length = min(FOOTPRINT_SLIDE, job.length - run * FOOTPRINT_SLIDE);
    });
    if (job.count == 9)
        median_by_sliding<Key, 3, 3>(job, row, length, whole);
    else if (job.count == 25)
        median_by_sliding<Key, 5, 5>(job, row, length, whole);
    else
        median_by_sliding<Key, 3, 9>(job, row, length, whole);
}

} // namespace

#endif
