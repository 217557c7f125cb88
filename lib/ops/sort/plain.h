/* Sorts of plain spans on the stream's device, whose use of them the caller has noted.
 * Each line along the last axis is sorted by itself; keys that have values have only one axis.
 * Each takes all of its scratch before it writes to an output. */
#ifndef OPS_SORT_PLAIN_H
#define OPS_SORT_PLAIN_H

#include <core/memory/span.h>

typedef struct column {
    const span *from, *to;
} column;

/* Whether the backend itself can move these values with these keys, and so do it in place. */
bool plain_sort_is_direct(const span *keys, const span *values);

/* `values` holds nulls for keys alone. An output overlaps nothing, but if the sort is direct it may
 * be its own input. */
gsh_status plain_sort(stream *queue, column keys, column values, int32_t order);

/* `out` is int64, and does not overlap the keys. */
gsh_status plain_argsort(stream *queue, const span *keys, int32_t order, int32_t base,
                         const span *out);

#endif
