/* Counts values into bins. */
#include "histogram.h"

#include <kernels/halves.cuh>
#include <kernels/tiles.h>
#include <type_traits>

#ifdef GSH_CPU
#define ROLLED _Pragma("GCC unroll 1")
#define UNROLLED ROLLED
#else
#define ROLLED _Pragma("unroll 1")
#define UNROLLED _Pragma("unroll")
#endif

namespace {

__shared__ uint64_t shared_words[HISTOGRAM_SHARED_BYTES / sizeof(uint64_t)];

template <class Bits>
using place_of = std::conditional_t<sizeof(Bits) == 8, uint64_t, uint32_t>;

template <class Bits>
struct alignas(HISTOGRAM_PACK_BYTES) pack {
    static constexpr int size = HISTOGRAM_PACK_BYTES / sizeof(Bits);
    Bits at[size];
};

template <class Bits>
__device__ __forceinline__ place_of<Bits> rank_of(const histogram_arguments &job, Bits bits) {
    return key_rank(job.order, sizeof bits == 1 && job.is_bool ? Bits(bits != 0) : bits);
}

/* The edge nearest to the value, if the bins are even, and in any case the first edge of a bin. */
template <class Bits>
__device__ __forceinline__ int guess_edge(const histogram_arguments &job, Bits bits,
                                          place_of<Bits> place) {
    float along;
    if constexpr (sizeof bits == 8) {
        const double x = job.is_float ? __longlong_as_double(bits) : double(place);
        along = float((x - job.origin) * job.scale);
    } else {
        const float x = sizeof bits == 1 || !job.is_float ? float(place)
                        : sizeof bits == 2                ? half_value(bits)
                                                          : __uint_as_float(bits);
        along = (x - float(job.origin)) * float(job.scale);
    }
    const int edge = along > 0 ? int(along < 0x1p30F ? along + 0.5F : 0x1p30F) : 0;
    return edge < job.bins ? edge : job.bins - 1;
}

/* Gives -1 for a value that is in no bin. */
template <class Bits, class First>
__device__ __forceinline__ int find_bin(const histogram_arguments &job, const First *firsts,
                                        Bits bits) {
    if constexpr (sizeof bits == 4) {
        /* Adding this rounds to a whole number, which is then in the low bits. */
        constexpr float WHOLE = 0x1.8p23F;
        const float along = (__uint_as_float(bits) - float(job.origin)) * float(job.scale) - 0.5F;
        const float rounded = along + WHOLE;
        const unsigned bin = __float_as_uint(rounded) - __float_as_uint(WHOLE);
        if (bin < unsigned(job.bins) && fabsf(along - (rounded - WHOLE)) < job.sure_within)
            return int(bin);
    }
    using Place = place_of<Bits>;
    const Place place = rank_of(job, bits) - Place(job.low);
    if (place > Place(job.width))
        return -1;
    const int edge = guess_edge(job, bits, place);
    const int is_below = place < firsts[edge];
    const int beyond = edge + 1 - 2 * is_below;
    if (int(place >= firsts[beyond] && beyond != job.bins) == is_below)
        return edge - is_below;
    int bin = 0;
    ROLLED
    for (int left = job.bins; left > 1; left -= left / 2)
        bin += firsts[bin + left / 2] <= place ? left / 2 : 0;
    return bin;
}

/* Calls `visit` with each of this thread's values. Block 0 also takes those outside the packs. */
template <class Bits, class Visit>
__device__ __forceinline__ void visit_values(const histogram_arguments &job, Visit visit) {
    const Bits *values = static_cast<const Bits *>(job.values);
    const int64_t first = blockIdx.x * job.block_packs;
    const pack<Bits> *packs = reinterpret_cast<const pack<Bits> *>(values + job.head) + first;
    const int count =
        int(job.packs - first < job.block_packs ? job.packs - first : job.block_packs);
    pack<Bits> next = {};
    if (int(threadIdx.x) < count)
        next = packs[threadIdx.x];
    ROLLED
    for (int i = int(threadIdx.x); i < count; i += job.team) {
        /* The next load is in flight while these values are binned. */
        const pack<Bits> own = next;
        if (i + job.team < count)
            next = packs[i + job.team];
        UNROLLED
        for (int k = 0; k < pack<Bits>::size; k++)
            visit(own.at[k]);
    }
    const int64_t packed = job.packs * pack<Bits>::size;
    const int loose = blockIdx.x == 0 ? int(job.count - packed) : 0;
    ROLLED
    for (int i = int(threadIdx.x); i < loose; i += job.team)
        visit(values[i < job.head ? i : i + packed]);
}

__device__ __forceinline__ void meet(const histogram_arguments &job) {
    if (job.team > 1)
        __syncthreads();
}

/* On the CPU a block's threads take turns on one core. */
__device__ __forceinline__ void increment(unsigned *counter) {
#ifdef GSH_CPU
    ++*counter;
#else
    atomicAdd(counter, 1U);
#endif
}

template <class Bits>
__device__ __forceinline__ void count_in_shared(const histogram_arguments &job) {
    using Place = place_of<Bits>;
    Place *firsts = reinterpret_cast<Place *>(shared_words);
    unsigned *counters = reinterpret_cast<unsigned *>(firsts + job.bins + 1);
    const int copies = 1 << job.copy_bits;
    ROLLED
    for (int i = int(threadIdx.x); i <= job.bins; i += job.team)
        firsts[i] = Place(job.firsts[i]);
    ROLLED
    for (int i = int(threadIdx.x); i < job.bins * copies; i += job.team)
        counters[i] = 0;
    meet(job);
    unsigned *own = counters + (threadIdx.x & (copies - 1));
    visit_values<Bits>(job, [&](Bits bits) {
        if (const int bin = find_bin(job, firsts, bits); bin >= 0)
            increment(own + (bin << job.copy_bits));
    });
    meet(job);
    ROLLED
    for (int bin = int(threadIdx.x); bin < job.bins; bin += job.team) {
        unsigned long long total = 0;
        /* Each lane starts at another bank. */
        ROLLED
        for (int i = 0; i < copies; i++)
            total += counters[bin * copies + ((bin + i) & (copies - 1))];
        if (total > 0)
            atomicAdd(job.counts + bin, total);
    }
}

/* Additions to one address take turns, so a thread holds back its count of one bin. It keeps that
 * bin while it is met at least as often as all others together, as a background is. */
template <class Bits>
__device__ __forceinline__ void count_in_place(const histogram_arguments &job) {
    int favourite = 0, lead = 0;
    unsigned held = 0;
    visit_values<Bits>(job, [&](Bits bits) {
        int bin = find_bin(job, job.firsts, bits);
        if (bin < 0)
            return;
        unsigned count = 1;
        if (bin == favourite) {
            held++;
            lead++;
            return;
        }
        if (lead > 0) {
            lead--;
        } else {
            const int newcomer = bin;
            bin = favourite;
            count = held;
            favourite = newcomer;
            held = 1;
        }
        if (count > 0)
            atomicAdd(job.counts + bin, static_cast<unsigned long long>(count));
    });
    if (held > 0)
        atomicAdd(job.counts + favourite, static_cast<unsigned long long>(held));
}

template <class Bits>
__device__ __forceinline__ void find_extremes(const histogram_arguments &job, uint64_t *own) {
    place_of<Bits> least = Bits(-1), most = 0;
    visit_values<Bits>(job, [&](Bits bits) {
        const place_of<Bits> rank = rank_of(job, bits);
        least = rank < least ? rank : least;
        most = rank > most ? rank : most;
    });
    own[0] = least;
    own[1] = ~uint64_t(most);
}

} // namespace

#define DEFINE_HISTOGRAM(width)                                                                    \
    DEFINE_KERNEL(histogram_##width, __launch_bounds__(HISTOGRAM_THREADS)) {                       \
        if (int(threadIdx.x) >= job.team)                                                          \
            return;                                                                                \
        if (job.is_shared)                                                                         \
            count_in_shared<uint##width##_t>(job);                                                 \
        else                                                                                       \
            count_in_place<uint##width##_t>(job);                                                  \
    }

DEFINE_HISTOGRAM(8)
DEFINE_HISTOGRAM(16)
DEFINE_HISTOGRAM(32)
DEFINE_HISTOGRAM(64)

DEFINE_KERNEL(histogram_extremes, __launch_bounds__(HISTOGRAM_THREADS)) {
    if (int(threadIdx.x) >= job.team)
        return;
    uint64_t *own = shared_words + 2 * threadIdx.x;
    with_word(job.bytes, [&](auto word) { find_extremes<decltype(word)>(job, own); });
    ROLLED
    for (unsigned half = job.team / 2; half > 0; half /= 2) {
        __syncthreads();
        for (unsigned i = 0; i < 2 && threadIdx.x < half; i++)
            own[i] = own[2 * half + i] < own[i] ? own[2 * half + i] : own[i];
    }
    for (unsigned i = 0; i < 2 && threadIdx.x == 0; i++)
        atomicMin(job.counts + i, static_cast<unsigned long long>(own[i]));
}
