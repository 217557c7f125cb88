/* What kernels that make each element by itself share. They loop if the grid is too small.
 * lib/ops/tiling.h has the shape of their launches. */
#ifndef KERNELS_TILES_H
#define KERNELS_TILES_H

#include <stdint.h>

/* The elements of one thread, which has all their loads in flight at once. */
enum { TILE_ITEMS = 4 };

#ifdef __cplusplus
#include <gpushim/kernel.cuh>

struct alignas(16) widest_item {
    uint64_t halves[2];
};

/* Calls `work` with an unsigned integer of 1, 2, 4 or 8 bytes. */
template <class Work>
static __device__ __forceinline__ void with_word(int32_t bytes, Work work) {
    if (bytes == 1)
        return work(uint8_t());
    if (bytes == 2)
        return work(uint16_t());
    if (bytes == 4)
        return work(uint32_t());
    work(uint64_t());
}

/* Likewise, or with 16 bytes. */
template <class Work>
static __device__ __forceinline__ void with_item(int32_t bytes, Work work) {
    return bytes == 16 ? work(widest_item()) : with_word(bytes, work);
}

/* Calls work(i) for each of this thread's elements, which are a whole grid apart. */
template <class Work>
static __device__ __forceinline__ void for_each(int64_t count, Work work) {
    const int64_t step = int64_t(gridDim.x) * blockDim.x;
    for (int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < count; i += step)
        work(i);
}

/* Calls store(i, load(i)) for each, in a launch with a thread for every TILE_ITEMS. */
template <class Load, class Store>
static __device__ __forceinline__ void transform(int64_t count, Load load, Store store) {
    const int64_t tile = int64_t(blockDim.x) * TILE_ITEMS;
    for (int64_t first = blockIdx.x * tile + threadIdx.x; first < count;
         first += gridDim.x * tile) {
        decltype(load(first)) items[TILE_ITEMS] = {};
        for (unsigned j = 0; j < TILE_ITEMS; j++)
            if (const int64_t i = first + j * blockDim.x; i < count)
                items[j] = load(i);
        for (unsigned j = 0; j < TILE_ITEMS; j++)
            if (const int64_t i = first + j * blockDim.x; i < count)
                store(i, items[j]);
    }
}

/* Divides `value` and gives the remainder. A 64-bit division costs several times as much. */
static __device__ __forceinline__ int64_t split_off(int64_t &value, int64_t divisor) {
    const int64_t whole = value;
    value = (whole | divisor) <= UINT32_MAX ? int64_t(uint32_t(whole) / uint32_t(divisor))
                                            : whole / divisor;
    return whole - value * divisor;
}
#endif

#endif
