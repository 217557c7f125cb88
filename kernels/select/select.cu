/* Elements picked by index or by mask. They move by their size, and no kernel has a barrier. */
#include "select.h"

#include <kernels/tiles.h>

namespace {

/* Where index `i` points. It is in range if below the length. */
__device__ __forceinline__ uint64_t place_at(const index_list &list, int64_t i) {
    uint64_t index = 0;
    with_word(list.bytes,
              [&](auto word) { index = static_cast<const decltype(word) *>(list.indices)[i]; });
    if (list.is_signed) {
        const int spare = 64 - 8 * list.bytes;
        const int64_t value = int64_t(index << spare) >> spare;
        index = value < 0 && list.base == 0 ? value + list.length : value;
    }
    return index - list.base;
}

__device__ __forceinline__ int64_t find_source(const take_arguments &job, int64_t at) {
    const int64_t within = job.row == 1 ? 0 : split_off(at, job.row);
    const int64_t entry = split_off(at, job.list.count);
    const uint64_t place = place_at(job.list, entry);
    /* Another stream may have changed the indices since they were checked. */
    const int64_t safe = place < uint64_t(job.list.length) ? int64_t(place) : 0;
    return (at * job.list.length + safe) * job.row + within;
}

/* A bit for each of 8 bytes that is not zero. The product gathers the bytes' top bits. */
__device__ __forceinline__ uint64_t mark_bytes(uint64_t bytes) {
    constexpr uint64_t LOW = 0x7f7f7f7f7f7f7f7f;
    return ((((bytes & LOW) + LOW) | bytes) & ~LOW) * 0x0002040810204081 >> 56;
}

__device__ __forceinline__ uint64_t bits_of(uint64_t word) {
    return word;
}

__device__ __forceinline__ uint64_t bits_of(widest_item item) {
    return item.halves[0] | item.halves[1];
}

__device__ __forceinline__ uint64_t mark_run(const mask_mark_arguments &job, int64_t first) {
    const int count = job.count - first < MASK_RUN ? int(job.count - first) : MASK_RUN;
    uint64_t bits = 0;
    if (job.bytes == 1 && count == MASK_RUN && reinterpret_cast<uintptr_t>(job.mask) % 8 == 0) {
        const uint64_t *words = static_cast<const uint64_t *>(job.mask) + first / 8;
        for (int i = 0; i < MASK_RUN / 8; i++)
            bits |= mark_bytes(words[i]) << 8 * i;
        return bits;
    }
    with_item(job.bytes, [&](auto item) {
        const auto *items = static_cast<const decltype(item) *>(job.mask) + first;
        for (int i = 0; i < count; i++)
            bits |= uint64_t((bits_of(items[i]) & job.value_bits) != 0) << i;
    });
    return bits;
}

} // namespace

DEFINE_KERNEL(take_check) {
    const auto is_bad = [&](int64_t i) {
        return place_at(job.list, i) >= uint64_t(job.list.length);
    };
    transform(job.list.count, is_bad, [&](int64_t i, bool bad) {
        if (bad)
            atomicMin(job.first_bad, static_cast<unsigned long long>(i));
    });
}

DEFINE_KERNEL(take_gather) {
    for_each(job.count, [&](int64_t i) {
        const int64_t from = find_source(job, i);
        with_item(job.word_bytes, [&](auto word) {
            using Word = decltype(word);
            static_cast<Word *>(job.target)[i] = static_cast<const Word *>(job.source)[from];
        });
    });
}

DEFINE_KERNEL(mask_mark) {
    for_each((job.count + MASK_RUN - 1) / MASK_RUN, [&](int64_t run) {
        const uint64_t bits = mark_run(job, run * MASK_RUN);
        job.bits[run] = bits;
        job.counts[run] = __popcll(bits);
    });
}

DEFINE_KERNEL(mask_emit) {
    for_each(job.runs << job.lane_bits, [&](int64_t thread) {
        const int64_t run = thread >> job.lane_bits;
        const uint64_t bits = job.bits[run], end = job.ends[run];
        const uint64_t own = job.first_own << (thread - (run << job.lane_bits));
        for (uint64_t left = bits & own; left; left &= left - 1) {
            const int bit = __ffsll(static_cast<long long>(left)) - 1;
            const int64_t from = run * MASK_RUN + bit, to = int64_t(end) - __popcll(bits >> bit);
            if (!job.source)
                static_cast<int64_t *>(job.target)[to] = job.base + from;
            else
                with_item(job.word_bytes, [&](auto word) {
                    using Word = decltype(word);
                    static_cast<Word *>(job.target)[to] =
                        static_cast<const Word *>(job.source)[from];
                });
        }
    });
}
