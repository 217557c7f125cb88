/* One pass of a separable filter: a window slides along one axis of a dense array.
 *
 * A block loads a tile and the window's reach around it into nearby memory, with the boundary mode
 * applied and the elements converted. The sums then know nothing of types or ends. */
#ifndef KERNELS_FILTER_PASS_H
#define KERNELS_FILTER_PASS_H

#include <kernels/builtin.h>

enum {
    PASS_THREADS = 128,
    /* The outputs that a GPU's thread makes together; odd, so that rows meet no bank conflicts. */
    PASS_SINGLE_RUN = 17,
    PASS_WIDE_RUN = 9,
    PASS_GPU_BYTES = 49152,  /* the most for a tile, its results and the weights */
    PASS_CPU_BYTES = 65536,  /* for a tile */
    PASS_MAX_TILED = 2049,   /* a longer window goes to pass_long */
    PASS_MAX_SHORT = 6,      /* the longest line for pass_short */
    PASS_SHORT_LINES = 1024, /* in each of its blocks */
    PASS_NEAR_WEIGHTS = 257  /* these fit in the argument */
};

/* The first three add in SciPy's order, on whose rounding a truncated result depends. */
enum { PASS_WEIGH, PASS_WEIGH_EVEN, PASS_WEIGH_ODD, PASS_MEAN, PASS_MINIMUM, PASS_MAXIMUM };

/* A tile has `groups` x `positions` x `lanes` outputs. It has several groups only if its lanes are
 * all of `inner`. */
typedef struct pass_tiling {
    int32_t groups, positions, lanes;
    int32_t results_at; /* bytes to where a GPU gathers narrow rows for storing, or 0 */
    int32_t weights_at;
    uint32_t per_lanes, per_runs; /* 2^31 / n + 1, for dividing */
    uint32_t along, across;       /* the number of tiles along the axis, and across `inner` */
} pass_tiling;

/* The arrays are `outer` x `length` x `inner` real numbers. */
typedef struct pass_arguments {
    const char *input;
    char *out;
    int64_t outer, length, inner;
    int32_t input_dtype, out_dtype, input_bytes, out_bytes;
    int32_t operation, mode, size, before;
    double cval[2]; /* for even and odd indices into `inner`, which may be real and imaginary */
    int64_t label_cval;
    uint64_t
        label_flip; /* the top bit where labels are unsigned, which makes them sort as signed */
    /* pass_single's weights have been divided by this power of two. A sum below the limit is, but
     * for rounding, finite when multiplied by it. */
    float scale, scale_limit;
    pass_tiling tiles;
    void *suffixes; /* 8 bytes for each element, for pass_long without weights */
    const double *far_weights;
    double near_weights[PASS_NEAR_WEIGHTS];
} pass_arguments;

/* These hold elements, and work, in float and float; float and double; double; and int64_t. */
DECLARE_KERNEL(pass_single, pass_arguments)
DECLARE_KERNEL(pass_mixed, pass_arguments)
DECLARE_KERNEL(pass_double, pass_arguments)
DECLARE_KERNEL(pass_labels, pass_arguments)

/* A thread for each output with weights, and else for each `size` outputs of a line. */
DECLARE_KERNEL(pass_long, pass_arguments)
DECLARE_KERNEL(pass_long_labels, pass_arguments)

/* For a window of up to PASS_NEAR_WEIGHTS. It works in double. */
DECLARE_KERNEL(pass_short, pass_arguments)

#endif
