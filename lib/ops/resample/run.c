/* Chooses how a call is done, and orders its steps. */
#include "spline.h"

#include <base/error.h>
#include <base/integers.h>
#include <ops/operand.h>

typedef enum method {
    GENERAL,  /* general.c */
    QUICK,    /* interpolate.c, for each index of the spared axes, which are moved to the front */
    DIAGONAL, /* diagonal.c */
    COEFFICIENTS
} method;

/* The outputs that repay a launch of their own. */
enum { LEAST_SLICE = 1 << 15 };

/* Data of this many elements is done in groups of slices, which share their scratch. */
enum { LEAST_GROUPED = 1 << 19, GROUPS = 8 };

static uint32_t all_axes(const span *data) {
    return (1U << data->ndim) - 1;
}

/* The output's axis that is just the input's `row`, or -1. Both count from the same end. */
static int32_t column_of(const resampling *call, int32_t row) {
    const int32_t m = call->input.ndim, n = call->out.ndim;
    const int32_t column = row < n && call->matrix[row][row] == 1 ? row : row + n - m;
    if (call->points.ndim || column < 0 || call->out.shape[column] != call->input.shape[row] ||
        call->lead[column] + call->offset[row] != 0)
        return -1;
    for (int32_t i = 0; i < GSH_MAX_NDIM; i++)
        if (call->matrix[row][i] != (i == column) || call->matrix[i][column] != (i == row))
            return -1;
    return column;
}

static uint32_t find_spared(const resampling *call) {
    /* A spline passes through its samples, but not through its coefficients. */
    const bool keeps_samples = call->order < 2 || (call->prefilters && !call->gives_coefficients);
    uint32_t spared = call->spared;
    for (int32_t row = 0; row < call->input.ndim && keeps_samples; row++)
        spared |= (uint32_t)(column_of(call, row) >= 0) << row;
    return spared;
}

static bool is_diagonal(const resampling *call) {
    bool holds = call->points.ndim == 0 && call->input.ndim == call->out.ndim;
    for (int32_t row = 0; row < call->input.ndim; row++)
        for (int32_t column = 0; column < call->input.ndim; column++)
            holds &= row == column || call->matrix[row][column] == 0;
    return holds;
}

/* Whether a zoom's positions are rounded. The general kernel rounds them as SciPy does. */
static bool rounds_ties(const resampling *call) {
    bool rounds = false;
    for (int32_t axis = 0; axis < call->input.ndim; axis++)
        rounds |= (float)call->matrix[axis][axis] != call->matrix[axis][axis];
    return rounds && call->order == 0 && is_diagonal(call);
}

static int64_t count_slices(const resampling *call) {
    int64_t slices = 1;
    for (int32_t axis = 0; axis < call->input.ndim; axis++)
        slices *= is_spared(call, axis) ? call->input.shape[axis] : 1;
    return slices;
}

static bool can_be_quick(const resampling *call) {
    const int32_t spared = __builtin_popcount(call->spared), rows = call->input.ndim - spared;
    const int32_t columns = call->points.ndim ? 1 : call->out.ndim - spared;
    const int64_t slices = count_slices(call);
    bool is_paired = true;
    for (int32_t row = 0; row < call->input.ndim; row++)
        is_paired &= !is_spared(call, row) || column_of(call, row) >= 0;
    return (call->order <= 1 || call->order == 3) && rows >= 2 && rows <= SPLINE_MAX_NDIM &&
           columns >= 1 && columns <= SPLINE_MAX_NDIM && is_paired && !rounds_ties(call) &&
           (slices == 1 || span_count(&call->out) / slices >= LEAST_SLICE);
}

/* Below order 2 a spared axis only has weights of 0, so one launch can take it along. The last
 * index is then slow at order 1, which matters if there are few. */
static bool spares_in_vain(const resampling *call) {
    enum { MANY = 16 };
    return call->order < 2 && call->input.ndim <= SPLINE_MAX_NDIM &&
           call->out.ndim <= SPLINE_MAX_NDIM && (call->order == 0 || count_slices(call) >= MANY);
}

static void move_axis(span *to, int32_t axis, const span *from, int32_t old) {
    to->shape[axis] = from->shape[old];
    to->strides[axis] = from->strides[old];
}

static void move_spared_to_front(resampling *call) {
    const resampling old = *call;
    int32_t rows[GSH_MAX_NDIM] = {0}, columns[GSH_MAX_NDIM] = {0}, count = 0;
    uint32_t taken = 0;
    for (int32_t row = 0; row < old.input.ndim; row++)
        if (is_spared(&old, row)) {
            rows[count] = row;
            columns[count] = column_of(&old, row);
            taken |= 1U << columns[count++];
        }
    for (int32_t axis = 0, row = count, column = count; axis < GSH_MAX_NDIM; axis++) {
        if (!is_spared(&old, axis))
            rows[row++] = axis;
        if (!(taken >> axis & 1))
            columns[column++] = axis;
    }
    for (int32_t axis = 0; axis < GSH_MAX_NDIM; axis++) {
        move_axis(&call->input, axis, &old.input, rows[axis]);
        move_axis(&call->out, axis, &old.out, columns[axis]);
        call->offset[axis] = old.offset[rows[axis]];
        call->lead[axis] = old.lead[columns[axis]];
        for (int32_t column = 0; column < GSH_MAX_NDIM; column++)
            call->matrix[axis][column] = old.matrix[rows[axis]][columns[column]];
    }
    call->spared = (1U << count) - 1;
}

/* Also rewrites the call as its method wants it. */
static method choose_method(resampling *call) {
    /* In the constant mode with order 0, every position is outside an empty input. */
    const bool is_empty = span_count(&call->input) == 0;
    call->mode = is_empty ? GSH_EXTEND_CONSTANT : call->mode;
    call->spared = find_spared(call);
    if (is_empty || call->spared == all_axes(&call->input)) {
        call->order = 0;
        call->prefilters = false;
    } else if (call->gives_coefficients) {
        return COEFFICIENTS;
    }
    if (is_empty || call->spared == all_axes(&call->input) || spares_in_vain(call)) {
        resampling whole = *call;
        whole.spared = 0;
        if (call->order == 0 || can_be_quick(&whole))
            *call = whole;
    }
    /* A pass shares its weights among the lines, so it needs several. */
    const bool goes_by_axis = call->order > 0 && call->input.ndim > 1 && is_diagonal(call);
    if (is_empty || !can_be_quick(call) || (goes_by_axis && call->order > 1))
        return goes_by_axis ? DIAGONAL : GENERAL;
    move_spared_to_front(call);
    return QUICK;
}

static gsh_status run_slices(stream *queue, const resampling *call, int32_t part,
                             const spline_grid *grid) {
    const int32_t skipped = __builtin_popcount(call->spared);
    resampling slice = *call;
    spline_grid plane = *grid;
    slice.spared = 0;
    slice.input.ndim -= skipped;
    slice.out.ndim -= skipped;
    memset(slice.matrix, 0, sizeof slice.matrix);
    memset(slice.lead, 0, sizeof slice.lead);
    for (int32_t axis = 0, old = skipped; old < GSH_MAX_NDIM; axis++, old++) {
        move_axis(&slice.input, axis, &call->input, old);
        move_axis(&slice.out, axis, &call->out, old);
        plane.extent[axis] = grid->extent[old];
        plane.stride[axis] = grid->stride[old];
        slice.offset[axis] = call->offset[old];
        for (int32_t column = skipped; column < GSH_MAX_NDIM; column++) {
            slice.matrix[axis][column - skipped] = call->matrix[old][column];
            slice.offset[axis] += call->matrix[old][column] * call->lead[column];
        }
    }
    const int64_t step = skipped ? grid->stride[skipped - 1] * dtype_of(grid->dtype)->size : 0;
    for (int64_t left = count_slices(call); left > 0; left--) {
        TRY(interpolate_run(queue, &slice, part, &plane));
        plane.data = (const char *)plane.data + step;
        slice.input.data += span_bytes(&slice.input);
        slice.out.data += span_bytes(&slice.out);
    }
    return GSH_OK;
}

/* What the method reads, and where in the scratch the prefilter's share ends. */
typedef struct layout {
    spline_grid grid;
    int64_t filtered, bytes;
} layout;

static layout lay_out(const resampling *call, method how) {
    layout plan = {.grid = samples_of(call, 0)};
    if (call->prefilters) {
        plan.grid = prefilter_layout(call, how != QUICK);
        plan.filtered = divide_up(prefilter_bytes(&plan.grid), 256) * 256;
    }
    const bool can_fit = plan.filtered < INT64_C(1) << 60;
    plan.bytes =
        plan.filtered + (how == DIAGONAL && can_fit ? diagonal_bytes(call, &plan.grid) : 0);
    return plan;
}

static gsh_status run_parts(stream *queue, const resampling *call, method how) {
    const layout plan = lay_out(call, how);
    HELD span scratch = {0};
    if (plan.bytes)
        TRY(span_allocate(queue, GSH_UINT8, 1, &plan.bytes, "spline coefficients", &scratch));
    for (int32_t part = 0; part < count_parts(call->input.dtype); part++) {
        const spline_grid samples = samples_of(call, part);
        spline_grid grid = call->prefilters ? plan.grid : samples;
        if (call->prefilters)
            TRY(prefilter_run(queue, call, part, &scratch, &grid));
        switch (how) {
        case GENERAL:
            TRY(general_run(queue, call, part, &grid));
            break;
        case QUICK:
            TRY(run_slices(queue, call, part, &grid));
            break;
        case DIAGONAL:
            TRY(diagonal_run(queue, call, part, &grid,
                             plan.bytes ? scratch.data + plan.filtered : NULL));
            break;
        case COEFFICIENTS:
            TRY(diagonal_copy(queue, call, part, &grid));
            break;
        }
        if (call->prefilters && may_have_gaps(call, part))
            TRY(general_mark_gaps(queue, call, part, &samples, grid.survey));
    }
    return GSH_OK;
}

/* For a call whose output is apart from what it reads. */
static gsh_status run_group(stream *queue, const resampling *given, method how) {
    HELD span input = {0};
    HELD span out = {0};
    TRY(operand_input(queue, &given->input, "input", &input));
    TRY(operand_output(queue, &given->out, "output", NULL, &out));
    resampling call = *given;
    call.input = input;
    call.out = out;
    TRY(run_parts(queue, &call, how));
    return operand_finish(queue, &given->out, &out);
}

/* Narrows the call to the group that starts at `first`, and gives where the next starts, or 0. */
static int64_t take_group(resampling *call, int64_t first) {
    int32_t axis = 0;
    while (is_spared(call, axis) && column_of(call, axis) == axis && call->input.shape[axis] == 1)
        axis++;
    if (!is_spared(call, axis) || column_of(call, axis) != axis ||
        span_count(&call->input) < LEAST_GROUPED)
        return 0;
    const int64_t extent = call->input.shape[axis], size = divide_up(extent, GROUPS);
    const bool is_last = extent - first <= size;
    call->input.shape[axis] = call->out.shape[axis] = is_last ? extent - first : size;
    call->input.data += first * call->input.strides[axis];
    call->out.data += first * call->out.strides[axis];
    return is_last ? 0 : first + size;
}

gsh_status resampling_run(stream *queue, const resampling *given) {
    resampling call = *given;
    const method how = choose_method(&call);
    int64_t first = 0;
    do {
        resampling group = call;
        first = take_group(&group, first);
        TRY(run_group(queue, &group, how));
    } while (first);
    return GSH_OK;
}

int64_t resampling_scratch(const resampling *given) {
    if (span_count(&given->out) == 0)
        return 0;
    resampling call = *given;
    max_align_t anywhere;
    call.input = span_dense(&anywhere, call.input.dtype, call.input.ndim, given->input.shape);
    call.out = span_dense(&anywhere, call.out.dtype, call.out.ndim, given->out.shape);
    const method how = choose_method(&call);
    take_group(&call, 0);
    return lay_out(&call, how).bytes + (span_is_plain(&call.input) ? 0 : span_bytes(&call.input)) +
           (span_is_plain(&call.out) ? 0 : span_bytes(&call.out));
}

resampling resampling_for_tiles(const resampling *whole) {
    resampling call = *whole, group = *whole;
    choose_method(&group);
    take_group(&group, 0);
    call.slack = slack_of(whole);
    call.first_pass = group.prefilters ? prefilter_first_pass(&group) : 0;
    return call;
}

int32_t resampling_reach(const resampling *call, int32_t axis) {
    if (find_spared(call) >> axis & 1)
        return 0;
    return call->order / 2 + 1 + (call->prefilters ? prefilter_reach(call) : 0);
}
