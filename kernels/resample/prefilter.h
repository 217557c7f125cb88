/* The arguments of prefilter.cu's kernels. */
#ifndef KERNELS_RESAMPLE_PREFILTER_H
#define KERNELS_RESAMPLE_PREFILTER_H

#include "spline_grid.h"

typedef struct survey_arguments {
    const void *data;
    spline_survey *survey;
    int64_t count, step; /* in elements */
    double cval;
    int32_t dtype, mode;
} survey_arguments;

DECLARE_KERNEL(survey_guess_level, survey_arguments)
DECLARE_KERNEL(survey_lower_level, survey_arguments)

/* A block filters as many lines as have a sample each in a row of this many bytes. Its tile in
 * shared memory has a row for each place along them. */
enum { PREFILTER_ROW_BYTES = 128, PREFILTER_FLOAT32_ROWS = 340, PREFILTER_FLOAT64_ROWS = 360 };

/* On a GPU. A thread then filters PREFILTER_ROW_BYTES of one line. Elsewhere a block is a thread.
 */
enum { PREFILTER_THREADS = 256 };

enum { PREFILTER_MAX_HALO = 70 };

/* A coefficient is the sum, over the terms and over k, of gain * pole^|k| * sample[i + k]. */
typedef struct prefilter_term {
    double pole, gain;
    int32_t horizon; /* the k after which the rest is lost in rounding */
} prefilter_term;

/* Distances are in elements. */
typedef struct prefilter_axis {
    int64_t extent, source_step, target_step;
} prefilter_axis;

/* A pass filters along one axis, and adds its margins. The source may be the target's middle, if a
 * stretch is a whole line. */
typedef struct prefilter_arguments {
    const void *source;
    void *target;
    spline_survey *survey;
    prefilter_axis line;                     /* its extent is the source's */
    prefilter_axis others[GSH_MAX_NDIM - 1]; /* the fastest first */
    int64_t lines;
    int64_t stretch; /* the part of its lines that a block filters, a segment at a time */
    prefilter_term terms[2];
    double cval;
    uint32_t stretches; /* of a line */
    int32_t other_count, term_count;
    /* The tile holds a segment, a halo on each side of it, and the halo past the stretch. A halo is
     * two horizons, or nearly, since a gap within one takes its stand-in from within the next. */
    int32_t segment, halo;
    int32_t support;  /* the coefficients on each side of a sample that its value needs */
    int32_t dtype;    /* the source's */
    int32_t is_raw;   /* the source is the user's data, not an earlier pass's */
    int32_t is_last;  /* no pass follows, so the target must have no gaps */
    int32_t is_along; /* neighbours in memory are on one line, rather than on lines side by side */
    int32_t mode;
    int32_t margin; /* the samples added at each end of a line */
} prefilter_arguments;

DECLARE_KERNEL(prefilter_float32, prefilter_arguments)
DECLARE_KERNEL(prefilter_float64, prefilter_arguments)

#endif
