/* The axes that a kernel goes through, slowest first, and each array's strides along them. */
#ifndef FORMULA_SPACE_H
#define FORMULA_SPACE_H

#include "operands.h"

typedef struct space {
    int32_t ndim;  /* at least 1 */
    int32_t count; /* of the arrays, after which comes the target */
    int64_t extents[GSH_MAX_NDIM];
    int64_t strides[GSH_FORMULA_MAX_OPERANDS + 1][GSH_MAX_NDIM];
} space;

/* Takes the axes in `order`, leaves out those of one element or none, and merges what neighbours it
 * can. The arrays and the target broadcast to the shape. A shape with no elements keeps only the
 * target's own axes. */
void space_make(space *self, const operands *arrays, const span *target, int32_t ndim,
                const int64_t *shape, const int32_t *order);

/* Whether one stride takes an array through all the elements. */
bool space_is_flat(const space *self, int32_t array);

/* An array's stride along an axis of a shape to which it broadcasts. */
int64_t broadcast_stride(const span *array, int32_t ndim, int32_t axis);

#endif
