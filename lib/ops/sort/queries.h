/* Queries of any type, as the kernels take them: in the type of the keys.
 *
 * A number that the type cannot hold equals no key. So it has the place of a neighbour that the
 * type does hold, on whichever side of that neighbour it lies. */
#ifndef OPS_SORT_QUERIES_H
#define OPS_SORT_QUERIES_H

#include <core/memory/span.h>

/* `given` has the shape, and is host memory with the values unless `numbers` has them. */
typedef struct queries {
    span given;
    const gsh_number *numbers;
} queries;

/* Fills dense arrays with an element of `dtype` for each query, and with 1 where it goes to the
 * right of the keys that equal that element. */
gsh_status queries_convert(const queries *self, int32_t dtype, bool descending, bool right,
                           char *elements, uint8_t *rights);

#endif
