/* Running sums along an axis. */
#include "lines.h"

#include <kernels/halves.cuh>
#include <kernels/tiles.h>
#include <type_traits>

namespace {

struct float16 {
    uint16_t bits;
};

template <class T>
struct alignas(sizeof(T) == 1 ? SCAN_BATCH : 16) batch {
    T at[SCAN_BATCH];
};

template <class T>
__device__ __forceinline__ auto term_of(const scan_lines_arguments &job, T value) {
    if constexpr (std::is_same_v<T, float16>)
        return double(half_value(value.bits));
    else if constexpr (std::is_floating_point_v<T>)
        return double(value);
    else
        return sizeof value == 1 && job.is_bool ? uint64_t(value != 0)
                                                : (uint64_t(value) ^ job.sign) - job.sign;
}

template <class T, class Sum>
__device__ __forceinline__ T result_of(Sum sum) {
    if constexpr (std::is_same_v<T, float16>)
        return {half_bits(sum)};
    else
        return T(sum);
}

/* Sums start from negative zero, which changes no number. A segment ends on the very addition that
 * gives the next one's base, so no step goes against its term. */
template <class Source, class Target>
__device__ __forceinline__ void scan_segment(const scan_lines_arguments &job, int64_t thread,
                                             int64_t first, int64_t count) {
    using Sum = decltype(term_of(job, Source()));
    const Source *source = static_cast<const Source *>(job.source);
    Target *target = static_cast<Target *>(job.target);
    const Sum base = job.bases ? static_cast<const Sum *>(job.bases)[thread] : Sum(job.zero);
    Sum sum = Sum(-0.0);
    const auto add = [&](Source term) {
        const Sum before = sum;
        sum += term_of(job, term);
        return result_of<Target>(base + (job.exclusive ? before : sum));
    };
#ifndef GSH_CPU
#pragma unroll 1
    for (; count >= SCAN_BATCH; count -= SCAN_BATCH, first += SCAN_BATCH * job.inner) {
        batch<Source> terms;
        batch<Target> results;
        if (job.is_packed)
            terms = *reinterpret_cast<const batch<Source> *>(source + first);
        else
            for (int i = 0; i < SCAN_BATCH; i++)
                terms.at[i] = source[first + i * job.inner];
        for (int i = 0; i < SCAN_BATCH; i++)
            results.at[i] = add(terms.at[i]);
        if (target && job.is_packed)
            *reinterpret_cast<batch<Target> *>(target + first) = results;
        else if (target)
            for (int i = 0; i < SCAN_BATCH; i++)
                target[first + i * job.inner] = results.at[i];
    }
#pragma unroll 1
#endif
    for (; count > 0; count--, first += job.inner) {
        const Target result = add(source[first]);
        if (target)
            target[first] = result;
    }
    if (!target)
        static_cast<Sum *>(job.totals)[thread] = sum;
}

} // namespace

DEFINE_KERNEL(scan_lines) {
    for_each(job.threads, [&](int64_t thread) {
        int64_t outer = thread;
        const int64_t within = split_off(outer, job.inner);
        const int64_t start = split_off(outer, job.segments) * job.segment;
        const int64_t first = (outer * job.length + start) * job.inner + within;
        const int64_t count = job.length - start < job.segment ? job.length - start : job.segment;
        const auto scan = [&](auto term, auto result) {
            scan_segment<decltype(term), decltype(result)>(job, thread, first, count);
        };
        if (!job.is_float)
            with_word(job.source_bytes, [&](auto word) {
                if (sizeof word == 8 || job.target_bytes == 8)
                    return scan(word, uint64_t());
                scan(word, word);
            });
        else if (job.source_bytes == 2)
            scan(float16(), float16());
        else if (job.source_bytes == 4)
            scan(0.0F, 0.0F);
        else
            scan(0.0, 0.0);
    });
}
