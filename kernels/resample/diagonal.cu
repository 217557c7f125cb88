/* Evaluates a spline along one axis, for maps that take each axis by itself. */
#include "diagonal.h"

#include "spline_axis.cuh"

namespace {

#ifdef GSH_CPU
constexpr int BATCH = DIAGONAL_CPU_BATCH;
#else
constexpr int BATCH = DIAGONAL_GPU_BATCH;
#endif

template <class Real>
constexpr int DTYPE = sizeof(Real) == 4 ? GSH_FLOAT32 : GSH_FLOAT64;

/* Visits `count` elements that lie `step` apart. A whole batch needs no test for each. */
template <class T, class Visit>
__device__ __forceinline__ void each_element(T *first, int64_t step, int count, Visit visit) {
#ifdef GSH_CPU
    if (count == BATCH && step == 1)
        for (int k = 0; k < BATCH; k++)
            visit(k, first[k]);
    else
        for (int k = 0; k < count; k++)
            visit(k, first[k * step]);
#else
    if (count == BATCH) {
        UNROLLED
        for (int k = 0; k < BATCH; k++, first += step)
            visit(k, *first);
        return;
    }
    UNROLLED
    for (int k = 0; k < BATCH && k < count; k++, first += step)
        visit(k, *first);
#endif
}

template <class Visit>
__device__ __forceinline__ void each_sum(Visit visit) {
#ifndef GSH_CPU
    UNROLLED
#endif
    for (int k = 0; k < BATCH; k++)
        visit(k);
}

template <class Real>
__device__ __forceinline__ void blend(const diagonal_arguments &job, const taps<Real> &from,
                                      int64_t offset, int count, Real *sums) {
    const grid_units<Real> units(job.survey);
    const Real start = from.outside == 0 ? Real(-0.0) : from.outside * units.from_data(job.cval);
    each_sum([&](int k) { sums[k] = start; });
    Real values[BATCH] = {};
    ROLLED
    for (int tap = 0; tap < from.count; tap++) {
        const auto load = [&](auto *source) {
            each_element(source + offset + from.offsets[tap], job.source_steps.run, count,
                         [&](int k, auto value) { values[k] = widen<Real>(value); });
        };
        if constexpr (sizeof(Real) == 4)
            load(static_cast<const float *>(job.source));
        else
            with_type(job.source_dtype, job.source, load);
        const Real weight = from.weights[tap];
        each_sum([&](int k) { sums[k] += weight * values[k]; });
    }
    if (job.is_last)
        each_sum([&](int k) { sums[k] = units.to_data(sums[k]); });
}

/* Stores the outputs whose bits are set, and gives the bits of those that are not finite. */
template <class Real>
__device__ __noinline__ uint64_t store_some(const diagonal_arguments &job, int64_t offset,
                                            int count, const Real *values, uint64_t wanted) {
    uint64_t spoilt = 0;
    ROLLED
    for (int k = 0; k < count; k++) {
        if (wanted >> k & 1)
            store_element(job.out_dtype, job.out, offset + k * job.out_steps.run, values[k],
                          job.is_signed);
        spoilt |= uint64_t(!isfinite(values[k])) << k;
    }
    return spoilt;
}

template <class Real>
__device__ __forceinline__ void make_run(const diagonal_arguments &job, int64_t index,
                                         int64_t source, int64_t out, int count) {
    double at =
        step_position(job.order, double(index) + job.lead, job.step, job.origin) + job.margin;
    const bool has_samples =
        approach_axis(job.mode, job.order, double(job.extent), job.slack, at) == origin::samples;
    double whole = at;
    /* A weight that is only a rounding error must not let a NaN in. Coefficients have none. */
    const bool may_snap = has_samples && !job.survey && snap_position(whole, job.slack);
    taps<Real> from;
    from.count = 0;
    from.outside = 1;
    ROLLED
    for (int done = 0; done < count; done += BATCH) {
        const int size = min(count - done, BATCH);
        const int64_t offset = out + done * job.out_steps.run;
        uint64_t wanted = UINT64_MAX;
        ROLLED
        for (int attempt = 0; attempt <= may_snap && wanted; attempt++) {
            if (has_samples && (done == 0 || may_snap))
                from.find(job.mode, job.order, job.extent, job.source_steps.index,
                          attempt ? whole : at);
            Real sums[BATCH];
            blend(job, from, source + done * job.source_steps.run, size, sums);
            if (job.out_dtype == DTYPE<Real> && !may_snap) {
                Real *first = static_cast<Real *>(job.out) + offset;
                each_element(first, job.out_steps.run, size,
                             [&](int k, Real &to) { to = sums[k]; });
                break;
            }
            /* A copy, so that a GPU can keep the sums in registers. */
            Real values[BATCH];
            each_sum([&](int k) { values[k] = sums[k]; });
            wanted = store_some(job, offset, size, values, wanted);
        }
    }
}

template <class Real>
__device__ __forceinline__ void resample_axis(const diagonal_arguments &job) {
    const int64_t all = int64_t(gridDim.x) * blockDim.x;
    ROLLED
    for (int64_t thread = int64_t(blockIdx.x) * blockDim.x + threadIdx.x; thread < job.threads;
         thread += all) {
        const int64_t row = thread / job.lanes, lane = thread - row * job.lanes;
        const int64_t run = row / job.indices, index = row - run * job.indices;
        const int64_t sheet = run / job.runs, first = (run - sheet * job.runs) * job.run;
        const auto offset = [&](const diagonal_steps &steps) {
            return lane * steps.lane + first * steps.run + sheet * steps.sheet;
        };
        const int64_t left = job.across - (lane > job.last_lane) - first;
        make_run<Real>(job, index, offset(job.source_steps),
                       offset(job.out_steps) + index * job.out_steps.index,
                       int(min(left, int64_t(job.run))));
    }
}

} // namespace

DEFINE_KERNEL(diagonal_float32, __maxnreg__(80)) {
    resample_axis<float>(job);
}

DEFINE_KERNEL(diagonal_float64, __maxnreg__(128)) {
    resample_axis<double>(job);
}
