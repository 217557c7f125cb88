/* Launches of the kernels that kernels/sparse/grid.cuh defines, and the memory that they work on.
 */
#ifndef OPS_SPARSE_LAUNCH_H
#define OPS_SPARSE_LAUNCH_H

#include <core/device/builtin.h>
#include <core/memory/span.h>
#include <ops/ranks/schedule.h>

/* The blocks of a launch with work for `threads` threads: at least 1, and bounded. */
int64_t sparse_count_blocks(device *owner, int64_t threads);

/* Launches a SPARSE_KERNEL, or one of SPARSE_KERNELS. */
gsh_status sparse_launch(stream *queue, int64_t threads, builtin_work work);

/* The same with a GPU's thread for each piece of work, for a kernel that keeps nothing for each
 * block. That is faster where the pieces are uneven, and wait for memory at every step. */
gsh_status sparse_launch_wide(stream *queue, int64_t threads, builtin_work work);

/* Collective. As schedule_sum, where one block of a SPARSE_KERNEL reads the totals. */
gsh_status sparse_sum_over_ranks(stream *queue, communicator *ranks, mailbox *box, bool may_wait,
                                 builtin_work reader);

/* An empty mailbox for up to `count` values. */
gsh_status mailbox_allocate(stream *queue, int64_t count, const char *label, span *out);

/* Launches a FILLING_KERNEL. */
gsh_status sparse_launch_filling(stream *queue, int64_t threads, builtin_work work);

/* A vector from the tracked pool. Even an empty one has an address, so that a rank with no rows
 * makes the same choices as the others. The second is filled with zeros. */
gsh_status vector_allocate(stream *queue, int32_t dtype, int64_t count, const char *label,
                           span *out);
gsh_status vector_zeros(stream *queue, int32_t dtype, int64_t count, const char *label, span *out);

gsh_status vector_upload(stream *queue, int32_t dtype, const void *host, int64_t count,
                         const char *label, span *out);

/* A float64 vector in a GSH_MEMORY_ kind of a GPU's memory, or else in the CPU device's. */
gsh_status vector_allocate_in(stream *queue, int32_t memory, int64_t count, const char *label,
                              span *out);

/* Borrows the vector's buffer. */
span vector_part(const span *vector, int64_t first, int64_t count);

/* `count` int32 that hold NO_FAULT, for note_fault. */
gsh_status faults_allocate(stream *queue, int64_t count, span *out);

/* Waits for `count` elements from `first` on, and copies them to the host. */
gsh_status vector_read(stream *queue, const span *vector, int64_t first, int64_t count, void *host);
gsh_status vector_write(stream *queue, const span *vector, int64_t first, int64_t count,
                        const void *host);

#endif
