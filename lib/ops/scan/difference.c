/* Differences of neighbouring elements. */
#include "elements.h"

#include <base/error.h>
#include <base/profile.h>
#include <core/copy/copy.h>
#include <core/device/queue.h>
#include <inttypes.h>
#include <ops/formula/run.h>

static const char ACTION[] = "take differences of";

static span part_of(const span *whole, int32_t axis, int64_t first, int64_t count) {
    span part = *whole;
    part.data += first * whole->strides[axis];
    part.shape[axis] = count;
    return part;
}

/* `source` has one more element along the axis. As in NumPy, bools give whether they differ. */
static gsh_status subtract(stream *queue, const span *source, int32_t axis, const span *target) {
    const span ahead = part_of(source, axis, 1, target->shape[axis]);
    const span behind = part_of(source, axis, 0, target->shape[axis]);
    return formula_apply(queue, source->dtype == GSH_BOOL ? "a != b" : "a - b",
                         (const span *[]){&ahead, &behind}, 2, target);
}

/* So that a host array crosses to a GPU once, and not as each operand. */
static gsh_status bring_to_device(stream *queue, span *values) {
    if (values->buffer || queue->device->backend->is_host)
        return GSH_OK;
    const span given = *values;
    TRY(span_allocate(queue, given.dtype, given.ndim, given.shape, "operand scratch", values));
    return span_copy(queue, values, &given);
}

/* Each pass but the last writes to one of two scratch arrays in turn. */
static gsh_status run_passes(stream *queue, const span *values, int32_t axis, int64_t passes,
                             const span *target) {
    HELD span odd = {0};
    HELD span even = {0};
    span source = *values;
    for (int64_t pass = 1; pass < passes; pass++) {
        span *scratch = pass % 2 ? &odd : &even;
        if (!scratch->buffer)
            TRY(span_allocate(queue, source.dtype, source.ndim, source.shape, "diff scratch",
                              scratch));
        const span shorter = part_of(scratch, axis, 0, source.shape[axis] - 1);
        TRY(subtract(queue, &source, axis, &shorter));
        source = shorter;
    }
    return subtract(queue, &source, axis, target);
}

static gsh_status resolve_out(const stream *queue, const span *values, int32_t axis, int64_t lost,
                              const gsh_view *out, span *target) {
    const int64_t count = values->shape[axis];
    const span shorter = part_of(values, axis, 0, count > lost ? count - lost : 0);
    TRY(span_resolve(out, SPAN_OUTPUT, "out", target));
    TRY(span_expect_dtype(target, "out", values->dtype));
    TRY(span_expect_shape(target, "out", shorter.ndim, shorter.shape));
    TRY(span_expect_device(values, "values", queue));
    return span_expect_device(target, "out", queue);
}

static gsh_status differ(gsh_stream stream, const gsh_view *values, int64_t order,
                         const int32_t *axis, const gsh_view *out) {
    if (order < 0)
        return fail(GSH_INVALID_ARGUMENT,
                    "the order of a difference is %" PRId64 "; it must not be negative", order);
    QUEUE(queue);
    HELD span from = {0};
    HELD span to = {0};
    TRY(queue_open(stream, queue));
    TRY(span_resolve(values, SPAN_INPUT, "values", &from));
    const int32_t along = axis ? *axis : 0;
    if (!axis)
        TRY(elements_check_line(&from, ACTION));
    if (along < 0 || along >= from.ndim)
        return fail(GSH_OUT_OF_RANGE, "there is no axis %s in the shape %s",
                    text_axis(from.ndim, along).chars, text_shape(from.ndim, from.shape).chars);
    TRY(resolve_out(queue, &from, along, order, out, &to));
    if (order == 0 || span_count(&to) == 0)
        return span_copy(queue, &to, &from);
    TRY(bring_to_device(queue, &from));
    return run_passes(queue, &from, along, order, &to);
}

gsh_status gsh_view_diff(gsh_stream stream, const gsh_view *values, int64_t order,
                         const gsh_view *out) {
    PROFILED_CALL;
    return differ(stream, values, order, NULL, out);
}

gsh_status gsh_view_diff_axis(gsh_stream stream, const gsh_view *values, int64_t order,
                              int32_t axis, const gsh_view *out) {
    PROFILED_CALL;
    return differ(stream, values, order, &axis, out);
}

gsh_status gsh_view_diff_adjacent(gsh_stream stream, const gsh_view *values, const gsh_view *out) {
    QUEUE(queue);
    HELD span from = {0};
    HELD span to = {0};
    TRY(queue_open(stream, queue));
    TRY(span_resolve(values, SPAN_INPUT, "values", &from));
    TRY(elements_check_line(&from, ACTION));
    TRY(resolve_out(queue, &from, 0, 0, out, &to));
    if (from.shape[0] <= 1)
        return span_copy(queue, &to, &from);
    TRY(bring_to_device(queue, &from));
    /* Whichever part is written first must not change what the other reads. */
    HELD span between = {0};
    if (spans_overlap(&from, &to) || !span_is_plain(&to) || (!to.buffer && span_gpu(&from)))
        TRY(span_allocate(queue, to.dtype, 1, to.shape, "diff scratch", &between));
    const span *target = between.buffer ? &between : &to;
    const span first = part_of(target, 0, 0, 1), given = part_of(&from, 0, 0, 1);
    const span rest = part_of(target, 0, 1, to.shape[0] - 1);
    TRY(subtract(queue, &from, 0, &rest));
    TRY(span_copy(queue, &first, &given));
    return between.buffer ? span_copy(queue, &to, &between) : GSH_OK;
}
