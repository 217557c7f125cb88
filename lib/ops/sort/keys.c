#include "keys.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/integers.h>
#include <kernels/covers.h>

enum { BLOCK_THREADS = 256 };

gsh_status keys_resolve(const gsh_view *view, int32_t order, span *out) {
    TRY(check_choice("GSH_ORDER_", order, GSH_ORDER_DESCENDING));
    TRY(span_resolve(view, SPAN_INPUT, "keys", out));
    if (dtype_of(out->dtype)->kind == 'c')
        return fail(GSH_TYPE_MISMATCH,
                    "the keys are %s, which has no order; use their real parts or magnitudes",
                    dtype_of(out->dtype)->name);
    if (out->ndim != 1)
        return fail(GSH_SHAPE_MISMATCH,
                    "the keys have shape %s, but must have one axis; reshape them, or take a row",
                    text_shape(out->ndim, out->shape).chars);
    return GSH_OK;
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

gsh_status check_index_base(int32_t base) {
    if (base != 0 && base != 1)
        return fail(GSH_INVALID_ARGUMENT, "base is %d, but indices count from 0 or 1", base);
    return GSH_OK;
}

launch_shape shape_for_threads(int64_t threads) {
    const int64_t blocks = divide_up(threads, BLOCK_THREADS);
    return (launch_shape){.grid = {blocks < INT32_MAX ? (uint32_t)blocks : INT32_MAX, 1, 1},
                          .block = {BLOCK_THREADS, 1, 1}};
}
