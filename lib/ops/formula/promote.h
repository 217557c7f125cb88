/* NumPy 2's rules for the type of a result. */
#ifndef FORMULA_PROMOTE_H
#define FORMULA_PROMOTE_H

#include <base/dtype.h>
#include <stdbool.h>

static inline char kind_of(int32_t dtype) {
    return dtype_of(dtype)->kind;
}

static inline bool is_inexact(int32_t dtype) {
    return kind_of(dtype) == 'f' || kind_of(dtype) == 'c';
}

/* The narrowest type that holds the values of both. */
int32_t promote_types(int32_t a, int32_t b);

/* The same, beside a number of no width. `number` is the widest type of its kind. */
int32_t promote_with_number(int32_t dtype, int32_t number);

/* The narrowest floating type that holds its values. */
int32_t promote_to_inexact(int32_t dtype);

/* Of a complex type's parts; any other type itself. */
int32_t real_part_type(int32_t dtype);

/* NumPy's "same_kind", which allows a narrower type but not a lower kind. */
bool can_store_as(int32_t from, int32_t to);

#endif
