#include "take.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/exact.h>
#include <core/copy/copy.h>
#include <kernels/select/select.h>
#include <ops/operand.h>
#include <ops/tiling.h>

#include <inttypes.h>
#include <stdio.h>

static index_list list_of(const span *indices, int64_t length, int32_t base) {
    const dtype_row *type = dtype_of(indices->dtype);
    return (index_list){indices->data, span_count(indices), length,
                        type->size,    type->kind == 'i',   base};
}

int32_t take_find_word(const span *source, const span *target, int64_t row_bytes) {
    const uint64_t bits =
        (uintptr_t)source->data | (uintptr_t)target->data | (uint64_t)row_bytes | MAX_ITEM_BYTES;
    return (int32_t)(bits & -bits);
}

gsh_status take_rows(stream *queue, const span *source, lines split, const span *indices,
                     int32_t base, const span *target) {
    if (span_count(target) == 0)
        return GSH_OK;
    const int64_t row_bytes = split.inner * dtype_of(source->dtype)->size;
    const int32_t word = take_find_word(source, target, row_bytes);
    const take_arguments job = {.list = list_of(indices, split.length, base),
                                .source = source->data,
                                .target = target->data,
                                .count = span_bytes(target) / word,
                                .row = row_bytes / word,
                                .word_bytes = word};
    return launch_tiled(queue, job.count, take_gather_kernel(&job));
}

/* "indices[2, 0]", or with a base of 1, "indices(1, 3)". */
static phrase name_entry(const span *indices, int64_t position, int32_t base) {
    phrase out = {"the index"};
    int64_t place[GSH_MAX_NDIM];
    for (int32_t axis = indices->ndim - 1; axis >= 0; axis--) {
        place[base ? indices->ndim - 1 - axis : axis] = position % indices->shape[axis] + base;
        position /= indices->shape[axis];
    }
    size_t used = 0;
    for (int32_t i = 0; i < indices->ndim; i++)
        used += (size_t)snprintf(out.chars + used, sizeof out.chars - used, "%s%" PRId64 "%s",
                                 i > 0  ? ", "
                                 : base ? "indices("
                                        : "indices[",
                                 place[i],
                                 i < indices->ndim - 1 ? ""
                                 : base                ? ")"
                                                       : "]");
    return out;
}

static gsh_status refuse_entry(stream *queue, const span *indices, int64_t position, int64_t length,
                               int32_t base) {
    uint64_t bits = 0;
    span entry = *indices;
    entry.data += position * dtype_of(indices->dtype)->size;
    entry.ndim = 0;
    const span on_host = span_dense(&bits, indices->dtype, 0, NULL);
    TRY(span_copy(queue, &on_host, &entry));
    const gsh_number index = exact_load(indices->dtype, &bits);
    if (length == 0)
        return fail(GSH_OUT_OF_RANGE, "%s is %s, but there is nothing to take: the length is 0",
                    name_entry(indices, position, base).chars, exact_text(&index).chars);
    return fail(GSH_OUT_OF_RANGE,
                "%s is %s, which is out of range for a length of %" PRId64
                "; it must be from %" PRId64 " to %" PRId64,
                name_entry(indices, position, base).chars, exact_text(&index).chars, length,
                base ? 1 : -length, length - 1 + base);
}

static gsh_status check_entries(stream *queue, const span *indices, int64_t length, int32_t base) {
    if (span_count(indices) == 0)
        return GSH_OK;
    HELD span verdict = {0};
    uint64_t first_bad = UINT64_MAX;
    TRY(span_allocate(queue, GSH_UINT64, 0, NULL, "take scratch", &verdict));
    TRY(span_fill(queue, &verdict, &first_bad));
    const take_check_arguments job = {list_of(indices, length, base),
                                      (unsigned long long *)verdict.data};
    TRY(launch_tiled(queue, job.list.count, take_check_kernel(&job)));
    const span on_host = span_dense(&first_bad, GSH_UINT64, 0, NULL);
    TRY(span_copy(queue, &on_host, &verdict));
    return first_bad == UINT64_MAX ? GSH_OK
                                   : refuse_entry(queue, indices, (int64_t)first_bad, length, base);
}

/* An empty list has whatever type its language gives it. */
static gsh_status check_index_type(const span *indices) {
    const dtype_row *type = dtype_of(indices->dtype);
    if (type->kind == 'i' || type->kind == 'u' || span_count(indices) == 0)
        return GSH_OK;
    return fail(GSH_TYPE_MISMATCH, "the indices are %s, but must be integers%s", type->name,
                type->kind == 'b' ? "; to select by a mask, use compress" : "");
}

static gsh_status check_shape(const span *values, const span *indices, int32_t axis,
                              const span *out) {
    const int32_t before = axis == GSH_AXIS_FLAT ? 0 : axis;
    const int32_t after = axis == GSH_AXIS_FLAT ? 0 : values->ndim - 1 - axis;
    const int32_t ndim = before + indices->ndim + after;
    if (ndim > GSH_MAX_NDIM)
        return fail(GSH_SHAPE_MISMATCH, "the result would have %d axes, but may have at most %d",
                    ndim, GSH_MAX_NDIM);
    int64_t shape[GSH_MAX_NDIM];
    for (int32_t i = 0; i < ndim; i++)
        shape[i] = i < before         ? values->shape[i]
                   : i < ndim - after ? indices->shape[i - before]
                                      : values->shape[i - ndim + values->ndim];
    return span_expect_shape(out, "out", ndim, shape);
}

gsh_status gsh_view_take(gsh_stream stream, const gsh_view *values, const gsh_view *indices,
                         int32_t axis, int32_t axes, const gsh_view *out) {
    QUEUE(queue);
    HELD span from = {0};
    HELD span given = {0};
    HELD span to = {0};
    TRY(queue_open(stream, queue));
    TRY(check_choice("GSH_AXES_", axes, GSH_AXES_FORTRAN));
    TRY(span_resolve(values, SPAN_INPUT, "values", &from));
    TRY(span_resolve(indices, SPAN_INPUT, "indices", &given));
    TRY(span_resolve(out, SPAN_OUTPUT, "out", &to));
    TRY(axis_check(&from, "values", axis));
    TRY(check_index_type(&given));
    TRY(span_expect_dtype(&to, "out", from.dtype));
    TRY(check_shape(&from, &given, axis, &to));

    HELD span source = {0};
    HELD span list = {0};
    HELD span target = {0};
    const lines split = axis_split(&from, axis, 1);
    const int32_t base = axes == GSH_AXES_FORTRAN;
    TRY(operand_input(queue, &given, "indices", &list));
    TRY(check_entries(queue, &list, split.length, base));
    TRY(operand_input(queue, &from, "values", &source));
    TRY(operand_output(queue, &to, "out", spans_overlap(&to, &list) ? &list : &source, &target));
    TRY(take_rows(queue, &source, split, &list, base, &target));
    return operand_finish(queue, &to, &target);
}
