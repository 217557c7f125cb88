#include "launch.h"

#include "program.h"
#include <base/error.h>
#include <base/integers.h>
#include <core/device/builtin.h>

#include <math.h>
#include <stdlib.h>

enum {
    CPU_TASK_ELEMENTS = 1 << 15,
    CPU_PARTIALS = 1 << 16, /* at most, over all the lines */
    SHORT_LINE = 32,
    GPU_THREADS = 1 << 17, /* keep enough loads in flight to fill a GPU's bus */
    ROW_STRANDS = 8,       /* at least, along the fastest axis: they read a whole cache line */
    COLUMN_STRANDS = 4,    /* at most, across it, where the lines do that */
    GPU_DEPTH = 8          /* the registers that a thread folds, where there are enough */
};

typedef builtin_work formula_kernel(const formula_arguments *job);

#define MACHINE_ROW(name)                                                                          \
    { name##_map_kernel, name##_fold_kernel, name##_join_kernel }
static const struct {
    formula_kernel *map, *fold, *join;
} machines[] = {MACHINE_ROW(formula_narrow), MACHINE_ROW(formula_wide),
                MACHINE_ROW(formula_complex)};

static bool on_cpu(const stream *queue) {
    return queue->device->backend->runs_host_code;
}

static int64_t count_lanes(const stream *queue, const node *root) {
    return (on_cpu(queue) ? FORMULA_CPU_REGISTER_BYTES : FORMULA_GPU_REGISTER_BYTES) /
           (4 << root->machine);
}

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static gsh_status launch(stream *queue, int64_t blocks, uint32_t threads, int32_t slots,
                         builtin_work work) {
    if (blocks > INT32_MAX)
        return fail(GSH_OUT_OF_RANGE, "the formula has too many elements for one launch");
    const launch_shape shape = {
        .grid = {(uint32_t)blocks, 1, 1},
        .block = {on_cpu(queue) ? 1 : threads, 1, 1},
        .shared_bytes = on_cpu(queue) ? 0 : slots * threads * FORMULA_GPU_REGISTER_BYTES};
    return builtin_launch(queue, &shape, work);
}

gsh_status formula_allocate(stream *queue, const span *like, const char *label, span *out) {
    stream *maker = queue->recording ? &queue->device->default_stream : queue;
    TRY(span_allocate(maker, like->dtype, like->ndim, like->shape, label, out));
    return queue->recording ? span_use(out, queue) : GSH_OK;
}

gsh_status launch_map(stream *queue, const node *root, const operands *arrays, const span *target) {
    /* In the order of the target's memory. */
    int32_t order[GSH_MAX_NDIM];
    for (int32_t axis = 0, at; axis < target->ndim; order[at] = axis++)
        for (at = axis;
             at > 0 && llabs(target->strides[order[at - 1]]) < llabs(target->strides[axis]); at--)
            order[at] = order[at - 1];
    space axes;
    space_make(&axes, arrays, target, target->ndim, target->shape, order);
    const int64_t lanes = count_lanes(queue, root);
    const int64_t pack = lanes / FORMULA_PACKS;
    /* Packs that are not dense and aligned store slowly, but spaced ones must seldom leave a row.
     */
    const bool is_spaced = !on_cpu(queue) && axes.extents[axes.ndim - 1] >= pack * FORMULA_WARP &&
                           source_of(&axes, axes.count, target, pack) != SOURCE_PACKED;
    formula_arguments job = {.count = span_count(target),
                             .batch = on_cpu(queue) ? CPU_TASK_ELEMENTS : FORMULA_THREADS * lanes,
                             .spacing = is_spaced ? FORMULA_WARP : 1};
    const program_shape shape = {.pack = is_spaced ? 0 : pack, .stores = true};
    TRY(program_write(&job, root, arrays, &axes, target, shape));
    return launch(queue, divide_up(job.count, job.batch), FORMULA_THREADS, root->slots,
                  machines[root->machine].map(&job));
}

/* A core reads best in long runs. `last_kept` is the extent of the fastest axis, if that is kept.
 */
static void share_out_for_cpu(formula_fold *fold, int64_t lanes, int64_t last_kept) {
    fold->is_across = fold->outputs >= SHORT_LINE / 4 &&
                      (last_kept >= SHORT_LINE / 4 || fold->length < SHORT_LINE);
    const int64_t width = fold->is_across ? least(fold->outputs, lanes) : 1;
    const int64_t length = fold->length > 0 ? fold->length : 1;
    const int64_t most = fold->outputs < CPU_PARTIALS / 2 ? CPU_PARTIALS / fold->outputs : 1;
    fold->start = divide_up(length, least(most, divide_up(length, 2 * CPU_TASK_ELEMENTS / width)));
    fold->splits = divide_up(length, fold->start);
    fold->reach = fold->start;
    fold->step = lanes;
    fold->batch = divide_up(CPU_TASK_ELEMENTS, fold->start * width) * width;
}

/* A GPU reads best when all its threads move through the memory together. */
static void share_out_for_gpu(formula_fold *fold, int64_t lanes, int64_t last_kept) {
    const int64_t registers = divide_up(fold->length > 0 ? fold->length : 1, lanes);
    const int64_t fewest = last_kept >= FORMULA_WARP / 2 ? 1 : least(registers, ROW_STRANDS);
    const int64_t most = last_kept >= FORMULA_WARP / 2 ? COLUMN_STRANDS : FORMULA_THREADS;
    const int64_t deep = divide_up(registers, GPU_DEPTH);
    const int64_t wanted = least(divide_up(GPU_THREADS, fold->outputs), deep);
    int64_t strands = 1;
    while (strands < most && (strands < fewest || strands < wanted ||
                              (strands < registers && strands * fold->outputs < FORMULA_THREADS)))
        strands <<= 1, fold->strand_bits++;
    fold->splits = divide_up(least(divide_up(GPU_THREADS, fold->outputs), deep), strands);
    fold->batch = FORMULA_THREADS / strands;
    fold->start = strands * lanes;
    fold->step = fold->start * fold->splits;
    fold->reach = INT64_MAX;
}

/* Whether the largest array's elements lie closer from line to line than along one. */
static bool lines_are_neighbours(const operands *arrays, uint32_t reduced) {
    const span *largest = arrays->arrays;
    for (int32_t i = 1; i < arrays->count; i++)
        largest =
            span_count(&arrays->arrays[i]) > span_count(largest) ? &arrays->arrays[i] : largest;
    int64_t closest[2] = {INT64_MAX, INT64_MAX};
    for (int32_t axis = 0; axis < arrays->ndim && arrays->count > 0; axis++)
        if (arrays->shape[axis] > 1)
            closest[reduced >> axis & 1] = llabs(broadcast_stride(largest, arrays->ndim, axis));
    return closest[0] < closest[1];
}

static gsh_status join_splits(stream *queue, const node *root, formula_arguments *job) {
    formula_fold *fold = &job->fold;
    fold->strand_bits = fold->strands_are_apart = 0;
    while (!on_cpu(queue) && 1 << fold->strand_bits < least(fold->splits, FORMULA_JOIN_THREADS))
        fold->strand_bits++;
    fold->batch = on_cpu(queue) ? divide_up(CPU_TASK_ELEMENTS, fold->splits)
                                : FORMULA_JOIN_THREADS >> fold->strand_bits;
    return launch(queue, divide_up(fold->outputs, fold->batch), FORMULA_JOIN_THREADS, 0,
                  machines[root->machine].join(job));
}

/* Gives the stride from line to line of the target, or 0 if there is no one such. */
static int64_t find_line_stride(const span *target) {
    int64_t stride = 0, reach = 0;
    for (int32_t axis = target->ndim - 1; axis >= 0; axis--) {
        if (target->shape[axis] == 1)
            continue;
        if (stride && target->strides[axis] != reach)
            return 0;
        stride = stride ? stride : target->strides[axis];
        reach = target->strides[axis] * target->shape[axis];
    }
    return stride;
}

static formula_kernel *choose_fold(const formula_arguments *job, const node *root,
                                   const space *axes) {
    const formula_step first = job->steps[0];
    const bool has_lines =
        first.source >= SOURCE_FLAT ||
        (first.source == SOURCE_STRIDED && axes->extents[axes->ndim - 1] == job->fold.length);
    const bool is_array = job->step_count == 1 && has_lines && (int32_t)first.dtype == root->dtype;
    if (is_array && root->dtype == GSH_FLOAT32 && root->machine == MACHINE_NARROW)
        return formula_fold_float32_kernel;
    if (is_array && root->dtype == GSH_FLOAT64 && root->machine == MACHINE_WIDE)
        return formula_fold_float64_kernel;
    return machines[root->machine].fold;
}

gsh_status launch_fold(stream *queue, const node *root, const operands *arrays,
                       const reduction *reduces, const span *target) {
    formula_arguments job = {.fold = {.outputs = span_count(target),
                                      .length = 1,
                                      .operation = reduces->row->operation,
                                      .type = class_of(root->dtype),
                                      .ending = reduces->row->ending,
                                      .first_index = arrays->is_fortran}};
    formula_fold *fold = &job.fold;
    int64_t last_kept = 1;
    for (int32_t axis = 0; axis < arrays->ndim; axis++) {
        const bool is_reduced = reduces->axes >> axis & 1;
        fold->length *= is_reduced ? arrays->shape[axis] : 1;
        last_kept = is_reduced && arrays->shape[axis] > 1 ? 1 : last_kept * target->shape[axis];
    }
    fold->divisor = fmax((double)fold->length - reduces->ddof, 0);
    /* Only the shape has a say in the order of the operations. The strides only place the threads.
     */
    (on_cpu(queue) ? share_out_for_cpu : share_out_for_gpu)(fold, count_lanes(queue, root),
                                                            last_kept);
    fold->strands_are_apart = lines_are_neighbours(arrays, reduces->axes);

    int32_t order[GSH_MAX_NDIM], count = 0;
    for (uint32_t pass = 0; pass < 2; pass++)
        for (int32_t axis = 0; axis < arrays->ndim; axis++)
            if ((reduces->axes >> axis & 1) == (pass ^ (uint32_t)fold->is_across))
                order[count++] = axis;
    space axes;
    space_make(&axes, arrays, target, arrays->ndim, arrays->shape, order);
    const int64_t pack = count_lanes(queue, root) / FORMULA_PACKS;
    const program_shape shape = {.pack = fold->outputs == 1 || fold->length % pack == 0 ? pack : 0,
                                 .line_stride = find_line_stride(target)};
    TRY(program_write(&job, root, arrays, &axes, target, shape));

    HELD span partials = {0};
    if (fold->splits > 1) {
        const span states = span_dense(NULL, GSH_UINT8, 1,
                                       &(int64_t){fold->splits * fold->outputs * FOLD_STATE_BYTES});
        TRY(formula_allocate(queue, &states, "reduction scratch", &partials));
        fold->partials = partials.data;
    }
    formula_kernel *kernel = choose_fold(&job, root, &axes);
    TRY(launch(queue, divide_up(fold->outputs, fold->batch) * fold->splits, FORMULA_THREADS,
               root->slots, kernel(&job)));
    return fold->splits > 1 ? join_splits(queue, root, &job) : GSH_OK;
}
