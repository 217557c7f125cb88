/* searchsorted, by bisection or through a tree. */
#include "search.h"

#include <gpushim/kernel.cuh>
#include <string.h>
#include <type_traits>

namespace {

template <class Key, int Count>
struct run {
    Key items[Count];
};

/* Reads an aligned run in the widest loads. What is read `Once` is the first to leave the cache. */
template <int Count, bool Once, class Key>
__device__ __forceinline__ run<Key, Count> load_run(const Key *from) {
    using word = std::conditional_t<sizeof(run<Key, Count>) < sizeof(uint4), uint2, uint4>;
    constexpr int WORDS = sizeof(run<Key, Count>) / sizeof(word);
    const word *source = reinterpret_cast<const word *>(from);
    word words[WORDS];
    for (int i = 0; i < WORDS; i++)
        words[i] = Once ? __ldcs(source + i) : __ldg(source + i);
    run<Key, Count> result;
    memcpy(&result, words, sizeof result);
    return result;
}

/* These give the number of keys whose rank is below `bound`, which is known to be from `low` to
 * `high`. */
template <class Key>
__device__ __forceinline__ int64_t bisect(const search_arguments &job, Key bound, int64_t low,
                                          int64_t high) {
    const Key *keys = static_cast<const Key *>(job.keys);
    while (low < high) {
        const int64_t middle = low + ((high - low) >> 1);
        const bool below = key_rank(job.order, keys[middle]) < bound;
        low = below ? middle + 1 : low;
        high = below ? high : middle;
    }
    return low;
}

/* No padding is below any bound, so the walk stays inside the tree even if the keys are unsorted.
 */
template <class Key>
__device__ __forceinline__ int64_t descend(const search_arguments &job, Key bound) {
    int64_t child = 0;
    for (int level = job.levels - 1; level >= 0; level--) {
        const Key *entries = static_cast<const Key *>(job.tree) + job.starts[level];
        const auto node = load_run<SEARCH_NODE, false>(entries + child * SEARCH_NODE);
        unsigned below = 0;
        for (int i = 0; i < SEARCH_NODE - 1; i++)
            below += node.items[i] < bound;
        child = child * SEARCH_NODE + below;
    }
    const int64_t first = child * SEARCH_LEAF - job.skew, end = first + SEARCH_LEAF;
    if (first < 0 || end > job.key_count)
        return bisect(job, bound, first < 0 ? 0 : first, end < job.key_count ? end : job.key_count);
    const auto leaf = load_run<SEARCH_LEAF, true>(static_cast<const Key *>(job.keys) + first);
    unsigned below = 0;
    for (int i = 0; i < SEARCH_LEAF; i++)
        below += key_rank(job.order, leaf.items[i]) < bound;
    return first + below;
}

template <class Key>
__device__ __forceinline__ void find(const search_arguments &job) {
    const int64_t step = int64_t(gridDim.x) * blockDim.x;
    for (int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < job.query_count;
         i += step) {
        const Key rank = key_rank(job.order, __ldcs(static_cast<const Key *>(job.queries) + i));
        /* The right of one rank is the left of the next. */
        const Key bound = Key(rank + Key(job.rights ? job.rights[i] : job.right));
        const int64_t before = bound < rank     ? job.key_count
                               : job.levels > 0 ? descend(job, bound)
                                                : bisect(job, bound, 0, job.key_count);
        __stcs(job.out + i, job.base + before);
    }
}

template <class Key>
__device__ __forceinline__ void build(const search_arguments &job) {
    const int64_t step = int64_t(gridDim.x) * blockDim.x;
    for (int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < job.starts[job.levels];
         i += step) {
        int level = 0;
        while (i >= job.starts[level + 1])
            level++;
        const int64_t leaves = (i - job.starts[level] + 1) << (level * SEARCH_NODE_BITS);
        const Key *keys = static_cast<const Key *>(job.keys);
        static_cast<Key *>(job.tree)[i] =
            leaves < job.leaves
                ? key_rank(job.order, __ldcs(keys + (leaves * SEARCH_LEAF - job.skew - 1)))
                : Key(~Key(0));
    }
}

} // namespace

#define DEFINE_SEARCH(name, width)                                                                 \
    DEFINE_KERNEL(search_##name##_##width) {                                                       \
        name<uint##width##_t>(job);                                                                \
    }

DEFINE_SEARCH(build, 8)
DEFINE_SEARCH(build, 16)
DEFINE_SEARCH(build, 32)
DEFINE_SEARCH(build, 64)
DEFINE_SEARCH(find, 8)
DEFINE_SEARCH(find, 16)
DEFINE_SEARCH(find, 32)
DEFINE_SEARCH(find, 64)
