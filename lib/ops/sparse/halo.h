/* Halos: how a rank gets the elements of a vector that are its ghosts, and sends its own to the
 * ranks whose ghosts they are. A vector has room for its ghosts after its own elements. */
#ifndef OPS_SPARSE_HALO_H
#define OPS_SPARSE_HALO_H

#include "launch.h"

#include <kernels/sparse/halo.h>
#include <ops/ranks/numbering.h>

/* Only its boxes ever change, and the communicator's one user has those. */
typedef struct halo {
    object base;
    numbering items;
    neighbours owners, readers; /* of the ghosts, and of the elements that it sends */
    int64_t sent_count;
    int32_t *sent; /* those elements, reader by reader */
    span sent_on_device;

    /* For each element that is sent, a run of `places` with where it stands among them. */
    border_rows returns;
    span return_runs, places;

    span boxes;   /* of the messages: the sent elements, and then the ghosts */
    span landing; /* if not null, kernels read what has arrived from a copy here */
} halo;

static inline communicator *halo_ranks(const halo *self) {
    return self->items.parts->ranks;
}

/* All of these are collective. The first takes `items` over, and gives a reference, to be dropped
 * after a failure too. */
gsh_status halo_create(stream *queue, numbering *items, halo **out);

/* Between host arrays: from one with an element for each that is sent to one for each ghost, or
 * the other way. */
gsh_status halo_trade(const halo *self, bool backward, void *sent, void *ghosts,
                      int64_t item_bytes);

/* The next three trade nothing for a null halo, note no uses, and take a schedule's stream too. */

/* Gives `vector` its ghosts. Its elements have 1, 4 or 8 bytes. */
gsh_status halo_fill(stream *queue, const halo *self, int32_t dtype, void *vector);

/* Adds what `vector` has for each ghost to the owner's element. */
gsh_status halo_add_back(stream *queue, const halo *self, int32_t dtype, void *vector);

/* Zeroes the ghosts of `x`, and runs `meanwhile` as they travel. Then launches `rest` on them. */
gsh_status halo_overlap(stream *queue, const halo *self, int32_t dtype, const void *x,
                        gsh_status (*meanwhile)(stream *queue, const void *context),
                        const void *context, halo_add_arguments rest);

/* Copies `count` vectors that lie one after another, and gives each its ghosts. With no halo, or no
 * vectors, it gives another reference to them. */
gsh_status halo_extend(stream *queue, const halo *self, const span *vectors, int64_t count,
                       span *out);

#endif
