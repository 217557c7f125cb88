/* Passes that tiles do not suit: a window too long for one, or lines so short that a tile would be
 * nearly all beyond their ends. */
#ifndef KERNELS_FILTER_PASS_UNTILED_CUH
#define KERNELS_FILTER_PASS_UNTILED_CUH

#include "pass_values.cuh"

namespace {

template <class Value>
struct far_line {
    const pass_arguments &job;
    int64_t group, lane;

    /* The first value of the window of output `position`. */
    APART Value operator[](int64_t position) const {
        return load_extended<Value>(job, group, position - job.before, lane);
    }

    INLINE int64_t offset(int64_t position) const {
        return (group * job.length + position) * job.inner + lane;
    }
};

template <class Value>
INLINE void store(const pass_arguments &job, int64_t offset, Value value) {
    with_output<Value>(job, [&](auto convert) {
        reinterpret_cast<decltype(convert(value)) *>(job.out)[offset] = convert(value);
    });
}

template <class Value>
INLINE Value join_values(int operation, Value a, Value b) {
    return operation == PASS_MINIMUM                      ? extreme<false>()(a, b)
           : operation == PASS_MAXIMUM || is_label<Value> ? extreme<true>()(a, b)
                                                          : a + b;
}

/* x(k) is the window's kth value. */
template <class Window>
INLINE double weigh_window(const pass_arguments &job, const double *weights, Window x) {
    const bool has_pairs = job.operation != PASS_WEIGH;
    const int last = job.size - 1, start = has_pairs ? last / 2 : last;
    const double sign = job.operation == PASS_WEIGH_ODD ? -1 : 1;
    double sum = weights[start] != 0 ? product(x(start), weights[start]) : 0;
    for (int k = 0; k < start; k++)
        if (const double weight = weights[k]; weight != 0)
            sum += product(has_pairs ? x(k) + sign * x(last - k) : x(k), weight);
    return sum;
}

INLINE void weigh_long(const pass_arguments &job, int64_t offset) {
    int64_t group = offset;
    const int64_t lane = split_off(group, job.inner), position = split_off(group, job.length);
    const far_line<double> x = {job, group, lane};
    store(job, offset, weigh_window(job, job.far_weights, [&](int k) { return x[position + k]; }));
}

/* Cut into stretches as long as the window, a line has each window in the end of one stretch and
 * the start of the next. So the time does not depend on the window's size. */
template <class Value>
INLINE void fold_long(const pass_arguments &job, int64_t index) {
    const int64_t size = job.size, lane = split_off(index, job.inner);
    const int64_t first = split_off(index, (job.length + size - 1) / size) * size;
    const far_line<Value> x = {job, index, lane};
    const auto join = [&](Value a, Value b) { return join_values(job.operation, a, b); };
    Value *const suffixes = static_cast<Value *>(job.suffixes), total = 0;
    for (int64_t k = size - 1; k >= 0; k--) {
        const Value value = x[first + k];
        total = k == size - 1 ? value : join(total, value);
        if (first + k < job.length)
            suffixes[x.offset(first + k)] = total;
    }
    for (int64_t k = 0; k < size && first + k < job.length; k++) {
        Value result = suffixes[x.offset(first + k)];
        if (k) {
            const Value value = x[first + size + k - 1];
            total = k == 1 ? value : join(total, value);
            result = join(result, total);
        }
        store(job, x.offset(first + k),
              !is_label<Value> && job.operation == PASS_MEAN ? result / size : result);
    }
}

INLINE int64_t count_stretches(const pass_arguments &job) {
    return job.outer * ((job.length + job.size - 1) / job.size) * job.inner;
}

/* A thread copies a line and then cval, and the block lists which of those stands at each position.
 */
INLINE void run_short_lines(const pass_arguments &job) {
#ifdef GSH_CPU_BUILTIN
    constexpr int THREADS = 1;
#else
    constexpr int THREADS = PASS_THREADS;
    __shared__
#endif
    struct {
        double values[(PASS_MAX_SHORT + 1) * THREADS];
        int sources[PASS_MAX_SHORT + PASS_NEAR_WEIGHTS];
    } nearby;
    const int length = int(job.length);
    for (int i = int(threadIdx.x); i < length + job.size - 1; i += THREADS) {
        const int source = extend_index_as<int>(job.mode, i - job.before, length);
        nearby.sources[i] = (source == OUTSIDE ? length : source) * THREADS;
    }
    if (THREADS > 1)
        __syncthreads();
    double *const own = nearby.values + threadIdx.x;
    const int64_t first = int64_t(blockIdx.x) * PASS_SHORT_LINES;
    const int64_t end = min(first + PASS_SHORT_LINES, job.outer * job.inner);
    for (int64_t line = first + threadIdx.x; line < end; line += THREADS) {
        int64_t group = line;
        const int64_t lane = job.inner == 1 ? 0 : split_off(group, job.inner);
        const int64_t offset = group * length * job.inner + lane;
        with_input<double>(job, [&](auto element, auto convert) {
            const auto *from = reinterpret_cast<const decltype(element) *>(job.input) + offset;
            ROLLED
            for (int i = 0; i < length; i++)
                own[i * THREADS] = convert(from[i * job.inner]);
        });
        own[length * THREADS] = outside_value<double>(job, lane);
        ROLLED
        for (int i = 0; i < length; i++) {
            const auto x = [&](int k) { return own[nearby.sources[i + k]]; };
            double result = x(0);
            if (job.operation < PASS_MEAN)
                result = weigh_window(job, job.near_weights, x);
            else
                for (int k = 1; k < job.size; k++)
                    result = join_values(job.operation, result, x(k));
            store(job, offset + i * job.inner,
                  job.operation == PASS_MEAN ? result / job.size : result);
        }
    }
}

} // namespace

#endif
