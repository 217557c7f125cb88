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
    /* Along a block's x, y and z. A thread's outputs lie blockDim.z apart along the last. */
    output_axis axes[3];
    int64_t fixed_step[3]; /* the move through the grid between those outputs */
    uint32_t tiles[2];     /* the blocks along x and y */
    int32_t run;
    int32_t mode;
    int32_t points_dtype, out_dtype;
    int32_t is_signed; /* the input can be negative, so a value below 0 is no mere overshoot */
    int32_t out_parts; /* 2 where `out` is the real or the imaginary part of complex numbers */
} interpolate_arguments;

enum {
    INTERPOLATE_general,
    INTERPOLATE_dense_float32,
    INTERPOLATE_dense_float64,
    INTERPOLATE_fixed
};

/* Each kernel's kind, order and number of axes. general.h has those for any other job. */
#define INTERPOLATE_QUICK(X, kind) X(kind, 1, 2) X(kind, 1, 3) X(kind, 3, 2) X(kind, 3, 3)
#define INTERPOLATE_KERNELS(X)                                                                     \
    INTERPOLATE_QUICK(X, dense_float32)                                                            \
    INTERPOLATE_QUICK(X, dense_float64)                                                            \
    INTERPOLATE_QUICK(X, fixed)

#define DECLARE_INTERPOLATION(kind, order, ndim)                                                   \
    DECLARE_KERNEL(interpolate_##kind##_##order##_##ndim##d, interpolate_arguments)
INTERPOLATE_KERNELS(DECLARE_INTERPOLATION)

#endif
