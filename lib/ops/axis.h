/* An array as lines along one of its axes. */
#ifndef OPS_AXIS_H
#define OPS_AXIS_H

#include <core/memory/span.h>

/* The products of the extents before the axis, along it, and after it. */
typedef struct lines {
    int64_t outer, length, inner;
} lines;

/* Accepts one of the span's axes, or GSH_AXIS_FLAT. */
gsh_status axis_check(const span *self, const char *name, int32_t axis);

/* `count` axes from `axis` on are taken as one. */
lines axis_split(const span *self, int32_t axis, int32_t count);

/* Refuses an `out` that lacks the shape of `like`, or for GSH_AXIS_FLAT one axis of its size. */
gsh_status axis_expect_shape(const span *out, const span *like, int32_t axis);

/* Checks the index of a first element. */
gsh_status check_index_base(int32_t base);

#endif
