/* Complex data is padded as two real planes, and each part of a complex result is one real sum. */
#include "correlate.h"

#include "boxes.h"
#include <base/error.h>
#include <base/host.h>
#include <core/copy/copy.h>
#include <float.h>
#include <math.h>

static int32_t count_parts(const span *data) {
    return dtype_of(data->dtype)->kind == 'c' ? 2 : 1;
}

/* Floats serve where they hold every value exactly. */
static int32_t padded_item_bytes(const filter_request *call, const span *input) {
    const bool is_narrow = input->dtype == GSH_FLOAT32 || dtype_of(input->dtype)->size <= 2;
    return is_narrow && (isnan(call->cval[0]) || (float)call->cval[0] == call->cval[0]) ? 4 : 8;
}

/* SciPy leaves out weights up to DBL_EPSILON, and so do we, unless they are all small. */
static double negligible_weight(const double *weights, int64_t count) {
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += fabs(weights[i]);
    return DBL_EPSILON * fmin(1, 2 * total);
}

/* Lists the taps of the real (0) or imaginary (1) part of the result, and gives their number. */
static int32_t list_taps(const filter_request *call, const boxes *plan, int32_t planes,
                         int32_t part, footprint_tap *taps) {
    const int32_t weight_parts = call->has_complex_weights ? 2 : 1;
    const double negligible = negligible_weight(call->weights, plan->cells * weight_parts);
    int32_t count = 0;
    for (int32_t plane = 0; plane < planes; plane++) {
        const int32_t weight_part = part ^ plane;
        for (int64_t cell = 0; weight_part < weight_parts && cell < plan->cells; cell++) {
            const double weight = call->weights[cell * weight_parts + weight_part];
            if (!(fabs(weight) <= negligible))
                taps[count++] = (footprint_tap){plane && weight_part ? -weight : weight,
                                                boxes_offset(plan, cell) + plane * plan->padded};
        }
    }
    return count;
}

static gsh_status upload_taps(stream *queue, const filter_request *call, const boxes *plan,
                              int32_t planes, int32_t part, span *table) {
    OWNED footprint_tap *taps = NULL;
    TRY(host_allocate(planes * plan->cells * (int64_t)sizeof *taps, &taps));
    const int64_t shape[] = {list_taps(call, plan, planes, part, taps), sizeof *taps};
    const span listed = span_dense(taps, GSH_UINT8, 2, shape);
    TRY(span_allocate(queue, GSH_UINT8, 2, shape, "filter weights", table));
    return span_copy(queue, table, &listed);
}

/* The array moved on to the part's first number, which is how the kernels take it. */
static span part_of(const span *whole, int32_t part) {
    span moved = *whole;
    moved.data += part * dtype_of(whole->dtype)->size / 2;
    return moved;
}

gsh_status correlate_run(stream *queue, const filter_request *call, const span *input,
                         const span *out) {
    const int32_t planes = count_parts(input), item = padded_item_bytes(call, input);
    boxes plan = boxes_plan(call, input, planes * item);
    HELD span padded = {0};
    HELD span real = {0};
    HELD span imaginary = {0};
    span *tables[] = {&real, &imaginary};
    for (int32_t part = 0; part < count_parts(out); part++)
        TRY(upload_taps(queue, call, &plan, planes, part, tables[part]));
    TRY(span_allocate(queue, GSH_UINT8, 2, (int64_t[]){planes, plan.padded * item},
                      "filter scratch", &padded));
    do {
        for (int32_t plane = 0; plane < planes; plane++) {
            const span source = part_of(input, plane);
            TRY(boxes_pad(
                queue, &plan, &source, padded.data + plane * plan.padded * item,
                (footprint_pad_arguments){.is_wide = item == 8, .cval = call->cval[plane]}));
        }
        for (int32_t part = 0; part < count_parts(out); part++) {
            const span target = part_of(out, part);
            footprint_sum_arguments job = {.rows = boxes_rows(&plan, &target, padded.data),
                                           .taps = (const footprint_tap *)tables[part]->data,
                                           .count = (int32_t)tables[part]->shape[0],
                                           .is_wide = item == 8};
            TRY(boxes_launch(queue, &job.rows, FOOTPRINT_GPU_LANES, footprint_sum_kernel(&job)));
        }
    } while (boxes_advance(&plan));
    return GSH_OK;
}

int64_t correlate_measure_scratch(const filter_request *call, const span *input, const span *out) {
    const int32_t planes = count_parts(input), item = padded_item_bytes(call, input);
    const boxes plan = boxes_plan(call, input, planes * item);
    return planes *
           (plan.padded * item + count_parts(out) * plan.cells * (int64_t)sizeof(footprint_tap));
}
