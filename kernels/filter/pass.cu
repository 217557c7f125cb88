#ifdef GSH_CPU_BUILTIN
#include "pass_cpu.cuh"
#else
#include "pass_gpu.cuh"
#endif
#include "pass_untiled.cuh"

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

DEFINE_KERNEL(pass_short) {
    run_short_lines(job);
}
