/* Chooses a pass's precision, its kernel and the shape of its tiles. */
#include "pass.h"

#include <base/error.h>
#include <base/integers.h>
#include <core/copy/copy.h>
#include <float.h>
#include <math.h>
#include <ops/axis.h>
#include <ops/tiling.h>
#include <string.h>

typedef enum precision { SINGLE, MIXED, DOUBLE, LABELS } precision;

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int32_t real_dtype(int32_t dtype) {
    return dtype == GSH_COMPLEX64 ? GSH_FLOAT32 : dtype == GSH_COMPLEX128 ? GSH_FLOAT64 : dtype;
}

static bool is_float(int32_t dtype) {
    return dtype_of(dtype)->kind == 'f';
}

static bool fits_single(int32_t dtype) {
    return dtype == GSH_FLOAT32 || dtype_of(dtype)->size <= 2;
}

/* SciPy pairs the weights if they are within DBL_EPSILON of that, which takes any tiny ones for
 * even. Here they must be that close for their size too. */
static int32_t find_symmetry(const double *weights, int64_t size) {
    double largest = 0;
    for (int64_t i = 0; i < size; i++)
        largest = fmax(largest, fabs(weights[i]));
    const double slack = DBL_EPSILON * fmin(1, 16 * largest);
    bool is_even = size % 2, is_odd = size % 2;
    for (int64_t i = 0; i < size / 2; i++) {
        const double low = weights[i], high = weights[size - 1 - i];
        is_even &= fabs(low - high) <= slack && (low == 0) == (high == 0);
        is_odd &= fabs(low + high) <= slack && (low == 0) == (high == 0);
    }
    return is_even ? PASS_WEIGH_EVEN : is_odd ? PASS_WEIGH_ODD : PASS_WEIGH;
}

/* Floats lose nothing to cancellation if no weight is negative, or in a plain difference. */
static bool can_weigh_in_single(const double *weights, int64_t size) {
    int64_t terms = 0;
    bool has_negative = false, has_only_units = true;
    for (int64_t i = 0; i < size; i++) {
        if (weights[i] == 0)
            continue;
        if (!(fabs(weights[i]) > 1e-20 && fabs(weights[i]) < 1e6))
            return false;
        terms++;
        has_negative |= weights[i] < 0;
        has_only_units &= fabs(weights[i]) == 1;
    }
    return size <= PASS_NEAR_WEIGHTS && (!has_negative || (terms <= 2 && has_only_units));
}

static bool is_short(const pass_arguments *job) {
    return job->length <= PASS_MAX_SHORT && job->size <= PASS_NEAR_WEIGHTS;
}

static precision choose_precision(const pass_arguments *job, const double *weights) {
    const bool is_extreme = job->operation >= PASS_MINIMUM;
    if (is_extreme && !is_float(job->input_dtype) && !is_float(job->out_dtype) &&
        (job->input_bytes == 8 || job->out_bytes == 8))
        return LABELS;
    if (!fits_single(job->input_dtype) || job->size > PASS_MAX_TILED || is_short(job))
        return DOUBLE;
    for (int part = 0; part < 2; part++)
        if ((float)job->cval[part] != job->cval[part] && !isnan(job->cval[part]))
            return DOUBLE;
    if (is_extreme)
        return fits_single(job->out_dtype) ? SINGLE : DOUBLE;
    return weights && is_float(job->out_dtype) && fits_single(job->out_dtype) &&
                   can_weigh_in_single(weights, job->size)
               ? SINGLE
               : MIXED;
}

/* Labels compare as int64, or as uint64 where that is needed. `cval` is clipped to that range. */
static void set_label_cval(pass_arguments *job, uint64_t exact_magnitude) {
    const bool is_unsigned =
        job->input_dtype == GSH_UINT64 ||
        (job->out_dtype == GSH_UINT64 && dtype_of(job->input_dtype)->kind != 'i');
    const double size = fabs(job->cval[0]);
    const uint64_t magnitude = exact_magnitude ? exact_magnitude
                               : size < 0x1p64 ? (uint64_t)size
                               : size > 0      ? UINT64_MAX
                                               : 0;
    const bool is_negative = job->cval[0] < 0;
    const uint64_t top = (uint64_t)1 << 63;
    const uint64_t limit = is_unsigned ? (is_negative ? 0 : UINT64_MAX) : top - !is_negative;
    const uint64_t clipped = magnitude < limit ? magnitude : limit;
    job->label_flip = is_unsigned ? top : 0;
    job->label_cval = (int64_t)((is_negative ? -clipped : clipped) ^ job->label_flip);
}

/* Weights that are each rounded to the nearest float have another total, which would make a whole
 * image brighter or darker. Each may move by two more steps to give that back. */
static void round_weights(double *weights, int32_t size) {
    double lost = 0;
    for (int32_t i = 0; i < size; i++)
        lost += weights[i] - (float)weights[i];
    for (int32_t i = 0; i < size; i++) {
        const double nearest = (float)weights[i], step = fabs(nearest) * FLT_EPSILON;
        weights[i] = (float)(nearest + fmax(fmin(lost, step), -step));
        lost -= weights[i] - nearest;
    }
}

/* So that no sum of finite floats overflows on the way. */
static void scale_weights(pass_arguments *job) {
    double total = 0;
    for (int32_t i = 0; i < job->size; i++)
        total += fabs(job->near_weights[i]);
    job->scale = 2;
    while (job->scale < 1.01 * total)
        job->scale *= 2;
    job->scale_limit = FLT_MAX / job->scale * (1 + 2e-5f);
    for (int32_t i = 0; i < job->size; i++)
        job->near_weights[i] /= job->scale;
    round_weights(job->near_weights, job->size);
}

/* What suits a device. A run is the outputs along a line that are made together. */
typedef struct tile_wishes {
    int64_t run, runs; /* its length, and how many a tile should have */
    int64_t lanes, groups;
    int64_t bytes, held_bytes, result_bytes; /* the room, and what each element takes of it */
} tile_wishes;

static pass_tiling choose_tiles(const pass_arguments *job, const tile_wishes *wish) {
    const int64_t halo = job->size - 1, all_runs = divide_up(job->length, wish->run);
    const int64_t halo_bytes = halo * wish->held_bytes;
    const int64_t run_bytes = wish->run * (wish->held_bytes + wish->result_bytes);

    /* A long window narrows the tile, or most of what it loads would be for its neighbours. */
    const int64_t fewest = least(all_runs, halo / wish->run / 2 + 1);
    int64_t lanes = job->inner <= wish->lanes * 3 / 2 ? job->inner : wish->lanes;
    while (lanes > 1 && lanes * (halo_bytes + fewest * run_bytes) > wish->bytes)
        lanes = divide_up(lanes, 2);
    const bool is_whole = lanes == job->inner;
    const int64_t share =
        wish->runs / lanes / (is_whole && lanes < 8 ? least(job->outer, wish->groups) : 1);
    const int64_t wanted = most(most(share, 1), divide_up(3 * halo, wish->run));
    const int64_t longest = least(wanted, (wish->bytes / lanes - halo_bytes) / run_bytes);
    const int64_t runs = divide_up(all_runs, divide_up(all_runs, longest));

    /* A short line leaves room for more of them. */
    const int64_t copies = most(1, least(wish->runs / (runs * lanes),
                                         wish->bytes / (lanes * (halo_bytes + runs * run_bytes))));
    pass_tiling tiles = {.groups = (int32_t)(is_whole ? least(copies, job->outer) : 1),
                         .positions = (int32_t)(runs * wish->run),
                         .lanes = (int32_t)least(lanes * copies, job->inner),
                         .along = (uint32_t)divide_up(all_runs, runs)};
    tiles.per_lanes = (1u << 31) / (uint32_t)tiles.lanes + 1;
    tiles.per_runs = (1u << 31) / (uint32_t)runs + 1;
    tiles.across = (uint32_t)divide_up(job->inner, tiles.lanes);
    return tiles;
}

/* Gives the bytes of shared memory. */
static uint32_t tile_for_gpu(pass_arguments *job, precision kind) {
    /* A warp's stores would be scattered along rows with so few lanes. */
    const bool gathers = job->inner < 16;
    const int64_t weight_bytes = job->operation < PASS_MEAN ? 8 * (int64_t)job->size : 0;
    const tile_wishes wish = {.run = kind == SINGLE ? PASS_SINGLE_RUN : PASS_WIDE_RUN,
                              .runs = kind == MIXED ? 512 : 256,
                              .lanes = 32,
                              .groups = 8,
                              .bytes = PASS_GPU_BYTES - weight_bytes - 16,
                              .held_bytes = kind <= MIXED ? 4 : 8,
                              .result_bytes = gathers ? job->out_bytes : 0};
    pass_tiling *tiles = &job->tiles;
    *tiles = choose_tiles(job, &wish);
    const int64_t count = (int64_t)tiles->groups * tiles->lanes;
    const int64_t held = count * (tiles->positions + job->size - 1) * wish.held_bytes;
    tiles->weights_at = (int32_t)divide_up(held, 8) * 8;
    const int64_t end = tiles->weights_at + weight_bytes;
    if (!gathers || tiles->across > 1)
        return (uint32_t)end;
    tiles->results_at = (int32_t)end;
    return (uint32_t)(end + count * tiles->positions * job->out_bytes);
}

static void tile_for_cpu(pass_arguments *job, precision kind) {
    const int64_t held_bytes = kind == SINGLE ? 4 : 8;
    const tile_wishes wish = {.run = 1,
                              .runs = 8192,
                              .lanes = 128,
                              .groups = 4,
                              .bytes = PASS_CPU_BYTES,
                              .held_bytes = held_bytes};
    job->tiles = choose_tiles(job, &wish);
}

static gsh_status launch_tiles(stream *queue, pass_arguments *job, precision kind) {
    launch_shape shape = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
    if (queue->device->backend->runs_host_code) {
        tile_for_cpu(job, kind);
    } else {
        shape.block[0] = PASS_THREADS;
        shape.shared_bytes = tile_for_gpu(job, kind);
    }
    const pass_tiling *tiles = &job->tiles;
    const int64_t count = divide_up(job->outer, tiles->groups) *
                          divide_up(job->length, tiles->positions) *
                          divide_up(job->inner, tiles->lanes);
    if (count > INT32_MAX)
        return fail(GSH_OUT_OF_RANGE, "input is too large for a window of %d", job->size);
    shape.grid[0] = (uint32_t)count;
    return builtin_launch(queue, &shape,
                          kind == SINGLE   ? pass_single_kernel(job)
                          : kind == MIXED  ? pass_mixed_kernel(job)
                          : kind == DOUBLE ? pass_double_kernel(job)
                                           : pass_labels_kernel(job));
}

static gsh_status launch_long(stream *queue, pass_arguments *job, precision kind) {
    const int64_t count = job->outer * job->length * job->inner;
    if (job->operation < PASS_MEAN)
        return launch_threads(queue, count, pass_long_kernel(job));
    HELD span suffixes = {0};
    TRY(span_allocate(queue, GSH_FLOAT64, 1, &count, "filter scratch", &suffixes));
    job->suffixes = suffixes.data;
    return launch_threads(queue, job->outer * divide_up(job->length, job->size) * job->inner,
                          kind == LABELS ? pass_long_labels_kernel(job) : pass_long_kernel(job));
}

static gsh_status launch_short(stream *queue, const pass_arguments *job) {
    const launch_shape shape = {
        .grid = {(uint32_t)divide_up(job->outer * job->inner, PASS_SHORT_LINES), 1, 1},
        .block = {queue->device->backend->runs_host_code ? 1 : PASS_THREADS, 1, 1}};
    return builtin_launch(queue, &shape, pass_short_kernel(job));
}

static pass_arguments describe(const filter_pass *pass, const span *input, const span *out) {
    const lines split = axis_split(input, pass->axis, 1);
    const bool is_complex = real_dtype(input->dtype) != input->dtype;
    pass_arguments job = {.input = input->data,
                          .out = out->data,
                          .outer = split.outer,
                          .length = split.length,
                          .inner = split.inner * (is_complex ? 2 : 1),
                          .input_dtype = real_dtype(input->dtype),
                          .out_dtype = real_dtype(out->dtype),
                          .operation = pass->weights ? find_symmetry(pass->weights, pass->size)
                                                     : pass->operation,
                          .mode = pass->mode,
                          .size = (int32_t)pass->size,
                          .before = (int32_t)pass->before};
    job.input_bytes = dtype_of(job.input_dtype)->size;
    job.out_bytes = dtype_of(job.out_dtype)->size;
    if (pass->mode == GSH_EXTEND_GRID_CONSTANT) {
        job.cval[0] = pass->cval[0];
        job.cval[1] = pass->cval[is_complex];
    }
    if (job.operation >= PASS_MINIMUM) {
        /* In any mode, reaching further than the line's length finds no new value. */
        job.before = (int32_t)least(pass->before, 2 * job.length);
        job.size = job.before + 1 + (int32_t)least(pass->size - 1 - pass->before, 2 * job.length);
        set_label_cval(&job, pass->cval_magnitude);
    }
    if (job.operation == PASS_MEAN)
        job.near_weights[0] = 1.0 / job.size;
    return job;
}

gsh_status pass_run(stream *queue, const filter_pass *pass, const span *input, const span *out) {
    pass_arguments job = describe(pass, input, out);
    const precision kind = choose_precision(&job, pass->weights);
    HELD span far = {0};
    if (pass->weights && pass->size > PASS_NEAR_WEIGHTS) {
        const span given = span_dense((void *)pass->weights, GSH_FLOAT64, 1, &pass->size);
        TRY(span_allocate(queue, GSH_FLOAT64, 1, &pass->size, "filter weights", &far));
        TRY(span_copy(queue, &far, &given));
        job.far_weights = (const double *)far.data;
    } else if (pass->weights) {
        memcpy(job.near_weights, pass->weights, (size_t)pass->size * sizeof(double));
        if (kind == SINGLE)
            scale_weights(&job);
    }
    if (is_short(&job) && kind != LABELS)
        return launch_short(queue, &job);
    return job.size > PASS_MAX_TILED ? launch_long(queue, &job, kind)
                                     : launch_tiles(queue, &job, kind);
}

int64_t pass_measure_scratch(bool has_weights, int64_t size, const span *out) {
    if (has_weights)
        return size > PASS_NEAR_WEIGHTS ? 8 * size : 0;
    const int64_t parts = real_dtype(out->dtype) != out->dtype ? 2 : 1;
    return size > PASS_MAX_TILED ? 8 * parts * span_count(out) : 0;
}
