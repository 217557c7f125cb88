/* Picking elements by index or by mask, counting them into bins, and evenly spaced values.
 *
 * Each view is host memory or a buffer of the stream's device, in any layout and byte order, and an
 * output may overlap an input. Host memory is finished with on return. Scratch comes from the
 * stream's pool, and includes a copy of each view that is not dense, aligned memory of the device.
 * An `axis` counts from 0 in the view's order, or is GSH_AXIS_FLAT.
 * Every call can fail with GSH_TYPE_MISMATCH, GSH_SHAPE_MISMATCH, GSH_OUT_OF_RANGE, GSH_READ_ONLY,
 * GSH_WRONG_DEVICE or GSH_OUT_OF_MEMORY. */
#ifndef GPUSHIM_SELECT_H
#define GPUSHIM_SELECT_H

#include "buffer.h"
#include "number.h"

/* NumPy's take: writes the elements of `values` at `indices` along `axis`. `out` has their type,
 * and their shape with that of `indices` in place of the axis. Indices have any integer type.
 *
 * `axes` is a GSH_AXES_ constant, which says how indices and messages count. With GSH_AXES_C a
 * negative index counts from the end. The call waits for the indices to be checked. If one is out
 * of range it fails with GSH_OUT_OF_RANGE, names the first such, and has written nothing. */
GSH_API gsh_status gsh_view_take(gsh_stream stream, const gsh_view *values, const gsh_view *indices,
                                 int32_t axis, int32_t axes, const gsh_view *out);

/* Copies the elements of `values` where `mask` is not zero, in C order, to a new buffer. The mask
 * has any element type, and the extents of one or more axes from `axis` on, which become one axis
 * of the result. So axis 0 gives NumPy's values[mask]. With GSH_AXIS_FLAT it has any shape, and as
 * many elements as `values`.
 *
 * `out` becomes a dense view of the buffer, which `desc` describes and the caller releases. The
 * call waits for the mask to be counted. */
GSH_API gsh_status gsh_view_compress(gsh_stream stream, const gsh_view *values,
                                     const gsh_view *mask, int32_t axis,
                                     const gsh_buffer_desc *desc, gsh_view *out);

/* Likewise gives the int64 positions, in C order, of the elements of `mask` that are not zero.
 * `base` is the first element's: 0, or 1 for Fortran and Julia. */
GSH_API gsh_status gsh_view_find_nonzero(gsh_stream stream, const gsh_view *mask, int32_t base,
                                         const gsh_buffer_desc *desc, gsh_view *out);

enum { GSH_HISTOGRAM_MAX_BINS = 268435456 };

/* NumPy's histogram with bins of equal width: one for each element of `counts`, which is int64 and
 * has one axis. `values` is real or bool, of any shape. `edges` is written too. It has one element
 * more, and a real floating type: for NumPy's results that of `values`, or float64 for integers.
 *
 * The edges are gsh_view_linspace's between the two elements of `range`, or between the least and
 * greatest values if that is null. Equal ends move apart by 0.5 each. Values are counted as by
 * gsh_view_histogram_between. Fails with GSH_OUT_OF_RANGE if an end is not finite, if they are in
 * the wrong order, or if two edges would be equal. Only a `range` in host memory spares a wait. */
GSH_API gsh_status gsh_view_histogram(gsh_stream stream, const gsh_view *values,
                                      const gsh_view *range, const gsh_view *edges,
                                      const gsh_view *counts);

/* Writes to counts[i] the number of values from edges[i] up to edges[i + 1], which only the last
 * bin includes. NaN is in no bin. `edges` has one axis and any real type, and never falls. As in
 * NumPy, a 64-bit integer that is compared with a float is rounded to float64. */
GSH_API gsh_status gsh_view_histogram_between(gsh_stream stream, const gsh_view *values,
                                              const gsh_view *edges, const gsh_view *counts);

/* Fills `out`, of any shape and any type but bool, in C order, with start, start + step and so on.
 * The values are those of NumPy's arange: the first two are rounded to the type, and the rest go on
 * by their difference. For integers both numbers must be whole, and the values wrap around. */
GSH_API gsh_status gsh_view_arange(gsh_stream stream, const gsh_number *start,
                                   const gsh_number *step, const gsh_view *out);

/* Likewise, with the values of NumPy's linspace between the two elements of `ends`. The second is
 * left out if `endpoint` is 0. The arithmetic is in the type of `ends`, or in float64 if they are
 * integers. An integer `out` must hold the ends, and its values are rounded down. */
GSH_API gsh_status gsh_view_linspace(gsh_stream stream, const gsh_view *ends, int32_t endpoint,
                                     const gsh_view *out);

#endif
