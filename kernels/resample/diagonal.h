/* The argument of diagonal.cu's kernels. */
#ifndef KERNELS_RESAMPLE_DIAGONAL_H
#define KERNELS_RESAMPLE_DIAGONAL_H

#include "spline_grid.h"

/* A thread's outputs are made in batches of this many. */
enum { DIAGONAL_GPU_BATCH = 16, DIAGONAL_CPU_BATCH = 64 };

/* In elements, from one lane, index, output of a run, and sheet to the next. */
typedef struct diagonal_steps {
    int64_t lane, index, run, sheet;
} diagonal_steps;

/* A pass resamples along one axis. A thread has one index of that axis, and so one set of weights,
 * and makes a run of outputs across it. From the fastest, threads count through lanes, indices,
 * runs and sheets. */
typedef struct diagonal_arguments {
    const void *source;
    void *out;
    const spline_survey *survey; /* null unless the source comes from the prefilter */
    diagonal_steps source_steps, out_steps;
    int64_t lanes, indices, runs, threads;
    int64_t across;                         /* the outputs in all of a lane's runs */
    int64_t last_lane;                      /* those above it have one fewer */
    int64_t extent;                         /* of the source's axis, with its margins */
    double lead, step, origin, slack, cval; /* as in general.h */
    int32_t margin;
    int32_t run;
    int32_t order, mode;
    int32_t source_dtype, out_dtype;
    int32_t is_last; /* the output is in the data's units */
    int32_t is_signed;
} diagonal_arguments;

/* They take any number of threads. The first reads floats alone. */
DECLARE_KERNEL(diagonal_float32, diagonal_arguments)
DECLARE_KERNEL(diagonal_float64, diagonal_arguments)

#endif
