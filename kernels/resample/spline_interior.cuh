/* The weights of a B-spline, and its value where no edge is near. */
#ifndef KERNELS_RESAMPLE_SPLINE_INTERIOR_CUH
#define KERNELS_RESAMPLE_SPLINE_INTERIOR_CUH

#include "interpolate.h"
#include "spline_element.cuh"

namespace {

/* The weights of the Order + 1 samples around a position that lies `t` past a whole index. */
template <int Order, class Real>
__device__ __forceinline__ void weigh(Real t, Real *weights) {
    const Real s = 1 - t;
    if constexpr (Order == 0) {
        weights[0] = 1;
    } else if constexpr (Order == 1) {
        weights[0] = s;
        weights[1] = t;
    } else {
        weights[0] = s * s * s * Real(1.0 / 6);
        weights[1] = t * t * (t * Real(0.5) - 1) + Real(2.0 / 3);
        weights[2] = s * s * (s * Real(0.5) - 1) + Real(2.0 / 3);
        weights[3] = t * t * t * Real(1.0 / 6);
    }
}

/* Turns a sum of the grid's elements into the data's units. */
template <class Real, int Order>
struct units {
    Real level = 0, scale = 1;

    __device__ explicit units(const spline_grid &grid) {
        if (Order == 3 && grid.survey) {
            level = Real(grid.survey->level);
            scale = SPLINE_SCALE;
        }
    }

    __device__ Real operator()(Real sum) const {
        return Order == 3 ? level + sum * scale : sum;
    }
};

/* For a position whose samples are all inside a grid of 2 or 3 axes, whose rows are dense and whose
 * offsets fit 32 bits. `first` is the first sample's index. The sum is of differences, so that a
 * constant offset in the data costs no precision. It is right only if it is finite. */
template <class Real, int Order, int Ndim>
__device__ __forceinline__ Real interior_value(const spline_grid &grid, const int *first,
                                               const Real *fraction) {
    constexpr int taps = Order + 1, planes = Ndim == 3 ? taps : 1;
    const int plane_stride = Ndim == 3 ? int(grid.stride[0]) : 0;
    const int row_stride = int(grid.stride[Ndim - 2]);
    const Real *corner = static_cast<const Real *>(grid.data) +
                         (first[0] * plane_stride + first[Ndim - 2] * row_stride + first[Ndim - 1]);
    Real weights[Ndim][taps];
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++)
        weigh<Order>(fraction[axis], weights[axis]);
    const Real base = corner[Order / 2 * (plane_stride + row_stride + 1)];
    Real columns[taps] = {};
    UNROLLED
    for (int z = 0; z < planes; z++) {
        UNROLLED
        for (int y = 0; y < taps; y++) {
            const Real *row = corner + (z * plane_stride + y * row_stride);
            const Real weight = (Ndim == 3 ? weights[0][z] : 1) * weights[Ndim - 2][y];
            for (int x = 0; x < taps; x++)
                columns[x] += weight * (row[x] - base);
        }
    }
    Real sum = weights[Ndim - 1][0] * columns[0];
    UNROLLED
    for (int x = 1; x < taps; x++)
        sum += weights[Ndim - 1][x] * columns[x];
    return base + sum;
}

} // namespace

#endif
