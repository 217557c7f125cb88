#include "elements.h"

#include <base/error.h>
#include <base/text.h>
#include <kernels/covers.h>

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

gsh_status elements_check_dtype(int32_t dtype, const char *action) {
    const dtype_row *type = dtype_of(dtype);
    if (type->kind == 'i' || type->kind == 'u' || dtype == GSH_FLOAT32 || dtype == GSH_FLOAT64)
        return GSH_OK;
    return fail(GSH_TYPE_MISMATCH, "cannot %s %s; convert it to integers, float32 or float64",
                action, type->name);
}

gsh_status elements_find_sum_dtype(int32_t dtype, const char *action, int32_t *sum) {
    if (dtype != GSH_BOOL)
        TRY(elements_check_dtype(dtype, action));
    const char kind = dtype_of(dtype)->kind;
    *sum = kind == 'f' ? dtype : kind == 'u' ? GSH_UINT64 : GSH_INT64;
    return GSH_OK;
}

gsh_status elements_check_line(const span *values, const char *action) {
    if (values->ndim != 1)
        return fail(GSH_SHAPE_MISMATCH,
                    "cannot %s an array of shape %s; it must be one-dimensional, so reshape it",
                    action, text_shape(values->ndim, values->shape).chars);
    return GSH_OK;
}
