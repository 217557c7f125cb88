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

/* The first case is one that a CPU's compiler turns into vector instructions. */
template <class Visit>
__device__ __forceinline__ void each_output(int count, int64_t step, Visit visit) {
#ifdef GSH_CPU
    if (count == BATCH && step == 1) {
        for (int k = 0; k < BATCH; k++)
            visit(k, k);
        return;
    }
    for (int k = 0; k < count; k++)
        visit(k, k * step);
#else
    UNROLLED
    for (int k = 0; k < BATCH; k++)
        if (k < count)
            visit(k, k * step);
#endif
}

template <class Real>
__device__ __forceinline__ void blend(const diagonal_arguments &job, const taps<Real> &from,
                                      int64_t offset, int count, Real *sums) {
    const grid_units<Real> units(job.survey);
    const Real start = from.outside == 0 ? Real(-0.0) : from.outside * units.from_data(job.cval);
    each_output(BATCH, 1, [&](int k, int64_t) { sums[k] = start; });
    const auto add = [&](auto *source) {
        ROLLED
        for (int tap = 0; tap < from.count; tap++) {
            const auto *first = source + offset + from.offsets[tap];
            const Real weight = from.weights[tap];
            Real values[BATCH];
            each_output(count, job.source_steps.run,
                        [&](int k, int64_t at) { values[k] = widen<Real>(first[at]); });
            each_output(count, 1, [&](int k, int64_t) { sums[k] += weight * values[k]; });
        }
    };
    if constexpr (sizeof(Real) == 4)
        add(static_cast<const float *>(job.source));
    else
        with_type(job.source_dtype, job.source, add);
    if (job.is_last)
        each_output(BATCH, 1, [&](int k, int64_t) { sums[k] = units.to_data(sums[k]); });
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
                each_output(size, job.out_steps.run,
                            [&](int k, int64_t to) { first[to] = sums[k]; });
                break;
            }
            /* A copy, so that a GPU can keep the sums in registers. */
            Real values[BATCH];
            each_output(BATCH, 1, [&](int k, int64_t) { values[k] = sums[k]; });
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

DEFINE_KERNEL(diagonal_float32, __maxnreg__(64)) {
    resample_axis<float>(job);
}

DEFINE_KERNEL(diagonal_float64, __maxnreg__(128)) {
    resample_axis<double>(job);
}
