/* Messages between a rank and its neighbours. */
#ifndef OPS_RANKS_MESSAGES_H
#define OPS_RANKS_MESSAGES_H

#include "communicator.h"

/* Some ranks, each with a run of items: the first one's begins at item 0. */
typedef struct neighbour {
    int64_t rank, end;
} neighbour;

typedef struct neighbours {
    neighbour *list;
    int64_t count;
} neighbours;

static inline int64_t neighbours_count_items(const neighbours *self) {
    return self->count ? self->list[self->count - 1].end : 0;
}

/* Collective. Gives the ranks that have this one among their `sources`, each with as many items as
 * it has there. The caller frees the list, after a failure too. */
gsh_status neighbours_invert(communicator *ranks, const neighbours *sources, neighbours *out);

/* The items that go one way. With `offsets`, item i is the elements from offsets[i] up to
 * offsets[i + 1], and without it is element i. */
typedef struct parcel {
    const neighbours *with;
    void *data;
    const int64_t *offsets;
} parcel;

typedef struct trade {
    communicator *ranks;
    parcel sent, received;
    int64_t element_bytes;
} trade;

/* The two halves of a trade. They must follow a sum with nothing that can fail between, and leave
 * a failure of their own for the next. */
void trade_start(const trade *self);
void trade_finish(const trade *self);

/* Collective: a sum, and both halves. */
gsh_status trade_run(const trade *self);

#endif
