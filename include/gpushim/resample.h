/* Exact resampling of arrays, with the results of scipy.ndimage. Indices are
 * slowest first, and whole numbers are the centres of elements. */
#ifndef GPUSHIM_RESAMPLE_H
#define GPUSHIM_RESAMPLE_H

#include "number.h"
#include "progress.h"

/* How an axis that holds a b c d goes on past its ends. These are SciPy's modes, where k is `cval`,
 * and its "grid-mirror" is another name for REFLECT. */
enum gsh_extend_constant {
    GSH_EXTEND_CONSTANT = 0,      /* k k | a b c d | k k, with a jump at the first and last index */
    GSH_EXTEND_GRID_CONSTANT = 1, /* k k | a b c d | k k, interpolated */
    GSH_EXTEND_NEAREST = 2,       /* a a | a b c d | d d */
    GSH_EXTEND_MIRROR = 3,        /* c b | a b c d | c b */
    GSH_EXTEND_REFLECT = 4,       /* b a | a b c d | d c */
    GSH_EXTEND_WRAP = 5,          /* b c | a b c d | b c, where the two ends are one place */
    GSH_EXTEND_GRID_WRAP = 6      /* c d | a b c d | a b */
};

/* - NO_PREFILTER: above order 1, the input holds a spline's coefficients already. Other data comes
 *   out smoothed.
 * - ONE_BASED: gsh_view_map_coordinates's coordinates count from 1, as in Fortran and Julia. An
 *   affine map says that in its offset, and refuses the flag.
 * - GRID_MODE: gsh_view_zoom lines up the outer edges of the first and last elements, not their
 *   centres. The other calls refuse it. */
enum { GSH_RESAMPLE_NO_PREFILTER = 1, GSH_RESAMPLE_ONE_BASED = 2, GSH_RESAMPLE_GRID_MODE = 4 };

typedef struct gsh_resample_desc {
    int64_t struct_size;
    int32_t mode;   /* a GSH_EXTEND_ constant */
    int32_t flags;  /* GSH_RESAMPLE_ bits */
    double cval[2]; /* real and imaginary part; the second must be 0 for real data */
    /* 0, or for an integer that cval[0] rounds, such as a 64-bit label, its exact magnitude. */
    uint64_t cval_magnitude;
    gsh_progress progress; /* may be null */
    void *progress_context;
    int64_t progress_bar; /* 1 to draw a bar on stderr */
} gsh_resample_desc;

/* Sets `cval` and `cval_magnitude`. Fails with GSH_OUT_OF_RANGE beyond the range of a double. */
GSH_API gsh_status gsh_resample_set_cval(gsh_resample_desc *desc, const gsh_number *value);

/* Computes out[i] = input[matrix * i + offset]. `matrix` has a row for each axis of `input` and a
 * column for each of `out`, row by row, and may be singular. `offset` has a value for each row, or
 * is null for none. `order` is 0 for the nearest element, 1 for linear interpolation, or 2 to 5
 * for a B-spline of that degree, whose prefilter takes one floating-point copy of `input` from the
 * pool. An axis that the map leaves alone, such as time or colour, is not filtered.
 *
 * Both views have 1 or more axes and any element types, except that both or neither are complex.
 * Each may be host memory or a buffer of the stream's device, in any layout, and they may overlap.
 * With buffers alone the work is only queued.
 *
 * Integers are rounded half away from zero and clipped, and NaN gives 0. Order 0 copies integers
 * exactly. A bool is true from a half up, and for a signed input also from -1 down. A point that
 * misses the first or last index by no more than rounding error counts as inside.
 *
 * A NaN or an infinity, in the input or as `cval`, reaches only the outputs that give it more
 * weight than a rounding error. With the prefilter it reaches the same outputs as at order 1, and
 * the spline takes the nearest finite sample in its place. It treats the usual no-data markers, of
 * sizes near 3.4e38 and 1.797e308, in the same way, and those outputs get the marker.
 *
 * Fails with GSH_INVALID_ARGUMENT for another order, for a NaN or an infinity in the map, and for
 * an empty `input` where the mode needs its elements. Fails with GSH_TYPE_MISMATCH,
 * GSH_SHAPE_MISMATCH or GSH_WRONG_DEVICE. */
GSH_API gsh_status gsh_view_affine_transform(gsh_stream stream, const gsh_view *input,
                                             const double *matrix, const double *offset,
                                             int32_t order, const gsh_resample_desc *desc,
                                             const gsh_view *out);

/* The same, with the map in any of SciPy's forms, as views of real numbers on the host. For an
 * input of m axes and an output of n, `matrix` is m by n, or homogeneous: m + 1 by n + 1, with a
 * last row that gsh_affine_check_last_row takes. If m equals n, it may also lack that row, or be a
 * diagonal of n values. `offset` is null, one number with no axes, or m values, and must be zero
 * beside a homogeneous matrix. `axes` is a GSH_AXES_ constant, for the indices on both sides. */
GSH_API gsh_status gsh_view_transform(gsh_stream stream, const gsh_view *input,
                                      const gsh_view *matrix, const gsh_view *offset, int32_t axes,
                                      int32_t order, const gsh_resample_desc *desc,
                                      const gsh_view *out);

/* Computes out[i] = input[coordinates[0, i], coordinates[1, i], ...], and is otherwise as above.
 * `coordinates` has any real type. Its first axis has a row for each axis of `input`, and the rest,
 * one or more, are the shape of `out`. A coordinate that is NaN or infinite gives `cval`, except
 * that above order 0 NEAREST and GRID_CONSTANT give NaN, and with order 0 NEAREST gives an
 * end of the axis. */
GSH_API gsh_status gsh_view_map_coordinates(gsh_stream stream, const gsh_view *input,
                                            const gsh_view *coordinates, int32_t order,
                                            const gsh_resample_desc *desc, const gsh_view *out);

/* Stretches each axis of `input` to the extent that it has in `out`, and is otherwise as
 * gsh_view_affine_transform. */
GSH_API gsh_status gsh_view_zoom(gsh_stream stream, const gsh_view *input, int32_t order,
                                 const gsh_resample_desc *desc, const gsh_view *out);

/* Gives the `ndim` extents that SciPy's zoom makes of `shape`, with a factor for each axis: the
 * products, rounded half to even. Fails with GSH_INVALID_ARGUMENT for a factor that is negative or
 * not finite, and with GSH_OUT_OF_RANGE. */
GSH_API gsh_status gsh_resample_zoomed_shape(int32_t ndim, const int64_t *shape,
                                             const double *factors, int64_t *zoomed);

/* Computes out[i] = input[i - shift], and is otherwise as gsh_view_affine_transform. `shift` has a
 * value for each axis, and `out` the shape of `input`. */
GSH_API gsh_status gsh_view_shift(gsh_stream stream, const gsh_view *input, const double *shift,
                                  int32_t order, const gsh_resample_desc *desc,
                                  const gsh_view *out);

/* Turns `input` about its centre, in the plane of two axes, and is otherwise as
 * gsh_view_affine_transform. A positive angle takes the lower axis towards the higher, in whichever
 * order they are given, and multiples of 90 are exact. The centre goes to that of `out`, which may
 * have any extents in that plane, and has those of `input` elsewhere. An axis that is not there
 * fails with GSH_OUT_OF_RANGE. */
GSH_API gsh_status gsh_view_rotate(gsh_stream stream, const gsh_view *input, double degrees,
                                   int32_t axis, int32_t other_axis, int32_t order,
                                   const gsh_resample_desc *desc, const gsh_view *out);

/* Gives the `ndim` extents that hold all of an array of `shape` after that turn. */
GSH_API gsh_status gsh_resample_rotated_shape(int32_t ndim, const int64_t *shape, double degrees,
                                              int32_t axis, int32_t other_axis, int64_t *rotated);

/* Gives the coefficients of the B-spline through `input`, for use with GSH_RESAMPLE_NO_PREFILTER.
 * It filters each axis k for which `axes` has the bit 1 << k. Below order 2 it only copies. `desc`
 * takes no flags. Of its modes, NEAREST acts as REFLECT, and WRAP and the constant ones as
 * MIRROR. `out` has the shape of `input`. A NaN, an infinity or a no-data marker stays in its
 * place, and the other coefficients take the nearest finite sample for it. Types, memory and
 * failures are as for gsh_view_affine_transform. */
GSH_API gsh_status gsh_view_spline_filter(gsh_stream stream, const gsh_view *input, uint32_t axes,
                                          int32_t order, const gsh_resample_desc *desc,
                                          const gsh_view *out);

/* For a caller whose matrix is homogeneous: checks that its last row, of ndim + 1 values, is zeros
 * and then 1, but for rounding. `shape` has the output's extent for each of the first ndim values.
 * Fails with GSH_INVALID_ARGUMENT if the row would scale a point by more than 1 part in 1e8, or 1.5
 * in 1e5 where float32 holds its values. */
GSH_API gsh_status gsh_affine_check_last_row(int32_t ndim, const double *row, const int64_t *shape);

#endif
