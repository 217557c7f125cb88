/* Running sums, differences, and reductions of whole arrays. formula.h reduces along axes.
 *
 * Each view is host memory or a buffer of the stream's device, in any layout and byte order, and
 * `out` may overlap an input. If all are buffers the work is only queued; otherwise the host's
 * memory is finished with on return. Scratch comes from the stream's pool, and may include a copy
 * of each view that is not dense, aligned memory of the device.
 * Every call can fail with GSH_TYPE_MISMATCH, GSH_SHAPE_MISMATCH, GSH_READ_ONLY, GSH_WRONG_DEVICE
 * or GSH_OUT_OF_MEMORY. Integers wrap around, as in NumPy. */
#ifndef GPUSHIM_SCAN_H
#define GPUSHIM_SCAN_H

#include "view.h"

enum {
    GSH_SCAN_INCLUSIVE = 0, /* out[i] = values[0] + ... + values[i] */
    GSH_SCAN_EXCLUSIVE = 1  /* out[i] = values[0] + ... + values[i - 1], and out[0] = 0 */
};

/* Writes the running sums of `values`, which has one axis and any element type. `kind` is a
 * GSH_SCAN_ constant. `out` has the same shape, and the type of a GSH_REDUCE_SUM or, but for bool,
 * that of `values`. It may be `values` itself, which takes no copy.
 *
 * On one device the same terms give the same bits, whatever their layout and address and however
 * many threads there are. Floats are added up in float64. A sum of floats never falls at a positive
 * term, never rises at a negative one, and stays as it is at a zero. */
GSH_API gsh_status gsh_view_scan(gsh_stream stream, const gsh_view *values, int32_t kind,
                                 const gsh_view *out);

/* The same for each line along `axis` of values of any shape. The axis counts from 0 in the view's
 * order. With GSH_AXIS_FLAT, `out` has one axis. The shape has a say in the rounding. */
GSH_API gsh_status gsh_view_scan_axis(gsh_stream stream, const gsh_view *values, int32_t kind,
                                      int32_t axis, const gsh_view *out);

/* NumPy's diff: out[i] = values[i + 1] - values[i], taken `order` times, which may be 0. `values`
 * has one axis. `out` has its type and `order` fewer elements, or none if there are not so many. */
GSH_API gsh_status gsh_view_diff(gsh_stream stream, const gsh_view *values, int64_t order,
                                 const gsh_view *out);

/* The same along one axis, counted from 0, of an array that has any number of them. */
GSH_API gsh_status gsh_view_diff_axis(gsh_stream stream, const gsh_view *values, int64_t order,
                                      int32_t axis, const gsh_view *out);

/* The inverse of an inclusive scan: out[0] = values[0], and out[i] = values[i] - values[i - 1].
 * `values` has one axis, and `out` has its type and shape. */
GSH_API gsh_status gsh_view_diff_adjacent(gsh_stream stream, const gsh_view *values,
                                          const gsh_view *out);

enum {
    GSH_REDUCE_SUM = 0, /* int64 of signed integers and of bool; uint64 of unsigned integers */
    GSH_REDUCE_MIN = 1, /* NaN if any element is NaN; likewise the maximum */
    GSH_REDUCE_MAX = 2,
    GSH_REDUCE_NORM = 3 /* the root of the sum of squares; float64 of integers, and always real */
};

/* Gives the element type of a reduction's result: `dtype`, unless the list above says otherwise. */
GSH_API gsh_status gsh_reduction_get_dtype(int32_t reduction, int32_t dtype, int32_t *result);

/* Reduces all of `values`, of any shape, to the one element of `out`, whose type
 * gsh_reduction_get_dtype gives. `reduction` is a GSH_REDUCE_ constant.
 *
 * On one device the same elements give the same bits, whatever their layout and address and however
 * many threads there are. float32 is added up in float64. A norm overflows or underflows only if
 * its result does. The sum and the norm of no elements are 0; their minimum and maximum fail with
 * GSH_SHAPE_MISMATCH. */
GSH_API gsh_status gsh_view_reduce(gsh_stream stream, const gsh_view *values, int32_t reduction,
                                   const gsh_view *out);

/* Adds up the products of the elements of `a` and `b` that have the same indices, as a
 * GSH_REDUCE_SUM would. They have one shape and type, and the one element of `out` has that type.
 * A complex `a` is conjugated. */
GSH_API gsh_status gsh_view_dot(gsh_stream stream, const gsh_view *a, const gsh_view *b,
                                const gsh_view *out);

#endif
