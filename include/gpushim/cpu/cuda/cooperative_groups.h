/* Stands in for CUDA's cooperative groups. CUDA's own spin where a group has several warps, which
 * would never end here, and hide from __activemask() the line that asks for it. */
#ifndef GPUSHIM_CPU_CUDA_COOPERATIVE_GROUPS_H
#define GPUSHIM_CPU_CUDA_COOPERATIVE_GROUPS_H

#include <gpushim/kernel.cuh>

#include "cooperative_groups/lanes.hpp"

namespace cooperative_groups {

/* The groups below hide these functions with ones that need not ask for the kind. */
class thread_group {
  public:
    explicit thread_group(const details::members &members) : gsh_members(members) {}

    unsigned long long num_threads() const {
        const unsigned long long block = details::volume(blockDim);
        return gsh_members.kind == details::grid ? block * details::volume(gridDim)
                                                 : gsh_members.size;
    }
    unsigned long long size() const {
        return num_threads();
    }
    unsigned long long thread_rank() const {
        const unsigned thread = gsh::cpu::thread_number();
        if (gsh_members.kind == details::grid)
            return details::block_number() * details::volume(blockDim) + thread;
        return gsh_members.kind == details::lanes ? details::rank_in(gsh_members.mask)
                                                  : thread % gsh_members.size;
    }
    void sync() const {
        if (gsh_members.kind == details::lanes)
            __syncwarp(gsh_members.mask);
        else if (gsh_members.kind == details::warps)
            details::sync_warps(gsh_members.size);
        else if (gsh_members.kind == details::block)
            __syncthreads();
        else
            gsh::cpu::stop("a grid-wide sync needs a cooperative launch, which gpushim does not "
                           "make; end the kernel there, and launch another");
    }

    details::members gsh_members;
};

class grid_group : public thread_group {
  public:
    using arrival_token = unsigned;

    grid_group() : thread_group({details::grid}) {}

    bool is_valid() const {
        return false;
    }
    arrival_token barrier_arrive() const {
        return sync(), 0;
    }
    void barrier_wait(arrival_token &&) const {}
    static unsigned long long num_blocks() {
        return details::volume(gridDim);
    }
    static unsigned long long block_rank() {
        return details::block_number();
    }
    static dim3 block_index() {
        return blockIdx;
    }
    static dim3 dim_blocks() {
        return gridDim;
    }
    static dim3 group_dim() {
        return gridDim;
    }
    static dim3 dim_threads() {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }
    static dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
};

class thread_block : public thread_group {
  public:
    struct arrival_token {};

    thread_block() : thread_group({details::block, num_threads()}) {}

    static void sync() {
        __syncthreads();
    }
    arrival_token barrier_arrive() const {
        return {};
    }
    void barrier_wait(arrival_token &&) const {
        sync();
    }
    static unsigned num_threads() {
        return unsigned(details::volume(blockDim));
    }
    static unsigned size() {
        return num_threads();
    }
    static unsigned thread_rank() {
        return gsh::cpu::thread_number();
    }
    static dim3 group_index() {
        return blockIdx;
    }
    static dim3 thread_index() {
        return threadIdx;
    }
    static dim3 dim_threads() {
        return blockDim;
    }
    static dim3 group_dim() {
        return blockDim;
    }
};

namespace details {

/* A part of a larger group. */
class subgroup : public thread_group {
  public:
    using thread_group::thread_group;

    unsigned meta_group_rank() const {
        return gsh_members.part;
    }
    unsigned meta_group_size() const {
        return gsh_members.parts;
    }
};

/* Some lanes of one warp. The masks that it gives have a bit for each rank. */
class lane_group : public subgroup {
  public:
    using subgroup::subgroup;

    unsigned ballot(int predicate) const {
        return ranks_of(__ballot_sync(gsh_members.mask, predicate), gsh_members.mask);
    }
    int any(int predicate) const {
        return __any_sync(gsh_members.mask, predicate);
    }
    int all(int predicate) const {
        return __ballot_sync(gsh_members.mask, predicate) == gsh_members.mask;
    }
    template <class Value>
    unsigned match_any(Value value) const {
        return ranks_of(__match_any_sync(gsh_members.mask, value), gsh_members.mask);
    }
    template <class Value>
    unsigned match_all(Value value, int &alike) const {
        return ranks_of(__match_all_sync(gsh_members.mask, value, &alike), gsh_members.mask);
    }
};

} // namespace details

class coalesced_group : public details::lane_group {
  public:
    explicit coalesced_group(unsigned mask, unsigned part = 0, unsigned parts = 1)
        : lane_group({details::lanes, unsigned(__popc(mask)), mask, part, parts}) {}

    unsigned num_threads() const {
        return gsh_members.size;
    }
    unsigned size() const {
        return num_threads();
    }
    unsigned thread_rank() const {
        return details::rank_in(gsh_members.mask);
    }
    template <class Value>
    Value shfl(Value value, int rank) const {
        const int wrapped = size() == warpSize ? rank & 31 : rank;
        return details::from_lane(gsh_members.mask, value,
                                  __fns(gsh_members.mask, 0, wrapped + 1) % warpSize);
    }
    template <class Value>
    Value shfl_down(Value value, unsigned delta) const {
        return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
    }
    template <class Value>
    Value shfl_up(Value value, unsigned delta) const {
        return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
    }
};

namespace details {

template <unsigned Size, bool = (Size > warpSize)>
class tile : public lane_group {
  public:
    tile(unsigned part, unsigned parts) : lane_group({lanes, Size, mask(), part, parts}) {}

    static void sync() {
        __syncwarp(mask());
    }
    template <class Value>
    Value shfl(Value value, int rank) const {
        return in_words(value, [=](auto word) { return __shfl_sync(mask(), word, rank, Size); });
    }
    template <class Value>
    Value shfl_down(Value value, unsigned by) const {
        return in_words(value, [=](auto word) { return __shfl_down_sync(mask(), word, by, Size); });
    }
    template <class Value>
    Value shfl_up(Value value, unsigned by) const {
        return in_words(value, [=](auto word) { return __shfl_up_sync(mask(), word, by, Size); });
    }
    template <class Value>
    Value shfl_xor(Value value, unsigned by) const {
        return in_words(value, [=](auto word) { return __shfl_xor_sync(mask(), word, by, Size); });
    }

  private:
    static unsigned mask() {
        return ~0U >> (warpSize - Size) << (gsh::cpu::lane_number() & ~(Size - 1));
    }
};

template <unsigned Size>
class tile<Size, true> : public subgroup {
  public:
    tile(unsigned part, unsigned parts) : subgroup({warps, Size, 0, part, parts}) {}

    template <class Value>
    Value shfl(Value value, unsigned rank) const {
        return from_warp(Size, from_lane(~0U, value, rank % warpSize), rank % Size / warpSize);
    }
    int any(int predicate) const {
        const unsigned warp = gsh::cpu::lane_number() % (Size / warpSize);
        return __any_sync(~0U, from_warp(Size, __any_sync(~0U, predicate), warp));
    }
    int all(int predicate) const {
        return !any(!predicate);
    }
};

} // namespace details

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public details::tile<Size> {
    static_assert(Size && Size <= 1024 && !(Size & (Size - 1)),
                  "a tile's size is a power of two, up to 1024");

  public:
    using details::tile<Size>::tile;

    static constexpr unsigned num_threads() {
        return Size;
    }
    static constexpr unsigned size() {
        return Size;
    }
    static unsigned thread_rank() {
        return gsh::cpu::thread_number() % Size;
    }
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size, void> {
  public:
    thread_block_tile() : thread_block_tile<Size, void>(meta_group_rank(), meta_group_size()) {}

    static unsigned meta_group_rank() {
        return Parent::thread_rank() / Size;
    }
    static unsigned meta_group_size() {
        return (Parent::size() + Size - 1) / Size;
    }
};

/* Older GPUs need it for tiles of several warps. */
template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

inline grid_group this_grid() {
    return {};
}

inline thread_block this_thread_block() {
    return {};
}

template <unsigned MaxBlockSize>
thread_block this_thread_block(block_tile_memory<MaxBlockSize> &) {
    return {};
}

inline thread_block_tile<1> this_thread() {
    return {0, 1};
}

inline coalesced_group coalesced_threads(unsigned line = __builtin_LINE()) {
    return coalesced_group(__activemask(line));
}

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent &) {
    return {};
}

inline coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
    details::check_tile_size(size);
    if (parent.size() <= size)
        return parent;
    const unsigned part = parent.thread_rank() / size;
    unsigned mask = 0;
    for (unsigned rank = part * size; rank < min(parent.size(), (part + 1) * size); rank++)
        mask |= 1U << __fns(parent.gsh_members.mask, 0, int(rank + 1));
    return coalesced_group(mask, part, (parent.size() + size - 1) / size);
}

inline thread_group tiled_partition(const thread_group &parent, unsigned size) {
    if (parent.gsh_members.kind == details::lanes)
        return tiled_partition(coalesced_group(parent.gsh_members.mask), size);
    const unsigned before = thread_block::thread_rank() / warpSize * warpSize;
    const unsigned lanes = min(thread_block::size() - before, unsigned(warpSize));
    return tiled_partition(coalesced_group(~0U >> (warpSize - lanes)), size);
}

inline coalesced_group binary_partition(const details::lane_group &parent, bool predicate) {
    const unsigned all = parent.gsh_members.mask, yes = __ballot_sync(all, predicate);
    if (yes == all || yes == 0)
        return coalesced_group(all);
    return coalesced_group(predicate ? yes : all & ~yes, predicate, 2);
}

/* The parts are in the order of their first lanes. */
template <class Label>
coalesced_group labeled_partition(const details::lane_group &parent, Label label) {
    if constexpr (std::is_same_v<Label, bool>)
        return binary_partition(parent, label);
    const unsigned all = parent.gsh_members.mask, mask = __match_any_sync(all, label);
    const unsigned firsts = __ballot_sync(all, details::rank_in(mask) == 0);
    return coalesced_group(mask, __popc(firsts & ((mask & -mask) - 1)), __popc(firsts));
}

template <class Group>
void sync(const Group &group) {
    group.sync();
}

template <class Group>
auto thread_rank(const Group &group) -> decltype(group.thread_rank()) {
    return group.thread_rank();
}

template <class Group>
auto group_size(const Group &group) -> decltype(group.num_threads()) {
    return group.num_threads();
}

template <class Group, class Function, class... Arguments>
void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
    if (group.thread_rank() == 0)
        function(std::forward<Arguments>(arguments)...);
}

template <class Group, class Function, class... Arguments>
auto invoke_one_broadcast(const Group &group, Function &&function, Arguments &&...arguments) {
    std::decay_t<decltype(function(std::forward<Arguments>(arguments)...))> result{};
    if (group.thread_rank() == 0)
        result = function(std::forward<Arguments>(arguments)...);
    return group.shfl(result, 0);
}

} // namespace cooperative_groups

#endif
