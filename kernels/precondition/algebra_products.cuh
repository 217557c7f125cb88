/* Products of sparse matrices, and their transposes. */
#ifndef KERNELS_PRECONDITION_ALGEBRA_PRODUCTS_CUH
#define KERNELS_PRECONDITION_ALGEBRA_PRODUCTS_CUH

#include <kernels/sparse/algebra.cuh>

namespace {

/* Merging gives sorted rows and a fixed order of additions, with no table, atomic or barrier. */
template <class T, bool WITH_VALUES, class Put>
__device__ __forceinline__ void merge_row(const csr_rows &left, const csr_rows &right, int64_t row,
                                          Put put) {
    const int32_t first = left.offsets[row], ways = left.offsets[row + 1] - first;
    /* A GPU keeps arrays in registers only if the loops over them have a fixed length. */
    const int32_t slots = WARP == 1 ? ways : MERGE_WAYS;
    int32_t at[MERGE_WAYS], end[MERGE_WAYS], head[MERGE_WAYS];
    T factor[MERGE_WAYS];
    int32_t column = NO_COLUMN;
    for (int32_t way = 0; way < slots; way++) {
        at[way] = end[way] = 0;
        factor[way] = 1;
        if (way < ways) {
            const int32_t source = left.columns ? left.columns[first + way] : first + way;
            at[way] = right.offsets[source];
            end[way] = right.offsets[source + 1];
            if (WITH_VALUES && left.values)
                factor[way] = static_cast<const T *>(left.values)[first + way];
        }
        head[way] = at[way] < end[way] ? right.columns[at[way]] : NO_COLUMN;
        column = min(column, head[way]);
    }
    while (column != NO_COLUMN) {
        double sum = 0;
        int32_t next = NO_COLUMN;
        for (int32_t way = 0; way < slots; way++) {
            if (head[way] == column) {
                if (WITH_VALUES)
                    sum += factor[way] * value_at<T>(right, at[way]);
                head[way] = ++at[way] < end[way] ? right.columns[at[way]] : NO_COLUMN;
            }
            next = min(next, head[way]);
        }
        put(column, sum);
        column = next;
    }
}

template <class T>
__device__ __forceinline__ void algebra_merge(const merge_arguments &job) {
    write_rows<T>(
        job.out, [&](int64_t row, auto put) { merge_row<T, true>(job.left, job.right, row, put); });
}

__device__ __forceinline__ void merge_pattern(const merge_arguments &job) {
    write_pattern(job.out, [&](int64_t row, auto put) {
        merge_row<float, false>(job.left, job.right, row,
                                [&](int32_t column, double) { put(column); });
    });
}

__device__ __forceinline__ void count_pieces(const cut_arguments &job) {
    for_each_index(job.matrix.count, [&](int64_t row) {
        const int32_t length = job.matrix.offsets[row + 1] - job.matrix.offsets[row];
        job.first_pieces[row] = max(length - 1, 0) / MERGE_WAYS + 1;
    });
}

__device__ __forceinline__ void cut_pieces(const cut_arguments &job) {
    for_each_index(job.piece_count + 1, [&](int64_t piece) {
        const int64_t row = lower_bound(job.first_pieces, 0, job.matrix.count + 1LL, piece + 1) - 1;
        job.piece_offsets[piece] =
            job.matrix.offsets[row] + int32_t(piece - job.first_pieces[row]) * MERGE_WAYS;
    });
}

__device__ __forceinline__ void list_entries(const transpose_arguments &job) {
    const csr_rows &matrix = job.matrix;
    for_each_index(matrix.count, [&](int64_t row) {
        for (int32_t at = matrix.offsets[row], end = matrix.offsets[row + 1]; at < end; at++) {
            job.keys[at] = matrix.columns[at];
            job.origins[at] = {int32_t(row), at};
        }
    });
}

/* The list has been sorted by its keys. */
template <class T>
__device__ __forceinline__ void algebra_transpose(const transpose_arguments &job) {
    for_each_index(job.out.count + 1, [&](int64_t row) {
        job.out.offsets[row] = int32_t(lower_bound(job.keys, 0, job.entry_count, row));
    });
    for_each_index(job.entry_count, [&](int64_t at) {
        const entry_origin from = job.origins[at];
        const double factor = job.row_factors ? job.row_factors[from.row] : 1;
        job.out.columns[at] = from.row;
        static_cast<T *>(job.out.values)[at] = T(factor * value_at<T>(job.matrix, from.entry));
    });
}

} // namespace

SPARSE_KERNELS(algebra_merge)
SPARSE_KERNEL(algebra_merge_pattern, merge_pattern)
SPARSE_KERNEL(algebra_count_pieces, count_pieces)
SPARSE_KERNEL(algebra_cut_pieces, cut_pieces)
SPARSE_KERNEL(algebra_list_entries, list_entries)
SPARSE_KERNELS(algebra_transpose)

#endif
