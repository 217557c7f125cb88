/* The argument of general.cu's kernels. */
#ifndef KERNELS_RESAMPLE_GENERAL_H
#define KERNELS_RESAMPLE_GENERAL_H

#include "spline_grid.h"

/* One of the output's axes. */
typedef struct general_axis {
    int64_t extent, stride;
    int64_t threads;           /* that share it */
    double lead;               /* what is added to an index before the map takes it */
    double step[GSH_MAX_NDIM]; /* the move through the grid from one index to the next */
} general_axis;

/* A thread makes up to `run` outputs, which lie `spacing` apart along the axis `along`. */
typedef struct general_arguments {
    spline_grid grid;
    general_axis axes[GSH_MAX_NDIM];
    double origin[GSH_MAX_NDIM]; /* the map's offset, or what is added to each point */
    double slack; /* how far outside the grid a position still counts as on its edge */
    double cval;
    uint64_t cval_magnitude;      /* as in gsh_resample_desc */
    const spline_survey *gaps_of; /* for the kernel of gaps */
    const void *points; /* a row of `count` for each axis of the grid; null for an affine map */
    void *out;
    int64_t count, threads;
    int32_t ndim, out_ndim;
    int32_t along, run, spacing;
    int32_t order, mode;
    uint32_t spared; /* a bit for each axis of the grid that has order 0 and no margin */
    int32_t points_dtype, out_dtype;
    int32_t is_signed; /* the input can be negative, so a value below 0 is no mere overshoot */
} general_arguments;

/* Both take any number of threads. The second stores only the outputs that a gap reaches. */
DECLARE_KERNEL(general_values, general_arguments)
DECLARE_KERNEL(general_gaps, general_arguments)

#endif
