/* Reductions of whole arrays, which are formulas under other names. */
#include <base/descriptor.h>
#include <base/error.h>
#include <core/device/queue.h>
#include <ops/formula/run.h>

static const char *const formulas[] = {[GSH_REDUCE_SUM] = "sum(a)",
                                       [GSH_REDUCE_MIN] = "min(a)",
                                       [GSH_REDUCE_MAX] = "max(a)",
                                       [GSH_REDUCE_NORM] = "norm(a)"};

gsh_status gsh_reduction_get_dtype(int32_t reduction, int32_t dtype, int32_t *result) {
    REQUIRE(result);
    TRY(check_choice("GSH_REDUCE_", reduction, GSH_REDUCE_NORM));
    TRY(dtype_check(dtype));
    const span line = span_dense(NULL, dtype, 1, &(int64_t){1}), *inputs[] = {&line};
    FORMULA(made, NULL, inputs, 1, false);
    TRY(formula_parse(&made, formulas[reduction]));
    *result = made.reduces.dtype;
    return GSH_OK;
}

static gsh_status resolve_result(const gsh_view *out, int32_t dtype, span *result) {
    TRY(span_resolve(out, SPAN_OUTPUT, "out", result));
    if (span_count(result) != 1)
        return fail(GSH_SHAPE_MISMATCH, "out has shape %s, but must have one element",
                    text_shape(result->ndim, result->shape).chars);
    result->ndim = 0;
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
    TRY(span_expect_device(&from, "values", queue));
    return formula_apply(queue, formulas[reduction], (const span *[]){&from}, 1, &to);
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
    TRY(span_expect_dtype(&right, "b", left.dtype));
    TRY(span_expect_shape(&right, "b", left.ndim, left.shape));
    TRY(resolve_result(out, left.dtype, &to));
    /* The product of two float32 is exact in float64. */
    const char kind = kind_of(left.dtype);
    const char *text = kind == 'f'   ? "sum(float64(a) * b)"
                       : kind == 'c' ? "sum(conj(complex128(a)) * b)"
                       : kind == 'b' ? "any(a & b)"
                                     : "sum(a * b)";
    return formula_apply(queue, text, (const span *[]){&left, &right}, 2, &to);
}
