/* How a group names its threads, and moves values between them. */
#ifndef GPUSHIM_CPU_CUDA_COOPERATIVE_GROUPS_LANES_HPP
#define GPUSHIM_CPU_CUDA_COOPERATIVE_GROUPS_LANES_HPP

#include <gpushim/kernel.cuh>

namespace cooperative_groups::details {

enum group_kind { lanes, warps, block, grid };

struct members {
    group_kind kind;
    unsigned size = 0, mask = 0;  /* the mask is for lanes */
    unsigned part = 0, parts = 1; /* of the group that it was made from */
};

inline unsigned long long volume(dim3 extents) {
    return 1ULL * extents.x * extents.y * extents.z;
}

inline unsigned long long block_number() {
    return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

inline unsigned rank_in(unsigned mask) {
    return __popc(mask & ((1U << gsh::cpu::lane_number()) - 1));
}

inline unsigned ranks_of(unsigned chosen, unsigned mask) {
    unsigned ranks = 0;
    for (unsigned rank = 0; mask; mask &= mask - 1, rank++)
        ranks |= unsigned((chosen & mask & -mask) != 0) << rank;
    return ranks;
}

inline void check_tile_size(unsigned size) {
    if (size == 0 || size > warpSize || (size & (size - 1)))
        gsh::cpu::stop("tiled_partition(group, size) takes a size of 1, 2, 4, 8, 16 or 32");
}

template <class Value, class Shuffle>
Value in_words(Value value, Shuffle shuffle) {
    static_assert(std::is_trivially_copyable_v<Value> && sizeof(Value) <= 32,
                  "a group exchanges trivially copyable values of at most 32 bytes");
    uint64_t words[(sizeof(Value) + 7) / 8] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (uint64_t &word : words)
        word = shuffle(word);
    return gsh::cpu::load_argument<Value>(words);
}

template <class Value>
Value from_lane(unsigned mask, Value value, unsigned lane) {
    return in_words(value, [=](uint64_t word) { return gsh::cpu::shuffle(mask, word, lane); });
}

/* The tiles of all sizes are numbered as the nodes of a binary heap are. */
inline void sync_warps(unsigned size) {
    const unsigned node = (1024 + gsh::cpu::thread_number()) / size;
    gsh::cpu::meet_warps(gsh::cpu::numbered_barriers + node, size);
}

static thread_local uint64_t warp_values[32];

/* In a tile of `size` threads whose warps each bring one value, gives that of `warp`. */
template <class Value>
Value from_warp(unsigned size, Value value, unsigned warp) {
    static_assert(sizeof(Value) <= 8, "a tile of over 32 threads exchanges at most 8 bytes");
    const unsigned thread = gsh::cpu::thread_number();
    __builtin_memcpy(&warp_values[thread / warpSize], &value, sizeof value);
    sync_warps(size);
    const Value result =
        gsh::cpu::load_argument<Value>(&warp_values[(thread & -size) / warpSize + warp]);
    sync_warps(size);
    return result;
}

} // namespace cooperative_groups::details

#endif
