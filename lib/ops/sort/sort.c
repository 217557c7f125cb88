/* The public sorts: check the views, and make plain spans of them. */
#include "keys.h"
#include "plain.h"

#include <base/error.h>
#include <ops/axis.h>
#include <ops/operand.h>
#include <stdlib.h>

/* Gives the plain span to be written for `given`, whose input is plain as `from`. `other` is the
 * call's other plain input, or null. A `direct` sort can write over its own input. */
static gsh_status choose_target(stream *queue, column given, const char *name, const span *from,
                                const span *other, bool direct, span *to) {
    TRY(span_expect_device(given.to, name, queue));
    if (direct && from->buffer != given.from->buffer) {
        /* The input is a copy already, so one more would only take memory. */
        *to = *from;
        object_hold(to->buffer);
        return GSH_OK;
    }
    if (other && spans_overlap(given.to, other))
        return operand_output(queue, given.to, name, other, to);
    const bool in_place = direct && given.to->data == from->data;
    return operand_output(queue, given.to, name, in_place ? NULL : from, to);
}

/* The same elements with `axis` last, where the sorts want it. It borrows the span's buffer. */
static span turn(const span *self, int32_t axis) {
    span turned = *self;
    for (int32_t i = axis; axis != GSH_AXIS_FLAT && i < self->ndim; i++) {
        const int32_t from = i + 1 < self->ndim ? i + 1 : axis;
        turned.shape[i] = self->shape[from];
        turned.strides[i] = self->strides[from];
    }
    return turned;
}

/* Writes the sorted keys, or else, unless `base` is null, their indices. */
static gsh_status sort_along(stream *queue, const span *given, int32_t order, const int32_t *base,
                             int32_t axis, const gsh_view *out) {
    HELD span result = {0};
    HELD span from = {0};
    HELD span to = {0};
    if (base)
        TRY(check_index_base(*base));
    TRY(axis_check(given, "keys", axis));
    TRY(span_resolve(out, SPAN_OUTPUT, "out", &result));
    TRY(span_expect_dtype(&result, "out", base ? GSH_INT64 : given->dtype));
    TRY(axis_expect_shape(&result, given, axis));
    const span keys = turn(given, axis), sorted = turn(&result, axis);
    TRY(operand_input(queue, &keys, "keys", &from));
    buffer *held = from.buffer;
    from = span_dense(from.data, from.dtype, sorted.ndim, sorted.shape);
    from.buffer = held;
    if (base) {
        TRY(operand_output(queue, &sorted, "out", &from, &to));
        TRY(plain_argsort(queue, &from, order, *base, &to));
    } else {
        TRY(choose_target(queue, (column){&keys, &sorted}, "out", &from, NULL, true, &to));
        TRY(plain_sort(queue, (column){&from, &to}, (column){0}, order));
    }
    return operand_finish(queue, &sorted, &to);
}

gsh_status gsh_view_sort(gsh_stream stream, const gsh_view *keys, int32_t order,
                         const gsh_view *out) {
    QUEUE(queue);
    HELD span given = {0};
    TRY(queue_open(stream, queue));
    TRY(keys_resolve(keys, order, &given));
    return sort_along(queue, &given, order, NULL, 0, out);
}

gsh_status gsh_view_argsort(gsh_stream stream, const gsh_view *keys, int32_t order, int32_t base,
                            const gsh_view *out) {
    QUEUE(queue);
    HELD span given = {0};
    TRY(queue_open(stream, queue));
    TRY(keys_resolve(keys, order, &given));
    return sort_along(queue, &given, order, &base, 0, out);
}

gsh_status gsh_view_sort_axis(gsh_stream stream, const gsh_view *keys, int32_t order, int32_t axis,
                              const gsh_view *out) {
    QUEUE(queue);
    HELD span given = {0};
    TRY(queue_open(stream, queue));
    TRY(keys_resolve_any(keys, order, &given));
    return sort_along(queue, &given, order, NULL, axis, out);
}

gsh_status gsh_view_argsort_axis(gsh_stream stream, const gsh_view *keys, int32_t order,
                                 int32_t base, int32_t axis, const gsh_view *out) {
    QUEUE(queue);
    HELD span given = {0};
    TRY(queue_open(stream, queue));
    TRY(keys_resolve_any(keys, order, &given));
    return sort_along(queue, &given, order, &base, axis, out);
}

/* Elements of both lie a multiple of the strides' common divisor from their first. So they can meet
 * only if their first ones do, modulo that. */
static bool may_share_bytes(const span *a, const span *b) {
    if (!spans_overlap(a, b))
        return false;
    if (span_count(a) == 1)
        return true;
    int64_t period = llabs(a->strides[0]);
    for (int64_t rest = llabs(b->strides[0]); rest != 0;) {
        const int64_t remainder = period % rest;
        period = rest;
        rest = remainder;
    }
    const int64_t apart = (int64_t)((uintptr_t)b->data - (uintptr_t)a->data);
    const int64_t gap = (apart % period + period) % period;
    return gap < dtype_of(a->dtype)->size || period - gap < dtype_of(b->dtype)->size;
}

static gsh_status sort_pairs(stream *queue, column keys, column values, int32_t order) {
    HELD span from_keys = {0};
    HELD span from_values = {0};
    HELD span to_keys = {0};
    HELD span to_values = {0};
    const bool direct = plain_sort_is_direct(keys.from, values.from);
    TRY(operand_input(queue, keys.from, "keys", &from_keys));
    TRY(operand_input(queue, values.from, "values", &from_values));
    TRY(choose_target(queue, keys, "out_keys", &from_keys, &from_values, direct, &to_keys));
    TRY(choose_target(queue, values, "out_values", &from_values, &from_keys, direct, &to_values));
    TRY(plain_sort(queue, (column){&from_keys, &to_keys}, (column){&from_values, &to_values},
                   order));
    TRY(operand_finish(queue, keys.to, &to_keys));
    return operand_finish(queue, values.to, &to_values);
}

gsh_status gsh_view_sort_by_key(gsh_stream stream, const gsh_view *keys, const gsh_view *values,
                                int32_t order, const gsh_view *out_keys,
                                const gsh_view *out_values) {
    QUEUE(queue);
    HELD span given_keys = {0};
    HELD span given_values = {0};
    HELD span sorted_keys = {0};
    HELD span sorted_values = {0};
    TRY(queue_open(stream, queue));
    TRY(keys_resolve(keys, order, &given_keys));
    TRY(span_resolve(values, SPAN_INPUT, "values", &given_values));
    TRY(span_expect_shape(&given_values, "values", 1, given_keys.shape));
    TRY(result_resolve(out_keys, "out_keys", given_keys.dtype, &given_keys, &sorted_keys));
    TRY(result_resolve(out_values, "out_values", given_values.dtype, &given_keys, &sorted_values));
    if (may_share_bytes(&sorted_keys, &sorted_values))
        return fail(GSH_INVALID_ARGUMENT,
                    "out_keys and out_values overlap; give each memory of its own");
    return sort_pairs(queue, (column){&given_keys, &sorted_keys},
                      (column){&given_values, &sorted_values}, order);
}
