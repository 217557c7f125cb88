/* A GPU's running sums of floats, in one pass and in float64.
 *
 * The terms are the leaves of a tree that only their indices shape: a thread's run, a warp's 32
 * runs, a tile's 8 warps, and from there up 32 children to a node. A node adds its children's
 * totals from left to right, and a child's base is the sum of those before it. A result is the
 * running sum within its run, to which the bases are added from the lowest level up.
 *
 * No timing has a say in that, so the bits repeat. And at every level, base + total of one child is
 * the very addition that gives the next one's base. So the result before a run is what the run
 * would give for no terms, and within a run all results are one function of its running sum, which
 * rounding leaves monotone. A step thus never goes against its term's sign, and a zero makes none.
 */
#ifndef KERNELS_SCAN_SCAN_TREE_CUH
#define KERNELS_SCAN_SCAN_TREE_CUH

#include "scan_pack.cuh"

namespace {

constexpr int LANE_BITS = 5, LANES = 1 << LANE_BITS, TILE_WARPS = 8;
constexpr int TILE_THREADS = TILE_WARPS * LANES;
constexpr int RUN_WORDS = 8, WARP_WORDS = LANES * RUN_WORDS;
constexpr unsigned ALL_LANES = ~0u;

/* The sum of no terms, which changes no number that it is added to. */
constexpr double NOTHING = -0.0;

template <class T>
using word = pack<T, WORD_BYTES>;

template <class T>
constexpr int64_t TILE_TERMS = TILE_WARPS *WARP_WORDS *word<T>::size;

/* Starts as zeros. */
struct tree {
    uint64_t *tiles_begun;
    volatile uint64_t *totals; /* of the tiles, and then of each level's full nodes */

    __host__ __device__ explicit tree(void *memory)
        : tiles_begun(static_cast<uint64_t *>(memory)), totals(tiles_begun + 1) {}

    static size_t bytes_for(int64_t tiles) {
        return (1 + tiles + tiles / (LANES - 1)) * sizeof(uint64_t);
    }

    /* A total is stored inverted, so that 0 means none yet. The NaN of all ones becomes another. */
    __device__ __forceinline__ void publish(uint64_t place, double total) const {
        const uint64_t inverted = ~__double_as_longlong(total);
        totals[place] = inverted ? inverted : 1;
    }

    /* For a whole warp, of which only some lanes may want a total. */
    __device__ __forceinline__ double await(uint64_t place, bool wanted) const {
        uint64_t inverted = wanted ? totals[place] : ~__double_as_longlong(NOTHING);
        while (__any_sync(ALL_LANES, inverted == 0)) {
            __nanosleep(100);
            if (inverted == 0)
                inverted = totals[place];
        }
        return __longlong_as_double(~inverted);
    }
};

/* Adds up the totals of the earlier lanes. A parallel scan would group each lane's differently. */
__device__ __forceinline__ double base_of_lane(double total) {
    double base = NOTHING;
#pragma unroll
    for (unsigned lane = 0; lane < LANES - 1; lane++) {
        const double other = __shfl_sync(ALL_LANES, total, lane);
        if (lane < threadIdx.x % LANES)
            base += other;
    }
    return base;
}

/* For a whole warp. Finds the base of the tile's ancestor at `level`, where 0 is the tile. The last
 * tile under a parent gives the parent's total, and waits for no higher level to do so. */
__device__ __forceinline__ void climb(const tree &nodes, uint32_t tile, int level, double *base) {
    uint64_t first = 0, count = gridDim.x;
    for (int below = 0; below < level; below++, count /= LANES)
        first += count;
    const uint32_t node = tile >> (level * LANE_BITS), lane = threadIdx.x % LANES;
    const bool is_last = __ffs(~tile) > (level + 1) * LANE_BITS;
    const double total =
        nodes.await(first + node / LANES * LANES + lane, lane < node % LANES || is_last);
    const double before = base_of_lane(total);
    if (lane != node % LANES)
        return;
    *base = before;
    if (is_last)
        nodes.publish(first + count + node / LANES, before + total);
}

/* A warp's terms in shared memory. Neighbouring lanes move neighbouring words, but each adds a run
 * of its own, and the words are shuffled so that neither way has two lanes at one bank. */
template <class T>
struct warp_terms {
    static constexpr int size = WARP_WORDS * word<T>::size;
    word<T> words[WARP_WORDS];

    __device__ __forceinline__ word<T> &word_at(unsigned index) {
        return words[index ^ (index / RUN_WORDS % RUN_WORDS)];
    }

    __device__ __forceinline__ T &term_at(unsigned index) {
        return word_at(index / word<T>::size).at[index % word<T>::size];
    }

    __device__ __forceinline__ void load(const T *source, int64_t left) {
        const unsigned lane = threadIdx.x % LANES;
        if (left >= size && is_word_aligned(source)) {
            /* All loads come before any store, so that they are in flight together. */
            word<T> own[RUN_WORDS];
            for (int k = 0; k < RUN_WORDS; k++)
                own[k].load(source + (k * LANES + lane) * word<T>::size, true);
            for (int k = 0; k < RUN_WORDS; k++)
                word_at(k * LANES + lane) = own[k];
        } else {
            T own[size / LANES];
            for (int k = 0; k < size / LANES; k++)
                own[k] = k * LANES + lane < left ? source[k * LANES + lane] : T(NOTHING);
            for (int k = 0; k < size / LANES; k++)
                term_at(k * LANES + lane) = own[k];
        }
        __syncwarp();
    }

    __device__ __forceinline__ void store(T *target, int64_t left) {
        const unsigned lane = threadIdx.x % LANES;
        __syncwarp();
        if (left >= size && is_word_aligned(target))
            for (int k = 0; k < RUN_WORDS; k++)
                word_at(k * LANES + lane).store(target + (k * LANES + lane) * word<T>::size, true);
        else
            for (unsigned i = lane; i < size && i < left; i += LANES)
                target[i] = term_at(i);
    }
};

/* For a grid of one block for each tile. `target` may be `source`. */
template <class T>
__device__ __forceinline__ void scan_tile(const T *source, T *target, int64_t count, bool exclusive,
                                          const tree &nodes) {
    __shared__ warp_terms<T> terms[TILE_WARPS];
    __shared__ double warp_totals[TILE_WARPS], tile_bases[TILE_WARPS];
    __shared__ uint32_t ticket;
    const unsigned warp = threadIdx.x / LANES, lane = threadIdx.x % LANES;

    /* Blocks start in any order, and a tile may wait only for those that are under way. */
    if (threadIdx.x == 0)
        ticket = atomicAdd(reinterpret_cast<unsigned long long *>(nodes.tiles_begun), 1ULL);
    __syncthreads();
    const uint32_t tile = ticket;
    const int64_t first = tile * TILE_TERMS<T> + warp * warp_terms<T>::size;
    warp_terms<T> &own = terms[warp];
    own.load(source + first, count - first);

    const double start = exclusive && first + lane == 0 ? 0.0 : NOTHING;
    double total = start;
    for (int k = 0; k < RUN_WORDS; k++) {
        const word<T> values = own.word_at(lane * RUN_WORDS + k);
        for (const T value : values.at)
            total += value;
    }
    const double run_base = base_of_lane(total);
    if (lane == LANES - 1)
        warp_totals[warp] = run_base + total;
    __syncthreads();

    double warp_base = NOTHING;
    for (unsigned earlier = 0; earlier < warp; earlier++)
        warp_base += warp_totals[earlier];
    if (threadIdx.x == TILE_THREADS - 1)
        nodes.publish(tile, warp_base + warp_totals[warp]);
    const unsigned levels = (32 - __clz(tile) + LANE_BITS - 1) / LANE_BITS;
    if (warp < levels)
        climb(nodes, tile, warp, &tile_bases[warp]);
    __syncthreads();

    double sum = start;
    for (int k = 0; k < RUN_WORDS; k++) {
        word<T> values = own.word_at(lane * RUN_WORDS + k);
        double results[word<T>::size];
        for (int i = 0; i < word<T>::size; i++) {
            const double before = sum;
            sum += values.at[i];
            results[i] = warp_base + (run_base + (exclusive ? before : sum));
        }
#pragma unroll 1
        for (unsigned level = 0; level < levels; level++)
            for (double &result : results)
                result += tile_bases[level];
        for (int i = 0; i < word<T>::size; i++)
            values.at[i] = T(results[i]);
        own.word_at(lane * RUN_WORDS + k) = values;
    }
    own.store(target + first, count - first);
}

} // namespace

#endif
