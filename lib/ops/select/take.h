/* Gathering by index, for selection by a mask to build on. */
#ifndef OPS_SELECT_TAKE_H
#define OPS_SELECT_TAKE_H

#include <ops/axis.h>

/* The widest word, up to 16 bytes, in which rows of `row_bytes` move between two plain spans. */
int32_t take_find_word(const span *source, const span *target, int64_t row_bytes);

/* The spans are plain and in use by the stream, and `target` overlaps nothing. The indices count
 * from `base`, and have been checked. */
gsh_status take_rows(stream *queue, const span *source, lines split, const span *indices,
                     int32_t base, const span *target);

#endif
