/* The argument of copy.cu's kernels. */
#ifndef KERNELS_COPY_COPY_H
#define KERNELS_COPY_COPY_H

#include <kernels/builtin.h>

/* A view's eight axes, and two within an element. */
enum { COPY_MAX_NDIM = 10, COPY_THREADS = 256, COPY_TILE = 32 };

typedef struct copy_axis {
    int64_t extent;
    int64_t target, source; /* strides in bytes */
} copy_axis;

typedef struct copy_pattern {
    uint64_t low, high;
} __attribute__((aligned(16))) copy_pattern;

typedef struct copy_arguments {
    copy_pattern pattern; /* the source, where that is null */
    char *target;
    const char *source;
    int64_t count; /* of words, or of tiles */
    int32_t word;  /* the bytes moved at a time: 1, 2, 4, 8 or 16 */
    int32_t ndim;
    copy_axis axes[COPY_MAX_NDIM];
} copy_arguments;

DECLARE_KERNEL(copy_linear, copy_arguments)
DECLARE_KERNEL(copy_tiles, copy_arguments)

#endif
