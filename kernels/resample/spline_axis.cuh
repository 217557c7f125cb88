/* The samples and weights that a position takes along one axis, at any order and in any mode. */
#ifndef KERNELS_RESAMPLE_SPLINE_AXIS_CUH
#define KERNELS_RESAMPLE_SPLINE_AXIS_CUH

#include "spline_element.cuh"
#include "spline_grid.h"

#include <kernels/covers.h>
#include <kernels/edges.cuh>

namespace {

COVERS(gsh_extend_constant, GSH_EXTEND_CONSTANT, GSH_EXTEND_GRID_WRAP)

/* Brings a finite position outside an axis of n to within a sample of it, in a mode that repeats.
 * The side on which each seam falls decides ties of order 0, and is SciPy's. */
__device__ __noinline__ double fold_position(int mode, double at, double n) {
    if (n == 1)
        return 0;
    const bool wraps = mode == GSH_EXTEND_WRAP || mode == GSH_EXTEND_GRID_WRAP;
    const double repeated = mode == GSH_EXTEND_REFLECT || mode == GSH_EXTEND_GRID_WRAP ? 1 : 0;
    const double reach = n - 1 + repeated, period = wraps ? reach : 2 * reach;
    const double rest = fabs(at) < period ? fabs(at) : fmod(fabs(at), period);
    if (wraps)
        return at < 0 ? period - rest : rest;
    if (at < 0)
        return rest > reach ? period - rest : rest - repeated;
    return rest >= n ? period - rest - repeated : rest;
}

/* Where a position's value comes from. Of those of its axes, the last in this list holds. */
enum class origin { samples, cval, nowhere };

/* Brings any position close to an axis of n, if its value comes from the samples. */
__device__ __forceinline__ origin approach_axis(int mode, int order, double n, double slack,
                                                double &at) {
    if (at >= 0 && at <= n - 1)
        return origin::samples;
    if (order > 0 && !isfinite(at) &&
        (mode == GSH_EXTEND_NEAREST || mode == GSH_EXTEND_GRID_CONSTANT))
        return origin::nowhere;
    const double edge = at < 0 ? 0 : n - 1, reach = (order + 1) / 2.0;
    bool is_near = true;
    if ((mode == GSH_EXTEND_CONSTANT || mode == GSH_EXTEND_WRAP) && fabs(at - edge) <= slack)
        at = edge;
    else if (mode == GSH_EXTEND_NEAREST)
        at = at > -3 ? (at < n + 2 ? at : n + 2) : -3;
    else if (mode == GSH_EXTEND_GRID_CONSTANT)
        is_near = order ? at >= -reach && at < n - 1 + reach : at + 0.5 >= 0 && at + 0.5 < n;
    else if (mode == GSH_EXTEND_CONSTANT || !isfinite(at))
        is_near = false;
    else
        at = fold_position(mode, at, n);
    return is_near ? origin::samples : origin::cval;
}

/* Makes a position whole if it misses an index by no more than `slack`. Tells whether it moved. */
__device__ __forceinline__ bool snap_position(double &at, double slack) {
    const double whole = rint(at);
    const bool moves = whole != at && fabs(whole - at) <= slack;
    at = moves ? whole : at;
    return moves;
}

/* The position index * step + start. The product is rounded, as SciPy's is, so that the ties of
 * order 0 fall the same way. At other orders, the last bits must not give a marker any weight. */
__device__ __forceinline__ double step_position(int order, double index, double step,
                                                double start) {
#ifdef GSH_CPU
    const volatile double product = index * step;
#else
    const double product = __dmul_rn(index, step);
#endif
    double at = product + start;
    if (order > 0)
        snap_position(at, 2 * DBL_EPSILON * (fabs(at) + fabs(start)));
    return at;
}

/* Only samples with weight are listed, since the others have no say, even if they are NaN. */
template <class Real>
struct taps {
    int64_t offsets[SPLINE_MAX_ORDER + 1];
    Real weights[SPLINE_MAX_ORDER + 1];
    Real inside, outside; /* the weights of those listed, and of the samples whose value is cval */
    int count;

    /* For a position close to the axis. The weights come from de Boor's recurrence. */
    __device__ __forceinline__ void find(int mode, int order, int64_t n, int64_t stride,
                                         double at) {
        const double from = order % 2 ? at : at + 0.5;
        const int64_t truncated = int64_t(from), whole = truncated - (from < double(truncated));
        const Real t = Real(from - double(whole)), s = Real(double(whole + 1) - from);
        Real all[SPLINE_MAX_ORDER + 1] = {1};
        UNROLLED
        for (int degree = 1; degree <= SPLINE_MAX_ORDER; degree++) {
            if (degree > order)
                break;
            Real carried = 0;
            UNROLLED
            for (int i = 0; i < degree; i++) {
                const Real share = all[i] * (Real(1) / degree);
                all[i] = carried + (s + i) * share;
                carried = (t + (degree - 1 - i)) * share;
            }
            all[degree] = carried;
        }
        const int64_t first = whole - order / 2;
        UNROLLED
        for (int i = 0; i <= SPLINE_MAX_ORDER; i++) {
            if (i > order)
                break;
            offsets[i] = (first + i) * stride;
            weights[i] = all[i];
        }
        /* At a knot, the last has no weight. */
        count = order + (order == 0 || t != 0);
        inside = 1;
        outside = 0;
        if (first < 0 || first + count > n)
            extend(mode, first, n, stride);
    }

    __device__ __forceinline__ void extend(int mode, int64_t first, int64_t n, int64_t stride) {
        const int all = count;
        inside = count = 0;
        ROLLED
        for (int i = 0; i < all; i++) {
            const int64_t index = extend_index(mode, first + i, n);
            if (index == OUTSIDE) {
                outside += weights[i];
                continue;
            }
            inside += weights[i];
            offsets[count] = index * stride;
            weights[count++] = weights[i];
        }
    }
};

/* Converts between the data's units and those of a grid, with or without a survey. */
template <class Real>
struct grid_units {
    Real level, scale;

    __device__ explicit grid_units(const spline_survey *survey)
        : level(survey ? Real(survey->level) : Real(-0.0)), scale(survey ? SPLINE_SCALE : 1) {}

    __device__ Real to_data(Real sum) const {
        return level + sum * scale;
    }

    __device__ Real from_data(Real value) const {
        const Real shrink = scale == 1 ? 1 : Real(1) / SPLINE_SCALE;
        return value * shrink - level * shrink;
    }
};

} // namespace

#endif
