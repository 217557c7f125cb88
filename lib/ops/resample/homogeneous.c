/* Tells the rounding in a homogeneous matrix's last row from a perspective. */
#include <base/error.h>
#include <base/float_modes.h>
#include <math.h>
#include <stdio.h>

/* How far a point's divisor may be from 1, if the row was computed in float32 or in float64. */
static const double SINGLE_LIMIT = 1.5e-5, DOUBLE_LIMIT = 1e-8;

gsh_status gsh_affine_check_last_row(int32_t ndim, const double *row, const int64_t *shape) {
    DEFAULT_FLOAT_MODES;
    REQUIRE(row);
    REQUIRE(shape);
    if (ndim < 0 || ndim > GSH_MAX_NDIM)
        return fail(GSH_SHAPE_MISMATCH, "a map cannot have %d axes", ndim);
    double drift = fabs(row[ndim] - 1);
    bool is_single = (float)row[ndim] == row[ndim];
    for (int32_t axis = 0; axis < ndim; axis++) {
        drift += fabs(row[axis]) * fmax((double)shape[axis], 1);
        is_single &= (float)row[axis] == row[axis];
    }
    if (drift <= (is_single ? SINGLE_LIMIT : DOUBLE_LIMIT))
        return GSH_OK;
    char entries[(GSH_MAX_NDIM + 1) * 24];
    for (int i = 0, length = 0; i <= ndim; i++)
        length += snprintf(entries + length, sizeof entries - (size_t)length, "%s%.10g",
                           i ? ", " : "", row[i]);
    return fail(GSH_INVALID_ARGUMENT,
                "the last row of a homogeneous matrix must be zeros and then 1, to within "
                "rounding, not [%s]",
                entries);
}
