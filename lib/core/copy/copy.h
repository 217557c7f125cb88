/* Copies, from the loops and kernels that carry out a plan up to whole spans on any devices. */
#ifndef COPY_COPY_H
#define COPY_COPY_H

#include "plan.h"

#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)

/* The most that a copy takes from the pool, or from the host's heap, to rearrange data. */
#define SLAB_BYTES (128 * MIB)

/* As gsh_view_copy and gsh_view_fill. Shapes, types and the stream's device have been checked. */
gsh_status span_copy(stream *queue, const span *target, const span *source);
gsh_status span_fill(stream *queue, const span *target, const void *element);

/* Refuses what gsh_view_convert does, of a source that is to become `dtype`. */
gsh_status conversion_check(int32_t dtype, const span *source);

/* As span_copy, after that check. `how` may be null where the types are the same. */
gsh_status span_convert(stream *queue, const span *target, const span *source, conversion *how);

/* Below, a plan's ends do not overlap, and the caller has noted the stream's use of them. */

/* Both ends are host memory. The first stays on the calling thread. */
void host_copy_serial(const plan *copy);
gsh_status host_copy(const plan *copy);

/* Gives the source of a plan of up to GATHER_BYTES as dense elements: in place, or in `room`. */
enum { GATHER_BYTES = 16384 };
const char *host_gather(const plan *copy, char *room);

/* The stream's GPU can reach both ends. A fill's source is its element, on the host. */
gsh_status device_copy(stream *queue, const plan *copy);
gsh_status device_fill(stream *queue, const plan *copy);

/* Between a GPU's memory, which is the plan's target whichever way the data goes, and the host. */
gsh_status transfer_linear(stream *queue, direction way, const plan *ends);

/* Whether the host does well to gather or scatter a simplified plan's source in the plan's order.
 */
bool transfer_can_gather(const plan *ends);

/* Allocates `nbytes`, up to SLAB_BYTES, or less where memory is short. */
gsh_status copy_scratch(stream *queue, int64_t nbytes, buffer **out);

/* A transfer through pinned chunks. The host's end is the source of `ends`. */
typedef struct staged_transfer {
    stream *queue;
    direction way;
    plan ends;
    /* Queues the copy between a box of `ends` and its dense elements in pinned memory. */
    gsh_status (*move)(const struct staged_transfer *self, const plan *box, const int64_t *origin,
                       void *pinned);
    const void *context;
} staged_transfer;

gsh_status staging_run(const staged_transfer *transfer);

#endif
