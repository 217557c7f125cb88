/* Launches of the kernels that kernels/sparse/grid.cuh defines, and the memory that they work on.
 */
#ifndef OPS_SPARSE_LAUNCH_H
#define OPS_SPARSE_LAUNCH_H

#include <core/device/builtin.h>
#include <core/memory/span.h>

/* The blocks of a launch with work for `threads` threads: at least 1, and bounded. */
int64_t sparse_count_blocks(device *owner, int64_t threads);

/* Launches a SPARSE_KERNEL, or one of SPARSE_KERNELS. */
gsh_status sparse_launch(stream *queue, int64_t threads, builtin_work work);

/* The same with a GPU's thread for each piece of work, for a kernel that keeps nothing for each
 * block. That is faster where the pieces are uneven, and wait for memory at every step. */
gsh_status sparse_launch_wide(stream *queue, int64_t threads, builtin_work work);

/* Launches a FILLING_KERNEL. */
gsh_status sparse_launch_filling(stream *queue, int64_t threads, builtin_work work);

/* A vector from the tracked pool. The second is filled with zeros. */
gsh_status vector_allocate(stream *queue, int32_t dtype, int64_t count, const char *label,
                           span *out);
gsh_status vector_zeros(stream *queue, int32_t dtype, int64_t count, const char *label, span *out);

/* `count` int32 that hold NO_FAULT, for note_fault. */
gsh_status faults_allocate(stream *queue, int64_t count, span *out);

/* Waits for `count` elements from `first` on, and copies them to the host. */
gsh_status vector_read(stream *queue, const span *vector, int64_t first, int64_t count, void *host);

#endif
