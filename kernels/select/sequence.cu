/* Evenly spaced values. */
#include "sequence.h"

#include <kernels/halves.cuh>
#include <kernels/tiles.h>

namespace {

__device__ __forceinline__ void store(void *target, int32_t bytes, int64_t i, uint64_t bits) {
    with_word(bytes, [&](auto word) { static_cast<decltype(word) *>(target)[i] = bits; });
}

/* An operation on narrower floats that is done in float64 and then rounded has their own result. */
__device__ __forceinline__ double rounded(int32_t bytes, double value) {
    return bytes == 8 ? value : bytes == 4 ? float(value) : half_value(half_bits(value));
}

__device__ __forceinline__ double value_at(const sequence_reals_arguments &job, int64_t i,
                                           int part) {
    if (i == job.given_at[0] || i == job.given_at[1])
        return job.given[i == job.given_at[1]].parts[part];
    const int32_t bytes = job.arithmetic_bytes;
    double steps = rounded(bytes, double(i));
    if (job.divisor != 1)
        steps = rounded(bytes, steps / job.divisor);
    /* This product is never fused with the sum. */
    const double offset = rounded(bytes, __dmul_rn(steps, job.step.parts[part]));
    return rounded(bytes, offset + job.start.parts[part]);
}

__device__ __forceinline__ uint64_t encode(const sequence_reals_arguments &job, double value) {
    if (job.is_integer)
        return value < 0 ? uint64_t(int64_t(floor(value))) : uint64_t(value);
    if (job.part_bytes == 2)
        return half_bits(value);
    return job.part_bytes == 4 ? __float_as_uint(float(value)) : __double_as_longlong(value);
}

} // namespace

DEFINE_KERNEL(sequence_integers) {
    for_each(job.count,
             [&](int64_t i) { store(job.target, job.bytes, i, job.start + i * job.step); });
}

DEFINE_KERNEL(sequence_reals) {
    for_each(job.count, [&](int64_t i) {
        const double value = value_at(job, i >> job.is_complex, int(i & job.is_complex));
        store(job.target, job.part_bytes, i, encode(job, value));
    });
}
