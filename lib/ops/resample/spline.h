/* The two steps of resampling: the prefilter makes a spline's coefficients, and interpolation
 * evaluates it. Each works on real numbers, so on one part of complex data at a time. Here a
 * call's spans are plain and on the device, and `out` is not empty. */
#ifndef RESAMPLE_SPLINE_H
#define RESAMPLE_SPLINE_H

#include "run.h"

#include <kernels/resample/interpolate.h>
#include <math.h>

/* Of the kernels of interpolate.h. */
enum { SPLINE_MAX_NDIM = 3 };

static inline bool is_spared(const resampling *call, int32_t axis) {
    return call->spared >> axis & 1;
}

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

static inline bool may_have_gaps(const resampling *call, int32_t part) {
    return dtype_of(part_dtype(call->input.dtype))->kind == 'f' || !(fabs(call->cval[part]) < 1e38);
}

static inline spline_grid samples_of(const resampling *call, int32_t part) {
    const span *input = &call->input;
    spline_grid grid = {.data = part_data(input, part), .dtype = part_dtype(input->dtype)};
    int64_t stride = count_parts(input->dtype);
    for (int32_t axis = input->ndim - 1; axis >= 0; axis--) {
        grid.extent[axis] = input->shape[axis];
        grid.stride[axis] = stride;
        stride *= input->shape[axis];
    }
    return grid;
}

/* Float32 where that holds the input and is precise enough for the output, else float64. */
int32_t working_dtype(const resampling *call);

/* The grid of the coefficients, with no memory yet. Its rows are padded, unless `is_dense`. */
spline_grid prefilter_layout(const resampling *call, bool is_dense);

/* Of the scratch that prefilter_run needs. */
int64_t prefilter_bytes(const spline_grid *layout);

/* The samples on each side of a coefficient that have more weight than a rounding error. */
int32_t prefilter_reach(const resampling *call);

/* Which of the filtered axes comes first, counted from 1. It decides what stands in for a gap. */
int32_t prefilter_first_pass(const resampling *call);

/* Gives `grid`, a layout, the coefficients of one part of the input, in `scratch`. */
gsh_status prefilter_run(stream *queue, const resampling *call, int32_t part, const span *scratch,
                         spline_grid *grid);

/* How far outside the input a position still counts as on its edge. */
double slack_of(const resampling *call);

/* For orders 0, 1 and 3, with up to SPLINE_MAX_NDIM axes on each side, none spared, and no lead. */
gsh_status interpolate_run(stream *queue, const resampling *call, int32_t part,
                           const spline_grid *grid);

/* Of the scratch that diagonal_run needs. */
int64_t diagonal_bytes(const resampling *call, const spline_grid *grid);

/* For a diagonal matrix, an order above 0 and a dense grid. */
gsh_status diagonal_run(stream *queue, const resampling *call, int32_t part,
                        const spline_grid *grid, char *scratch);

/* Stores a dense grid of coefficients as the output, in the data's units. */
gsh_status diagonal_copy(stream *queue, const resampling *call, int32_t part,
                         const spline_grid *grid);

/* For any call. An affine map's output may have any strides. */
gsh_status general_run(stream *queue, const resampling *call, int32_t part,
                       const spline_grid *grid);

/* The prefilter fills in gaps. This then gives their values to just the outputs in which linear
 * interpolation of `samples` gives them weight. */
gsh_status general_mark_gaps(stream *queue, const resampling *call, int32_t part,
                             const spline_grid *samples, const spline_survey *survey);

#endif
