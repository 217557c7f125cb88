/* Selection by a mask, into a new buffer, since only the mask tells the result's size. */
#include "take.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/integers.h>
#include <core/copy/copy.h>
#include <kernels/covers.h>
#include <kernels/select/select.h>
#include <ops/operand.h>
#include <ops/scan/scan.h>
#include <ops/tiling.h>

#include <inttypes.h>

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static uint64_t find_value_bits(const dtype_row *type) {
    if (type->kind == 'f')
        return ~((uint64_t)1 << (8 * type->size - 1));
    if (type->kind == 'c')
        return type->size == 8 ? 0x7fffffff7fffffff : INT64_MAX;
    return UINT64_MAX;
}

/* `marks` gets two rows, the bits and the ends of mask_emit_arguments, and `total` the last end. */
static gsh_status mark(stream *queue, const span *given, span *marks, int64_t *total) {
    HELD span mask = {0};
    TRY(operand_input(queue, given, "mask", &mask));
    const int64_t runs = divide_up(span_count(&mask), MASK_RUN);
    *total = 0;
    if (runs == 0)
        return GSH_OK;
    TRY(span_allocate(queue, GSH_UINT64, 2, (int64_t[]){2, runs}, "mask scratch", marks));
    uint64_t *bits = (uint64_t *)marks->data;
    const mask_mark_arguments job = {.mask = mask.data,
                                     .bits = bits,
                                     .counts = bits + runs,
                                     .count = span_count(&mask),
                                     .value_bits = find_value_bits(dtype_of(mask.dtype)),
                                     .bytes = dtype_of(mask.dtype)->size};
    TRY(launch_threads(queue, runs, mask_mark_kernel(&job)));
    const span counts = span_dense(job.counts, GSH_UINT64, 1, &runs);
    TRY(scan_sums(queue, &counts, GSH_SCAN_INCLUSIVE, &counts));
    span last = span_dense(job.counts + runs - 1, GSH_UINT64, 0, NULL);
    last.buffer = marks->buffer;
    const span on_host = span_dense(total, GSH_UINT64, 0, NULL);
    return span_copy(queue, &on_host, &last);
}

/* A core does best with a run to itself, and a GPU with a warp's 32 lanes side by side. */
static gsh_status emit(stream *queue, const span *marks, mask_emit_arguments job) {
    const bool alone = queue->device->backend->is_host;
    job.runs = marks->shape[1];
    job.bits = (const uint64_t *)marks->data;
    job.ends = job.bits + job.runs;
    job.lane_bits = alone ? 0 : 5;
    job.first_own = alone ? UINT64_MAX : (uint64_t)1 << 32 | 1;
    return launch_tiled(queue, job.runs << job.lane_bits, mask_emit_kernel(&job));
}

static gsh_status copy_marked(stream *queue, const span *values, lines split, const span *marks,
                              int64_t total, const span *target) {
    HELD span source = {0};
    HELD span positions = {0};
    TRY(operand_input(queue, values, "values", &source));
    const int64_t row_bytes = split.inner * dtype_of(source.dtype)->size;
    const int32_t word = take_find_word(&source, target, row_bytes);
    if (split.outer == 1 && word == row_bytes)
        return emit(queue, marks,
                    (mask_emit_arguments){
                        .source = source.data, .target = target->data, .word_bytes = word});
    TRY(span_allocate(queue, GSH_INT64, 1, &total, "mask scratch", &positions));
    TRY(emit(queue, marks, (mask_emit_arguments){.target = positions.data}));
    return take_rows(queue, &source, split, &positions, 0, target);
}

static gsh_status allocate_result(stream *queue, const gsh_buffer_desc *desc, span *result) {
    TRY(buffer_allocate(queue, span_bytes(result), desc, &result->buffer));
    result->data = result->buffer->data;
    return span_use(result, queue);
}

static gsh_status publish(const span *result, gsh_view *out) {
    gsh_view view = span_view(result, false);
    TRY(buffer_publish(result->buffer, &view.buffer));
    return WRITE_DESCRIPTOR(gsh_view, out, &view);
}

static gsh_status check_cover(const span *values, const span *mask, int32_t axis) {
    if (axis == GSH_AXIS_FLAT && span_count(mask) != span_count(values))
        return fail(GSH_SHAPE_MISMATCH,
                    "the mask has %" PRId64 " elements, but must have one for each of the %" PRId64
                    " values",
                    span_count(mask), span_count(values));
    if (axis != GSH_AXIS_FLAT &&
        (mask->ndim == 0 || mask->ndim > values->ndim - axis ||
         memcmp(mask->shape, values->shape + axis, (size_t)mask->ndim * sizeof(int64_t)) != 0))
        return fail(GSH_SHAPE_MISMATCH,
                    "the mask has shape %s, which does not match the axes that it covers in %s",
                    text_shape(mask->ndim, mask->shape).chars,
                    text_shape(values->ndim, values->shape).chars);
    return GSH_OK;
}

static span lay_out_result(const span *values, int32_t axis, int32_t covered, int64_t total) {
    if (axis == GSH_AXIS_FLAT)
        return span_dense(NULL, values->dtype, 1, &total);
    int64_t shape[GSH_MAX_NDIM];
    const int32_t ndim = values->ndim - covered + 1;
    for (int32_t i = 0; i < ndim; i++)
        shape[i] = i == axis ? total : values->shape[i < axis ? i : i + covered - 1];
    return span_dense(NULL, values->dtype, ndim, shape);
}

gsh_status gsh_view_compress(gsh_stream stream, const gsh_view *values, const gsh_view *mask,
                             int32_t axis, const gsh_buffer_desc *desc, gsh_view *out) {
    QUEUE(queue);
    HELD span from = {0};
    HELD span given = {0};
    gsh_buffer_desc settings;
    TRY(view_clear_output(out));
    TRY(queue_open(stream, queue));
    TRY(buffer_read_desc(desc, &settings));
    TRY(span_resolve(values, SPAN_INPUT, "values", &from));
    TRY(span_resolve(mask, SPAN_INPUT, "mask", &given));
    TRY(span_expect_device(&from, "values", queue));
    TRY(axis_check(&from, "values", axis));
    TRY(check_cover(&from, &given, axis));

    HELD span marks = {0};
    int64_t total;
    TRY(mark(queue, &given, &marks, &total));
    HELD span result = lay_out_result(&from, axis, given.ndim, total);
    TRY(allocate_result(queue, &settings, &result));
    if (span_count(&result) > 0)
        TRY(copy_marked(queue, &from, axis_split(&from, axis, given.ndim), &marks, total, &result));
    return publish(&result, out);
}

gsh_status gsh_view_find_nonzero(gsh_stream stream, const gsh_view *mask, int32_t base,
                                 const gsh_buffer_desc *desc, gsh_view *out) {
    QUEUE(queue);
    HELD span given = {0};
    gsh_buffer_desc settings;
    TRY(view_clear_output(out));
    TRY(queue_open(stream, queue));
    TRY(check_index_base(base));
    TRY(buffer_read_desc(desc, &settings));
    TRY(span_resolve(mask, SPAN_INPUT, "mask", &given));

    HELD span marks = {0};
    int64_t total;
    TRY(mark(queue, &given, &marks, &total));
    HELD span result = span_dense(NULL, GSH_INT64, 1, &total);
    TRY(allocate_result(queue, &settings, &result));
    if (total > 0)
        TRY(emit(queue, &marks, (mask_emit_arguments){.target = result.data, .base = base}));
    return publish(&result, out);
}
