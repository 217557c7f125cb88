/* Three ways to find where each output of a run lies in the grid. Each gives the `next` few sites,
 * which mean something only for the outputs that it has `sorted` as inside. */
#ifndef KERNELS_RESAMPLE_INTERPOLATE_WALK_CUH
#define KERNELS_RESAMPLE_INTERPOLATE_WALK_CUH

#include "interpolate_run.cuh"

namespace {

struct standing {
    bool is_inside = true;
    unsigned beyond = 0; /* a bit for each face of the grid that it is past, beyond doubt */

    __device__ void pass(int axis, bool is_before, bool is_after) {
        beyond |= (unsigned(is_before) | unsigned(is_after) << 1) << 2 * axis;
    }
};

/* Each has a bit for each output of a run. */
struct sorting {
    unsigned inside = 0, beyond = 0;

    __device__ void note(int k, standing where) {
        inside |= unsigned(where.is_inside) << k;
        beyond |= unsigned(where.beyond != 0) << k;
    }
};

/* The ends of a straight run most often speak for all of it. */
template <class Stand>
__device__ __forceinline__ sorting sort_line(const run &mine, Stand stand) {
    const standing first = stand(0), last = stand(mine.count - 1);
    if (first.is_inside && last.is_inside)
        return {all_of(mine), 0};
    if (first.beyond & last.beyond)
        return {0, all_of(mine)};
    sorting sorted;
    ROLLED
    for (int k = 0; k < mine.count; k++)
        sorted.note(k, stand(k));
    return sorted;
}

/* For a grid of floats and an affine map, because most GPUs are slow at doubles. */
template <class Real, int Ndim>
struct fixed_walk {
    /* The lowest bits gather the steps' errors. Rounding them off leaves a whole index whole, so
     * that its neighbours have no weight. */
    static constexpr uint32_t NOISE = 1 << 8;
    static constexpr uint32_t DOUBT = uint32_t(FIXED_ONE * INTERPOLATE_MAX_SLACK * 2);
    int64_t at[Ndim];
    sorting sorted;

    __device__ __forceinline__ fixed_walk(const interpolate_arguments &job, const run &mine) {
        double start[Ndim];
        map_index<Ndim>(job, mine, 0, start);
        UNROLLED
        for (int axis = 0; axis < Ndim; axis++)
            at[axis] = llrint(start[axis] * FIXED_ONE) + NOISE / 2;
        sorted = sort_line(mine, [&](int k) {
            standing where;
            int64_t here[Ndim], last[Ndim];
            UNROLLED
            for (int axis = 0; axis < Ndim; axis++) {
                here[axis] = at[axis] + k * job.fixed_step[axis];
                last[axis] = int64_t(job.last_index[axis]) << 32;
                where.is_inside &= uint64_t(here[axis]) < uint64_t(last[axis] | NOISE);
            }
            if (!where.is_inside) {
                UNROLLED
                for (int axis = 0; axis < Ndim; axis++)
                    where.pass(axis, here[axis]<-int64_t(DOUBT), here[axis]>(last[axis] | DOUBT));
            }
            return where;
        });
    }

    __device__ int count_steps(const run &) const {
        return 32 - __clz(int(sorted.inside));
    }

    template <int Count>
    __device__ __forceinline__ void next(const interpolate_arguments &job, const run &, int,
                                         site<Real, Ndim> (&sites)[Count]) {
        UNROLLED
        for (site<Real, Ndim> &here : sites) {
            UNROLLED
            for (int axis = 0; axis < Ndim; axis++) {
                here.below[axis] = int(at[axis] >> 32);
                here.fraction[axis] =
                    Real(int(uint32_t(at[axis]) / NOISE)) * Real(NOISE / FIXED_ONE);
                at[axis] += job.fixed_step[axis];
            }
        }
    }
};

/* Rounds down a number from 0 to 2^31, and gives nonsense for any other. A GPU adds doubles four
 * times as fast as it converts them. */
__device__ __forceinline__ int split(double at, double *whole) {
#ifdef GSH_CPU
    const int index = fabs(at) <= INT32_MAX ? int(at) : 0;
    *whole = index;
    return index;
#else
    const double shifted = __dadd_rd(at, 0x1p52);
    *whole = shifted - 0x1p52;
    return __double2loint(shifted);
#endif
}

template <int Ndim>
__device__ __forceinline__ standing stand(const interpolate_arguments &job, const double *at) {
    standing where;
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++)
        where.is_inside &= (at[axis] >= 0) & (at[axis] <= job.last[axis]);
    if (!where.is_inside) {
        UNROLLED
        for (int axis = 0; axis < Ndim; axis++)
            where.pass(axis, at[axis]<-job.slack, at[axis] - job.last[axis]> job.slack);
    }
    return where;
}

template <int Order, class Real, int Ndim>
__device__ __forceinline__ void settle(const double *at, site<Real, Ndim> &here) {
    UNROLLED
    for (int axis = 0; axis < Ndim; axis++) {
        double whole;
        here.below[axis] = split(Order == 0 ? at[axis] + 0.5 : at[axis], &whole);
        here.fraction[axis] = Real(at[axis] - whole);
    }
}

/* For an affine map, where each position must be as precise as SciPy's. */
template <int Order, int Ndim>
struct double_walk {
    double across[Ndim]; /* the part of a position that the whole run shares */
    double along;
    sorting sorted;

    /* No product is fused, so that ties fall as SciPy's do, and no position moves once sorted. */
    __device__ __forceinline__ void map(const interpolate_arguments &job, double index,
                                        double *at) const {
        UNROLLED
        for (int axis = 0; axis < Ndim; axis++)
            at[axis] =
                step_position(0, index, job.axes[2].step[axis], across[axis]) + job.origin[axis];
    }

    __device__ __forceinline__ double_walk(const interpolate_arguments &job, const run &mine)
        : along(double(mine.index[2])) {
        UNROLLED
        for (int axis = 0; axis < Ndim; axis++)
            across[axis] =
                step_position(0, double(mine.index[0]), job.axes[0].step[axis],
                              step_position(0, double(mine.index[1]), job.axes[1].step[axis], 0));
        sorted = sort_line(mine, [&](int k) {
            double at[Ndim];
            map(job, along + k * job.spacing, at);
            return stand<Ndim>(job, at);
        });
    }

    __device__ int count_steps(const run &) const {
        return 32 - __clz(int(sorted.inside));
    }

    template <int Count>
    __device__ __forceinline__ void next(const interpolate_arguments &job, const run &, int,
                                         site<double, Ndim> (&sites)[Count]) {
        UNROLLED
        for (int i = 0; i < Count; i++) {
            double at[Ndim];
            map(job, along, at);
            along += job.spacing;
            settle<Order>(at, sites[i]);
        }
    }
};

/* For points of floats or doubles, which are sorted as they are read. */
template <class Real, int Order, int Ndim>
struct point_walk {
    sorting sorted;

    __device__ point_walk(const interpolate_arguments &, const run &) {}

    __device__ int count_steps(const run &mine) const {
        return mine.count;
    }

    template <int Count>
    __device__ __forceinline__ void next(const interpolate_arguments &job, const run &mine, int k,
                                         site<Real, Ndim> (&sites)[Count]) {
        double at[Count][Ndim];
        const auto read = [&](auto *points) {
            UNROLLED
            for (int i = 0; i < Count; i++) {
                const auto *point = points + mine.first + min(k + i, mine.count - 1) * mine.stride;
                UNROLLED
                for (int axis = 0; axis < Ndim; axis++)
                    at[i][axis] = point[axis * job.count] + job.origin[axis];
            }
        };
        if (job.points_dtype == GSH_FLOAT32)
            read(static_cast<const float *>(job.points));
        else
            read(static_cast<const double *>(job.points));
        UNROLLED
        for (int i = 0; i < Count; i++) {
            sorted.note(min(k + i, mine.count - 1), stand<Ndim>(job, at[i]));
            settle<Order>(at[i], sites[i]);
        }
    }
};

} // namespace

#endif
