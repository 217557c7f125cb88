#include "space.h"

int64_t broadcast_stride(const span *array, int32_t ndim, int32_t axis) {
    const int32_t own = axis - (ndim - array->ndim);
    return own < 0 || array->shape[own] == 1 ? 0 : array->strides[own];
}

static bool continues(int64_t outer_stride, int64_t stride, int64_t extent) {
    int64_t reach = 0;
    return !__builtin_mul_overflow(stride, extent, &reach) && reach == outer_stride;
}

void space_make(space *self, const operands *arrays, const span *target, int32_t ndim,
                const int64_t *shape, const int32_t *order) {
    self->ndim = 0;
    self->count = arrays->count;
    bool is_empty = false;
    for (int32_t axis = 0; axis < ndim; axis++)
        is_empty |= shape[axis] == 0;
    for (int32_t place = 0; place < ndim; place++) {
        const int32_t axis = order[place], next = self->ndim;
        if (shape[axis] <= 1 || (is_empty && broadcast_stride(target, ndim, axis) == 0))
            continue;
        bool merges = next > 0;
        for (int32_t i = 0; i <= self->count; i++) {
            int64_t *strides = self->strides[i];
            strides[next] =
                broadcast_stride(i < self->count ? &arrays->arrays[i] : target, ndim, axis);
            merges = merges && continues(strides[next - 1], strides[next], shape[axis]);
        }
        for (int32_t i = 0; merges && i <= self->count; i++)
            self->strides[i][next - 1] = self->strides[i][next];
        if (merges)
            self->extents[next - 1] *= shape[axis];
        else
            self->extents[self->ndim++] = shape[axis];
    }
    if (self->ndim > 0)
        return;
    self->extents[self->ndim++] = 1;
    for (int32_t i = 0; i <= self->count; i++)
        self->strides[i][0] = 0;
}

bool space_is_flat(const space *self, int32_t array) {
    const int64_t *strides = self->strides[array];
    for (int32_t axis = 1; axis < self->ndim; axis++)
        if (!continues(strides[axis - 1], strides[axis], self->extents[axis]))
            return false;
    return true;
}
