/* Loops that change the type of dense elements, which have the host's byte order and need no
 * alignment. They count on the default float modes. */
#ifndef BASE_CAST_H
#define BASE_CAST_H

#include <stdbool.h>
#include <stdint.h>

/* Casts as NumPy does, and tells whether a finite value became infinite. Complex numbers stay
 * complex, and an integer type must hold every value, once its fraction is dropped. */
bool cast_elements(int32_t to, void *target, int32_t from, const void *source, int64_t count);

/* A long double holds every 64-bit integer. */
typedef struct value_range {
    long double low, high;
    bool has_nan;
} value_range;

/* Of one element or more, of a real type. */
value_range cast_find_range(int32_t dtype, const void *elements, int64_t count);

#endif
