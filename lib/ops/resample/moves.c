#include "moves.h"

#include <base/error.h>
#include <base/float_modes.h>
#include <math.h>

void move_zoom(resampling *call, bool is_grid_mode) {
    for (int32_t axis = 0; axis < call->input.ndim; axis++) {
        const int64_t from = call->input.shape[axis] - !is_grid_mode;
        const int64_t to = call->out.shape[axis] - !is_grid_mode;
        call->matrix[axis][axis] = to > 0 ? (double)from / (double)to : 1;
        call->lead[axis] = is_grid_mode ? 0.5 : 0;
        call->offset[axis] = is_grid_mode ? -0.5 : 0;
    }
}

gsh_status move_shift(resampling *call, const double *shift) {
    for (int32_t axis = 0; axis < call->input.ndim; axis++) {
        if (!isfinite(shift[axis]))
            return fail(GSH_INVALID_ARGUMENT, "shift has %g; it must be finite, not NaN or inf",
                        shift[axis]);
        call->matrix[axis][axis] = 1;
        call->offset[axis] = -shift[axis];
    }
    return GSH_OK;
}

typedef struct turn {
    int32_t low, high;
    double cos, sin;
} turn;

static gsh_status read_turn(int32_t ndim, double degrees, int32_t axis, int32_t other, turn *out) {
    if (ndim < 2)
        return fail(GSH_SHAPE_MISMATCH, "input has %d dimensions, but a rotation needs 2 or more",
                    ndim);
    if (axis < 0 || axis >= ndim || other < 0 || other >= ndim)
        return fail(GSH_OUT_OF_RANGE,
                    "axes are %s and %s, but those of input are " BY_ORDER("0 to %d", "1 to %d"),
                    text_axis(ndim, axis).chars, text_axis(ndim, other).chars, ndim - 1, ndim);
    if (axis == other)
        return fail(GSH_INVALID_ARGUMENT, "axes name one axis twice, but a plane needs two");
    if (!isfinite(degrees))
        return fail(GSH_INVALID_ARGUMENT, "angle is %g; it must be finite, not NaN or inf",
                    degrees);
    /* Whole quarter turns are taken off without rounding. */
    static const double radians_per_degree = 0.017453292519943295;
    int quarters;
    const double rest = remquo(degrees, 90, &quarters) * radians_per_degree;
    const double cosines[] = {cos(rest), -sin(rest), -cos(rest), sin(rest)};
    *out = (turn){axis < other ? axis : other, axis < other ? other : axis, cosines[quarters & 3],
                  cosines[(quarters + 3) & 3]};
    return GSH_OK;
}

gsh_status move_rotate(resampling *call, double degrees, int32_t axis, int32_t other_axis) {
    const span *input = &call->input, *out = &call->out;
    turn by = {0};
    TRY(read_turn(input->ndim, degrees, axis, other_axis, &by));
    int64_t shape[GSH_MAX_NDIM];
    for (int32_t i = 0; i < input->ndim; i++) {
        const bool turns = i == by.low || i == by.high;
        shape[i] = turns && i < out->ndim ? out->shape[i] : input->shape[i];
        call->matrix[i][i] = turns ? by.cos : 1;
        call->spared |= (uint32_t)!turns << i;
    }
    TRY(span_expect_shape(out, "output", input->ndim, shape));
    call->matrix[by.low][by.high] = by.sin;
    call->matrix[by.high][by.low] = -by.sin;
    for (int32_t side = 0; side < 2; side++) {
        const int32_t row = side ? by.high : by.low;
        const double centre = call->matrix[row][by.low] * (double)(shape[by.low] - 1) / 2 +
                              call->matrix[row][by.high] * (double)(shape[by.high] - 1) / 2;
        call->offset[row] = (double)(input->shape[row] - 1) / 2 - centre;
    }
    return GSH_OK;
}

static gsh_status check_shape(int32_t ndim, const int64_t *shape) {
    if (ndim < 0 || ndim > GSH_MAX_NDIM)
        return fail(GSH_SHAPE_MISMATCH, "input cannot have %d axes", ndim);
    int64_t nbytes;
    return shape_measure("input", ndim, shape, 1, &nbytes);
}

static gsh_status give_extents(int32_t ndim, const double *extents, const char *cause,
                               int64_t *out) {
    for (int32_t axis = 0; axis < ndim; axis++)
        if (extents[axis] >= 0x1p63)
            return fail(GSH_OUT_OF_RANGE, "%s makes an axis of %g elements, which is too many",
                        cause, extents[axis]);
    for (int32_t axis = 0; axis < ndim; axis++)
        out[axis] = (int64_t)extents[axis];
    return GSH_OK;
}

gsh_status gsh_resample_zoomed_shape(int32_t ndim, const int64_t *shape, const double *factors,
                                     int64_t *zoomed) {
    DEFAULT_FLOAT_MODES;
    REQUIRE(shape);
    REQUIRE(factors);
    REQUIRE(zoomed);
    TRY(check_shape(ndim, shape));
    double extents[GSH_MAX_NDIM];
    for (int32_t axis = 0; axis < ndim; axis++) {
        if (!isfinite(factors[axis]) || factors[axis] < 0)
            return fail(GSH_INVALID_ARGUMENT, "zoom has %g; it must be finite and not negative",
                        factors[axis]);
        extents[axis] = rint((double)shape[axis] * factors[axis]);
    }
    return give_extents(ndim, extents, "zoom", zoomed);
}

gsh_status gsh_resample_rotated_shape(int32_t ndim, const int64_t *shape, double degrees,
                                      int32_t axis, int32_t other_axis, int64_t *rotated) {
    DEFAULT_FLOAT_MODES;
    REQUIRE(shape);
    REQUIRE(rotated);
    TRY(check_shape(ndim, shape));
    turn by = {0};
    TRY(read_turn(ndim, degrees, axis, other_axis, &by));
    double extents[GSH_MAX_NDIM];
    for (int32_t i = 0; i < ndim; i++) {
        const double other = (double)shape[i == by.low ? by.high : by.low];
        extents[i] = (double)shape[i];
        if (i == by.low || i == by.high)
            extents[i] = fabs(by.cos) * extents[i] + fabs(by.sin) * other + 0.5;
    }
    return give_extents(ndim, extents, "angle", rotated);
}
