/* The steps before and after a sort of positions by their keys' ranks. */
#include "sort.h"

#include <gpushim/kernel.cuh>

namespace {

struct alignas(16) widest_item {
    uint64_t halves[2];
};

/* Calls store(i, load(i)) for each of this thread's elements. */
template <class Load, class Store>
__device__ __forceinline__ void transform(int64_t count, Load load, Store store) {
    const int64_t tile = int64_t(blockDim.x) * SORT_ITEMS;
    for (int64_t first = blockIdx.x * tile + threadIdx.x; first < count;
         first += gridDim.x * tile) {
        decltype(load(first)) items[SORT_ITEMS] = {};
        for (unsigned j = 0; j < SORT_ITEMS; j++)
            if (const int64_t i = first + j * blockDim.x; i < count)
                items[j] = load(i);
        for (unsigned j = 0; j < SORT_ITEMS; j++)
            if (const int64_t i = first + j * blockDim.x; i < count)
                store(i, items[j]);
    }
}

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
    switch (job.item_bytes) {
    case 1:
        return gather<uint8_t>(job);
    case 2:
        return gather<uint16_t>(job);
    case 4:
        return gather<uint32_t>(job);
    case 8:
        return gather<uint64_t>(job);
    default:
        return gather<widest_item>(job);
    }
}
