/* Differences of neighbouring elements. */
#include "elements.h"

#include <base/error.h>
#include <base/integers.h>
#include <core/copy/copy.h>
#include <core/device/builtin.h>
#include <inttypes.h>
#include <kernels/covers.h>
#include <kernels/scan/scan.h>
#include <ops/operand.h>

static const char ACTION[] = "take differences of";

typedef builtin_work difference_kernel(const difference_arguments *job);

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static gsh_status subtract(stream *queue, int32_t dtype, const difference_arguments *job) {
    static difference_kernel *const integers[] = {difference_8_kernel, difference_16_kernel,
                                                  difference_32_kernel, difference_64_kernel};
    const int32_t size = dtype_of(dtype)->size;
    difference_kernel *kernel = dtype == GSH_FLOAT32   ? difference_float32_kernel
                                : dtype == GSH_FLOAT64 ? difference_float64_kernel
                                                       : integers[__builtin_ctz(size)];
    /* The most blocks that a grid can have cover 16 TiB. */
    const int64_t tile = DIFFERENCE_THREADS * DIFFERENCE_PACKS * DIFFERENCE_PACK_BYTES / size;
    const launch_shape shape = {.grid = {(uint32_t)divide_up(job->count, tile), 1, 1},
                                .block = {DIFFERENCE_THREADS, 1, 1}};
    return builtin_launch(queue, &shape, kernel(job));
}

/* Each pass but the last writes to one of two scratch arrays in turn. */
static gsh_status run_passes(stream *queue, const span *source, int64_t passes, bool keeps_first,
                             const span *target) {
    HELD span odd = {0};
    HELD span even = {0};
    if (passes > 1)
        TRY(span_allocate(queue, source->dtype, 1, source->shape, "diff scratch", &odd));
    if (passes > 2)
        TRY(span_allocate(queue, source->dtype, 1, source->shape, "diff scratch", &even));
    difference_arguments job = {.source = source->data, .keeps_first = keeps_first};
    for (int64_t pass = 1; pass <= passes; pass++) {
        job.target = pass == passes ? target->data : pass % 2 ? odd.data : even.data;
        job.count = target->shape[0] + passes - pass;
        TRY(subtract(queue, source->dtype, &job));
        job.source = job.target;
    }
    return GSH_OK;
}

static gsh_status differ(gsh_stream stream, const gsh_view *values, int64_t order, bool keeps_first,
                         const gsh_view *out) {
    QUEUE(queue);
    HELD span from = {0};
    HELD span to = {0};
    TRY(queue_open(stream, queue));
    TRY(span_resolve(values, SPAN_INPUT, "values", &from));
    TRY(span_resolve(out, SPAN_OUTPUT, "out", &to));
    TRY(elements_check_line(&from, ACTION));
    TRY(elements_check_dtype(from.dtype, ACTION));
    const int64_t lost = keeps_first ? 0 : order;
    const int64_t count = from.shape[0] > lost ? from.shape[0] - lost : 0;
    TRY(span_expect_dtype(&to, "out", from.dtype));
    TRY(span_expect_shape(&to, "out", 1, &count));
    TRY(span_expect_device(&from, "values", queue));
    TRY(span_expect_device(&to, "out", queue));
    if (count == 0)
        return GSH_OK;
    if (order == 0)
        return span_copy(queue, &to, &from);
    HELD span source = {0};
    HELD span target = {0};
    TRY(operand_input(queue, &from, "values", &source));
    /* With several passes, the first is done with the source before the last writes. */
    TRY(operand_output(queue, &to, "out", order == 1 ? &source : NULL, &target));
    TRY(run_passes(queue, &source, order, keeps_first, &target));
    return operand_finish(queue, &to, &target);
}

gsh_status gsh_view_diff(gsh_stream stream, const gsh_view *values, int64_t order,
                         const gsh_view *out) {
    if (order < 0)
        return fail(GSH_INVALID_ARGUMENT,
                    "the order of a difference is %" PRId64 "; it must not be negative", order);
    return differ(stream, values, order, false, out);
}

gsh_status gsh_view_diff_adjacent(gsh_stream stream, const gsh_view *values, const gsh_view *out) {
    return differ(stream, values, 1, true, out);
}
