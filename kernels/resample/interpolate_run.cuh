/* A thread's run of outputs, and the slow way to make any of them. */
#ifndef KERNELS_RESAMPLE_INTERPOLATE_RUN_CUH
#define KERNELS_RESAMPLE_INTERPOLATE_RUN_CUH

#include "spline_value.cuh"

namespace {

struct run {
    int64_t first, stride; /* as indices of the flattened output */
    int count;
    int64_t index[3]; /* of the first, along the block's axes */
};

__device__ __forceinline__ run find_run(const interpolate_arguments &job, unsigned block,
                                        unsigned thread) {
    const unsigned row = block / job.tiles[0], layer = row / job.tiles[1];
    const unsigned thread_row = thread >> job.shifts[0];
    run mine = {0, job.axes[2].stride * job.threads[2], job.run, {}};
    mine.index[0] =
        int64_t(block - row * job.tiles[0]) * job.threads[0] + (thread & (job.threads[0] - 1));
    mine.index[1] =
        int64_t(row - layer * job.tiles[1]) * job.threads[1] + (thread_row & (job.threads[1] - 1));
    mine.index[2] = int64_t(layer) * (job.threads[2] * job.run) + (thread_row >> job.shifts[1]);
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        mine.first += mine.index[axis] * job.axes[axis].stride;
    const int64_t left = job.axes[2].extent - mine.index[2];
    if (left <= 0 || mine.index[0] >= job.axes[0].extent || mine.index[1] >= job.axes[1].extent)
        mine.count = 0;
    else if (left <= job.threads[2] * (job.run - 1))
        mine.count = (int(left - 1) >> job.shifts[2]) + 1;
    return mine;
}

/* A bit for each of the run's outputs, of which there is at least one. */
__device__ __forceinline__ unsigned all_of(const run &mine) {
    return UINT32_MAX >> (INTERPOLATE_MAX_RUN - mine.count);
}

template <int Ndim>
__device__ __forceinline__ void map_index(const interpolate_arguments &job, const run &mine, int k,
                                          double *at) {
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++)
        at[axis] = double(mine.index[0]) * job.axes[0].step[axis] +
                   double(mine.index[1]) * job.axes[1].step[axis] +
                   double(mine.index[2] + k * job.threads[2]) * job.axes[2].step[axis] +
                   job.origin[axis];
}

/* The position in the grid of the run's output `k`. */
template <int Ndim>
__device__ __forceinline__ void locate(const interpolate_arguments &job, const run &mine, int k,
                                       double *at) {
    if (!job.points)
        return map_index<Ndim>(job, mine, k, at);
    const auto read = [&](auto *points) {
        UNROLLED
        for (int axis = 0; axis < Ndim; axis++)
            at[axis] = job.origin[axis] +
                       widen<double>(points[axis * job.count + mine.first + k * mine.stride]);
    };
    if (job.points_dtype == GSH_FLOAT32)
        read(static_cast<const float *>(job.points));
    else
        read(static_cast<const double *>(job.points));
}

__device__ __forceinline__ int64_t out_index(const interpolate_arguments &job, const run &mine,
                                             int k) {
    return (mine.first + k * mine.stride) * job.out_parts;
}

template <class Real>
__device__ __forceinline__ void store(const interpolate_arguments &job, int64_t index, Real value) {
    store_element(job.out_dtype, job.out, index, value, job.is_signed);
}

/* Stores an integer that a double might round, if the output is one, and tells whether it was. */
template <int Order, int Ndim>
__device__ __forceinline__ bool store_label(const interpolate_arguments &job, int64_t index,
                                            origin from, const double *at) {
    const bool is_label = from == origin::cval ? job.cval_magnitude != 0
                                               : Order == 0 && (job.grid.dtype == GSH_INT64 ||
                                                                job.grid.dtype == GSH_UINT64);
    if (!is_label || !is_integer(job.out_dtype))
        return false;
    store_integer(job.out_dtype, job.out, index,
                  Order > 0 || from == origin::cval ? integer{job.cval_magnitude, job.cval < 0}
                                                    : nearest_integer<Ndim>(job, at));
    return true;
}

/* Makes the outputs whose bits are set. */
template <class Element, int Order, int Ndim>
__device__ __forceinline__ void finish(const interpolate_arguments &job, const run &mine,
                                       unsigned pending) {
    for (; pending; pending &= pending - 1) {
        const int k = __ffs(int(pending)) - 1;
        double at[Ndim];
        locate<Ndim>(job, mine, k, at);
        const origin from = approach_grid<Order, Ndim>(job, at);
        if (store_label<Order, Ndim>(job, out_index(job, mine, k), from, at))
            continue;
        double value = from == origin::cval ? job.cval : NAN;
        /* A weight that is only a rounding error must not let a NaN in. */
        if (from == origin::samples)
            do
                value = general_value<Element, Order, Ndim>(job, at);
            while (Order > 0 && !isfinite(value) && snap<Ndim>(job, at));
        store(job, out_index(job, mine, k), value);
    }
}

} // namespace

#endif
