#include "plan.h"

#include <stdlib.h>

static int32_t part_bytes(const dtype_row *type) {
    return type->kind == 'c' ? type->size / 2 : type->size;
}

plan plan_make(const span *target, const span *source) {
    const dtype_row *type = dtype_of(target->dtype);
    plan self = {.target = target->data, .source = source->data, .item = type->size, .ndim = 1};
    if (target->swapped != source->swapped)
        self.swap = part_bytes(type);
    self.axes[0] = (plan_axis){1, self.item, self.item};
    for (int32_t i = 0; i < target->ndim; i++) {
        self.axes[i] = (plan_axis){target->shape[i], target->strides[i], source->strides[i]};
        self.ndim = i + 1;
    }
    return self;
}

conversion conversion_make(int32_t dtype, const span *source) {
    return (conversion){dtype, source->dtype,
                        source->swapped ? part_bytes(dtype_of(source->dtype)) : 0, false};
}

plan plan_make_converting(const span *target, const span *source, conversion *how) {
    plan self = plan_make(target, source);
    if (how && how->to != how->from) {
        self.conversion = how;
        self.swap = target->swapped ? part_bytes(dtype_of(target->dtype)) : 0;
    }
    return self;
}

plan plan_reversed(const plan *self) {
    plan other = *self;
    other.target = self->source;
    other.source = self->target;
    for (int32_t i = 0; i < self->ndim; i++) {
        other.axes[i].target = self->axes[i].source;
        other.axes[i].source = self->axes[i].target;
    }
    return other;
}

/* A repeated axis, which a reversed plan can have, goes outermost. */
static uint64_t rank_of(plan_axis axis) {
    return (uint64_t)axis.target - 1;
}

static bool continues(plan_axis outer, plan_axis inner) {
    int64_t target, source;
    return !__builtin_mul_overflow(inner.extent, inner.target, &target) && target == outer.target &&
           !__builtin_mul_overflow(inner.extent, inner.source, &source) && source == outer.source;
}

plan plan_simplified(const plan *self) {
    plan out = *self;
    int32_t count = 0;
    for (int32_t i = 0; i < self->ndim; i++) {
        plan_axis axis = self->axes[i];
        if (axis.extent == 1)
            continue;
        if (axis.target < 0) {
            out.target += (axis.extent - 1) * axis.target;
            out.source += (axis.extent - 1) * axis.source;
            axis = (plan_axis){axis.extent, -axis.target, -axis.source};
        }
        int32_t at = count++;
        for (; at > 0 && rank_of(out.axes[at - 1]) < rank_of(axis); at--)
            out.axes[at] = out.axes[at - 1];
        out.axes[at] = axis;
    }
    if (count == 0)
        out.axes[0] = (plan_axis){1, self->item, self->item};
    out.ndim = 1;
    for (int32_t i = 1; i < count; i++) {
        plan_axis axis = out.axes[i];
        if (continues(out.axes[out.ndim - 1], axis))
            axis.extent *= out.axes[--out.ndim].extent;
        out.axes[out.ndim++] = axis;
    }
    return out;
}

plan plan_with_target(const plan *self, void *dense) {
    plan out = *self;
    out.target = dense;
    int64_t stride = self->item;
    for (int32_t i = self->ndim - 1; i >= 0; i--) {
        out.axes[i].target = stride;
        stride *= self->axes[i].extent;
    }
    return out;
}

plan plan_with_source(const plan *self, void *dense) {
    plan other = plan_reversed(self);
    other = plan_with_target(&other, dense);
    return plan_reversed(&other);
}

plan plan_after(const plan *self, void *dense) {
    plan rest = plan_with_source(self, dense);
    rest.swap = 0;
    rest.conversion = NULL;
    return rest;
}

int64_t plan_bytes(const plan *self) {
    int64_t nbytes = self->item;
    for (int32_t i = 0; i < self->ndim; i++)
        nbytes *= self->axes[i].extent;
    return nbytes;
}

bool plan_target_is_dense(const plan *self) {
    int64_t stride = self->item;
    for (int32_t i = self->ndim - 1; i >= 0; i--) {
        if (self->axes[i].extent > 1 && self->axes[i].target != stride)
            return false;
        stride *= self->axes[i].extent;
    }
    return true;
}

bool plan_is_flat(const plan *self) {
    return self->ndim == 1 && !self->swap && !self->conversion &&
           self->axes[0].target == self->item && self->axes[0].source == self->item;
}

int32_t plan_transposed_axis(const plan *self) {
    int32_t fastest = -1;
    int64_t least = llabs(self->axes[self->ndim - 1].source);
    for (int32_t i = 0; i < self->ndim - 1; i++) {
        const int64_t stride = llabs(self->axes[i].source);
        if (self->axes[i].extent > 1 && stride != 0 && stride < least) {
            least = stride;
            fastest = i;
        }
    }
    return fastest;
}

plan_cut plan_split(const plan *self, int64_t max_bytes) {
    plan_cut cut = {.axis = self->ndim - 1};
    int64_t inner = self->item;
    while (cut.axis > 0 && inner * self->axes[cut.axis].extent <= max_bytes)
        inner *= self->axes[cut.axis--].extent;
    cut.step = max_bytes > inner ? max_bytes / inner : 1;
    cut.count = cut.per_line = (self->axes[cut.axis].extent - 1) / cut.step + 1;
    for (int32_t i = 0; i < cut.axis; i++)
        cut.count *= self->axes[i].extent;
    return cut;
}

plan plan_box(const plan *self, const plan_cut *cut, int64_t index, int64_t *origin) {
    plan box = *self;
    for (int32_t i = self->ndim - 1; i >= 0; i--) {
        plan_axis *axis = &box.axes[i];
        int64_t start = 0;
        if (i == cut->axis) {
            start = index % cut->per_line * cut->step;
            index /= cut->per_line;
            axis->extent = axis->extent - start < cut->step ? axis->extent - start : cut->step;
        } else if (i < cut->axis) {
            start = index % axis->extent;
            index /= axis->extent;
            axis->extent = 1;
        }
        box.target += start * axis->target;
        box.source += start * axis->source;
        if (origin)
            origin[i] = start;
    }
    return box;
}
