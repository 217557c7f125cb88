#include "tiled.h"

#include "run.h"
#include <kernels/filter/pass.h>
#include <ops/tile/tiles.h>

static int64_t measure(const void *call, const stream *queue, const tile *part) {
    return filter_measure_scratch(call, &part->input, &part->out);
}

static gsh_status run(const void *call, stream *queue, const tile *part) {
    return filter_run(queue, call, &part->input, &part->out);
}

gsh_status filter_run_tiled(stream *queue, const filter_request *call, const span *input,
                            const span *out) {
    tiled_work work = {.whole = {.input = *input, .out = *out, .is_whole = true},
                       .place = AT_INDEX,
                       .watch = call->watch,
                       .context = call,
                       .measure = measure,
                       .run = run};
    /* These take each axis's mode along the others too. A window that wraps serves every mode. */
    const bool shares_modes = call->kind == GSH_APPLY_GAUSSIAN_GRADIENT_MAGNITUDE ||
                              call->kind == GSH_APPLY_GAUSSIAN_LAPLACE;
    bool all_wrap = false;
    for (int32_t axis = 0; axis < input->ndim; axis++)
        all_wrap |= shares_modes && call->along[axis].mode == GSH_EXTEND_GRID_WRAP;
    for (int32_t axis = 0; axis < input->ndim; axis++) {
        const filter_axis *along = &call->along[axis];
        work.reach[axis] = along->before > along->after ? along->before : along->after;
        work.mode[axis] = all_wrap ? GSH_EXTEND_GRID_WRAP : along->mode;
    }
    /* A very short line is summed in another precision, and the means of a run share a sum. */
    for (int32_t i = 0; i < call->count; i++) {
        const int64_t size = filter_size(&call->along[call->axes[i]]);
        work.shortest[call->axes[i]] = PASS_MAX_SHORT + 1;
        if (call->kind == GSH_APPLY_UNIFORM && size >= PASS_WIDE_RUN)
            work.grain[call->axes[i]] = size > PASS_MAX_TILED ? size : PASS_WIDE_RUN;
    }
    return tiles_run(queue, &work);
}
