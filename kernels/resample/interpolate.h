/* The argument of interpolate.cu's kernels. */
#ifndef KERNELS_RESAMPLE_INTERPOLATE_H
#define KERNELS_RESAMPLE_INTERPOLATE_H

#include "spline_grid.h"

/* One of the output's axes. */
typedef struct output_axis {
    int64_t extent, stride;
    double step[3]; /* the move through the grid from one index to the next */
} output_axis;

/* A thread makes up to this many outputs, since it notes the hard ones in the bits of a word. */
enum { INTERPOLATE_MAX_RUN = 32 };

/* In elements. */
#define INTERPOLATE_MAX_SLACK 5e-4

/* Positions in fixed point have 32 bits on each side of the point. */
#define FIXED_ONE 0x1p32

typedef struct interpolate_arguments {
    spline_grid grid;
    double origin[3]; /* the position of the first output, or what is added to each point */
    double slack;     /* how far outside the grid a position still counts as on its edge */
    double cval;
    uint64_t cval_magnitude; /* as in gsh_resample_desc */
    const void *points; /* a row of `count` for each axis of the grid; null for an affine map */
    void *out;
    int64_t count;
    /* A block's threads fill the first of these first. A thread's outputs lie along the last, as
     * far apart as the block has threads along it. */
    output_axis axes[3];
    int32_t threads[3], shifts[3]; /* of a block along each axis, and their logarithms */
    double spacing;                /* threads[2] */
    int64_t fixed_step[3];         /* the move through the grid between a thread's outputs */
    int64_t out_step;              /* and through the output, in bytes */
    double last[3];                /* the grid's last index along each axis */
    int32_t last_index[3];
    uint32_t tiles[2]; /* the blocks along the first two axes */
    int32_t run;
    int32_t lookahead; /* from a sample to one that the CPU will soon need, in elements */
    int32_t is_quick;  /* the grid and its type suit spline_interior.cuh */
    int32_t mode;
    int32_t points_dtype, out_dtype, out_bytes;
    int32_t lowest, highest; /* of an output of 8- or 16-bit integers, or else 0 */
    int32_t is_signed; /* the input can be negative, so a value below 0 is no mere overshoot */
    int32_t out_parts; /* 2 where `out` is the real or the imaginary part of complex numbers */
} interpolate_arguments;

/* The type of the grid. `any` works in double. */
enum { INTERPOLATE_any, INTERPOLATE_float32, INTERPOLATE_float64 };

/* Each kernel's kind, order and number of axes. general.h has those for any other job. */
#define INTERPOLATE_ORDER(X, kind, order) X(kind, order, 2) X(kind, order, 3)
#define INTERPOLATE_KERNELS(X)                                                                     \
    INTERPOLATE_ORDER(X, any, 0)                                                                   \
    INTERPOLATE_ORDER(X, any, 1)                                                                   \
    INTERPOLATE_ORDER(X, float32, 1)                                                               \
    INTERPOLATE_ORDER(X, float32, 3)                                                               \
    INTERPOLATE_ORDER(X, float64, 1)                                                               \
    INTERPOLATE_ORDER(X, float64, 3)

#define DECLARE_INTERPOLATION(kind, order, ndim)                                                   \
    DECLARE_KERNEL(interpolate_##kind##_##order##_##ndim##d, interpolate_arguments)
INTERPOLATE_KERNELS(DECLARE_INTERPOLATION)

#endif
