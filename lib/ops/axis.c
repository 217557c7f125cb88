#include "axis.h"

#include <base/error.h>

gsh_status axis_check(const span *self, const char *name, int32_t axis) {
    if (axis != GSH_AXIS_FLAT && (axis < 0 || axis >= self->ndim))
        return fail(GSH_OUT_OF_RANGE, "there is no axis %s in %s, of shape %s",
                    text_axis(self->ndim, axis).chars, name,
                    text_shape(self->ndim, self->shape).chars);
    return GSH_OK;
}

lines axis_split(const span *self, int32_t axis, int32_t count) {
    if (axis == GSH_AXIS_FLAT)
        return (lines){1, span_count(self), 1};
    lines split = {1, 1, 1};
    for (int32_t i = 0; i < self->ndim; i++)
        *(i < axis           ? &split.outer
          : i < axis + count ? &split.length
                             : &split.inner) *= self->shape[i];
    return split;
}

gsh_status axis_expect_shape(const span *out, const span *like, int32_t axis) {
    if (axis == GSH_AXIS_FLAT)
        return span_expect_shape(out, "out", 1, &(int64_t){span_count(like)});
    return span_expect_shape(out, "out", like->ndim, like->shape);
}

gsh_status check_index_base(int32_t base) {
    if (base != 0 && base != 1)
        return fail(GSH_INVALID_ARGUMENT, "base is %d, but indices count from 0 or 1", base);
    return GSH_OK;
}
