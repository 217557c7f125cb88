/* Sorting and searching.
 *
 * Keys are bool, integers or real floats; complex ones fail with GSH_TYPE_MISMATCH. All the calls
 * share one order, in which -0.0 equals 0.0, and every NaN is equal and comes last, also when
 * descending. A sort is stable in both directions, and changes no element's bits.
 *
 * Each view may be host memory or a buffer of the stream's device, in any layout, and an output may
 * overlap an input. If all are buffers the work is only queued; host memory is finished with on
 * return. A wrong type or shape fails with GSH_TYPE_MISMATCH or GSH_SHAPE_MISMATCH. Scratch comes
 * from the device's pool; without it a call fails with GSH_OUT_OF_MEMORY and has written nothing.
 */
#ifndef GPUSHIM_SORT_H
#define GPUSHIM_SORT_H

#include "number.h"

enum { GSH_ORDER_ASCENDING = 0, GSH_ORDER_DESCENDING = 1 };

/* Whether a query goes before the keys that equal it, or after them. */
enum { GSH_SIDE_LEFT = 0, GSH_SIDE_RIGHT = 1 };

/* Writes `keys`, which has one axis, in `order`, a GSH_ORDER_ constant. `out` has the same type and
 * shape, and may be `keys` itself. */
GSH_API gsh_status gsh_view_sort(gsh_stream stream, const gsh_view *keys, int32_t order,
                                 const gsh_view *out);

/* Writes the indices that would sort `keys`. `out` is int64, of the same shape. `base` is the first
 * key's index: 0, or 1 for Fortran and Julia. */
GSH_API gsh_status gsh_view_argsort(gsh_stream stream, const gsh_view *keys, int32_t order,
                                    int32_t base, const gsh_view *out);

/* The same two for each line along `axis` of keys of any shape. The axis counts from 0 in the
 * view's order, and indices count within their line. With GSH_AXIS_FLAT, `out` has one axis. */
GSH_API gsh_status gsh_view_sort_axis(gsh_stream stream, const gsh_view *keys, int32_t order,
                                      int32_t axis, const gsh_view *out);
GSH_API gsh_status gsh_view_argsort_axis(gsh_stream stream, const gsh_view *keys, int32_t order,
                                         int32_t base, int32_t axis, const gsh_view *out);

/* Sorts `keys`, and moves each of `values` with its key. Values have any element type, and the
 * keys' shape. Each output has its input's type and shape, and may be that input. Fails with
 * GSH_INVALID_ARGUMENT if the outputs may share bytes; two columns of one table do not. */
GSH_API gsh_status gsh_view_sort_by_key(gsh_stream stream, const gsh_view *keys,
                                        const gsh_view *values, int32_t order,
                                        const gsh_view *out_keys, const gsh_view *out_values);

/* Writes, for each query, the index that it would have if put among `keys`: `base`, which is 0 or
 * 1, plus the number of keys before it. `side` is a GSH_SIDE_ constant. `keys` has one axis and is
 * sorted in `order`; if it is not, the indices are in range but mean nothing. `queries` has any
 * shape, and `out` is int64, of that shape. Queries in a buffer have the keys' type. Those in host
 * memory may have any, and are compared with the keys exactly. */
GSH_API gsh_status gsh_view_searchsorted(gsh_stream stream, const gsh_view *keys,
                                         const gsh_view *queries, int32_t order, int32_t side,
                                         int32_t base, const gsh_view *out);

/* The same, for queries that no one type holds. They are real, and in the C order of `shape`. */
GSH_API gsh_status gsh_view_search_numbers(gsh_stream stream, const gsh_view *keys,
                                           const gsh_number *queries, int32_t ndim,
                                           const int64_t *shape, int32_t order, int32_t side,
                                           int32_t base, const gsh_view *out);

#endif
