/* What kind of matrix a solver has been given: its symmetry, its signs and its rows' sizes. */
#include "traits.h"

#include "csr.cuh"
#include "rows.cuh"

namespace {

/* Assembly leaves rounding between an entry and its mirror image. */
template <class T>
constexpr double symmetry_tolerance = sizeof(T) == 4 ? 1e-6 : 1e-12;

__device__ __forceinline__ double size_of(const row_outline &row, int32_t kind) {
    const double diagonal = fabs(row.diagonal);
    return (kind == SIZE_BY_DIAGONAL && diagonal > 0) || diagonal > row.largest_link
               ? diagonal
               : row.largest_link;
}

/* The links of a mass matrix's row add to a diagonal that outweighs each, so however large they
 * are, they leave no way to move freely. */
__device__ __forceinline__ double stiffness_of(const row_outline &row) {
    const double diagonal = fabs(row.diagonal);
    return fabs(row.sum) > 1.2 * diagonal && row.largest_link < 0.6 * diagonal ? 0
                                                                               : row.largest_link;
}

template <class T>
__device__ __forceinline__ void compare_with_mirror(const traits_arguments &job, int64_t row,
                                                    int32_t at) {
    const csr_rows &matrix = job.matrix;
    const int32_t column = matrix.columns[at];
    const double value = value_at<T>(matrix, at);
    if (column == row || value == 0)
        return;
    const double mirror = find_value<T>(matrix, column, row);
    if (mirror == value)
        return;
    const double other_diagonal = fabs(find_value<T>(matrix, column, column));
    if (mirror == 0 && !is_linked<T>(matrix, column)) {
        note_fault(job.traits->first + (other_diagonal > 0 ? ROW_LONE_READ : ROW_EMPTY_READ),
                   column);
        if (other_diagonal > 0)
            return;
    }
    /* An entry whose parts have cancelled is off by the rounding of those parts. */
    const double parts = sqrt(fabs(find_value<T>(matrix, row, row))) * sqrt(other_diagonal);
    const unsigned long long place = static_cast<unsigned long long>(row) << 32 | column;
    if (fabs(value - mirror) > symmetry_tolerance<T> * fmax(fabs(value), parts) &&
        place < *static_cast<volatile unsigned long long *>(&job.traits->unlike))
        atomicMin(&job.traits->unlike, place);
}

/* Gives a bit for each of its kinds. */
template <class T>
__device__ __forceinline__ unsigned classify(const row_outline &row) {
    const bool linked = row.largest_link > 0;
    if (!linked && row.diagonal == 0)
        return 1u << ROW_EMPTY;
    unsigned kinds = linked && row.adds_to_zero ? 1u << ROW_FLOATING : 0;
    if (row.diagonal > 0)
        kinds |= 1u << (linked ? ROW_POSITIVE : ROW_LONE_POSITIVE);
    if (row.diagonal < 0)
        kinds |= 1u << (linked ? ROW_NEGATIVE : ROW_LONE_NEGATIVE);
    return isfinite(1 / T(row.diagonal)) ? kinds : kinds | 1u << ROW_HOLLOW;
}

__device__ __forceinline__ unsigned long long scramble(unsigned long long bits) {
    constexpr unsigned long long ODD = 0x9e3779b97f4a7c15;
    bits *= ODD;
    return (bits ^ bits >> 32) * ODD;
}

template <class T>
__device__ __forceinline__ void traits_of_rows(const traits_arguments &job) {
    const csr_rows &matrix = job.matrix;
    double least[SIZE_KINDS] = {INFINITY, INFINITY}, greatest[SIZE_KINDS] = {};
    double greatest_link = 0, least_linked = INFINITY;
    unsigned long long unlinked = 0;
    unsigned seen = 0; /* a thread's rows ascend, so it notes each kind once */
    for_each_index(matrix.count, [&](int64_t row) {
        const row_outline outline = outline_row<T>(matrix, row);
        const unsigned kinds = classify<T>(outline);
        for (unsigned fresh = kinds & ~seen; fresh; fresh &= fresh - 1)
            note_fault(job.traits->first + __ffs(int(fresh)) - 1, row);
        seen |= kinds;
        if (outline.largest_link == 0)
            unlinked += scramble(static_cast<unsigned long long>(row) << ROW_KINDS | kinds);
        for (int32_t kind = 0; kind < SIZE_KINDS; kind++) {
            const double size = size_of(outline, kind);
            least[kind] = size > 0 && size < least[kind] ? size : least[kind];
            greatest[kind] = size > greatest[kind] ? size : greatest[kind];
        }
        if (outline.largest_link > 0) {
            greatest_link = fmax(greatest_link, stiffness_of(outline));
            least_linked = fmin(least_linked, size_of(outline, SIZE_BY_LARGEST));
        }
        const int32_t begin = matrix.offsets[row], end = matrix.offsets[row + 1];
        for (int32_t at = begin; at < end && !is_long(matrix, end - begin); at++)
            compare_with_mirror<T>(job, row, at);
    });
    for (int32_t kind = 0; kind < SIZE_KINDS; kind++) {
        note_least(job.traits->least_size + kind, least[kind]);
        note_greatest(job.traits->greatest_size + kind, greatest[kind]);
    }
    if (unlinked)
        atomicAdd(&job.traits->unlinked_rows, unlinked);
    note_greatest(&job.traits->greatest_link, greatest_link);
    note_least(&job.traits->least_linked_size, least_linked);
}

/* Whether it has a link that is of the size of a far softer row, in both directions. A row that is
 * merely in other units has none. */
template <class T>
__device__ __forceinline__ bool borders_soft_row(const csr_rows &matrix, int64_t row,
                                                 double largest_link) {
    for (int32_t at = matrix.offsets[row], end = matrix.offsets[row + 1]; at < end; at++) {
        const int32_t column = matrix.columns[at];
        const double link = fabs(value_at<T>(matrix, at));
        if (5 * link > largest_link)
            continue;
        const double soft = fabs(find_value<T>(matrix, column, column));
        if (link <= 2 * soft && 10 * soft < largest_link &&
            1000 * fabs(find_value<T>(matrix, column, row)) > soft)
            return true;
    }
    return false;
}

template <class T>
__device__ __forceinline__ void traits_count_stiff_rows(const traits_arguments &job) {
    const double middle = sqrt(job.traits->greatest_link) * sqrt(job.traits->least_linked_size);
    unsigned long long stiff = 0, bordering = 0;
    for_each_index(job.matrix.count, [&](int64_t row) {
        const double largest_link = stiffness_of(outline_row<T>(job.matrix, row));
        if (largest_link < middle)
            return;
        stiff++;
        bordering += borders_soft_row<T>(job.matrix, row, largest_link);
    });
    if (stiff)
        atomicAdd(&job.traits->stiff_rows, stiff);
    if (bordering)
        atomicAdd(&job.traits->bordering_rows, bordering);
}

template <class T>
__device__ __forceinline__ void traits_sum_rises(const traits_arguments &job) {
    constexpr double UNIT = 1 << 12;
    constexpr int32_t MOST_ENTRIES = 256; /* each neighbour reads the whole row */
    const csr_rows &matrix = job.matrix;
    const auto largest_link = [&](int64_t row) {
        const bool is_short = matrix.offsets[row + 1] - matrix.offsets[row] <= MOST_ENTRIES;
        return is_short ? outline_row<T>(matrix, row).largest_link : 0;
    };
    unsigned long long rises = 0, by_units = 0;
    double greatest = 0;
    for_each_index(matrix.count, [&](int64_t row) {
        const double own = largest_link(row);
        ROLLED
        for (int32_t at = matrix.offsets[row]; own > 0 && at < matrix.offsets[row + 1]; at++) {
            const double link = fabs(value_at<T>(matrix, at)),
                         other = largest_link(matrix.columns[at]);
            if (link == 0 || other == 0 || other >= own)
                continue;
            const double mirror = fabs(find_value<T>(matrix, matrix.columns[at], row));
            const double rise = log(own) - log(other);
            const double explained =
                mirror > 0 ? fmin(fmax(log(link) - log(mirror), 0.0), rise) : rise;
            rises += unsigned(UNIT * rise);
            by_units += unsigned(UNIT * explained);
            greatest = fmax(greatest, explained);
        }
    });
    if (rises) {
        atomicAdd(&job.traits->rises, rises);
        atomicAdd(&job.traits->rises_by_units, by_units);
    }
    note_greatest(&job.traits->greatest_rise_by_units, greatest);
}

template <class T>
__device__ __forceinline__ void traits_of_long_rows(const traits_arguments &job) {
    for_each_warp(job.segment_count, [&](int64_t index) {
        const int64_t begin = job.segments[index].begin, end = job.segments[index].end;
        const int64_t row = lower_bound(job.matrix.offsets, 0, job.matrix.count, begin + 1) - 1;
        for (int64_t at = begin + threadIdx.x % WARP; at < end; at += WARP)
            compare_with_mirror<T>(job, row, int32_t(at));
    });
}

/* For one thread. */
template <class T>
__device__ __forceinline__ void traits_quote_unlike(const traits_arguments &job) {
    matrix_traits &traits = *job.traits;
    if (threadIdx.x != 0)
        return;
    const int64_t row = int64_t(traits.unlike >> 32), column = uint32_t(traits.unlike);
    traits.unlike_value = find_value<T>(job.matrix, row, column);
    traits.unlike_mirror = find_value<T>(job.matrix, column, row);
}

template <class T>
__device__ __forceinline__ void traits_weigh_rows(const row_weights_arguments &job) {
    constexpr double least_normal = sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022;
    for_each_index(job.matrix.count, [&](int64_t row) {
        const double size = size_of(outline_row<T>(job.matrix, row), job.size_kind);
        static_cast<T *>(job.weights)[row] = T(size > 0 ? 1 / fmax(size, least_normal) : 1);
    });
}

template <class T>
__device__ __forceinline__ void traits_invert_diagonal(const invert_diagonal_arguments &job) {
    for_each_index(job.matrix.count, [&](int64_t row) {
        const T diagonal = T(find_value<T>(job.matrix, row, row));
        static_cast<T *>(job.inverse)[row] = diagonal == 0 ? 0 : 1 / diagonal;
    });
}

/* A row's pivot is the magnitude of its diagonal entry, unless that is too small for any definite
 * matrix, as a constraint's is. Then it is what eliminating the larger neighbours would put there,
 * the diagonal of the Schur complement, or else the row's largest entry. */
template <class T>
__device__ __forceinline__ void traits_invert_pivots(const invert_diagonal_arguments &job) {
    constexpr double least_normal = sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022;
    for_each_index(job.matrix.count, [&](int64_t row) {
        const double own = fabs(double(find_value<T>(job.matrix, row, row)));
        double eliminated = 0, largest = 0;
        for_each_entry<T>(job.matrix, row, [&](int32_t column, double value) {
            const double other = fabs(double(find_value<T>(job.matrix, column, column)));
            const double added = other > own ? value * (value / other) : 0;
            eliminated += added > own ? added : 0;
            largest = fmax(largest, fabs(value));
        });
        const double pivot = own + eliminated > 0 ? own + eliminated : largest;
        static_cast<T *>(job.inverse)[row] =
            T(pivot > 0 ? 1 / fmin(fmax(pivot, least_normal), 1 / least_normal) : 0);
    });
}

} // namespace

SPARSE_KERNELS(traits_of_rows)
SPARSE_KERNELS(traits_of_long_rows)
SPARSE_KERNELS(traits_count_stiff_rows)
SPARSE_KERNELS(traits_sum_rises)
SPARSE_KERNELS(traits_quote_unlike)
SPARSE_KERNELS(traits_invert_diagonal)
SPARSE_KERNELS(traits_invert_pivots)
SPARSE_KERNELS(traits_weigh_rows)
