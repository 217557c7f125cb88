/* Batcher's odd-even merge sort of a fixed number of values, laid out at compile time. The compiler
 * drops the comparisons that no wanted result depends on. */
#ifndef KERNELS_FILTER_NETWORKS_CUH
#define KERNELS_FILTER_NETWORKS_CUH

#include <gpushim/kernel.cuh>
#include <utility>

namespace {

struct network {
    int count = 0, low[192] = {}, high[192] = {};

    /* Two runs that meet at `middle` merge as if infinities padded each to a power of two. */
    constexpr __host__ __device__ void merge(int first, int middle, int end) {
        int half = 1;
        while (half < middle - first || half < end - middle)
            half *= 2;
        for (int gap = half; gap > 0; gap /= 2)
            for (int i = first; i + gap < end; i++)
                if ((i - middle + half) / gap % 2 == (gap < half)) {
                    low[count] = i;
                    high[count++] = i + gap;
                }
    }

    constexpr __host__ __device__ void sort(int first, int runs, int length) {
        if (runs == 1)
            return;
        const int middle = first + runs / 2 * length;
        sort(first, runs / 2, length);
        sort(middle, runs - runs / 2, length);
        merge(first, middle, first + runs * length);
    }
};

constexpr __host__ __device__ network network_of(int runs, int length) {
    network made;
    made.sort(0, runs, length);
    return made;
}

/* These also take the host compiler's vectors. */
template <class T>
__device__ __forceinline__ T lesser(T a, T b) {
    return a < b ? a : b;
}

template <class T>
__device__ __forceinline__ T greater(T a, T b) {
    return a < b ? b : a;
}

template <int Low, int High, class T>
__device__ __forceinline__ void order(T *values) {
    const T a = values[Low], b = values[High];
    values[Low] = lesser(a, b);
    values[High] = greater(a, b);
}

template <int Runs, int Length, class T, int... I>
__device__ __forceinline__ void apply_network(T *values, std::integer_sequence<int, I...>) {
    constexpr network steps = network_of(Runs, Length);
    (order<steps.low[I], steps.high[I]>(values), ...);
}

/* Sorts values that lie in runs of `Length`, each of which is sorted. */
template <int Runs, int Length = 1, class T>
__device__ __forceinline__ void sort_runs(T *values) {
    apply_network<Runs, Length>(values,
                                std::make_integer_sequence<int, network_of(Runs, Length).count>());
}

} // namespace

#endif
