/* The two steps of resampling: the prefilter makes a spline's coefficients, and interpolation
 * evaluates it. Each works on real numbers, so on one part of complex data at a time. */
#ifndef RESAMPLE_SPLINE_H
#define RESAMPLE_SPLINE_H

#include <core/memory/span.h>
#include <kernels/resample/interpolate.h>
#include <kernels/resample/prefilter.h>
#include <math.h>

/* Of the kernels of interpolate.h. */
enum { SPLINE_MAX_NDIM = 3 };

/* A call that has passed its checks. Its spans are plain and on the device, and `out` is not
 * empty. */
typedef struct resampling {
    span input, out;
    span points; /* with no axes for an affine map */
    /* out[i] = input[matrix * (i + lead) + offset]. Unlike an offset, a lead moves no tie. */
    double matrix[GSH_MAX_NDIM][GSH_MAX_NDIM], offset[GSH_MAX_NDIM], lead[GSH_MAX_NDIM];
    uint32_t spared; /* a bit for each axis of the input that is neither filtered nor blended */
    int32_t order, mode;
    double cval[2];
    uint64_t cval_magnitude;
} resampling;

static inline int32_t count_parts(int32_t dtype) {
    return dtype_of(dtype)->kind == 'c' ? 2 : 1;
}

static inline int32_t part_dtype(int32_t dtype) {
    return dtype == GSH_COMPLEX64 ? GSH_FLOAT32 : dtype == GSH_COMPLEX128 ? GSH_FLOAT64 : dtype;
}

static inline char *part_data(const span *whole, int32_t part) {
    return whole->data + (int64_t)part * dtype_of(part_dtype(whole->dtype))->size;
}

static inline bool can_be_negative(int32_t dtype) {
    return dtype_of(dtype)->kind != 'b' && dtype_of(dtype)->kind != 'u';
}

/* A false alarm needs mending too, and a large cval can raise one. */
static inline bool may_have_gaps(const resampling *call, int32_t part) {
    return dtype_of(part_dtype(call->input.dtype))->kind == 'f' ||
           !(fabs(call->cval[part]) < SPLINE_SUSPECT / 100);
}

/* Float32 where that holds the input and is precise enough for the output, else float64. */
int32_t working_dtype(const resampling *call);

/* Allocates all that prefilter_run needs. */
gsh_status prefilter_allocate(stream *queue, const resampling *call, span *scratch);

/* Replaces `grid`, one part of the input, with its coefficients in `scratch`. */
gsh_status prefilter_run(stream *queue, const resampling *call, int32_t part, const span *scratch,
                         spline_grid *grid);

/* How far outside the input a position still counts as on its edge. */
double slack_of(const resampling *call);

/* For orders 0, 1 and 3, with up to SPLINE_MAX_NDIM axes on each side, none spared, and no lead. */
gsh_status interpolate_run(stream *queue, const resampling *call, int32_t part,
                           const spline_grid *grid);

/* For any call. */
gsh_status general_run(stream *queue, const resampling *call, int32_t part,
                       const spline_grid *grid);

/* The prefilter fills in gaps. This then gives their values to just the outputs in which linear
 * interpolation of `samples` gives them weight. */
gsh_status general_mark_gaps(stream *queue, const resampling *call, int32_t part,
                             const spline_grid *samples, const spline_survey *survey);

#endif
