/* The steps before and after a sort of positions by their keys' ranks, and a merge sort of lines.
 */
#include "sort.h"

#include <kernels/tiles.h>

namespace {

template <class Key, class Rank>
__device__ __forceinline__ void number(const sort_number_arguments &job) {
    const auto load = [&](int64_t i) { return static_cast<const Key *>(job.keys)[i]; };
    transform(job.count, load, [&](int64_t i, Key key) {
        static_cast<Rank *>(job.ranks)[i] = key_rank(job.order, key);
        if (job.position_bytes == 4)
            static_cast<uint32_t *>(job.positions)[i] = uint32_t(job.base + i);
        else
            static_cast<int64_t *>(job.positions)[i] = job.base + i;
    });
}

template <class Item>
__device__ __forceinline__ void gather(const sort_gather_arguments &job) {
    const auto load = [&](int64_t i) {
        const int64_t position = job.position_bytes == 4
                                     ? static_cast<const uint32_t *>(job.positions)[i]
                                     : static_cast<const int64_t *>(job.positions)[i];
        return static_cast<const Item *>(job.source)[position];
    };
    transform(job.count, load,
              [&](int64_t i, Item item) { static_cast<Item *>(job.out)[i] = item; });
}

/* A key's place in its run is the number of others that go before it. That is within the run even
 * if another stream changes the keys meanwhile. */
template <class Key>
__device__ __forceinline__ void place_in_run(const sort_lines_arguments &job, int64_t at) {
    int64_t line = at;
    const int64_t position = split_off(line, job.length);
    const int own = int(position % SORT_FIRST_RUN);
    const int64_t left = job.length - (position - own);
    const int count = left < SORT_FIRST_RUN ? int(left) : SORT_FIRST_RUN;
    const Key *run = static_cast<const Key *>(job.from.keys) + (at - own);
    const Key key = run[own], rank = key_rank(job.order, key);
    int place = 0;
    for (int i = 0; i < count; i++) {
        const Key other = key_rank(job.order, run[i]);
        place += ((other < rank) & (i != own)) | ((other == rank) & (i < own));
    }
    static_cast<Key *>(job.to.keys)[at - own + place] = key;
    if (job.to.positions)
        job.to.positions[at - own + place] = job.base + position;
}

/* A bisection finds how many keys of each of the two runs go before the chunk. Of equal keys, those
 * of the left run go first. */
template <class Key>
__device__ __forceinline__ void merge_chunk(const sort_lines_arguments &job, int64_t chunk) {
    int64_t line = chunk;
    const int length = int(job.length), run = int(job.run);
    const int first = int(split_off(line, job.line_chunks) * job.chunk);
    const int last = min(first + int(job.chunk), length);
    const int start = first & -(2 * run);
    const int middle = min(start + run, length), end = min(start + 2 * run, length);
    const int64_t offset = line * job.length;
    const Key *keys = static_cast<const Key *>(job.from.keys) + offset;
    const auto rank_at = [&](int i) { return key_rank(job.order, keys[i]); };

    int left = max(start, first - (end - middle));
    for (int beyond = min(first, middle); left < beyond;) {
        const int probe = (left + beyond) / 2;
        const bool goes_before = rank_at(probe) <= rank_at(middle + (first - probe) - 1);
        left = goes_before ? probe + 1 : left;
        beyond = goes_before ? beyond : probe;
    }
    for (int i = first, right = middle + (first - left); i < last; i++) {
        /* A branch here would be mispredicted every other time. */
        const int is_first = rank_at(min(left, end - 1)) <= rank_at(min(right, end - 1));
        const int from_left = (right == end) | ((left < middle) & is_first);
        const int from = right + from_left * (left - right);
        static_cast<Key *>(job.to.keys)[offset + i] = keys[from];
        if (job.to.positions)
            job.to.positions[offset + i] = job.from.positions[offset + from];
        left += from_left;
        right += 1 - from_left;
    }
}

} // namespace

DEFINE_KERNEL(sort_number) {
    switch (job.key_bytes) {
    case 1:
        return number<uint8_t, uint32_t>(job);
    case 2:
        return number<uint16_t, uint32_t>(job);
    case 4:
        return number<uint32_t, uint32_t>(job);
    default:
        return number<uint64_t, uint64_t>(job);
    }
}

DEFINE_KERNEL(sort_widen) {
    const auto load = [&](int64_t i) { return job.positions[i]; };
    transform(job.count, load,
              [&](int64_t i, uint32_t position) { job.out[i] = job.base + position; });
}

DEFINE_KERNEL(sort_gather) {
    with_item(job.item_bytes, [&](auto item) { gather<decltype(item)>(job); });
}

DEFINE_KERNEL(sort_runs) {
    for_each(job.count, [&](int64_t at) {
        with_word(job.key_bytes, [&](auto key) { place_in_run<decltype(key)>(job, at); });
    });
}

DEFINE_KERNEL(sort_merge) {
    for_each(job.count, [&](int64_t chunk) {
        with_word(job.key_bytes, [&](auto key) { merge_chunk<decltype(key)>(job, chunk); });
    });
}
