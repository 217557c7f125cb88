/* The two steps of resampling: the prefilter makes a spline's coefficients, and interpolation
 * evaluates it. Each works on real numbers, so on one part of complex data at a time. */
#ifndef RESAMPLE_SPLINE_H
#define RESAMPLE_SPLINE_H

#include <core/memory/span.h>
#include <kernels/resample/interpolate.h>
#include <math.h>

enum { SPLINE_MAX_NDIM = 3 };

/* A call that has passed its checks. Its spans are plain and on the device, and `out` is not
 * empty. */
typedef struct resampling {
    span input, out;
    span points; /* with no axes for an affine map */
    double matrix[SPLINE_MAX_NDIM][SPLINE_MAX_NDIM], offset[SPLINE_MAX_NDIM];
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

gsh_status interpolate_run(stream *queue, const resampling *call, int32_t part,
                           const spline_grid *grid);

/* The prefilter fills in gaps. This then gives their values to just the outputs in which linear
 * interpolation of `samples` gives them weight. */
gsh_status interpolate_gaps(stream *queue, const resampling *call, int32_t part,
                            const spline_grid *samples, const spline_survey *survey);

/* The most blocks of a kernel that has work only where the data has gaps. */
enum { GAP_BLOCKS = 2048 };

#endif
