/* The argument of prefilter.cu's kernels. */
#ifndef KERNELS_RESAMPLE_PREFILTER_H
#define KERNELS_RESAMPLE_PREFILTER_H

#include "spline_grid.h"

/* The size of the prefilter's sums from which it looks for markers of missing data. */
#define SPLINE_SUSPECT 2e31

/* A thread filters one chunk of one line. Long chunks are stored 16 bytes at a time. */
enum { PREFILTER_LONG_CHUNK = 32, PREFILTER_SHORT_CHUNK = 4 };

/* A pass filters along the source's slowest axis, which becomes the target's fastest. Neighbouring
 * threads thus always read neighbouring lines, and one pass for each axis restores their order.
 * The lines start in rows of the source. Distances are in elements. */
typedef struct prefilter_arguments {
    const void *source;
    void *target;
    spline_survey *survey;
    int64_t length, step; /* of a line of the source */
    int64_t lines, line_step;
    int64_t row_lines, row_step;
    int64_t chunks, pitch; /* of a line of the target */
    double cval;
    uint32_t blocks; /* of the filter; the kernels that mend take any number */
    int32_t dtype;   /* the source's */
    int32_t is_raw;  /* the source is the user's data, not an earlier pass's */
    int32_t is_last; /* no pass follows, so the target must have no gaps */
    int32_t mode;
    int32_t margin; /* the samples added at each end of a line */
} prefilter_arguments;

DECLARE_KERNEL(prefilter_guess_level, prefilter_arguments)
DECLARE_KERNEL(prefilter_lower_level, prefilter_arguments)
DECLARE_KERNEL(prefilter_short_float32, prefilter_arguments)
DECLARE_KERNEL(prefilter_short_float64, prefilter_arguments)
DECLARE_KERNEL(prefilter_long_float32, prefilter_arguments)
DECLARE_KERNEL(prefilter_long_float64, prefilter_arguments)
DECLARE_KERNEL(mend_short_float32, prefilter_arguments)
DECLARE_KERNEL(mend_short_float64, prefilter_arguments)
DECLARE_KERNEL(mend_long_float32, prefilter_arguments)
DECLARE_KERNEL(mend_long_float64, prefilter_arguments)

#endif
