/* The value of a spline of order 0, 1 or 3 at any position, with every rule for the edges. */
#ifndef KERNELS_RESAMPLE_SPLINE_VALUE_CUH
#define KERNELS_RESAMPLE_SPLINE_VALUE_CUH

#include "spline_axis.cuh"
#include "spline_interior.cuh"

#include <type_traits>

namespace {

/* The samples that a position takes along one axis. */
template <int Order>
struct axis_taps {
    int64_t offsets[Order + 1];
    double weights[Order + 1];
    unsigned outside; /* a bit for each whose value is cval; its offset is then 0 */

    /* A sample with no weight has no say, even if it is NaN. */
    __device__ double add(double sum, int i, double sample, double fill) const {
        const double value = outside >> i & 1 ? fill : sample;
        return weights[i] == 0 ? sum : sum + weights[i] * value;
    }
};

/* As with_type, for the grid's data, whose type is `Element` unless that is void. */
template <class Element, class Function>
__device__ __forceinline__ void with_element(const spline_grid &grid, Function function) {
    if constexpr (std::is_void_v<Element>)
        with_type(grid.dtype, grid.data, function);
    else
        function(static_cast<const Element *>(grid.data));
}

template <int Order>
__device__ __forceinline__ void find_taps(const interpolate_arguments &job, int axis, double at,
                                          axis_taps<Order> &taps) {
    const double from = Order == 0 ? at + 0.5 : at;
    const int64_t truncated = int64_t(from), whole = truncated - (from < double(truncated));
    weigh<Order>(at - double(whole), taps.weights);
    taps.outside = 0;
    UNROLLED
    for (int i = 0; i <= Order; i++) {
        const int64_t index = extend_index(job.mode, whole - Order / 2 + i, job.grid.extent[axis]);
        taps.outside |= unsigned(index == OUTSIDE) << i;
        taps.offsets[i] = index == OUTSIDE ? 0 : index * job.grid.stride[axis];
    }
}

/* Sums the taps of one axis, where `value(i)` is only of use for those inside. It is called for
 * all, since a branch would keep a GPU from having several loads in flight. */
template <int Order, class Value>
__device__ __forceinline__ double blend(const axis_taps<Order> &taps, double fill, Value value) {
    double sum = -0.0;
    UNROLLED
    for (int i = 0; i <= Order; i++)
        sum = taps.add(sum, i, value(i), fill);
    return sum;
}

/* Reads every sample of the last axes. With more than one axis, the order is 0 or 1. */
template <int Order, int Ndim, class T>
__device__ __forceinline__ void gather(const axis_taps<Order> *taps, const T *data,
                                       double *values) {
    if constexpr (Ndim == 0) {
        *values = widen<double>(*data);
    } else {
        UNROLLED
        for (int i = 0; i <= Order; i++)
            gather<Order, Ndim - 1>(taps + 1, data + taps->offsets[i], values + (i << (Ndim - 1)));
    }
}

template <int Order, int Ndim>
__device__ __forceinline__ double blend_gathered(const axis_taps<Order> *taps, const double *values,
                                                 double fill) {
    if constexpr (Ndim == 0)
        return *values;
    else
        return blend(*taps, fill, [=](int i) {
            return blend_gathered<Order, Ndim - 1>(taps + 1, values + (i << (Ndim - 1)), fill);
        });
}

/* For order 3, whose samples are too many to gather at once. */
template <class Element, int Ndim>
__device__ __forceinline__ double blend_rows(const spline_grid &grid, const axis_taps<3> *taps,
                                             int64_t offset, double fill) {
    if constexpr (Ndim == 1) {
        double values[4];
        with_element<Element>(grid, [&](auto *data) { gather<3, 1>(taps, data + offset, values); });
        return blend_gathered<3, 1>(taps, values, fill);
    } else {
        double sum = 0;
        ROLLED
        for (int i = 0; i < 4; i++) {
            const double row =
                blend_rows<Element, Ndim - 1>(grid, taps + 1, offset + taps->offsets[i], fill);
            sum = taps->add(sum, i, row, fill);
        }
        return sum;
    }
}

/* Brings any position close to the grid, if its value comes from the samples. */
template <int Order, int Ndim>
__device__ __forceinline__ origin approach_grid(const interpolate_arguments &job, double *at) {
    origin from = origin::samples;
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++) {
        const origin own =
            approach_axis(job.mode, Order, double(job.grid.extent[axis]), job.slack, at[axis]);
        from = own > from ? own : from;
    }
    return from;
}

/* Makes whole the coordinates that miss an index by a rounding error, and tells whether any did. */
template <int Ndim>
__device__ __forceinline__ bool snap(const interpolate_arguments &job, double *at) {
    bool has_moved = false;
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++)
        has_moved |= snap_position(at[axis], job.slack);
    return has_moved;
}

/* The element of a grid of 64-bit integers that is nearest to a position close to it. */
template <int Ndim>
__device__ __forceinline__ integer nearest_integer(const interpolate_arguments &job,
                                                   const double *at) {
    int64_t offset = 0;
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++) {
        axis_taps<0> tap;
        find_taps(job, axis, at[axis], tap);
        offset += tap.offsets[0];
    }
    const uint64_t bits = static_cast<const uint64_t *>(job.grid.data)[offset];
    const bool is_negative = job.grid.dtype == GSH_INT64 && int64_t(bits) < 0;
    return {is_negative ? -bits : bits, is_negative};
}

/* For a position close to a grid of any size. `Element` is the grid's type, or void for any. */
template <class Element, int Order, int Ndim>
__device__ __forceinline__ double general_value(const interpolate_arguments &job,
                                                const double *at) {
    const spline_grid &grid = job.grid;
    axis_taps<Order> taps[Ndim];
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++)
        find_taps(job, axis, at[axis], taps[axis]);

    if constexpr (Order < 3) {
        double values[Order ? 1 << Ndim : 1];
        with_element<Element>(grid, [&](auto *data) { gather<Order, Ndim>(taps, data, values); });
        return blend_gathered<Order, Ndim>(taps, values, job.cval);
    } else {
        const units<double, Order> coefficients(grid);
        const double fill = job.cval / coefficients.scale - coefficients.level / coefficients.scale;
        return coefficients(blend_rows<Element, Ndim>(grid, taps, 0, fill));
    }
}

} // namespace

#endif
