/* The memory of a Krylov method, which lasts from one matrix to the next. */
#ifndef SOLVE_WORKSPACE_H
#define SOLVE_WORKSPACE_H

#include <ops/sparse/launch.h>

#include <kernels/solve/krylov.h>

typedef struct workspace {
    object base;
    span vectors; /* b, x, the saved x and the method's own, one after another */
    span basis, numbers, state;
    span mail, waiting_mail; /* over ranks */
    krylov_arguments job;    /* their addresses */
    void *saved;
} workspace;

/* Each vector has `room` elements, which over ranks is more than the rows. Gives a reference, which
 * the caller drops after a failure too. */
gsh_status workspace_create(stream *queue, const gsh_solver_info *settings, int64_t room,
                            bool over_ranks, workspace **out);

static inline bool workspace_has_room(const workspace *self, int64_t room) {
    return self->vectors.shape[1] >= room;
}

/* Call before queueing work on it. */
gsh_status workspace_use(const workspace *self, stream *queue);

/* Zeroes it: an earlier solve may have left NaN, even in the padding, or stopped in a kernel. */
gsh_status workspace_reset(const workspace *self, stream *queue);

/* The span of one of its vectors, without its padding. It borrows its buffer. */
span workspace_vector(const workspace *self, void *vector, int64_t rows);

/* Waits for the stream. */
gsh_status workspace_read_state(const workspace *self, stream *queue, krylov_state *state);

#endif
