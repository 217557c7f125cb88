#include "run.h"

#include "launch.h"
#include "space.h"
#include <base/error.h>
#include <base/float_modes.h>
#include <core/copy/copy.h>
#include <core/device/ordering.h>
#include <core/device/queue.h>

static gsh_status check_target(const formula *self, const span *result, const span *target) {
    const operands *arrays = &self->arrays;
    bool fits = self->reduces.row ? target->ndim == result->ndim : target->ndim >= result->ndim;
    for (int32_t back = 1; fits && back <= result->ndim; back++) {
        const int64_t extent = result->shape[result->ndim - back];
        fits = extent == target->shape[target->ndim - back] || (extent == 1 && !self->reduces.row);
    }
    if (!fits)
        return fail(GSH_SHAPE_MISMATCH, "out has shape %s, but the result has shape %s",
                    operands_shape_text(arrays, target->ndim, target->shape).chars,
                    operands_shape_text(arrays, result->ndim, result->shape).chars);
    const bool is_number = self->root->is_weak;
    if (!can_store_as(is_number ? promote_with_number(target->dtype, result->dtype) : result->dtype,
                      target->dtype))
        return fail(GSH_TYPE_MISMATCH,
                    "out is %s, but the result is %s; convert it by name if that is what you mean",
                    dtype_of(target->dtype)->name, dtype_of(result->dtype)->name);
    return GSH_OK;
}

static bool is_in_reach(const stream *queue, const span *array) {
    int64_t offsets = (int64_t)(uintptr_t)array->data;
    for (int32_t axis = 0; axis < array->ndim; axis++)
        offsets |= array->shape[axis] > 1 ? array->strides[axis] : 0;
    return !array->swapped && offsets % dtype_of(array->dtype)->size == 0 &&
           (array->buffer || queue->device->backend->is_host);
}

/* A thread reads its elements before it writes them, so an input may be the target itself. */
static bool harms_input(const formula *self, const span *target) {
    for (const span *input = self->arrays.arrays; input < self->arrays.arrays + self->arrays.count;
         input++) {
        bool is_same = !self->reduces.row && input->data == target->data &&
                       dtype_of(input->dtype)->size == dtype_of(target->dtype)->size;
        for (int32_t axis = 0; is_same && axis < target->ndim; axis++)
            is_same = broadcast_stride(input, target->ndim, axis) ==
                      broadcast_stride(target, target->ndim, axis);
        if (!is_same && spans_overlap(input, target))
            return true;
    }
    return false;
}

/* Replaces an array with a copy that the device can read, of each repeated element once. */
static gsh_status bring_in_reach(stream *queue, span *array) {
    HELD span given = *array;
    array->buffer = NULL;
    for (int32_t axis = 0; axis < given.ndim; axis++)
        given.shape[axis] = given.strides[axis] == 0 ? 1 : given.shape[axis];
    TRY(formula_allocate(queue, &given, "operand scratch", array));
    return span_copy(queue, array, &given);
}

static const node *find_signed_exponent(const node *made) {
    const node *exponent = made->operation == OP_POWER ? made->inputs[1] : NULL;
    const bool may_be_negative = exponent && kind_of(made->works_in) == 'i' &&
                                 !node_is_constant(exponent) && !exponent->was_unsigned;
    return may_be_negative ? exponent : NULL;
}

static bool has_signed_exponent(const node *made) {
    for (int i = 0; i < 3; i++)
        if (made->inputs[i] && has_signed_exponent(made->inputs[i]))
            return true;
    return find_signed_exponent(made) != NULL;
}

/* NumPy refuses a negative power of an integer, and this does so before anything is written. */
static gsh_status check_exponents(stream *queue, const operands *arrays, const node *made) {
    for (int i = 0; i < 3; i++)
        if (made->inputs[i])
            TRY(check_exponents(queue, arrays, made->inputs[i]));
    const node *exponent = find_signed_exponent(made);
    if (!exponent)
        return GSH_OK;
    if (queue->recording)
        return fail(GSH_NOT_SUPPORTED, "a graph cannot stop at a negative power of an integer; "
                                       "convert the exponent to an unsigned type or a float");
    static const int64_t ones[GSH_MAX_NDIM] = {1, 1, 1, 1, 1, 1, 1, 1};
    int64_t lowest = 0;
    const span answer = span_dense(&lowest, GSH_INT64, arrays->ndim, ones);
    const reduction all = {.row = reduction_find("min", 3), .axes = (1U << arrays->ndim) - 1};
    HELD span found = {0};
    TRY(formula_allocate(queue, &answer, "reduction scratch", &found));
    TRY(launch_fold(queue, exponent, arrays, &all, &found));
    TRY(span_copy(queue, &answer, &found));
    return lowest >= 0 ? GSH_OK
                       : fail(GSH_INVALID_ARGUMENT,
                              "an integer cannot be raised to a negative integer power, and an "
                              "exponent is %lld; make one of the two a float",
                              (long long)lowest);
}

/* The target with the reduced axes put back. */
static span with_all_axes(const formula *self, const span *target) {
    span whole = *target;
    whole.ndim = self->arrays.ndim;
    for (int32_t axis = 0, own = 0; axis < whole.ndim && !self->reduces.keeps_dims; axis++) {
        const bool is_reduced = self->reduces.axes >> axis & 1;
        whole.shape[axis] = is_reduced ? 1 : target->shape[own];
        whole.strides[axis] = is_reduced ? 0 : target->strides[own++];
    }
    return whole;
}

static gsh_status launch_to(stream *queue, formula *self, const span *target) {
    TRY(span_use(target, queue));
    if (!self->reduces.row)
        return launch_map(queue, self->root, &self->arrays, target);
    const span whole = with_all_axes(self, target);
    return launch_fold(queue, self->root, &self->arrays, &self->reduces, &whole);
}

/* A fold's store only rounds or wraps. */
static bool needs_conversion(const formula *self, int32_t stored) {
    const int32_t own = self->reduces.dtype;
    return self->reduces.row && own != stored &&
           (is_inexact(own) ? kind_of(own) != kind_of(stored)
                            : is_inexact(stored) || dtype_of(own)->size < 8);
}

gsh_status formula_follow_users(stream *queue, const formula *self, const span *target,
                                bool is_one_launch) {
    for (int32_t i = 0; i <= self->arrays.count && !queue->recording; i++) {
        const span *array = i < self->arrays.count ? &self->arrays.arrays[i] : target;
        if (span_gpu(array) == queue->device)
            TRY(usage_follow(&array->buffer->root->usage, queue, is_one_launch));
    }
    return queue->captured && !is_one_launch ? queue_refuse_capture() : GSH_OK;
}

static gsh_status check_place(const stream *queue, const span *array, const char *name) {
    if (queue->recording && !array->buffer)
        return fail(GSH_INVALID_ARGUMENT,
                    "%.100s is host memory, which a graph cannot keep; use a pinned buffer", name);
    return span_expect_device(array, name, queue);
}

gsh_status formula_run(stream *queue, formula *self, const span *target, bool capturable) {
    operands *arrays = &self->arrays;
    span result;
    TRY(formula_get_result(self, &result));
    TRY(check_target(self, &result, target));
    TRY(check_place(queue, target, "out"));
    if (!self->reduces.row)
        TRY(tree_cast(&self->nodes, target->dtype, &self->root));
    bool all_in_reach = true, has_elements = true;
    for (int32_t i = 0; i < arrays->count; i++) {
        TRY(check_place(queue, &arrays->arrays[i], arrays->names[i]));
        all_in_reach &= is_in_reach(queue, &arrays->arrays[i]);
        has_elements &= span_count(&arrays->arrays[i]) > 0;
    }
    if (span_count(target) == 0)
        return GSH_OK;
    const bool converts = needs_conversion(self, target->dtype);
    const bool is_direct = is_in_reach(queue, target) && !converts && !harms_input(self, target);
    const bool checks = has_elements && has_signed_exponent(self->root);
    TRY(formula_follow_users(queue, self, target,
                             capturable && all_in_reach && is_direct && !checks &&
                                 !self->reduces.row));
    for (span *array = arrays->arrays; has_elements && array < arrays->arrays + arrays->count;
         array++)
        TRY(is_in_reach(queue, array) ? span_use(array, queue) : bring_in_reach(queue, array));
    if (checks)
        TRY(check_exponents(queue, arrays, self->root));
    if (is_direct)
        return launch_to(queue, self, target);
    HELD span between = {0};
    TRY(formula_allocate(queue, converts ? &result : target, "formula scratch", &between));
    TRY(launch_to(queue, self, &between));
    return converts ? formula_apply(queue, "a", (const span *[]){&between}, 1, target)
                    : span_copy(queue, target, &between);
}

gsh_status formula_apply(stream *queue, const char *text, const span *const *inputs, int32_t count,
                         const span *target) {
    DEFAULT_FLOAT_MODES;
    FORMULA(made, NULL, inputs, count, false);
    TRY(formula_parse(&made, text));
    return formula_run(queue, &made, target, false);
}
