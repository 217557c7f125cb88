/* What a spline is evaluated from, for every kernel of resampling. */
#ifndef KERNELS_RESAMPLE_SPLINE_GRID_H
#define KERNELS_RESAMPLE_SPLINE_GRID_H

#include <gpushim/view.h>
#include <kernels/builtin.h>

enum { SPLINE_MAX_ORDER = 5 };

/* A coefficient c stands for level + c * SPLINE_SCALE. The level spares a constant offset from
 * costing precision. It is no larger than any sample, so taking it away swamps none of them. The
 * scale keeps the filter's gain from overflowing. */
enum { SPLINE_SCALE = 256 };

/* What the prefilter learns of the data. A gap is a sample that is NaN, infinite, or a marker
 * of missing data; see spline_gaps.cuh. */
typedef struct spline_survey {
    double guess; /* the level as a few samples suggest it */
    double level;
    int32_t has_gaps; /* or may have */
    int32_t is_huge;  /* the data itself is of a size at which float32's limit marks nothing */
} spline_survey;

/* The samples, or a spline's coefficients. Strides are in elements. */
typedef struct spline_grid {
    const void *data;
    const spline_survey *survey; /* null unless they come from the prefilter */
    int64_t extent[GSH_MAX_NDIM], stride[GSH_MAX_NDIM];
    int32_t dtype;
    int32_t margin; /* the index of the input's first element along each axis that is filtered */
} spline_grid;

#endif
