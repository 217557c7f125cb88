#include "rank.h"

#include "boxes.h"
#include <base/error.h>
#include <base/host.h>
#include <base/integers.h>
#include <base/number.h>
#include <base/text.h>
#include <core/copy/copy.h>
#include <kernels/covers.h>
#include <math.h>
#include <ops/formula/run.h>
#include <stdio.h>

typedef enum method { BISECT, SORT, SLIDE } method;

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static int32_t key_bytes(const span *input) {
    return dtype_of(input->dtype)->size == 8 ? 8 : 4;
}

static footprint_keys describe_keys(const span *input) {
    const dtype_row *type = dtype_of(input->dtype);
    const int64_t positive = INT64_MAX >> (64 - 8 * type->size);
    footprint_keys keys = {.greatest = key_bytes(input) == 8 ? INT64_MAX : INT32_MAX,
                           .item_bytes = type->size};
    if (type->kind == 'u' && type->size >= 4)
        keys.flipped = ~positive;
    if ((type->kind == 'i' || type->kind == 'f') && type->size < 4)
        keys.sign = positive + 1;
    if (type->kind == 'f') {
        keys.negative = positive;
        keys.greatest = 0;
        number_round(INFINITY, input->dtype, &keys.greatest);
    }
    return keys;
}

/* An integer type drops the fraction, and takes its nearest value for what it cannot hold. */
static gsh_status convert_cval(const filter_request *call, int32_t dtype, uint64_t *bits) {
    const dtype_row *type = dtype_of(dtype);
    const double cval = call->cval[0];
    if (type->kind == 'f') {
        number_round(cval, dtype, bits);
        return GSH_OK;
    }
    for (int32_t axis = 0; axis < call->ndim; axis++)
        if (isnan(cval) && call->along[axis].mode == GSH_EXTEND_GRID_CONSTANT)
            return fail(GSH_INVALID_ARGUMENT, "cval is NaN, which has no rank among values of %s",
                        type->name);
    const bool is_signed = type->kind == 'i';
    const uint64_t highest =
        type->kind == 'b' ? 1 : UINT64_MAX >> (64 - 8 * type->size + is_signed);
    const uint64_t most = cval >= 0 ? highest : is_signed ? highest + 1 : 0;
    const uint64_t given = call->cval_magnitude  ? call->cval_magnitude
                           : fabs(cval) < 0x1p64 ? (uint64_t)fabs(cval)
                                                 : UINT64_MAX;
    const uint64_t magnitude = given < most ? given : most;
    *bits = cval >= 0 ? magnitude : 0 - magnitude;
    return GSH_OK;
}

static int32_t first_filtered_axis(const boxes *plan) {
    return plan->ndim > 1 && plan->axes[0].size == 1;
}

static method choose_method(const filter_request *call, const boxes *plan) {
    const int64_t count = call->members, depth = plan->axes[first_filtered_axis(plan)].size;
    if (call->kind != GSH_APPLY_RANK || count > FOOTPRINT_MAX_SORTED)
        return BISECT;
    const bool has_network = depth == 3 ? count == 9 || count == 27 : depth == 5 && count == 25;
    return has_network && !call->weights && call->rank == count / 2 ? SLIDE : SORT;
}

static void list_offsets(const filter_request *call, const boxes *plan, int32_t *offsets) {
    for (int64_t cell = 0; cell < plan->cells; cell++)
        if (!call->weights || call->weights[cell] != 0)
            *offsets++ = boxes_offset(plan, cell);
}

static gsh_status upload_offsets(stream *queue, const filter_request *call, const boxes *plan,
                                 span *table) {
    OWNED int32_t *offsets = NULL;
    TRY(host_allocate(call->members * (int64_t)sizeof *offsets, &offsets));
    list_offsets(call, plan, offsets);
    const span listed = span_dense(offsets, GSH_INT32, 1, &call->members);
    TRY(span_allocate(queue, GSH_INT32, 1, &call->members, "filter footprint", table));
    return span_copy(queue, table, &listed);
}

static gsh_status launch(stream *queue, method how, footprint_rank_arguments *job) {
    const bool is_wide = job->keys.item_bytes == 8;
    footprint_rows *rows = &job->rows;
    if (how == BISECT)
        return boxes_launch(queue, rows, FOOTPRINT_GPU_LANES,
                            is_wide ? footprint_bisect_64_kernel(job)
                                    : footprint_bisect_32_kernel(job));
    if (how == SORT)
        return boxes_launch(queue, rows, 1,
                            is_wide ? footprint_sort_64_kernel(job)
                                    : footprint_sort_32_kernel(job));
    job->length = rows->extents[job->axis];
    rows->extents[job->axis] = (int32_t)divide_up(job->length, FOOTPRINT_SLIDE);
    rows->pitches[job->axis] *= FOOTPRINT_SLIDE;
    rows->strides[job->axis] *= FOOTPRINT_SLIDE;
    return boxes_launch(queue, rows, 1,
                        is_wide ? footprint_slide_64_kernel(job) : footprint_slide_32_kernel(job));
}

/* The spans have one type. */
static gsh_status select_ranks(stream *queue, const filter_request *call, const span *input,
                               const span *out) {
    boxes plan = boxes_plan(call, input, key_bytes(input));
    const method how = choose_method(call, &plan);
    footprint_rank_arguments job = {.keys = describe_keys(input),
                                    .count = (int32_t)call->members,
                                    .rank = (int32_t)call->rank,
                                    .axis = first_filtered_axis(&plan)};
    footprint_pad_arguments padding = {.keys = job.keys};
    TRY(convert_cval(call, input->dtype, &padding.cval_bits));
    HELD span table = {0};
    HELD span padded = {0};
    if (how == BISECT)
        TRY(upload_offsets(queue, call, &plan, &table));
    else
        list_offsets(call, &plan, job.listed);
    job.offsets = (const int32_t *)table.data;
    TRY(span_allocate(queue, GSH_UINT8, 1, (int64_t[]){plan.padded * key_bytes(input)},
                      "filter scratch", &padded));
    do {
        TRY(boxes_pad(queue, &plan, input, padded.data, padding));
        job.rows = boxes_rows(&plan, out, padded.data);
        TRY(launch(queue, how, &job));
    } while (boxes_advance(&plan));
    return GSH_OK;
}

gsh_status rank_run(stream *queue, const filter_request *call, const span *input, const span *out) {
    if (out->dtype == input->dtype)
        return select_ranks(queue, call, input, out);
    HELD span ranked = {0};
    TRY(span_allocate(queue, input->dtype, input->ndim, input->shape, "filter scratch", &ranked));
    TRY(select_ranks(queue, call, input, &ranked));
    char cast[32];
    snprintf(cast, sizeof cast, "%s(a)", dtype_of(out->dtype)->name);
    return formula_apply(queue, cast, (const span *[]){&ranked}, 1, out);
}

int64_t rank_measure_scratch(const filter_request *call, const span *input, const span *out) {
    return boxes_plan(call, input, key_bytes(input)).padded * key_bytes(input) +
           call->members * (int64_t)sizeof(int32_t) +
           (out->dtype == input->dtype ? 0 : span_bytes(input));
}
