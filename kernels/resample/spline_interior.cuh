/* The weights of a B-spline, and its value inside a grid of 2 or 3 axes, whose rows are dense and
 * whose offsets fit 32 bits. */
#ifndef KERNELS_RESAMPLE_SPLINE_INTERIOR_CUH
#define KERNELS_RESAMPLE_SPLINE_INTERIOR_CUH

#include "interpolate.h"
#include "spline_element.cuh"

#include <kernels/edges.cuh>
#include <type_traits>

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

#ifdef GSH_CPU
constexpr bool IS_GPU = false;
#else
constexpr bool IS_GPU = true;
#endif

/* A position inside the grid. */
template <class Real, int Ndim>
struct site {
    int below[Ndim];
    Real fraction[Ndim];
};

template <int Ndim>
__device__ __forceinline__ int stride_of(const spline_grid &grid, int axis) {
    return axis == Ndim - 1 ? 1 : int(grid.stride[axis]);
}

/* Each of these holds what one output needs of the grid. Its `value` is right only if it is finite.
 *
 * A GPU's time goes on the rows that each load of a warp touches. So there a thread takes its rows
 * in the order of their indices modulo 2 or 4. Its neighbours then want the same row at the same
 * time, whichever way the warp lies in the grid. */

template <class Bits, int Ndim>
struct nearest_sample {
    using place = site<double, Ndim>;
    Bits bits;

    __device__ __forceinline__ void gather(const interpolate_arguments &job, const place &at) {
        int offset = 0;
        UNROLLED
        for (int axis = 0; axis < Ndim; axis++)
            offset += at.below[axis] * stride_of<Ndim>(job.grid, axis);
        bits = static_cast<const Bits *>(job.grid.data)[offset];
    }

    __device__ Bits value(const place &) const {
        return bits;
    }
};

/* `Element` is void for integers of 8 or 16 bits. */
template <class Element, class Real, int Ndim>
struct linear_samples {
    using place = site<Real, Ndim>;
    static constexpr bool are_integers = std::is_void_v<Element>;
    std::conditional_t<are_integers, int, Real> samples[1 << Ndim];

    static __device__ __forceinline__ bool is_swapped(const place &at, int axis) {
        return IS_GPU && axis < Ndim - 1 && (at.below[axis] & 1) && at.fraction[axis] != 0;
    }

    /* A sample with no weight may be NaN, or past the end. A GPU spares the load, and the CPU, for
     * which that would be a branch, reads the neighbour again. */
    __device__ __forceinline__ void gather(const interpolate_arguments &job, const place &at) {
        int first = 0, steps[Ndim];
        UNROLLED
        for (int axis = 0; axis < Ndim; axis++) {
            const int stride = stride_of<Ndim>(job.grid, axis);
            first += (at.below[axis] + is_swapped(at, axis)) * stride;
            steps[axis] = is_swapped(at, axis)               ? -stride
                          : IS_GPU || at.fraction[axis] != 0 ? stride
                                                             : 0;
        }
        const auto read = [&](auto *data) {
            UNROLLED
            for (int corner = 0; corner < 1 << Ndim; corner++) {
                int64_t offset = first;
                bool has_weight = true;
                UNROLLED
                for (int axis = 0; axis < Ndim; axis++) {
                    if (corner >> (Ndim - 1 - axis) & 1) {
                        offset += steps[axis];
                        has_weight &= at.fraction[axis] != 0;
                    }
                }
                samples[corner] = has_weight || !IS_GPU ? data[offset] : 0;
            }
        };
        if constexpr (!are_integers)
            read(static_cast<const Element *>(job.grid.data));
        else if (job.grid.dtype == GSH_UINT16)
            read(static_cast<const uint16_t *>(job.grid.data));
        else if (job.grid.dtype == GSH_INT16)
            read(static_cast<const int16_t *>(job.grid.data));
        else if (job.grid.dtype == GSH_INT8)
            read(static_cast<const int8_t *>(job.grid.data));
        else
            read(static_cast<const uint8_t *>(job.grid.data));
    }

    /* Floats are blended as differences, so that a constant offset in the data costs no precision.
     * Integers have SciPy's products, which decide the ties. */
    __device__ __forceinline__ Real value(const place &at) const {
        const Real base = Real(samples[0]);
        Real values[1 << Ndim];
        UNROLLED
        for (int corner = 0; corner < 1 << Ndim; corner++)
            values[corner] = Real(samples[corner]);
        UNROLLED
        for (int axis = Ndim - 1; axis >= 0; axis--) {
            const Real t = at.fraction[axis];
            UNROLLED
            for (int i = 0; i < 1 << axis; i++) {
                const Real low = is_swapped(at, axis) ? values[2 * i + 1] : values[2 * i];
                const Real high = is_swapped(at, axis) ? values[2 * i] : values[2 * i + 1];
                values[i] = are_integers ? (1 - t) * low + t * high
                                         : (axis == Ndim - 1 ? low - base : low) + t * (high - low);
            }
        }
        return are_integers ? values[0] : base + values[0];
    }
};

/* Moves four taps that reach past an end of an axis inside it, and gives the weight from outside to
 * the sample that stands there. False if that is not among the four. */
template <class Real>
__device__ __forceinline__ bool fold_taps(int mode, int last, int &first, Real *weights) {
    const int start = first < 0 ? 0 : last - 3;
    const int image = extend_index_as<int>(mode, first < 0 ? -1 : last + 1, last + 1) - start;
    Real folded[4] = {};
    UNROLLED
    for (int i = 0; i < 4; i++) {
        const int tap = unsigned(first + i) <= unsigned(last) ? first + i - start : image;
        UNROLLED
        for (int j = 0; j < 4; j++)
            folded[j] += tap == j ? weights[i] : 0;
    }
    UNROLLED
    for (int i = 0; i < 4; i++)
        weights[i] = folded[i];
    first = start;
    return last >= 3 && unsigned(image) < 4;
}

/* Moves each of four weights `turn` places on, in a ring. */
template <class Real>
__device__ __forceinline__ void turn_weights(int turn, Real *weights) {
    UNROLLED
    for (int places = 1; places <= 2; places++) {
        const Real before[] = {weights[0], weights[1], weights[2], weights[3]};
        UNROLLED
        for (int i = 0; i < 4; i++)
            weights[i] = turn & places ? before[(i - places) & 3] : before[i];
    }
}

/* Sums whole rows as it reads them: for cubics, whose samples are too many to hold, and for the
 * CPU's vectors. The sum is of differences, so that a constant offset costs no precision. */
template <class Real, int Order, int Ndim>
struct row_sum {
    using place = site<Real, Ndim>;
    static constexpr int taps = Order + 1;
    Real sum;

    __device__ __forceinline__ void gather(const interpolate_arguments &job, const place &at) {
        Real weights[Ndim][taps];
        int offsets[Ndim][taps], middle = 0;
        sum = NAN;
        UNROLLED
        for (int axis = 0; axis < Ndim; axis++) {
            const int stride = stride_of<Ndim>(job.grid, axis), last = job.last_index[axis];
            int first = at.below[axis] - Order / 2, turn = 0;
            const bool is_whole = (Order == 1 || first >= 0) && first + Order <= last;
            weigh<Order>(at.fraction[axis], weights[axis]);
            if constexpr (Order == 3) {
                if (!is_whole && !fold_taps(job.mode, last, first, weights[axis]))
                    return;
                turn = IS_GPU && axis < Ndim - 1 ? first & 3 : 0;
                turn_weights(turn, weights[axis]);
            } else if (!is_whole) {
                return;
            }
            UNROLLED
            for (int i = 0; i < taps; i++)
                offsets[axis][i] = (first + ((i - turn) & Order)) * stride;
            middle += at.below[axis] * stride;
        }
        const Real *data = static_cast<const Real *>(job.grid.data);
        const Real base = data[middle];
#ifdef GSH_CPU
        __builtin_prefetch(reinterpret_cast<const void *>(uintptr_t(data + middle) +
                                                          job.lookahead * sizeof(Real)));
#endif
        Real columns[taps] = {};
        UNROLLED
        for (int z = 0; z < (Ndim == 3 ? taps : 1); z++) {
            const Real *plane = data + ((Ndim == 3 ? offsets[0][z] : 0) + offsets[Ndim - 1][0]);
            UNROLLED
            for (int y = 0; y < taps; y++) {
                const Real *row = plane + offsets[Ndim - 2][y];
                const Real weight = (Ndim == 3 ? weights[0][z] : 1) * weights[Ndim - 2][y];
                for (int x = 0; x < taps; x++)
                    columns[x] += weight * (row[x] - base);
            }
        }
        sum = weights[Ndim - 1][0] * columns[0];
        UNROLLED
        for (int x = 1; x < taps; x++)
            sum += weights[Ndim - 1][x] * columns[x];
        sum += base;
    }

    __device__ Real value(const place &) const {
        return sum;
    }
};

} // namespace

#endif
