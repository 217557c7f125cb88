/* Running sums. */
#include "scan.h"

#include "elements.h"
#include "lines.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <kernels/covers.h>
#include <ops/operand.h>

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static scan_types types_of(const span *source, const span *target) {
    const dtype_row *type = dtype_of(source->dtype);
    if (type->kind == 'f')
        return type->size == 4 ? SCAN_FLOAT32 : SCAN_FLOAT64;
    const scan_types bytes = dtype_of(target->dtype)->size == type->size ? SCAN_8
                             : type->kind == 'i'                         ? SCAN_WIDEN_INT8
                                                                         : SCAN_WIDEN_UINT8;
    return bytes + __builtin_ctz(type->size);
}

gsh_status scan_sums(stream *queue, const span *source, int32_t kind, const span *target) {
    const scan_job job = {source->data,
                          target->data,
                          span_count(source),
                          types_of(source, target),
                          kind == GSH_SCAN_EXCLUSIVE,
                          source->dtype == GSH_BOOL};
    if (job.count == 0)
        return GSH_OK;
    HELD span scratch = {0};
    int64_t nbytes = 0;
    TRY(CALL(queue->device, scan, queue->native, &job, NULL, &nbytes));
    TRY(span_allocate(queue, GSH_UINT8, 1, &nbytes, "scan scratch", &scratch));
    return CALL(queue->device, scan, queue->native, &job, scratch.data, &nbytes);
}

static gsh_status check_types(const span *values, const span *out) {
    const char kind = dtype_of(values->dtype)->kind;
    const int32_t sum = kind == 'u'                  ? GSH_UINT64
                        : kind == 'i' || kind == 'b' ? GSH_INT64
                                                     : values->dtype;
    if (values->dtype == sum || values->dtype == GSH_BOOL)
        return span_expect_dtype(out, "out", sum);
    if (out->dtype != sum && out->dtype != values->dtype)
        return fail(GSH_TYPE_MISMATCH, "out is %s, but must be %s, or %s for sums that wrap",
                    dtype_of(out->dtype)->name, dtype_of(sum)->name, dtype_of(values->dtype)->name);
    return GSH_OK;
}

static gsh_status scan_view(stream *queue, const span *from, int32_t kind, int32_t axis,
                            const gsh_view *out) {
    HELD span to = {0};
    TRY(check_choice("GSH_SCAN_", kind, GSH_SCAN_EXCLUSIVE));
    TRY(span_resolve(out, SPAN_OUTPUT, "out", &to));
    TRY(check_types(from, &to));
    TRY(axis_expect_shape(&to, from, axis));
    HELD span source = {0};
    HELD span target = {0};
    TRY(operand_input(queue, from, "values", &source));
    const bool in_place = to.data == source.data && to.dtype == source.dtype;
    TRY(operand_output(queue, &to, "out", in_place ? NULL : &source, &target));
    if (span_count(from) == 0)
        return GSH_OK;
    const lines split = axis_split(from, axis, 1);
    const bool suits_backend = split.length == span_count(from) && from->dtype != GSH_FLOAT16 &&
                               dtype_of(from->dtype)->kind != 'c';
    TRY(suits_backend ? scan_sums(queue, &source, kind, &target)
                      : scan_along(queue, &source, split, kind, &target));
    return operand_finish(queue, &to, &target);
}

gsh_status gsh_view_scan(gsh_stream stream, const gsh_view *values, int32_t kind,
                         const gsh_view *out) {
    QUEUE(queue);
    HELD span from = {0};
    TRY(queue_open(stream, queue));
    TRY(span_resolve(values, SPAN_INPUT, "values", &from));
    TRY(elements_check_line(&from, "take running sums of"));
    return scan_view(queue, &from, kind, 0, out);
}

gsh_status gsh_view_scan_axis(gsh_stream stream, const gsh_view *values, int32_t kind, int32_t axis,
                              const gsh_view *out) {
    QUEUE(queue);
    HELD span from = {0};
    TRY(queue_open(stream, queue));
    TRY(span_resolve(values, SPAN_INPUT, "values", &from));
    TRY(axis_check(&from, "values", axis));
    return scan_view(queue, &from, kind, axis, out);
}
