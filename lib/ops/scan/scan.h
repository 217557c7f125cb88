/* Running sums for other operations to build on.
 *
 * Spans are plain (span_is_plain) and in the stream's device's memory, with or without a buffer,
 * and the caller has noted the stream's use of them. The work is only queued. It takes scratch from
 * the pool, so it cannot be recorded, and it writes nothing if that fails. */
#ifndef OPS_SCAN_SCAN_H
#define OPS_SCAN_SCAN_H

#include <core/memory/span.h>

/* As gsh_view_scan, over all elements, which are not float16 or complex: `target` has as many, of
 * the source's type or widened to 64 bits. It is apart from `source`, or the same elements. */
gsh_status scan_sums(stream *queue, const span *source, int32_t kind, const span *target);

#endif
