/* Resampling on spans, for the public calls and for whatever divides their work. */
#ifndef RESAMPLE_RUN_H
#define RESAMPLE_RUN_H

#include <core/memory/span.h>
#include <ops/tile/progress.h>

/* A call that has passed its checks. */
typedef struct resampling {
    span input, out;
    span points; /* with no axes for an affine map */
    /* out[i] = input[matrix * (i + lead) + offset]. Unlike an offset, a lead moves no tie. Points
     * have the offset added. */
    double matrix[GSH_MAX_NDIM][GSH_MAX_NDIM], offset[GSH_MAX_NDIM], lead[GSH_MAX_NDIM];
    /* A bit for each axis of the input that the map leaves alone, and that is neither filtered nor
     * blended. The calls below add those for which that makes no difference. */
    uint32_t spared;
    int32_t order, mode;
    bool prefilters;         /* never below order 2 */
    bool gives_coefficients; /* the map is the identity, and the spline is not evaluated */
    double cval[2];
    uint64_t cval_magnitude;
    /* What a tile takes over from the whole call, since shapes decide it. Both are 0 otherwise. */
    double slack;
    int32_t first_pass;
    progress_settings watch;
} resampling;

/* Leaves `count` of the outputs along an axis of an affine map's `out`, from `first` on. */
static inline void resampling_narrow(resampling *call, int32_t axis, int64_t first, int64_t count) {
    call->out.data += first * call->out.strides[axis];
    call->out.shape[axis] = count;
    call->lead[axis] += (double)first;
}

/* The call with `slack` and `first_pass` set, so that it can be given a tile's spans. */
resampling resampling_for_tiles(const resampling *whole);

/* How many elements from a position, along an axis of the input, a sample can still change the
 * value there by more than a rounding error. It is 0 for an axis that the map leaves alone. */
int32_t resampling_reach(const resampling *call, int32_t axis);

/* The most bytes that resampling_run takes from the pool, if the spans are plain, on the device and
 * apart. Only their types and shapes are read. */
int64_t resampling_scratch(const resampling *given);

/* The spans are plain, on the device and apart, and `out` is not empty. */
gsh_status resampling_run(stream *queue, const resampling *given);

/* The spans may lie anywhere, in any layout, and may overlap. What does not fit goes in tiles. */
gsh_status resampling_run_tiled(stream *queue, const resampling *call);

#endif
