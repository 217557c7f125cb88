/* Reductions. A kernel folds the elements, of any type, into partial results of 8 bytes, so each
 * backend has only three ways of joining to supply. */
#include "elements.h"
#include "scan.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/integers.h>
#include <core/copy/copy.h>
#include <core/device/builtin.h>
#include <kernels/scan/scan.h>
#include <ops/operand.h>

/* The most threads keep 4 MiB of loads in flight, which fills a GPU's bus. */
enum { MIN_DEPTH = 8, MAX_THREADS = 1 << 17, PARTIAL_BYTES = 8 };

enum { REDUCE_DOT = GSH_REDUCE_NORM + 1 };

typedef builtin_work fold_kernel(const fold_arguments *job);

static const struct {
    const char *action;
    fold_kernel *fold, *finish;
} reductions[] = {
    [GSH_REDUCE_SUM] = {"take the sum of", fold_sum_kernel, fold_sum_finish_kernel},
    [GSH_REDUCE_MIN] = {"take the minimum of", fold_min_kernel, fold_min_finish_kernel},
    [GSH_REDUCE_MAX] = {"take the maximum of", fold_max_kernel, fold_max_finish_kernel},
    [GSH_REDUCE_NORM] = {"take the norm of", fold_norm_kernel, fold_norm_finish_kernel},
    [REDUCE_DOT] = {"take the dot product of", fold_dot_kernel, fold_dot_finish_kernel},
};

static bool is_extreme(int32_t reduction) {
    return reduction == GSH_REDUCE_MIN || reduction == GSH_REDUCE_MAX;
}

static reduce_operation operation_of(int32_t reduction, int32_t dtype) {
    if (is_extreme(reduction))
        return MAX_UINT64;
    return reduction == GSH_REDUCE_NORM || dtype_of(dtype)->kind == 'f' ? ADD_FLOAT64 : ADD_UINT64;
}

/* A core reads best in one run, and a GPU when neighbouring threads read neighbouring packs. */
static fold_arguments share_out(const stream *queue, const span *source) {
    const int64_t packs = divide_up(span_bytes(source), FOLD_PACK_BYTES);
    const int64_t wanted = divide_up(packs, MIN_DEPTH);
    const int64_t threads = wanted < MAX_THREADS ? wanted : MAX_THREADS;
    const int64_t depth = divide_up(packs, threads);
    const bool in_runs = queue->device->backend->is_host;
    return (fold_arguments){.source = source->data,
                            .count = span_count(source),
                            .dtype = source->dtype,
                            .threads = threads,
                            .depth = depth,
                            .thread_step = in_runs ? depth : 1,
                            .pack_step = in_runs ? 1 : threads,
                            .plane_step = divide_up(threads, FOLD_THREADS) * FOLD_THREADS};
}

/* `target` may overlap the inputs, since only the last kernel writes it. */
static gsh_status reduce(stream *queue, const span *source, const span *other, int32_t reduction,
                         const span *target) {
    if (span_count(source) == 0)
        return span_fill(queue, target, &(uint64_t){0});
    fold_arguments job = share_out(queue, source);
    reduce_job join = {.count = job.threads, .operation = operation_of(reduction, job.dtype)};
    const int64_t planes =
        reduction == GSH_REDUCE_NORM && job.dtype == GSH_FLOAT64 ? FOLD_NORM_PLANES : 1;
    const int64_t plane_bytes = job.plane_step * PARTIAL_BYTES;
    int64_t join_bytes = 0;
    TRY(CALL(queue->device, reduce, queue->native, &join, NULL, &join_bytes));

    /* The totals, the planes of partial results and the backend's own, each aligned. */
    HELD span scratch = {0};
    const int64_t nbytes = BACKEND_ALIGNMENT + planes * plane_bytes + join_bytes;
    TRY(span_allocate(queue, GSH_UINT8, 1, &nbytes, "reduction scratch", &scratch));
    char *partials = scratch.data + BACKEND_ALIGNMENT;
    job.other = other ? other->data : NULL;
    job.totals = scratch.data;
    job.partials = partials;
    job.result = target->data;

    const launch_shape all = {.grid = {(uint32_t)(job.plane_step / FOLD_THREADS), 1, 1},
                              .block = {FOLD_THREADS, 1, 1}};
    const launch_shape one = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
    fold_kernel *fold = job.dtype == GSH_BOOL ? fold_count_kernel : reductions[reduction].fold;
    TRY(builtin_launch(queue, &all, fold(&job)));
    for (int64_t plane = 0; plane < planes; plane++) {
        join.source = partials + plane * plane_bytes;
        join.target = scratch.data + plane * PARTIAL_BYTES;
        TRY(CALL(queue->device, reduce, queue->native, &join, partials + planes * plane_bytes,
                 &join_bytes));
    }
    return builtin_launch(queue, &one, reductions[reduction].finish(&job));
}

gsh_status reduce_elements(stream *queue, const span *source, int32_t reduction,
                           const span *target) {
    return reduce(queue, source, NULL, reduction, target);
}

gsh_status gsh_reduction_get_dtype(int32_t reduction, int32_t dtype, int32_t *result) {
    REQUIRE(result);
    TRY(check_choice("GSH_REDUCE_", reduction, GSH_REDUCE_NORM));
    TRY(dtype_check(dtype));
    if (reduction == GSH_REDUCE_SUM)
        return elements_find_sum_dtype(dtype, reductions[reduction].action, result);
    TRY(elements_check_dtype(dtype, reductions[reduction].action));
    *result = reduction == GSH_REDUCE_NORM && dtype != GSH_FLOAT32 ? GSH_FLOAT64 : dtype;
    return GSH_OK;
}

static gsh_status resolve_result(const gsh_view *out, int32_t dtype, span *result) {
    TRY(span_resolve(out, SPAN_OUTPUT, "out", result));
    if (span_count(result) != 1)
        return fail(GSH_SHAPE_MISMATCH, "out has shape %s, but must have one element",
                    text_shape(result->ndim, result->shape).chars);
    return span_expect_dtype(result, "out", dtype);
}

gsh_status gsh_view_reduce(gsh_stream stream, const gsh_view *values, int32_t reduction,
                           const gsh_view *out) {
    QUEUE(queue);
    HELD span from = {0};
    HELD span to = {0};
    int32_t dtype = 0;
    TRY(queue_open(stream, queue));
    TRY(span_resolve(values, SPAN_INPUT, "values", &from));
    TRY(gsh_reduction_get_dtype(reduction, from.dtype, &dtype));
    TRY(resolve_result(out, dtype, &to));
    if (is_extreme(reduction) && span_count(&from) == 0)
        return fail(GSH_SHAPE_MISMATCH, "cannot %s an empty array, of shape %s",
                    reductions[reduction].action, text_shape(from.ndim, from.shape).chars);
    HELD span source = {0};
    HELD span target = {0};
    TRY(operand_input(queue, &from, "values", &source));
    TRY(operand_output(queue, &to, "out", NULL, &target));
    TRY(reduce_elements(queue, &source, reduction, &target));
    return operand_finish(queue, &to, &target);
}

gsh_status gsh_view_dot(gsh_stream stream, const gsh_view *a, const gsh_view *b,
                        const gsh_view *out) {
    QUEUE(queue);
    HELD span left = {0};
    HELD span right = {0};
    HELD span to = {0};
    TRY(queue_open(stream, queue));
    TRY(span_resolve(a, SPAN_INPUT, "a", &left));
    TRY(span_resolve(b, SPAN_INPUT, "b", &right));
    TRY(elements_check_dtype(left.dtype, reductions[REDUCE_DOT].action));
    TRY(span_expect_dtype(&right, "b", left.dtype));
    TRY(span_expect_shape(&right, "b", left.ndim, left.shape));
    TRY(resolve_result(out, left.dtype, &to));
    HELD span source = {0};
    HELD span other = {0};
    HELD span target = {0};
    TRY(operand_input(queue, &left, "a", &source));
    TRY(operand_input(queue, &right, "b", &other));
    TRY(operand_output(queue, &to, "out", NULL, &target));
    TRY(reduce(queue, &source, &other, REDUCE_DOT, &target));
    return operand_finish(queue, &to, &target);
}
