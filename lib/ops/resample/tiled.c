/* Describes a resampling to ops/tile. */
#include "run.h"

#include <ops/tile/tiles.h>

static resampling describe_part(const resampling *whole, const tile *part) {
    resampling call = part->is_whole ? *whole : resampling_for_tiles(whole);
    call.input = part->input;
    call.points = part->points;
    call.out = part->out;
    if (part->is_whole || whole->gives_coefficients)
        return call;
    for (int32_t axis = 0; axis < GSH_MAX_NDIM; axis++) {
        call.lead[axis] += (double)part->first[axis];
        call.offset[axis] = part->points.ndim ? 0 : call.offset[axis] - part->shift[axis];
    }
    return call;
}

static int64_t measure(const void *whole, const stream *queue, const tile *part) {
    const resampling call = describe_part(whole, part);
    return resampling_scratch(&call);
}

static gsh_status run(const void *whole, stream *queue, const tile *part) {
    const resampling call = describe_part(whole, part);
    return resampling_run(queue, &call);
}

gsh_status resampling_run_tiled(stream *queue, const resampling *call) {
    tiled_work work = {.whole = {call->input, call->out, call->points, .is_whole = true},
                       .place = call->points.ndim          ? AT_POINTS
                                : call->gives_coefficients ? AT_INDEX
                                                           : AT_MAP,
                       .watch = call->watch,
                       .context = call,
                       .measure = measure,
                       .run = run};
    for (int32_t row = 0; row < call->input.ndim; row++) {
        work.offset[row] = call->offset[row];
        for (int32_t column = 0; column < call->out.ndim; column++) {
            work.matrix[row][column] = call->matrix[row][column];
            work.offset[row] += call->matrix[row][column] * call->lead[column];
        }
        work.reach[row] = resampling_reach(call, row);
        /* To the prefilter, WRAP is a mirror. */
        const bool is_mirror = call->gives_coefficients && call->mode == GSH_EXTEND_WRAP;
        work.mode[row] = is_mirror ? GSH_EXTEND_MIRROR : call->mode;
    }
    return tiles_run(queue, &work);
}
