/* Evaluates a spline on an affine grid, or at given points. There are two kinds of kernel:
 * - `dense` first makes the outputs in the interior of a grid of floats or doubles, in that type.
 * - `fixed` does that for floats and an affine map, with positions in fixed point, because most
 *   GPUs are slow at doubles. */
#include "spline_value.cuh"

namespace {

/* The outputs of one thread. */
struct run {
    int64_t first, stride; /* as indices of the flattened output */
    int count;
    int64_t index[3]; /* of the first, along the block's axes */
};

__device__ __forceinline__ run find_run(const interpolate_arguments &job, unsigned block) {
    const unsigned row = block / job.tiles[0], layer = row / job.tiles[1];
    run mine = {0, job.axes[2].stride * blockDim.z, job.run, {}};
    mine.index[0] = int64_t(block - row * job.tiles[0]) * blockDim.x + threadIdx.x;
    mine.index[1] = int64_t(row - layer * job.tiles[1]) * blockDim.y + threadIdx.y;
    mine.index[2] = int64_t(layer) * (blockDim.z * job.run) + threadIdx.z;
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        mine.first += mine.index[axis] * job.axes[axis].stride;
    const int64_t left = job.axes[2].extent - mine.index[2];
    if (left <= 0 || mine.index[0] >= job.axes[0].extent || mine.index[1] >= job.axes[1].extent)
        mine.count = 0;
    else if (left <= blockDim.z * (job.run - 1))
        mine.count = int(unsigned(left - 1) / blockDim.z + 1);
    return mine;
}

template <int Ndim>
__device__ __forceinline__ void map_index(const interpolate_arguments &job, const run &mine, int k,
                                          double *at) {
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++)
        at[axis] = double(mine.index[0]) * job.axes[0].step[axis] +
                   double(mine.index[1]) * job.axes[1].step[axis] +
                   double(mine.index[2] + k * blockDim.z) * job.axes[2].step[axis] +
                   job.origin[axis];
}

/* The position in the grid of the run's output `k`. Only `general` takes points of any type. */
template <class Element, int Ndim>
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
    if constexpr (std::is_void_v<Element>)
        with_type(job.points_dtype, job.points, read);
    else if (job.points_dtype == GSH_FLOAT32)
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
        locate<Element, Ndim>(job, mine, k, at);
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

template <class Real, int Order, int Ndim>
__device__ __forceinline__ void dense(const interpolate_arguments &job, const run &mine) {
    constexpr int before = Order / 2, after = Order - before;
    const units<Real, Order> restore(job.grid);
    unsigned pending = 0;
    ROLLED
    for (int k = 0; k < mine.count; k++) {
        double at[Ndim];
        locate<Real, Ndim>(job, mine, k, at);
        bool is_interior = true;
        UNROLLED
        for (int axis = 0; axis < Ndim; axis++)
            is_interior &= at[axis] >= before && at[axis] < double(job.grid.extent[axis] - after);
        Real value = NAN;
        if (is_interior) {
            int first[Ndim];
            Real fraction[Ndim];
            UNROLLED
            for (int axis = 0; axis < Ndim; axis++) {
                first[axis] = int(at[axis]) - before;
                fraction[axis] = Real(at[axis] - int(at[axis]));
            }
            value = restore(interior_value<Real, Order, Ndim>(job.grid, first, fraction));
        }
        if (isfinite(value))
            store(job, out_index(job, mine, k), value);
        else
            pending |= 1U << k;
    }
    finish<Real, Order, Ndim>(job, mine, pending);
}

/* Whether a position is outside the grid by more than any slack. */
template <int Ndim>
__device__ __forceinline__ bool is_beyond(const spline_grid &grid, const int64_t *at) {
    constexpr int64_t doubt = int64_t(FIXED_ONE * INTERPOLATE_MAX_SLACK * 2);
    bool beyond = false;
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++)
        beyond |=
            uint64_t(at[axis] + doubt) > uint64_t(((grid.extent[axis] - 1) << 32) + 2 * doubt);
    return beyond;
}

template <class Real, int Order, int Ndim>
__device__ __forceinline__ void fixed(const interpolate_arguments &job, const run &mine) {
    if (job.points || job.out_dtype != GSH_FLOAT32)
        __builtin_unreachable();
    /* The lowest bits gather the steps' errors. Rounding them off leaves a whole index whole, so
     * that its neighbours have no weight. */
    constexpr uint32_t noise = 1 << 8;
    const units<Real, Order> restore(job.grid);
    const Real cval = Real(job.cval);
    double start[Ndim];
    map_index<Ndim>(job, mine, 0, start);
    int64_t at[Ndim];
    unsigned firsts[Ndim]; /* how many indices can be an interior position's first sample */
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++) {
        at[axis] = llrint(start[axis] * FIXED_ONE) + noise / 2;
        firsts[axis] = max(int(job.grid.extent[axis]) - Order, 0);
    }
    Real *out = static_cast<Real *>(job.out) + mine.first * job.out_parts;
    unsigned pending = 0;
    ROLLED
    for (int k = 0; k < mine.count; k++) {
        int first[Ndim];
        Real fraction[Ndim];
        bool is_interior = true;
        UNROLLED
        for (int axis = 0; axis < Ndim; axis++) {
            first[axis] = int(at[axis] >> 32) - Order / 2;
            fraction[axis] = Real(int(uint32_t(at[axis]) / noise)) * Real(noise / FIXED_ONE);
            is_interior &= unsigned(first[axis]) < firsts[axis];
        }
        Real value = cval;
        bool is_done;
        if (is_interior) {
            value = restore(interior_value<Real, Order, Ndim>(job.grid, first, fraction));
            is_done = isfinite(value);
        } else {
            is_done = job.mode == GSH_EXTEND_CONSTANT && is_beyond<Ndim>(job.grid, at);
        }
        *out = value;
        out += mine.stride * job.out_parts;
        pending |= unsigned(!is_done) << k;
        UNROLLED
        for (int axis = 0; axis < Ndim; axis++)
            at[axis] += job.fixed_step[axis];
    }
    finish<Real, Order, Ndim>(job, mine, pending);
}

} // namespace

/* A linear kernel has few loads in flight, so it needs many warps to hide their latency. What it
 * spills is outside its main loop. */
constexpr int LINEAR_REGISTERS = 48, OTHER_REGISTERS = 64;

#define RUN_dense_float32(order, ndim) dense<float, order, ndim>
#define RUN_dense_float64(order, ndim) dense<double, order, ndim>
#define RUN_fixed(order, ndim) fixed<float, order, ndim>

#define DEFINE_INTERPOLATION(kind, order, ndim)                                                    \
    DEFINE_KERNEL(interpolate_##kind##_##order##_##ndim##d,                                        \
                  __maxnreg__(INTERPOLATE_##kind == INTERPOLATE_fixed && (order) == 1              \
                                  ? LINEAR_REGISTERS                                               \
                                  : OTHER_REGISTERS)) {                                            \
        const run mine = find_run(job, blockIdx.x);                                                \
        if (mine.count > 0)                                                                        \
            RUN_##kind(order, ndim)(job, mine);                                                    \
    }

INTERPOLATE_KERNELS(DEFINE_INTERPOLATION)
