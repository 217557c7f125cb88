#ifdef GSH_CPU_BUILTIN
#include "pass_cpu.cuh"
#else
#include "pass_gpu.cuh"
#endif

namespace {

/* One line, for windows that no tile holds. */
template <class Value>
struct long_line {
    const pass_arguments &job;
    int64_t group, lane;

    /* The first value of the window of output `position`. */
    APART Value operator[](int64_t position) const {
        return load_extended<Value>(job, group, position - job.before, lane);
    }

    INLINE int64_t offset(int64_t position) const {
        return (group * job.length + position) * job.inner + lane;
    }

    APART void store(int64_t position, Value value) const {
        with_output<Value>(job, [&](auto convert) {
            reinterpret_cast<decltype(convert(value)) *>(job.out)[offset(position)] =
                convert(value);
        });
    }
};

INLINE void weigh_long(const pass_arguments &job, int64_t index) {
    const int64_t lane = split_off(index, job.inner), position = split_off(index, job.length);
    const long_line<double> x = {job, index, lane};
    const int last = job.size - 1, start = job.operation == PASS_WEIGH ? last : last / 2;
    const double *weights = job.far_weights, sign = job.operation == PASS_WEIGH_ODD ? -1 : 1;
    double sum = weights[start] != 0 ? product(x[position + start], weights[start]) : 0;
    for (int k = 0; k < start; k++)
        if (weights[k] != 0) {
            const double partner = job.operation == PASS_WEIGH ? 0 : sign * x[position + last - k];
            sum += product(x[position + k] + partner, weights[k]);
        }
    x.store(position, sum);
}

/* Cut into stretches as long as the window, a line has each window in the end of one stretch and
 * the start of the next. So the time does not depend on the window's size. */
template <class Value>
INLINE void fold_long(const pass_arguments &job, int64_t index) {
    const int64_t size = job.size, lane = split_off(index, job.inner);
    const int64_t first = split_off(index, (job.length + size - 1) / size) * size;
    const long_line<Value> x = {job, index, lane};
    const auto join = [&](Value a, Value b) {
        return job.operation == PASS_MINIMUM                      ? extreme<false>()(a, b)
               : job.operation == PASS_MAXIMUM || is_label<Value> ? extreme<true>()(a, b)
                                                                  : a + b;
    };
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
        x.store(first + k, !is_label<Value> && job.operation == PASS_MEAN ? result / size : result);
    }
}

INLINE int64_t count_stretches(const pass_arguments &job) {
    return job.outer * ((job.length + job.size - 1) / job.size) * job.inner;
}

} // namespace

DEFINE_KERNEL(pass_single, __launch_bounds__(PASS_THREADS, 8)) {
    run_tile<float, float>(job);
}

DEFINE_KERNEL(pass_mixed, __launch_bounds__(PASS_THREADS, 6)) {
    run_tile<float, double>(job);
}

DEFINE_KERNEL(pass_double, __launch_bounds__(PASS_THREADS, 6)) {
    run_tile<double, double>(job);
}

DEFINE_KERNEL(pass_labels, __launch_bounds__(PASS_THREADS)) {
    run_tile<int64_t, int64_t>(job);
}

DEFINE_KERNEL(pass_long) {
    if (job.operation < PASS_MEAN)
        for_each(job.outer * job.length * job.inner, [&](int64_t i) { weigh_long(job, i); });
    else
        for_each(count_stretches(job), [&](int64_t i) { fold_long<double>(job, i); });
}

DEFINE_KERNEL(pass_long_labels) {
    for_each(count_stretches(job), [&](int64_t i) { fold_long<int64_t>(job, i); });
}
