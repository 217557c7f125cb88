/* Sorting, for other operations. */
#ifndef OPS_SORT_SORT_H
#define OPS_SORT_SORT_H

#include <core/memory/span.h>

/* Queues a stable, ascending sort of `keys` in place, and moves `values` with them. Both are plain
 * spans of one length on the stream's device, which is not a recording's. Keys are real, and they
 * and the values have 4 or 8 bytes each. `values` may be null.
 *
 * `key_bits` is 0, or promises integer keys from 0 to 2^key_bits - 1: the time grows with the bits.
 * Notes the stream's use of both. Takes scratch as large as them, and without it changes nothing.
 */
gsh_status sort_in_place(stream *queue, const span *keys, const span *values, int32_t key_bits);

#endif
