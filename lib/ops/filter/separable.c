/* As in SciPy, each pass and each term of a sum is rounded to the output's type. */
#include "separable.h"
#include "gaussian.h"
#include "pass.h"

#include <base/error.h>
#include <base/host.h>
#include <ops/formula/run.h>
#include <stdio.h>

/* In place of the axis that a term differentiates along, for a filter that is no sum of terms. */
enum { NO_TERM = -1 };

static const double DIFFERENCE[] = {-1, 0, 1}, SECOND_DIFFERENCE[] = {1, -2, 1};
static const double SOBEL[] = {1, 2, 1}, PREWITT[] = {1, 1, 1};

static bool is_complex(const span *data) {
    return dtype_of(data->dtype)->kind == 'c';
}

static bool is_gaussian(int32_t kind) {
    return kind == GSH_APPLY_GAUSSIAN || kind == GSH_APPLY_GAUSSIAN_LAPLACE ||
           kind == GSH_APPLY_GAUSSIAN_GRADIENT_MAGNITUDE;
}

static bool has_terms(int32_t kind) {
    return kind == GSH_APPLY_LAPLACE || (is_gaussian(kind) && kind != GSH_APPLY_GAUSSIAN);
}

static int32_t operation_of(int32_t kind) {
    return kind == GSH_APPLY_UNIFORM   ? PASS_MEAN
           : kind == GSH_APPLY_MINIMUM ? PASS_MINIMUM
           : kind == GSH_APPLY_MAXIMUM ? PASS_MAXIMUM
                                       : PASS_WEIGH;
}

/* Gives the number of axes that get a pass. */
static int32_t list_passes(const filter_request *call, int32_t term, int32_t *axes) {
    int32_t count = 0;
    for (int32_t i = 0; i < call->count; i++) {
        const filter_axis *along = &call->along[call->axes[i]];
        if (call->kind == GSH_APPLY_LAPLACE ? call->axes[i] == term
            : is_gaussian(call->kind)       ? along->sigma > 0
                                            : filter_size(along) > 1 || call->weights)
            axes[count++] = call->axes[i];
    }
    return count;
}

/* A gradient has a term for the axes whose order is 1, if any is. */
static int32_t list_terms(const filter_request *call, int32_t *axes) {
    int32_t count = 0;
    for (int32_t i = 0; i < call->count; i++)
        if (call->along[call->axes[i]].order)
            axes[count++] = call->axes[i];
    for (int32_t i = 0; !count && i < call->count; i++)
        axes[i] = call->axes[i];
    return count ? count : call->count;
}

static gsh_status allocate_like(stream *queue, const span *like, int32_t dtype, span *made) {
    return span_allocate(queue, dtype, like->ndim, like->shape, "filter scratch", made);
}

/* As formula_apply, where the result may need to become an integer. */
static gsh_status apply_converting(stream *queue, const char *text, const span *const *inputs,
                                   int32_t count, const span *out) {
    char converted[64];
    snprintf(converted, sizeof converted, "%s(%s)", dtype_of(out->dtype)->name, text);
    return formula_apply(queue, converted, inputs, count, out);
}

static span part_of(const span *whole, int32_t part) {
    span half = *whole;
    half.dtype = whole->dtype == GSH_COMPLEX64 ? GSH_FLOAT32 : GSH_FLOAT64;
    half.data += (int64_t)part * dtype_of(half.dtype)->size;
    return half;
}

/* The sum of two passes with real weights, the second times i. */
static gsh_status run_complex_pass(stream *queue, filter_pass pass, const span *input,
                                   const span *out) {
    HELD span turned = {0};
    OWNED double *weights = NULL;
    const double *pairs = pass.weights;
    TRY(allocate_like(queue, out, out->dtype, &turned));
    TRY(host_allocate(pass.size * (int64_t)sizeof *weights, &weights));
    pass.weights = weights;
    for (int32_t part = 0; part < 2; part++) {
        for (int64_t i = 0; i < pass.size; i++)
            weights[i] = pairs[2 * i + part];
        TRY(pass_run(queue, &pass, input, part ? &turned : out));
    }
    for (int32_t part = 0; part < 2; part++) {
        const span sum = part_of(out, part), other = part_of(&turned, !part);
        TRY(formula_apply(queue, part ? "a + b" : "a - b", (const span *[]){&sum, &other}, 2,
                          &sum));
    }
    return GSH_OK;
}

static gsh_status run_pass(stream *queue, const filter_request *call, int32_t term, int32_t axis,
                           const span *input, const span *out) {
    const filter_axis *along = &call->along[axis];
    filter_pass pass = {.operation = operation_of(call->kind),
                        .axis = axis,
                        .mode = call->along[term == NO_TERM ? axis : term].mode,
                        .size = filter_size(along),
                        .before = along->before,
                        .weights = call->weights,
                        .cval = {call->cval[0], call->cval[1]},
                        .cval_magnitude = call->cval_magnitude};
    if (call->has_complex_weights)
        return run_complex_pass(queue, pass, input, out);
    OWNED double *made = NULL;
    if (is_gaussian(call->kind)) {
        const int32_t order = term == NO_TERM                            ? along->order
                              : axis != term                             ? 0
                              : call->kind == GSH_APPLY_GAUSSIAN_LAPLACE ? 2
                                                                         : 1;
        TRY(host_allocate(pass.size * (int64_t)sizeof *made, &made));
        const double *bell = call->weights;
        for (int32_t i = 0; bell && call->axes[i] != axis; i++)
            bell += filter_size(&call->along[call->axes[i]]);
        gaussian_weights(along->sigma, order, along->before, bell, made);
        pass.weights = made;
    } else if (call->kind == GSH_APPLY_LAPLACE) {
        pass.weights = SECOND_DIFFERENCE;
    } else if (call->kind == GSH_APPLY_SOBEL || call->kind == GSH_APPLY_PREWITT) {
        const double *smoothing = call->kind == GSH_APPLY_SOBEL ? SOBEL : PREWITT;
        pass.weights = axis == call->axes[0] ? DIFFERENCE : smoothing;
    }
    return pass_run(queue, &pass, input, out);
}

/* The passes write to `out` and to `spare` in turn, so that the last ends in `out`. Sums that end
 * as bools are bytes until then, as in SciPy, so that opposite slopes still cancel. */
static gsh_status run_passes(stream *queue, const filter_request *call, int32_t term,
                             const span *input, span *spare, const span *out) {
    int32_t axes[GSH_MAX_NDIM];
    const int32_t count = list_passes(call, term, axes);
    if (count == 0)
        return apply_converting(queue, "a", &input, 1, out);
    const int32_t operation = operation_of(call->kind);
    const bool in_bytes =
        out->dtype == GSH_BOOL && count > 1 && (operation == PASS_WEIGH || operation == PASS_MEAN);
    span own = *out;
    own.dtype = in_bytes ? GSH_UINT8 : out->dtype;
    if (count > 1 && !spare->buffer)
        TRY(allocate_like(queue, out, own.dtype, spare));
    for (int32_t i = 0; i < count; i++) {
        const span *target = (count + in_bytes - i) % 2 ? &own : spare;
        TRY(run_pass(queue, call, term, axes[i], input, target));
        input = target;
    }
    return in_bytes ? apply_converting(queue, "a", &input, 1, out) : GSH_OK;
}

static gsh_status run_terms(stream *queue, const filter_request *call, const span *input,
                            span *spare, const span *out) {
    /* By whether the sum so far is one bare term, and whether this is the last. */
    static const char *const SQUARES[2][2] = {{"a + b * b", "sqrt(a + b * b)"},
                                              {"a * a + b * b", "sqrt(a * a + b * b)"}};
    const bool is_magnitude = call->kind == GSH_APPLY_GAUSSIAN_GRADIENT_MAGNITUDE;
    int32_t axes[GSH_MAX_NDIM] = {0};
    const int32_t count = list_terms(call, axes);
    HELD span term = {0};
    if (count > 1)
        TRY(allocate_like(queue, out, out->dtype, &term));
    TRY(run_passes(queue, call, axes[0], input, spare, out));
    if (count == 1 && is_magnitude)
        return apply_converting(queue, "sqrt(a * a)", &out, 1, out);
    for (int32_t i = 1; i < count; i++) {
        TRY(run_passes(queue, call, axes[i], input, spare, &term));
        TRY(apply_converting(queue, is_magnitude ? SQUARES[i == 1][i == count - 1] : "a + b",
                             (const span *[]){out, &term}, 2, out));
    }
    return GSH_OK;
}

/* The complex type that real data becomes for a complex output, or 0 if it stays as it is. */
static int32_t promoted_dtype(const span *input, const span *out) {
    if (is_complex(input) || !is_complex(out))
        return 0;
    return input->dtype == GSH_FLOAT32 || dtype_of(input->dtype)->size <= 2 ? GSH_COMPLEX64
                                                                            : GSH_COMPLEX128;
}

gsh_status separable_run(stream *queue, const filter_request *call, const span *input,
                         const span *out) {
    HELD span promoted = {0};
    HELD span spare = {0};
    if (promoted_dtype(input, out)) {
        TRY(allocate_like(queue, input, promoted_dtype(input, out), &promoted));
        TRY(formula_apply(queue, "a", &input, 1, &promoted));
        input = &promoted;
    }
    return has_terms(call->kind) && call->count
               ? run_terms(queue, call, input, &spare, out)
               : run_passes(queue, call, NO_TERM, input, &spare, out);
}

int64_t separable_measure_scratch(const filter_request *call, const span *input, const span *out) {
    int32_t axes[GSH_MAX_NDIM];
    const int32_t copies = (list_passes(call, NO_TERM, axes) > 1) + call->has_complex_weights +
                           (has_terms(call->kind) && list_terms(call, axes) > 1);
    int64_t longest = 0;
    for (int32_t axis = 0; axis < call->ndim; axis++)
        if (filter_size(&call->along[axis]) > longest)
            longest = filter_size(&call->along[axis]);
    const int32_t promoted = promoted_dtype(input, out);
    return copies * span_bytes(out) + (promoted ? span_count(out) * dtype_of(promoted)->size : 0) +
           pass_measure_scratch(operation_of(call->kind) == PASS_WEIGH, longest, out);
}
