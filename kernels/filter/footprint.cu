#include "footprint_pad.cuh"
#include "footprint_sum.cuh"
#include "ranks.cuh"

DEFINE_KERNEL(footprint_pad) {
    each_piece(job.rows, [&](const piece &at) { pad(job, at); });
}

DEFINE_KERNEL(footprint_sum) {
    each_piece(job.rows, [&](const piece &at) { correlate(job, at); });
}

#define DEFINE_RANK_KERNELS(name, function)                                                        \
    DEFINE_KERNEL(name##_32) {                                                                     \
        each_piece(job.rows, [&](const piece &at) { function<int32_t>(job, at); });                \
    }                                                                                              \
    DEFINE_KERNEL(name##_64) {                                                                     \
        each_piece(job.rows, [&](const piece &at) { function<int64_t>(job, at); });                \
    }

DEFINE_RANK_KERNELS(footprint_bisect, rank_by_bisection)
DEFINE_RANK_KERNELS(footprint_sort, rank_of_few)
DEFINE_RANK_KERNELS(footprint_slide, median_of_box)
