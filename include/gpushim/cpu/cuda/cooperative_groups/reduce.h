/* Stands in for CUDA's reductions and scans over a group. Operands meet in the order that they do
 * on a GPU, so floats round alike. */
#ifndef GPUSHIM_CPU_CUDA_COOPERATIVE_GROUPS_REDUCE_H
#define GPUSHIM_CPU_CUDA_COOPERATIVE_GROUPS_REDUCE_H

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define GSH_OPERATION(name, result)                                                                \
    template <class Value>                                                                         \
    struct name {                                                                                  \
        Value operator()(Value a, Value b) const {                                                 \
            return result;                                                                         \
        }                                                                                          \
    };
GSH_OPERATION(plus, a + b)
GSH_OPERATION(less, b < a ? b : a)
GSH_OPERATION(greater, a < b ? b : a)
GSH_OPERATION(bit_and, (a & b))
GSH_OPERATION(bit_or, a | b)
GSH_OPERATION(bit_xor, a ^ b)
#undef GSH_OPERATION

namespace details {

template <class Group, class Value, class Operation>
Value scan_lanes(const Group &group, Value value, Operation &combine) {
    for (unsigned step = 1; step < group.size(); step *= 2) {
        const Value earlier = group.shfl_up(value, step);
        if (step <= group.thread_rank())
            value = combine(value, earlier);
    }
    return value;
}

/* Turns an inclusive scan into an exclusive one. */
template <class Group, class Value>
Value shift(const Group &group, Value value) {
    const Value earlier = group.shfl_up(value, 1);
    return group.thread_rank() ? earlier : Value{};
}

/* Updates a cuda::atomic or a cuda::atomic_ref, and gives what it held. */
template <class Atomic, class Value, class Operation>
Value update(Atomic &total, Value value, Operation &combine) {
    Value old = total.load();
    while (!total.compare_exchange_weak(old, combine(old, value))) {
    }
    return old;
}

/* `total` is an atomic that comes before all the values and then takes them in, or nullptr. */
template <bool Inclusive, class Group, class Atomic, class Value, class Operation>
Value scan(const Group &group, Atomic &&total, Value value, Operation &combine) {
    constexpr bool updates = !std::is_null_pointer_v<Atomic>;
    if constexpr (std::is_base_of_v<lane_group, Group>) {
        const Value scanned = scan_lanes(group, value, combine);
        Value result = scanned, old = scanned;
        if constexpr (!Inclusive)
            result = shift(group, scanned);
        if constexpr (updates) {
            if (group.thread_rank() == group.size() - 1)
                old = update(total, scanned, combine);
            result = combine(group.shfl(old, group.size() - 1), result);
        }
        return result;
    } else {
        /* Every warp scans the warps' totals, with a lane for each. */
        const thread_block_tile<warpSize> warp(0, 1);
        const thread_block_tile<Group::size() / warpSize> warps(0, 1);
        const unsigned number = group.thread_rank() / warpSize;
        Value own = scan_lanes(warp, value, combine);
        const Value each = from_warp(Group::size(), warp.shfl(own, 31), warps.thread_rank());
        const Value scanned = scan_lanes(warps, each, combine);
        Value before = warps.shfl(shift(warps, scanned), number), old = scanned;
        if constexpr (updates) {
            if (group.thread_rank() == group.size() - 1)
                old = update(total, scanned, combine);
            old = group.shfl(old, group.size() - 1);
            before = number ? combine(before, old) : old;
        }
        if (!Inclusive)
            own = warp.shfl_up(own, 1);
        if (!Inclusive && warp.thread_rank() == 0)
            return before;
        return number || updates ? combine(own, before) : own;
    }
}

} // namespace details

template <unsigned Size, class Value, class Operation>
Value reduce(const thread_block_tile<Size> &group, Value value, Operation &&combine) {
    static_assert(std::is_same_v<std::decay_t<decltype(combine(value, value))>, Value>,
                  "the operation must give the type of the value");
    if constexpr (Size > warpSize) {
        const thread_block_tile<Size / warpSize> warps(0, 1);
        value = reduce(thread_block_tile<warpSize>(0, 1), value, combine);
        return reduce(warps, details::from_warp(Size, value, warps.thread_rank()), combine);
    } else {
        for (unsigned step = Size / 2; step; step /= 2)
            value = combine(value, group.shfl_xor(value, step));
        return value;
    }
}

template <class Value, class Operation>
Value reduce(const coalesced_group &group, Value value, Operation &&combine) {
    if (group.size() == warpSize)
        return reduce(thread_block_tile<warpSize>(0, 1), value, combine);
    return group.shfl(details::scan_lanes(group, value, combine), group.size() - 1);
}

template <class Group, class Atomic, class Value, class Operation>
void reduce_update_async(const Group &group, Atomic &&total, Value value, Operation &&combine) {
    value = reduce(group, value, combine);
    if (group.thread_rank() == 0)
        details::update(total, value, combine);
}

template <class Group, class Atomic, class Value, class Operation>
void reduce_store_async(const Group &group, Atomic &&total, Value value, Operation &&combine) {
    value = reduce(group, value, combine);
    if (group.thread_rank() != 0)
        return;
    if constexpr (std::is_pointer_v<std::decay_t<Atomic>>)
        *total = value;
    else
        total.store(value);
}

#define GSH_SCAN(name, inclusive)                                                                  \
    template <class Group, class Value, class Operation = plus<Value>>                             \
    Value name(const Group &group, Value value, Operation &&combine = {}) {                        \
        return details::scan<inclusive>(group, nullptr, value, combine);                           \
    }                                                                                              \
    template <class Group, class Atomic, class Value, class Operation = plus<Value>>               \
    Value name##_update(const Group &group, Atomic &&total, Value value,                           \
                        Operation &&combine = {}) {                                                \
        return details::scan<inclusive>(group, total, value, combine);                             \
    }
GSH_SCAN(inclusive_scan, true)
GSH_SCAN(exclusive_scan, false)
#undef GSH_SCAN

} // namespace cooperative_groups

#endif
