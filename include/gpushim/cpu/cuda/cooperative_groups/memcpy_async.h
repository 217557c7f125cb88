/* Stands in for CUDA's copies by a group. Each thread copies its share at once. */
#ifndef GPUSHIM_CPU_CUDA_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H
#define GPUSHIM_CPU_CUDA_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H

#include "../cooperative_groups.h"

namespace cooperative_groups {

template <class Group, class Value>
void memcpy_async(const Group &group, Value *to, const Value *from, size_t nbytes) {
    const size_t share = (nbytes + group.size() - 1) / group.size();
    const size_t first = share * group.thread_rank();
    if (first < nbytes)
        memcpy((char *)to + first, (const char *)from + first, min(share, nbytes - first));
}

template <class Group, class Value>
void memcpy_async(const Group &group, Value *to, size_t room, const Value *from, size_t count) {
    memcpy_async(group, to, from, min(room, count) * sizeof(Value));
}

template <class Group>
void wait(const Group &group) {
    group.sync();
}

template <unsigned Stage, class Group>
void wait_prior(const Group &group) {
    group.sync();
}

} // namespace cooperative_groups

#endif
