/* The values of products and transposes whose patterns are known. Each entry is one thread's sum,
 * in the order of the left matrix's row. */
#ifndef KERNELS_PRECONDITION_ALGEBRA_REFILL_CUH
#define KERNELS_PRECONDITION_ALGEBRA_REFILL_CUH

#include <kernels/sparse/algebra.cuh>

namespace {

#ifdef GSH_CPU_BUILTIN

/* As register_tile, but wide enough for a whole row, so that a core meets each term once. It takes
 * only columns of the row, from its first to its last. */
struct product_tile {
    static constexpr int32_t WIDTH = 256, HINTS = 2048;
    int32_t first, count;
    const int32_t *columns;
    double sums[WIDTH];
    uint8_t hints[HINTS]; /* by a column's hash: its place, unless a later column has that hash */

    static uint32_t hash(int32_t column) {
        return uint32_t(column) * 0x9e3779b1u / (UINT32_MAX / HINTS + 1);
    }

    product_tile(const csr_target &out, int32_t first, int32_t end)
        : first(first), count(min(end - first, WIDTH)), columns(out.columns + first) {
        for (int32_t i = 0; i < count; i++) {
            sums[i] = 0;
            hints[hash(columns[i])] = uint8_t(i);
        }
    }

    int32_t last_column() const {
        return columns[count - 1];
    }

    void add(int32_t column, double term) {
        const int32_t hint = hints[hash(column)];
        sums[columns[hint] == column ? hint : lower_bound(columns, 0, hint, column)] += term;
    }

    template <class T>
    void store(const csr_target &out) const {
        for (int32_t i = 0; i < count; i++)
            static_cast<T *>(out.values)[first + i] = T(sums[i]);
    }
};

#else

using product_tile = register_tile<TILE_ENTRIES>;

#endif

/* Calls visit(row, first, end) for each run of WIDTH entries, where `end` is the row's. */
template <int32_t WIDTH, class Visit>
__device__ __forceinline__ void for_each_run(const refill_arguments &job, Visit visit) {
    const int32_t bits = WARP == 1 ? 0 : job.lane_bits;
    for_each_index(job.out.count << bits, [&](int64_t thread) {
        const int64_t row = thread >> bits;
        const uint32_t lane = uint32_t(thread - (row << bits)), end = job.out.offsets[row + 1];
        for (uint32_t first = job.out.offsets[row] + lane * WIDTH; first < end;
             first += WIDTH << bits)
            visit(row, int32_t(first), int32_t(end));
    });
}

template <class T>
__device__ __forceinline__ void algebra_refill_product(const refill_arguments &job) {
    /* A search pays only in a longer row. */
    constexpr int32_t most_scanned = 16;
    const csr_rows &right = job.right;
    for_each_run<product_tile::WIDTH>(job, [&](int64_t row, int32_t first, int32_t row_end) {
        product_tile tile(job.out, first, row_end);
        const int32_t least = tile.columns[0], greatest = tile.last_column();
        const bool whole = tile.count == row_end - job.out.offsets[row];
        for_each_entry<T>(job.left, row, [&](int32_t source, double factor) {
            int32_t at = right.offsets[source];
            const int32_t end = right.offsets[source + 1];
            if (!whole && (WARP == 1 || end - at > most_scanned)) {
                at = int32_t(lower_bound(right.columns, at, end, least));
                for (; at < end && right.columns[at] <= greatest; at++)
                    tile.add(right.columns[at], factor * value_at<T>(right, at));
            } else {
                for (; at < end; at++)
                    tile.add(right.columns[at], factor * value_at<T>(right, at));
            }
        });
        tile.template store<T>(job.out);
    });
}

template <class T>
__device__ __forceinline__ void algebra_refill_transpose(const refill_arguments &job) {
    for_each_run<1>(job, [&](int64_t row, int32_t at, int32_t) {
        const int32_t source = job.out.columns[at];
        static_cast<T *>(job.out.values)[at] =
            T(job.row_factors[source] * find_value<T>(job.left, source, row));
    });
}

} // namespace

SPARSE_KERNELS(algebra_refill_product)
SPARSE_KERNELS(algebra_refill_transpose)

#endif
