/* The arguments of search.cu's kernels.
 *
 * A binary search of a large array waits for memory at each of its last ten steps or so. For many
 * queries the keys are therefore cut into leaves, on aligned addresses, under a tree that is small
 * enough to stay in the cache. An entry of the tree is the rank of the last key below it. The last
 * entry of each level has the highest rank instead, as has the padding that fills its node. */
#ifndef KERNELS_SORT_SEARCH_H
#define KERNELS_SORT_SEARCH_H

#include "key_order.h"

#include <kernels/builtin.h>

/* With 4-byte keys a node is one sector of the cache, and a leaf is one access to DRAM. */
enum {
    SEARCH_NODE_BITS = 3,
    SEARCH_NODE = 1 << SEARCH_NODE_BITS,
    SEARCH_LEAF = 16,
    SEARCH_MAX_LEVELS = 64 / SEARCH_NODE_BITS
};

typedef struct search_arguments {
    const void *keys, *queries;
    int64_t *out;
    int64_t key_count, query_count, base;
    key_order order;
    int32_t right;
    const uint8_t *rights; /* null, or one for each query, in place of `right` */

    int32_t levels; /* 0 for no tree */
    void *tree;
    int64_t skew; /* the keys that the first leaf lacks */
    int64_t leaves;
    int64_t starts[SEARCH_MAX_LEVELS + 1]; /* each level's first entry, from the leaves up */
} search_arguments;

DECLARE_KERNEL(search_build_8, search_arguments)
DECLARE_KERNEL(search_build_16, search_arguments)
DECLARE_KERNEL(search_build_32, search_arguments)
DECLARE_KERNEL(search_build_64, search_arguments)
DECLARE_KERNEL(search_find_8, search_arguments)
DECLARE_KERNEL(search_find_16, search_arguments)
DECLARE_KERNEL(search_find_32, search_arguments)
DECLARE_KERNEL(search_find_64, search_arguments)

#endif
