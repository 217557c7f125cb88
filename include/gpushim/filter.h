/* Filters of images and volumes, with the results of scipy.ndimage. One call runs them all:
 *
 *     gsh_filter_desc blur = {.struct_size = sizeof blur, .kind = GSH_APPLY_GAUSSIAN,
 *                             .isotropic = 1, .sigma = {2}, .mode = {GSH_EXTEND_REFLECT}};
 *     gsh_view_filter(stream, &volume, NULL, &blur, &smooth);
 */
#ifndef GPUSHIM_FILTER_H
#define GPUSHIM_FILTER_H

#include "resample.h"

/* The kinds of filter. Each comment names what the kind takes beside axes, modes and `cval`.
 * - The _1D kinds apply `weights`, of one axis, along each filtered axis in turn.
 * - For CORRELATE and CONVOLVE, `weights` has an axis for each filtered axis. Correlation takes the
 *   conjugates of complex weights.
 * - A gradient is taken along the axes whose `order` is 1, or along all if none is. There and in a
 *   Laplacian, each derivative's passes all have the mode of its own axis, as in SciPy.
 * - The Gaussians need no `weights`. The last bit of exp decides what a flat region of integers is
 *   truncated to, so to match another program it may hold that program's exp(-x^2 / 2 sigma^2), for
 *   x from -radius to radius, for one filtered axis after another. A sigma of 0 has one value.
 * - SOBEL and PREWITT differentiate along the first filtered axis, and smooth along the others.
 * - A window is either a box of `size`, or the places where `weights` is not 0: a footprint. */
enum gsh_apply_constant {
    GSH_APPLY_CORRELATE_1D = 1,                /* weights, origin */
    GSH_APPLY_CONVOLVE_1D = 2,                 /* weights, origin */
    GSH_APPLY_CORRELATE = 3,                   /* weights, origin */
    GSH_APPLY_CONVOLVE = 4,                    /* weights, origin */
    GSH_APPLY_GAUSSIAN = 5,                    /* sigma, order, and truncate or size */
    GSH_APPLY_GAUSSIAN_GRADIENT_MAGNITUDE = 6, /* sigma, order, and truncate or size */
    GSH_APPLY_GAUSSIAN_LAPLACE = 7,            /* sigma, and truncate or size */
    GSH_APPLY_UNIFORM = 8,                     /* size, origin */
    GSH_APPLY_SOBEL = 9,
    GSH_APPLY_PREWITT = 10,
    GSH_APPLY_LAPLACE = 11,
    GSH_APPLY_MINIMUM = 12,   /* a window, origin */
    GSH_APPLY_MAXIMUM = 13,   /* a window, origin */
    GSH_APPLY_MEDIAN = 14,    /* a window, origin */
    GSH_APPLY_RANK = 15,      /* a window, origin, rank */
    GSH_APPLY_PERCENTILE = 16 /* a window, origin, percentile */
};

/* As `axis_count`: no axis is filtered. */
enum { GSH_NO_AXES = -1 };

/* Each array has an entry for each filtered axis, in the order of `axes`, and the rest of it is not
 * read. A field that the kind does not take must be 0. */
typedef struct gsh_filter_desc {
    int64_t struct_size;
    int32_t kind;       /* a GSH_APPLY_ constant; it has no default */
    int32_t numbering;  /* a GSH_AXES_ constant, for `axes`, the axes of `weights`, and messages */
    int32_t isotropic;  /* 1 if the first entry of each array but `axes` serves for every axis */
    int32_t axis_count; /* of `axes`, or 0 for all, from the caller's first to the last */
    int32_t axes[GSH_MAX_NDIM]; /* all different; a negative one counts from the end */
    /* GSH_EXTEND_ constants. The default is CONSTANT, where SciPy's is REFLECT. As in SciPy's
     * filters, CONSTANT means GRID_CONSTANT and WRAP means GRID_WRAP. */
    int32_t mode[GSH_MAX_NDIM];
    int32_t order[GSH_MAX_NDIM]; /* of a Gaussian's derivative */
    /* The extent of a box. For a Gaussian it is twice the radius plus 1, or 0 to use `truncate`. */
    int64_t size[GSH_MAX_NDIM];
    /* At 0, element size / 2 of the window lies over the output's index. More moves the window
     * towards lower indices, or in a convolution towards higher ones. */
    int64_t origin[GSH_MAX_NDIM];
    double sigma[GSH_MAX_NDIM]; /* in elements; 0 leaves the axis as it is */
    double truncate;            /* a Gaussian's radius in sigmas, or 0 for 4 */
    double percentile;          /* from 0 to 100; a negative one counts from 100 */
    int64_t rank;               /* 0 is the least, whatever `numbering` is, and -1 the greatest */
    double cval[2];             /* from here on, as in gsh_resample_desc */
    uint64_t cval_magnitude;
    gsh_progress progress;
    void *progress_context;
    int64_t progress_bar;
} gsh_filter_desc;

/* As gsh_resample_set_cval. */
GSH_API gsh_status gsh_filter_set_cval(gsh_filter_desc *desc, const gsh_number *value);

/* Filters `input` into `out`, which has the same shape. `weights` is null where the kind takes
 * none. Each view may be host memory or a buffer of the stream's device, of any element type and in
 * any layout, and they may overlap. `out` must be complex if `input` or `weights` is. Where `input`
 * and `out` are buffers, and `weights` is not, the work is only queued.
 *
 * As in SciPy, a separable filter rounds to the type of `out` after each axis. An integer drops its
 * fraction and wraps around, and NaN gives 0. Sums along an axis are in double precision, and in
 * SciPy's order. Only where both arrays fit in float32, `out` is no integer, and the weights are a
 * plain difference or at most 257 that are not negative, are the sums in float32: each term then
 * adds an error of at most 6e-8 of the sum of the terms' sizes.
 *
 * A NaN or an infinity reaches only the outputs that give it a weight other than 0. The minimum,
 * maximum or rank of a window that holds a NaN is NaN, and that of integers is exact. For a rank or
 * a footprint that is no box, `cval` is clipped to an integer input's range, and must not be NaN.
 *
 * CORRELATE and CONVOLVE sum in double precision. They take a weight for 0 if its size is at most
 * DBL_EPSILON, and at most 2 DBL_EPSILON times the sum of the weights' sizes.
 *
 * Fails with GSH_INVALID_ARGUMENT, GSH_OUT_OF_RANGE, GSH_TYPE_MISMATCH, GSH_SHAPE_MISMATCH or
 * GSH_WRONG_DEVICE. */
GSH_API gsh_status gsh_view_filter(gsh_stream stream, const gsh_view *input,
                                   const gsh_view *weights, const gsh_filter_desc *desc,
                                   const gsh_view *out);

#endif
