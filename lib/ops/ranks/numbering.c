#include "numbering.h"

#include <base/error.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void destroy(void *context) {
    partition *self = context;
    object_drop(self->ranks);
    free(self);
}

static gsh_status allocate(communicator *ranks, partition **out) {
    TRY(host_allocate((int64_t)(sizeof **out + (ranks->desc.size + 1) * sizeof(int64_t)), out));
    object_init(&(*out)->base, destroy);
    (*out)->ranks = object_hold(ranks);
    return GSH_OK;
}

static void summarize(partition *self) {
    const gsh_communicator_desc *desc = &self->ranks->desc;
    self->first = self->starts[desc->rank];
    self->own = self->starts[desc->rank + 1] - self->first;
    self->total = self->starts[desc->size];
    for (int32_t rank = 0; rank < desc->size; rank++)
        self->holders += self->starts[rank + 1] > self->starts[rank];
}

gsh_status partition_create(communicator *ranks, int64_t own, partition **out) {
    OWNED int64_t *starts = NULL;
    TRY(ranks_find_starts(ranks, own, &starts));
    TRY(allocate(ranks, out));
    memcpy((*out)->starts, starts, (ranks->desc.size + 1) * sizeof(int64_t));
    summarize(*out);
    return GSH_OK;
}

/* The member of a group that has most keeps them, and gets the others'. */
gsh_status partition_merge(const partition *from, int64_t least, partition **out) {
    const int64_t *starts = from->starts;
    const int32_t size = from->ranks->desc.size;
    TRY(allocate(from->ranks, out));
    for (int32_t first = 0, last = 0, holder = 0; last < size; last++) {
        const int64_t end = starts[last + 1];
        if (end - starts[last] > starts[holder + 1] - starts[holder])
            holder = last;
        if (last + 1 < size && (end - starts[first] < least || from->total - end < least))
            continue;
        for (int32_t rank = first; rank <= last; rank++)
            (*out)->starts[rank + 1] = rank < holder ? starts[first] : end;
        first = holder = last + 1;
    }
    summarize(*out);
    return GSH_OK;
}

gsh_status partition_scale(const partition *from, int64_t times, int64_t per, partition **out) {
    TRY(allocate(from->ranks, out));
    for (int32_t rank = 0; rank <= from->ranks->desc.size; rank++)
        (*out)->starts[rank] = from->starts[rank] / per * times;
    summarize(*out);
    return GSH_OK;
}

int32_t partition_find_owner(const partition *self, int64_t item) {
    int32_t low = 0, high = self->ranks->desc.size - 1;
    while (low < high) {
        const int32_t middle = (low + high) / 2;
        if (self->starts[middle + 1] > item)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

gsh_status partition_follow_holder(const partition *self, int32_t *value) {
    if (!self || self->holders == 0 || self->holders == self->ranks->desc.size)
        return GSH_OK;
    double leading = self->first == 0 && self->own > 0 ? *value : 0;
    TRY(ranks_sum(self->ranks, &leading, 1));
    if (self->own == 0)
        *value = (int32_t)leading;
    return GSH_OK;
}

void numbering_clear(numbering *self) {
    object_drop(self->parts);
    free(self->ghosts);
    *self = (numbering){0};
}

/* How far round the circle it is. */
static int64_t find_place(const partition *parts, int64_t item) {
    return item - parts->first + (item < parts->first ? parts->total : 0);
}

static int by_value(const void *left, const void *right) {
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static void add_if_ghost(numbering *self, int64_t item) {
    if (item >= 0 && item < self->parts->total && find_place(self->parts, item) >= self->parts->own)
        self->ghosts[self->ghost_count++] = find_place(self->parts, item);
}

gsh_status numbering_create(partition *parts, const numbering *earlier, const int64_t *more,
                            int64_t count, numbering *out) {
    const int64_t first = earlier && partitions_match(earlier->parts, parts) ? parts->own : 0;
    const int64_t known = earlier ? numbering_count(earlier) - first : 0;
    NUMBERING_HELD numbering all = {.parts = object_hold(parts)};
    TRY(ALLOCATE_ARRAY(known + count, &all.ghosts));
    for (int64_t i = 0; i < known; i++)
        add_if_ghost(&all, numbering_to_whole(earlier, first + i));
    for (int64_t i = 0; i < count; i++)
        add_if_ghost(&all, more[i]);
    qsort(all.ghosts, (size_t)all.ghost_count, sizeof(int64_t), by_value);
    int64_t kept = 0;
    for (int64_t i = 0; i < all.ghost_count; i++)
        if (kept == 0 || all.ghosts[i] != all.ghosts[kept - 1])
            all.ghosts[kept++] = all.ghosts[i];
    if (parts->own + kept >= INT32_MAX)
        return fail(GSH_OUT_OF_RANGE,
                    "its rows and the other ranks' columns in them are %" PRId64
                    " together, but the limit is %d; use more ranks",
                    parts->own + kept, INT32_MAX - 1);
    *out = (numbering){.parts = object_hold(parts)};
    TRY(ALLOCATE_ARRAY(kept, &out->ghosts));
    for (; out->ghost_count < kept; out->ghost_count++)
        out->ghosts[out->ghost_count] =
            (all.ghosts[out->ghost_count] + parts->first) % parts->total;
    return GSH_OK;
}

gsh_status numbering_scale(const numbering *from, int64_t size, int64_t from_size, numbering *out) {
    const int64_t count = from->ghost_count * size;
    HELD partition *parts = NULL;
    OWNED int64_t *items = NULL;
    TRY(partition_scale(from->parts, size, from_size, &parts));
    TRY(ALLOCATE_ARRAY(count, &items));
    for (int64_t i = 0; i < count; i++)
        items[i] = from->ghosts[i / size] / from_size * size + i % size;
    return numbering_create(parts, NULL, items, count, out);
}

int64_t numbering_count_earlier(const numbering *self) {
    int64_t later = 0;
    while (later < self->ghost_count && self->ghosts[later] >= self->parts->first)
        later++;
    return self->ghost_count - later;
}

int64_t numbering_to_whole(const numbering *self, int64_t local) {
    if (local < 0)
        return local;
    return local < self->parts->own ? self->parts->first + local
                                    : self->ghosts[local - self->parts->own];
}

int32_t numbering_to_local(const numbering *self, int64_t item) {
    const int64_t place = find_place(self->parts, item);
    if (item < 0 || place < self->parts->own)
        return (int32_t)(item < 0 ? item : place);
    int64_t low = 0, high = self->ghost_count;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (find_place(self->parts, self->ghosts[middle]) < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low < self->ghost_count && self->ghosts[low] == item ? (int32_t)(self->parts->own + low)
                                                                : -1;
}

gsh_status numbering_find_owners(const numbering *self, neighbours *out) {
    for (int64_t i = 0; i < self->ghost_count; i++) {
        const int32_t owner = partition_find_owner(self->parts, self->ghosts[i]);
        if (out->count == 0 || out->list[out->count - 1].rank != owner) {
            TRY(host_grow(&out->list, out->count, sizeof(neighbour)));
            out->count++;
        }
        out->list[out->count - 1] = (neighbour){owner, i + 1};
    }
    return GSH_OK;
}
