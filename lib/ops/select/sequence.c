/* arange and linspace, with each rounding where NumPy has one. */
#include "sequence.h"

#include <base/error.h>
#include <base/exact.h>
#include <base/float_modes.h>
#include <base/number.h>
#include <core/copy/copy.h>
#include <kernels/covers.h>
#include <kernels/select/sequence.h>
#include <ops/operand.h>
#include <ops/tiling.h>

#include <math.h>

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static bool is_integer(int32_t dtype) {
    return dtype_of(dtype)->kind != 'f' && dtype_of(dtype)->kind != 'c';
}

/* The real floating type in which arithmetic on `dtype` is done. */
static int32_t arithmetic_of(int32_t dtype) {
    if (dtype_of(dtype)->kind == 'f')
        return dtype;
    return dtype == GSH_COMPLEX64 ? GSH_FLOAT32 : GSH_FLOAT64;
}

static double round_to(int32_t dtype, double value) {
    char element[MAX_ITEM_BYTES];
    number_round(value, dtype, element);
    return number_load(dtype, element).real;
}

double interval_round(const interval *self, double value) {
    return round_to(arithmetic_of(self->dtype), value);
}

gsh_status interval_read(stream *queue, const span *given, const char *name, interval *out) {
    TRY(span_expect_shape(given, name, 1, &(int64_t){2}));
    TRY(span_expect_device(given, name, queue));
    _Alignas(MAX_ITEM_BYTES) char pair[2 * MAX_ITEM_BYTES];
    const span on_host = span_dense(pair, given->dtype, 1, given->shape);
    TRY(span_copy(queue, &on_host, given));
    *out = (interval){exact_load(given->dtype, pair),
                      exact_load(given->dtype, pair + on_host.strides[0]), given->dtype};
    return GSH_OK;
}

static sequence_value value_of(const gsh_number *given) {
    return (sequence_value){{given->real, given->imaginary}};
}

static gsh_status check_holds(const span *out, const gsh_number *value) {
    char element[MAX_ITEM_BYTES];
    return exact_store(value, out->dtype, element);
}

static gsh_status check_numeric(const span *out) {
    if (out->dtype == GSH_BOOL)
        return fail(GSH_TYPE_MISMATCH, "evenly spaced values cannot be bool; use integers");
    return GSH_OK;
}

static gsh_status write_reals(stream *queue, sequence_reals_arguments job, const span *out) {
    HELD span target = {0};
    TRY(operand_output(queue, out, "out", NULL, &target));
    job.target = target.data;
    job.is_complex = dtype_of(out->dtype)->kind == 'c';
    job.is_integer = is_integer(out->dtype);
    job.part_bytes = dtype_of(out->dtype)->size >> job.is_complex;
    job.count = span_count(out) << job.is_complex;
    TRY(launch_tiled(queue, job.count, sequence_reals_kernel(&job)));
    return operand_finish(queue, out, &target);
}

static gsh_status count_integers(stream *queue, const gsh_number *start, const gsh_number *step,
                                 const span *out) {
    sequence_integers_arguments job = {.count = span_count(out),
                                       .bytes = dtype_of(out->dtype)->size};
    TRY(exact_store(start, out->dtype, &job.start));
    if (job.count > 1 && (step->imaginary != 0 || !exact_get_magnitude(step, &job.step)))
        return fail(GSH_OUT_OF_RANGE, "%s cannot go in steps of %s", dtype_of(out->dtype)->name,
                    exact_text(step).chars);
    job.step = step->real < 0 ? 0 - job.step : job.step;
    HELD span target = {0};
    TRY(operand_output(queue, out, "out", NULL, &target));
    job.target = target.data;
    TRY(launch_tiled(queue, job.count, sequence_integers_kernel(&job)));
    return operand_finish(queue, out, &target);
}

/* NumPy counts float16 in float32. */
static gsh_status count_reals(stream *queue, const gsh_number *start, const gsh_number *step,
                              const span *out) {
    const gsh_number next = {.real = start->real + step->real,
                             .imaginary = start->imaginary + step->imaginary};
    TRY(check_holds(out, start));
    if (span_count(out) > 1)
        TRY(check_holds(out, &next));
    const int32_t part = arithmetic_of(out->dtype);
    const int32_t arithmetic = part == GSH_FLOAT16 ? GSH_FLOAT32 : part;
    sequence_reals_arguments job = {.given = {value_of(start), value_of(&next)},
                                    .given_at = {0, 1},
                                    .divisor = 1,
                                    .arithmetic_bytes = dtype_of(arithmetic)->size};
    for (int i = 0; i < 2; i++) {
        job.start.parts[i] = round_to(part, job.given[0].parts[i]);
        job.step.parts[i] =
            round_to(arithmetic, round_to(part, job.given[1].parts[i]) - job.start.parts[i]);
    }
    return write_reals(queue, job, out);
}

gsh_status gsh_view_arange(gsh_stream stream, const gsh_number *start, const gsh_number *step,
                           const gsh_view *out) {
    DEFAULT_FLOAT_MODES;
    REQUIRE(start);
    REQUIRE(step);
    QUEUE(queue);
    HELD span to = {0};
    TRY(queue_open(stream, queue));
    TRY(span_resolve(out, SPAN_OUTPUT, "out", &to));
    TRY(span_expect_device(&to, "out", queue));
    TRY(check_numeric(&to));
    if (span_count(&to) == 0)
        return GSH_OK;
    return (is_integer(to.dtype) ? count_integers : count_reals)(queue, start, step, &to);
}

/* NumPy divides a complex number by multiplying with the reciprocal. A step so small that it would
 * be 0 is left as a fraction. */
gsh_status sequence_between(stream *queue, const interval *ends, bool endpoint, const span *out) {
    const int64_t count = span_count(out), gaps = count - endpoint;
    const double divisor = interval_round(ends, gaps > 0 ? (double)gaps : 1);
    sequence_reals_arguments job = {.start = value_of(&ends->first),
                                    .given = {value_of(&ends->last)},
                                    .given_at = {endpoint && count > 1 ? count - 1 : -1, -1},
                                    .divisor = 1,
                                    .arithmetic_bytes = dtype_of(arithmetic_of(ends->dtype))->size};
    sequence_value whole;
    for (int i = 0; i < 2; i++) {
        whole.parts[i] = interval_round(ends, job.given[0].parts[i] - job.start.parts[i]);
        job.step.parts[i] =
            interval_round(ends, dtype_of(ends->dtype)->kind == 'c'
                                     ? whole.parts[i] * interval_round(ends, 1 / divisor)
                                     : whole.parts[i] / divisor);
    }
    if (job.step.parts[0] == 0 && job.step.parts[1] == 0) {
        job.step = whole;
        job.divisor = divisor;
    }
    return write_reals(queue, job, out);
}

static gsh_status check_end(const span *out, gsh_number end) {
    if (is_integer(out->dtype))
        end = (gsh_number){.real = floor(end.real), .imaginary = end.imaginary};
    return check_holds(out, &end);
}

gsh_status gsh_view_linspace(gsh_stream stream, const gsh_view *ends, int32_t endpoint,
                             const gsh_view *out) {
    DEFAULT_FLOAT_MODES;
    QUEUE(queue);
    HELD span given = {0};
    HELD span to = {0};
    interval between;
    TRY(queue_open(stream, queue));
    if (endpoint != 0 && endpoint != 1)
        return fail(GSH_INVALID_ARGUMENT, "endpoint is %d, but must be 0 or 1", endpoint);
    TRY(span_resolve(ends, SPAN_INPUT, "ends", &given));
    TRY(span_resolve(out, SPAN_OUTPUT, "out", &to));
    TRY(span_expect_device(&to, "out", queue));
    TRY(check_numeric(&to));
    TRY(interval_read(queue, &given, "ends", &between));
    if (span_count(&to) == 0)
        return GSH_OK;
    TRY(check_end(&to, between.first));
    /* An integer type may lack an end that is left out, as uint8 lacks 256. */
    gsh_number last = between.last;
    if (!endpoint && is_integer(to.dtype))
        last.real -= (last.real - between.first.real) / (double)span_count(&to);
    TRY(check_end(&to, last));
    return sequence_between(queue, &between, endpoint, &to);
}
