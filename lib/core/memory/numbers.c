#include "numbers.h"

#include <base/error.h>
#include <base/exact.h>
#include <base/float_modes.h>
#include <inttypes.h>

gsh_status numbers_resolve(const gsh_view *view, const char *name, span *out) {
    TRY(span_resolve(view, SPAN_INPUT, name, out));
    if (out->buffer)
        return fail(GSH_TYPE_MISMATCH, "%s must be numbers on the host, not a buffer", name);
    return GSH_OK;
}

gsh_number numbers_get(const span *self, int64_t position) {
    const char *element = self->data;
    for (int32_t axis = self->ndim - 1; axis > 0; axis--) {
        element += position % self->shape[axis] * self->strides[axis];
        position /= self->shape[axis];
    }
    element += position * self->strides[0];
    if (!self->swapped)
        return exact_load(self->dtype, element);
    const dtype_row *type = dtype_of(self->dtype);
    const int32_t last_of_part = (type->kind == 'c' ? type->size / 2 : type->size) - 1;
    char native[MAX_ITEM_BYTES];
    for (int32_t i = 0; i < type->size; i++)
        native[i] = element[i ^ last_of_part];
    return exact_load(self->dtype, native);
}

gsh_status gsh_view_get_numbers(const gsh_view *view, int64_t count, gsh_number *numbers) {
    DEFAULT_FLOAT_MODES;
    HELD span given = {0};
    TRY(numbers_resolve(view, "the view", &given));
    if (count != span_count(&given))
        return fail(GSH_SHAPE_MISMATCH, "the view has %" PRId64 " elements, not %" PRId64,
                    span_count(&given), count);
    if (count > 0)
        REQUIRE(numbers);
    for (int64_t i = 0; i < count; i++)
        numbers[i] = numbers_get(&given, i);
    return GSH_OK;
}
