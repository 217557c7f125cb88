/* How one rank numbers what all share: first its own items, and then its ghosts, which are those
 * of other ranks that it needs. Both are in the order of the whole, taken as a circle that starts
 * at the rank's first item. */
#ifndef OPS_RANKS_NUMBERING_H
#define OPS_RANKS_NUMBERING_H

#include "messages.h"

/* Which consecutive items each rank has. It never changes. */
typedef struct partition {
    object base;
    communicator *ranks;
    int64_t first, own, total;
    int32_t holders; /* the ranks that have any */
    int64_t starts[];
} partition;

/* All give a reference. Only the first is collective, and it takes this rank's count. In the
 * second, ranks that have few give theirs to a neighbour, until each holder has `least`, or one has
 * all. */
gsh_status partition_create(communicator *ranks, int64_t own, partition **out);
gsh_status partition_merge(const partition *from, int64_t least, partition **out);

/* Has `times / per` items for each of those of `from`. */
gsh_status partition_scale(const partition *from, int64_t times, int64_t per, partition **out);

int32_t partition_find_owner(const partition *self, int64_t item);

/* Collective, unless it is null. A rank with no items has no data to tell their type or shape by,
 * so this gives it the first holder's `value`. */
gsh_status partition_follow_holder(const partition *self, int32_t *value);

/* `NUMBERING_HELD numbering a = {0};` is cleared on every way out of the scope. */
typedef struct numbering {
    partition *parts;
    int64_t *ghosts; /* as the whole numbers them */
    int64_t ghost_count;
} numbering;

#define NUMBERING_HELD __attribute__((cleanup(numbering_clear)))
void numbering_clear(numbering *self);

static inline int64_t numbering_count(const numbering *self) {
    return self->parts->own + self->ghost_count;
}

static inline bool partitions_match(const partition *a, const partition *b) {
    return a->first == b->first && a->own == b->own;
}

/* Has the items of `earlier`, which may be null, and the `count` more. Those may be in any order
 * and repeat. Any that are the rank's own, or are outside the whole, are left out. Fails with
 * GSH_OUT_OF_RANGE if 32 bits cannot number them all. */
gsh_status numbering_create(partition *parts, const numbering *earlier, const int64_t *more,
                            int64_t count, numbering *out);

/* Has all `size` items of each block, for a ghost of `from`. Those are `from_size` to a block. */
gsh_status numbering_scale(const numbering *from, int64_t size, int64_t from_size, numbering *out);

/* Of the last ghosts, which come before the rank's own items in the whole. */
int64_t numbering_count_earlier(const numbering *self);

/* From the rank's number to that of the whole, and back. A negative one stays as it is, and an
 * item that the rank lacks gives -1. */
int64_t numbering_to_whole(const numbering *self, int64_t local);
int32_t numbering_to_local(const numbering *self, int64_t item);

/* The owners of the ghosts. The caller frees the list, after a failure too. */
gsh_status numbering_find_owners(const numbering *self, neighbours *out);

#endif
