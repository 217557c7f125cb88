/* A tile on the CPU, in one thread. Whatever the axis, neighbours along it are a fixed distance
 * apart in the tile, so each step is a flat loop that becomes vector instructions. */
#ifndef KERNELS_FILTER_PASS_CPU_CUH
#define KERNELS_FILTER_PASS_CPU_CUH

#include "pass_values.cuh"

#include <string.h>

namespace {

/* Loops of a fixed length are the only ones that GCC vectorises at -O2. */
constexpr long GROUP = 16, CHUNK = 512;

/* May go on to the end of the last group. */
template <class Work>
INLINE void each_grouped(long count, Work work) {
    for (long first = 0; first < count; first += GROUP)
        _Pragma("GCC unroll 4") _Pragma("GCC ivdep") for (long i = 0; i < GROUP; i++)
            work(first + i);
}

template <class To, class From, class Convert>
INLINE void convert_strips(const strips &shape, To *to, int64_t to_pitch, const From *from,
                           int64_t from_pitch, Convert convert) {
    const long length = shape.length, whole = length / GROUP * GROUP;
    for (int strip = shape.count; strip > 0; strip--, to += to_pitch, from += from_pitch) {
        for (long first = 0; first < whole; first += GROUP)
            _Pragma("GCC ivdep") for (long i = 0; i < GROUP; i++) to[first + i] =
                convert(from[first + i]);
        for (long i = whole; i < length; i++)
            to[i] = convert(from[i]);
    }
}

template <class Value>
APART void load_positions(const pass_arguments &job, const tile &box, int64_t source, int count,
                          Value *held) {
    const strips shape(job, box, count, box.lanes, box.reach(job) * box.lanes);
    if (source == OUTSIDE) {
        for (int strip = 0; strip < shape.count; strip++)
            for (int i = 0; i < shape.length; i++)
                held[strip * shape.near_pitch + i] = outside_value<Value>(job, box.lane + i);
        return;
    }
    with_input<Value>(job, [&](auto element, auto convert) {
        const auto *from = reinterpret_cast<const decltype(element) *>(job.input);
        convert_strips(shape, held, shape.near_pitch, from + box.offset(job, source),
                       shape.far_pitch, convert);
    });
}

template <class Value>
INLINE void load_tile(const pass_arguments &job, const tile &box, Value *held) {
    const int64_t first = box.position - job.before;
    for (int position = 0, count; position < box.reach(job); position += count) {
        count = position == box.lead ? box.inside : 1;
        load_positions(job, box, extend_index(job.mode, first + position, job.length), count,
                       held + position * box.lanes);
    }
}

template <class Value>
INLINE void weigh(const pass_arguments &job, const Value *x, long pitch, long count, Value *sums) {
    const int operation = job.operation, last = job.size - 1;
    const int start = operation == PASS_WEIGH ? last : last / 2;
    const Value middle = Value(weight_at(job, start));
    if (middle != 0)
        each_grouped(count, [=](long i) { sums[i] = x[start * pitch + i] * middle; });
    else
        each_grouped(count, [=](long i) { sums[i] = 0; });
    for (int k = 0; k < start; k++) {
        const Value weight = Value(weight_at(job, k)), *low = x + k * pitch;
        const Value *high = x + (last - k) * pitch;
        if (weight == 0)
            continue;
        if (operation == PASS_WEIGH)
            each_grouped(count, [=](long i) { sums[i] += low[i] * weight; });
        else if constexpr (sizeof(Value) == 4) {
            /* The sum of a pair could overflow. */
            const Value other = Value(weight_at(job, last - k));
            each_grouped(count, [=](long i) { sums[i] += low[i] * weight + high[i] * other; });
        } else if (operation == PASS_WEIGH_EVEN)
            each_grouped(count, [=](long i) { sums[i] += (low[i] + high[i]) * weight; });
        else
            each_grouped(count, [=](long i) { sums[i] += (low[i] - high[i]) * weight; });
    }
    if constexpr (sizeof(Value) == 4) {
        const float scale = job.scale, limit = job.scale_limit;
        int is_huge = 0;
        each_grouped(count, [&](long i) { is_huge |= fabsf(sums[i] * scale) > FLT_MAX; });
        if (is_huge)
            for (long i = 0; i < count; i++)
                sums[i] = rescale(sums[i], scale, limit);
        else
            each_grouped(count, [=](long i) { sums[i] *= scale; });
    }
}

/* `x` is joined in place over 1, 2, 4... positions, and a window is made of those that its size has
 * bits for. Nothing is taken out of a total, so a NaN or a huge value leaves no trace in the next.
 */
template <class Value, class Join>
APART void fold(int size, Value *x, long pitch, long count, Join join, Value *results) {
    for (int width = 1, done = 0; done < size; width *= 2) {
        const Value *part = x + done * pitch, *next = x + width * pitch;
        if (size & width && done)
            each_grouped(count, [=](long i) { results[i] = join(results[i], part[i]); });
        else if (size & width)
            memcpy(results, part, (count + GROUP) * sizeof(Value));
        done += size & width;
        if (done < size)
            each_grouped(count + (size - 2 * width) * pitch,
                         [=](long i) { x[i] = join(x[i], next[i]); });
    }
}

template <class Value>
APART void run_cpu_tile(const pass_arguments &job) {
    alignas(64) Value held[PASS_CPU_BYTES / sizeof(Value) + 2 * GROUP];
    alignas(64) Value results[PASS_CPU_BYTES / sizeof(Value) + 2 * GROUP];
    const tile box(job);
    const long pitch = box.lanes, group_pitch = box.reach(job) * pitch;
    load_tile(job, box, held);
    memset(held + box.groups * group_pitch, 0, 2 * GROUP * sizeof(Value));

    /* The results between one group and the next mean nothing, and are not stored. */
    const long count = (box.groups - 1) * group_pitch + box.positions * pitch;
    if (job.operation == PASS_MINIMUM)
        fold(job.size, held, pitch, count, extreme<false>(), results);
    else if (job.operation == PASS_MAXIMUM || is_label<Value>)
        fold(job.size, held, pitch, count, extreme<true>(), results);
    else if constexpr (!is_label<Value>) {
        if (job.operation != PASS_MEAN)
            for (long first = 0; first < count; first += CHUNK)
                weigh(job, held + first, pitch, min(CHUNK, count - first), results + first);
        else if constexpr (std::is_same_v<Value, double>) {
            fold(job.size, held, pitch, count, add(), results);
            each_grouped(count, [&, size = double(job.size)](long i) { results[i] /= size; });
        }
    }
    const strips shape(job, box, box.positions, int(pitch), int(group_pitch));
    with_output<Value>(job, [&](auto convert) {
        auto *to = reinterpret_cast<decltype(convert(Value())) *>(job.out);
        convert_strips(shape, to + box.offset(job, box.position), shape.far_pitch, results,
                       shape.near_pitch, convert);
    });
}

/* Converting once is quicker here than at each use. */
template <class Held, class Value>
INLINE void run_tile(const pass_arguments &job) {
    run_cpu_tile<Value>(job);
}

} // namespace

#endif
