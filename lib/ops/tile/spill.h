/* A place for an output that cannot be written until every tile has read its input. */
#ifndef TILE_SPILL_H
#define TILE_SPILL_H

#include <core/memory/span.h>

/* As spans_overlap, and also true for two mappings of the same bytes of a file. */
bool spans_share_bytes(const span *a, const span *b);

/* Declare one `SPILLED span name = {0}`. */
#define SPILLED __attribute__((cleanup(spill_release)))
void spill_release(span *self);

/* Host memory with the type, the shape and the order of axes of `like`. It is a file's if the CPU
 * device has no room for it beside `spoken_for` bytes. */
gsh_status spill_make(const span *like, int64_t spoken_for, span *out);

#endif
