/* Views, sound or spoilt. */
#include "walk.h"

int32_t any_dtype(void) {
    return 1 + (int32_t)random_below(LAST_DTYPE);
}

int32_t real_dtype(void) {
    return chance(2) ? ANY_OF(int32_t, GSH_FLOAT32, GSH_FLOAT64)
                     : GSH_INT8 + (int32_t)random_below(GSH_UINT64 - GSH_INT8 + 1);
}

gsh_view retyped(gsh_view shape, int32_t dtype) {
    shape.dtype = dtype;
    return shape;
}

gsh_view small_shape(int32_t dtype, int32_t ndim) {
    /* So that it fits with any type. */
    return retyped(random_shape(GSH_COMPLEX128, ndim), dtype);
}

gsh_view any_shape(int32_t dtype, int32_t ndim) {
    gsh_view shape = small_shape(dtype, ndim);
    if (ndim > 1 && spoils(DUBIOUS))
        shape.shape[random_below(ndim)] = extreme();
    else if (ndim == 0 || !chance(12))
        return shape;
    int axis = (int)random_below(ndim);
    for (int i = 0; i < ndim; i++)
        if (shape.shape[i] < 0 || shape.shape[i] > LAYOUT_BYTES)
            axis = (i + 1 + (int)random_below(ndim - 1)) % ndim;
    shape.shape[axis] = 0;
    return shape;
}

bool is_empty(gsh_view shape) {
    for (int axis = 0; axis < shape.ndim; axis++)
        if (shape.shape[axis] == 0)
            return true;
    return false;
}

gsh_buffer roomy_buffer(void) {
    const entity *found;
    do
        found = pick(KIND_buffer, side);
    while (found->marked || found->count < LAYOUT_BYTES);
    return (gsh_buffer){found->id};
}

/* Flaws that need no knowledge of the memory to be seen. */
static void spoil_fields(gsh_view *view, int role) {
    const int axis = view->ndim ? (int)random_below(view->ndim) : 0;
    const bool has_elements = !is_empty(*view);
    if (spoils(WRONG)) {
        switch (random_below(6)) {
        case 0:
            view->dtype = ANY_OF(int32_t, 0, -1, LAST_DTYPE + 1, INT32_MIN, INT32_MAX);
            break;
        case 1:
            view->ndim = ANY_OF(int32_t, -1, GSH_MAX_NDIM + 1, INT32_MIN, INT32_MAX);
            break;
        case 2:
            view->flags |= ANY_OF(int32_t, 2 * GSH_VIEW_FIELD, INT32_MIN);
            break;
        case 3:
            view->reserved = 1;
            break;
        case 4:
            view->ndim += view->ndim == 0;
            view->shape[axis] = ANY_OF(int64_t, -1, INT32_MIN, INT64_MIN);
            break;
        default:
            view->buffer = has_elements && chance(2) ? (gsh_buffer){0} : roomy_buffer();
            view->host = view->buffer.id ? noise() : NULL;
        }
    } else if (role & OUTPUT && spoils(WRONG)) {
        view->flags |= GSH_VIEW_READ_ONLY;
    }
}

/* The library knows a buffer's bounds, so any layout may be tried on one. */
static void spoil_buffer_view(gsh_view *view, int role) {
    if (spoils(BAD_HANDLE))
        view->buffer.id = bad_handle(KIND_buffer);
    if (!spoils(DUBIOUS))
        return;
    const int axis = view->ndim ? (int)random_below(view->ndim) : 0;
    const entity *other = pick(KIND_buffer, chance(2) ? side : !side);
    switch (random_below(7)) {
    case 0:
        view->offset = chance(2) ? extreme() : LAYOUT_BYTES - random_below(64);
        break;
    case 1:
        view->strides[axis] = extreme();
        view->flags |= GSH_VIEW_STRIDED;
        break;
    case 2:
        view->shape[axis] =
            ANY_OF(int64_t, 0, 1, view->shape[axis] / 2, role & REDUCED ? -1 : impossible());
        break;
    case 3:
        /* Within the buffer, but more than could ever be copied. */
        view->shape[axis] =
            role & REDUCED ? 1000 : ANY_OF(int64_t, 1LL << 45, 1LL << 56, INT64_MAX);
        view->strides[axis] = 0;
        view->flags |= GSH_VIEW_STRIDED;
        break;
    case 4:
        view->dtype = any_dtype();
        break;
    case 5:
        view->ndim = (int32_t)random_below(GSH_MAX_NDIM + 1);
        break;
    default:
        view->buffer.id = other ? other->id : view->buffer.id;
    }
}

const gsh_view *given(gsh_view view, int role) {
    if (view.buffer.id)
        spoil_buffer_view(&view, role);
    spoil_fields(&view, role);
    const gsh_view *copy = sized(&view, sizeof view, false);
    return role & OPTIONAL ? copy : pointer(copy);
}

gsh_view laid_out(gsh_view shape, int role) {
    return is_empty(shape) ? shape : role & OUTPUT ? random_output(shape) : random_input(shape);
}

const gsh_view *view_of(gsh_view shape, int role) {
    const gsh_view view = laid_out(shape, role);
    if (role & BUFFER_ONLY || chance(2))
        return given(in_buffer(roomy_buffer(), view), role);
    return given(in_host(noise(), view), role);
}

const gsh_view *zeros(gsh_view shape) {
    return given(in_host(room(LAYOUT_BYTES), laid_out(shape, INPUT)), INPUT);
}
