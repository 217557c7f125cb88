#include "queries.h"

#include <base/error.h>
#include <base/exact.h>
#include <base/float_modes.h>
#include <core/memory/numbers.h>
#include <math.h>

gsh_status queries_convert(const queries *self, int32_t dtype, bool descending, bool right,
                           char *elements, uint8_t *rights) {
    DEFAULT_FLOAT_MODES;
    const dtype_row *type = dtype_of(dtype);
    const int64_t count = span_count(&self->given);
    for (int64_t i = 0; i < count; i++) {
        gsh_number query = self->numbers ? self->numbers[i] : numbers_get(&self->given, i);
        if (query.imaginary != 0)
            return fail(GSH_TYPE_MISMATCH, "a query must be a real number, not %s",
                        exact_text(&query).chars);
        /* NaN is last in both orders. */
        if (isnan(query.real) && type->kind != 'f')
            query.real = descending ? -INFINITY : INFINITY;
        const int sign = exact_store_adjacent(&query, dtype, elements + i * type->size);
        rights[i] = sign ? (sign > 0) != descending : right;
    }
    return GSH_OK;
}
