/* Evaluates a spline of any order, type, size and number of axes, in double. */
#include "general.h"

#include "spline_axis.cuh"
#include "spline_gaps.cuh"

namespace {

/* The outputs of one thread, and the taps of the one in hand. */
struct walk {
    double start[GSH_MAX_NDIM]; /* the position, but for the run's own axis */
    taps<double> axes[GSH_MAX_NDIM];
    origin origins[GSH_MAX_NDIM];
    int64_t index, offset; /* along the run's axis, and in the output */
    bool has_taps;         /* those of an earlier output serve for the axes that do not move */
};

__device__ __forceinline__ void begin(const general_arguments &job, int64_t thread, walk &mine) {
    mine.index = mine.offset = 0;
    mine.has_taps = false;
    ROLLED
    for (int axis = 0; axis < job.ndim; axis++)
        mine.start[axis] = job.origin[axis];
    ROLLED
    for (int column = job.out_ndim - 1; column >= 0; column--) {
        const general_axis &out = job.axes[column];
        const int64_t rest = column ? thread / out.threads : 0;
        int64_t index = thread - rest * out.threads;
        thread = rest;
        if (column == job.along) {
            const int64_t lane = index & (job.spacing - 1);
            mine.index = index = (index - lane) * job.run + lane;
        } else {
            ROLLED
            for (int axis = 0; axis < job.ndim; axis++)
                mine.start[axis] = step_position(job.order, double(index) + out.lead,
                                                 out.step[axis], mine.start[axis]);
        }
        mine.offset += index * out.stride;
    }
}

/* With `snaps`, a weight that is only a rounding error is taken away. */
__device__ __forceinline__ origin find_taps(const general_arguments &job, walk &mine, bool snaps) {
    const general_axis &out = job.axes[job.along];
    origin from = origin::samples;
    ROLLED
    for (int axis = 0; axis < job.ndim; axis++) {
        if (!mine.has_taps || job.points || out.step[axis] != 0) {
            const bool is_spared = job.spared >> axis & 1;
            const int order = is_spared ? 0 : job.order;
            const int64_t n = job.grid.extent[axis];
            double at = mine.start[axis];
            if (job.points)
                at += load_element<double>(job.points_dtype, job.points,
                                           axis * job.count + mine.index);
            else
                at = step_position(order, double(mine.index) + out.lead, out.step[axis], at);
            at += is_spared ? 0 : job.grid.margin;
            mine.origins[axis] = approach_axis(job.mode, order, double(n), job.slack, at);
            if (snaps)
                snap_position(at, job.slack);
            if (mine.origins[axis] == origin::samples)
                mine.axes[axis].find(job.mode, order, n, job.grid.stride[axis], at);
        }
        from = mine.origins[axis] > from ? mine.origins[axis] : from;
    }
    mine.has_taps = true;
    return from;
}

/* Calls `visit(offset, weight)` for each row of samples along the last axis, and gives the weight
 * of cval. */
template <class Visit>
__device__ __forceinline__ double each_row(int ndim, const taps<double> *axes, Visit visit) {
    double inside = 1, outside = 0;
    ROLLED
    for (int axis = 0; axis < ndim; axis++) {
        outside += inside * axes[axis].outside;
        inside *= axes[axis].inside;
    }
    /* The axis before the last has a loop of its own, and the others share a counter. */
    constexpr int bits = 4;
    const int rows = ndim > 1 ? axes[ndim - 2].count : 1;
    unsigned choices = 0;
    for (bool is_done = inside == 0; !is_done;) {
        int64_t offset = 0;
        double weight = 1;
        is_done = true;
        ROLLED
        for (int axis = ndim - 3; axis >= 0; axis--) {
            const unsigned tap = choices >> bits * axis & ((1U << bits) - 1);
            offset += axes[axis].offsets[tap];
            weight *= axes[axis].weights[tap];
            if (is_done) {
                is_done = int(tap) + 1 == axes[axis].count;
                choices += (is_done ? -tap : 1) << bits * axis;
            }
        }
        ROLLED
        for (int i = 0; i < rows; i++)
            visit(ndim > 1 ? offset + axes[ndim - 2].offsets[i] : 0,
                  ndim > 1 ? weight * axes[ndim - 2].weights[i] : 1);
    }
    return outside;
}

__device__ __forceinline__ double blend(const general_arguments &job, const walk &mine) {
    const taps<double> &last = mine.axes[job.ndim - 1];
    double sum = -0.0;
    const double outside = with_type(job.grid.dtype, job.grid.data, [&](auto *data) {
        return each_row(job.ndim, mine.axes, [&](int64_t offset, double weight) {
            double row = -0.0;
            ROLLED
            for (int i = 0; i < last.count; i++)
                row += last.weights[i] * widen<double>(data[offset + last.offsets[i]]);
            sum += weight * row;
        });
    });
    const grid_units<double> units(job.grid.survey);
    return units.to_data(outside == 0 ? sum : sum + outside * units.from_data(job.cval));
}

/* Stores an integer that a double might round, if the output is one, and tells whether it was. */
__device__ __forceinline__ bool store_label(const general_arguments &job, const walk &mine,
                                            origin from) {
    const bool is_wide = job.grid.dtype == GSH_INT64 || job.grid.dtype == GSH_UINT64;
    const bool is_label =
        from == origin::cval ? job.cval_magnitude != 0 : job.order == 0 && is_wide;
    if (!is_label || !is_integer(job.out_dtype))
        return false;
    integer value = {job.cval_magnitude, job.cval < 0};
    if (from == origin::samples) {
        int64_t offset = 0;
        ROLLED
        for (int axis = 0; axis < job.ndim; axis++)
            offset += mine.axes[axis].offsets[0];
        const uint64_t bits = static_cast<const uint64_t *>(job.grid.data)[offset];
        const bool is_negative = job.grid.dtype == GSH_INT64 && int64_t(bits) < 0;
        value = {is_negative ? -bits : bits, is_negative};
    }
    store_integer(job.out_dtype, job.out, mine.offset, value);
    return true;
}

__device__ __forceinline__ void store_value(const general_arguments &job, walk &mine) {
    double value;
    /* A weight that is only a rounding error must not let a NaN in. */
    ROLLED
    for (bool snaps = false;; snaps = true) {
        const origin from = find_taps(job, mine, snaps);
        if (store_label(job, mine, from))
            return;
        value = from == origin::samples ? blend(job, mine) : from == origin::cval ? job.cval : NAN;
        if (!snaps && (isfinite(value) || from != origin::samples || job.order == 0))
            break;
        mine.has_taps = false;
        if (snaps)
            break;
    }
    store_element(job.out_dtype, job.out, mine.offset, value, job.is_signed);
}

/* A marker is given as it is, so that it still marks, but it yields to NaN and infinity. */
__device__ __forceinline__ void store_gap(const general_arguments &job, walk &mine) {
    double gap = 0;
    const auto meet = [&](double value) {
        if (fabs(value) < 1e38)
            return;
        if (!isfinite(value))
            gap += value;
        else if (gap == 0 && is_marker(value, job.gaps_of->is_huge))
            gap = value;
    };
    const taps<double> &last = mine.axes[job.ndim - 1];
    const auto meet_row = [&](int64_t offset, double) {
        ROLLED
        for (int i = 0; i < last.count; i++)
            meet(load_element<double>(job.grid.dtype, job.grid.data, offset + last.offsets[i]));
    };
    const origin from = find_taps(job, mine, true);
    if (from == origin::cval ||
        (from == origin::samples && each_row(job.ndim, mine.axes, meet_row) != 0))
        meet(job.cval);
    if (gap != 0)
        store_element(job.out_dtype, job.out, mine.offset, gap, job.is_signed);
}

template <class Store>
KERNEL_BODY void each_output(const general_arguments &job, Store store) {
    const general_axis &out = job.axes[job.along];
    const int64_t all = int64_t(gridDim.x) * blockDim.x;
    for (int64_t thread = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; thread < job.threads;
         thread += all) {
        walk mine;
        begin(job, thread, mine);
        ROLLED
        for (int k = 0; k < job.run && mine.index < out.extent; k++) {
            store(mine);
            mine.index += job.spacing;
            mine.offset += job.spacing * out.stride;
        }
    }
}

} // namespace

DEFINE_KERNEL(general_values) {
    each_output(job, [&](walk &mine) { store_value(job, mine); });
}

DEFINE_KERNEL(general_gaps) {
    if (job.gaps_of->has_gaps)
        each_output(job, [&](walk &mine) { store_gap(job, mine); });
}
