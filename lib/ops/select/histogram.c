/* The public histograms: check the views, and find the edges on the host. */
#include "bins.h"

#include <base/error.h>
#include <base/exact.h>
#include <base/float_modes.h>
#include <core/copy/copy.h>
#include <ops/operand.h>

#include <inttypes.h>
#include <math.h>

/* The sign of b - a. NaN is below everything. */
static int find_rise(gsh_number a, gsh_number b) {
    if (a.real == b.real)
        return (b.rest > a.rest) - (b.rest < a.rest);
    return b.real > a.real ? 1 : -1;
}

static gsh_status check_real(const span *self, const char *name) {
    if (dtype_of(self->dtype)->kind == 'c')
        return fail(
            GSH_TYPE_MISMATCH,
            "a histogram's %s cannot be %s, which has no order; use real parts or magnitudes", name,
            dtype_of(self->dtype)->name);
    return GSH_OK;
}

static gsh_status check_views(const stream *queue, const span *values, const span *edges,
                              const span *counts) {
    TRY(check_real(values, "values"));
    TRY(check_real(edges, "edges"));
    if (edges->ndim != 1 || edges->shape[0] < 2)
        return fail(GSH_SHAPE_MISMATCH,
                    "the edges have shape %s, but must have one axis and at least 2 elements",
                    text_shape(edges->ndim, edges->shape).chars);
    const int64_t bins = edges->shape[0] - 1;
    if (bins > GSH_HISTOGRAM_MAX_BINS)
        return fail(GSH_OUT_OF_RANGE, "a histogram has at most %d bins, not %" PRId64,
                    GSH_HISTOGRAM_MAX_BINS, bins);
    TRY(span_expect_device(edges, "edges", queue));
    TRY(span_expect_dtype(counts, "counts", GSH_INT64));
    return span_expect_shape(counts, "counts", 1, &bins);
}

static gsh_status count_into(stream *queue, const span *source, const span *edges,
                             const interval *limits, const span *counts) {
    HELD span target = {0};
    TRY(operand_output(queue, counts, "counts", source, &target));
    TRY(bins_count(queue, source, edges, limits, &target));
    return operand_finish(queue, counts, &target);
}

static gsh_status check_ends(const interval *ends, bool is_given) {
    const phrase first = exact_text(&ends->first), last = exact_text(&ends->last);
    if (!isfinite(ends->first.real) || !isfinite(ends->last.real))
        return fail(GSH_OUT_OF_RANGE, "%s from %s to %s, which is not finite%s",
                    is_given ? "the range is" : "the values range", first.chars, last.chars,
                    is_given ? "" : "; give a range, and those outside it are left out");
    if (find_rise(ends->first, ends->last) < 0)
        return fail(GSH_OUT_OF_RANGE, "the range is from %s to %s, but its lower end comes first",
                    first.chars, last.chars);
    return GSH_OK;
}

static gsh_status space_edges(interval ends, const span *edges) {
    if (find_rise(ends.first, ends.last) == 0) {
        ends.first = (gsh_number){.real = interval_round(&ends, ends.first.real - 0.5)};
        ends.last = (gsh_number){.real = interval_round(&ends, ends.last.real + 0.5)};
    }
    QUEUE(on_cpu);
    queue_open_default(device_at(0), on_cpu);
    TRY(sequence_between(on_cpu, &ends, true, edges));
    const int64_t bins = span_count(edges) - 1;
    for (int64_t i = 0; i < bins; i++) {
        const double width = bins_get_edge(edges, i + 1).real - bins_get_edge(edges, i).real;
        if (!(width > 0) || !isfinite(width))
            return fail(GSH_OUT_OF_RANGE,
                        "%s cannot hold the edges of %" PRId64
                        " bins from %s to %s; use fewer bins, another range or a wider type",
                        dtype_of(edges->dtype)->name, bins, exact_text(&ends.first).chars,
                        exact_text(&ends.last).chars);
    }
    return GSH_OK;
}

gsh_status gsh_view_histogram(gsh_stream stream, const gsh_view *values, const gsh_view *range,
                              const gsh_view *edges, const gsh_view *counts) {
    DEFAULT_FLOAT_MODES;
    QUEUE(queue);
    HELD span from = {0};
    HELD span given = {0};
    HELD span out_edges = {0};
    HELD span out_counts = {0};
    TRY(queue_open(stream, queue));
    TRY(span_resolve(values, SPAN_INPUT, "values", &from));
    TRY(span_resolve(edges, SPAN_OUTPUT, "edges", &out_edges));
    TRY(span_resolve(counts, SPAN_OUTPUT, "counts", &out_counts));
    TRY(check_views(queue, &from, &out_edges, &out_counts));
    if (dtype_of(out_edges.dtype)->kind != 'f')
        return fail(GSH_TYPE_MISMATCH, "edges is %s, but must have a real floating type",
                    dtype_of(out_edges.dtype)->name);
    if (spans_overlap(&out_edges, &out_counts))
        return fail(GSH_INVALID_ARGUMENT, "edges and counts overlap; give each memory of its own");
    if (range) {
        TRY(span_resolve(range, SPAN_INPUT, "range", &given));
        TRY(check_real(&given, "range"));
    }

    HELD span source = {0};
    OWNED char *memory = NULL;
    interval ends = {.last = {.real = 1}, .dtype = GSH_FLOAT64};
    TRY(operand_input(queue, &from, "values", &source));
    if (range)
        TRY(interval_read(queue, &given, "range", &ends));
    else if (span_count(&source) > 0)
        TRY(bins_find_extremes(queue, &source, &ends));
    TRY(check_ends(&ends, range != NULL));
    TRY(host_allocate(span_bytes(&out_edges), &memory));
    const span on_host = span_dense(memory, out_edges.dtype, 1, out_edges.shape);
    TRY(space_edges(ends, &on_host));
    /* Integers are compared with a range of integers exactly, though the edges may round it. */
    const bool is_exact = dtype_of(from.dtype)->kind != 'f' && dtype_of(ends.dtype)->kind != 'f' &&
                          find_rise(ends.first, ends.last) > 0;
    /* Staged first, so that the host need not wait for the counting. */
    HELD span staged = {0};
    TRY(operand_input(queue, &on_host, "edges", &staged));
    TRY(count_into(queue, &source, &on_host, is_exact ? &ends : NULL, &out_counts));
    return span_copy(queue, &out_edges, out_edges.buffer ? &staged : &on_host);
}

gsh_status gsh_view_histogram_between(gsh_stream stream, const gsh_view *values,
                                      const gsh_view *edges, const gsh_view *counts) {
    DEFAULT_FLOAT_MODES;
    QUEUE(queue);
    HELD span from = {0};
    HELD span given = {0};
    HELD span out_counts = {0};
    TRY(queue_open(stream, queue));
    TRY(span_resolve(values, SPAN_INPUT, "values", &from));
    TRY(span_resolve(edges, SPAN_INPUT, "edges", &given));
    TRY(span_resolve(counts, SPAN_OUTPUT, "counts", &out_counts));
    TRY(check_views(queue, &from, &given, &out_counts));

    HELD span source = {0};
    OWNED char *memory = NULL;
    TRY(host_allocate(span_bytes(&given), &memory));
    const span on_host = span_dense(memory, given.dtype, 1, given.shape);
    TRY(span_copy(queue, &on_host, &given));
    for (int64_t i = 1; i < given.shape[0]; i++) {
        const gsh_number before = bins_get_edge(&on_host, i - 1), edge = bins_get_edge(&on_host, i);
        if (find_rise(before, edge) < 0)
            return fail(GSH_OUT_OF_RANGE, "edges must never fall or be NaN, but %s follows %s",
                        exact_text(&edge).chars, exact_text(&before).chars);
    }
    TRY(operand_input(queue, &from, "values", &source));
    return count_into(queue, &source, &on_host, NULL, &out_counts);
}
