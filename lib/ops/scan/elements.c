#include "elements.h"

#include <base/error.h>
#include <base/text.h>

gsh_status elements_check_line(const span *values, const char *action) {
    if (values->ndim != 1)
        return fail(GSH_SHAPE_MISMATCH,
                    "cannot %s an array of shape %s; it must be one-dimensional, so reshape it",
                    action, text_shape(values->ndim, values->shape).chars);
    return GSH_OK;
}
