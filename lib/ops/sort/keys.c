#include "keys.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <kernels/covers.h>

gsh_status keys_resolve_any(const gsh_view *view, int32_t order, span *out) {
    TRY(check_choice("GSH_ORDER_", order, GSH_ORDER_DESCENDING));
    TRY(span_resolve(view, SPAN_INPUT, "keys", out));
    if (dtype_of(out->dtype)->kind == 'c')
        return fail(GSH_TYPE_MISMATCH,
                    "the keys are %s, which has no order; use their real parts or magnitudes",
                    dtype_of(out->dtype)->name);
    return GSH_OK;
}

gsh_status keys_resolve(const gsh_view *view, int32_t order, span *out) {
    TRY(keys_resolve_any(view, order, out));
    if (out->ndim != 1)
        return fail(
            GSH_SHAPE_MISMATCH,
            "the keys have shape %s, but must have one axis; reshape them, or take a " BY_ORDER(
                "row", "column"),
            text_shape(out->ndim, out->shape).chars);
    return GSH_OK;
}

int64_t keys_length(const span *keys) {
    return keys->shape[keys->ndim - 1];
}

/* key_order_of tells a type's format by its class and size. */
COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

key_order keys_order(const span *keys, int32_t order) {
    const dtype_row *type = dtype_of(keys->dtype);
    return key_order_of(type->kind, type->size, order == GSH_ORDER_DESCENDING);
}

gsh_status result_resolve(const gsh_view *view, const char *name, int32_t dtype, const span *like,
                          span *out) {
    TRY(span_resolve(view, SPAN_OUTPUT, name, out));
    TRY(span_expect_dtype(out, name, dtype));
    return span_expect_shape(out, name, like->ndim, like->shape);
}
