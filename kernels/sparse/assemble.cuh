/* Checking a caller's arrays, and making a canonical matrix of them. */
#ifndef KERNELS_SPARSE_ASSEMBLE_CUH
#define KERNELS_SPARSE_ASSEMBLE_CUH

#include "assemble.h"
#include "grid.cuh"

namespace {

/* Unsigned, so that an index below the base is past every bound. */
__device__ __forceinline__ uint64_t read_index(const given_indices &from, int64_t i) {
    const int64_t index = from.wide ? static_cast<const int64_t *>(from.data)[i]
                                    : static_cast<const int32_t *>(from.data)[i];
    return uint64_t(index) - uint64_t(from.base);
}

__device__ __forceinline__ void import_offsets(const import_arguments &job) {
    for_each_index(job.row_count + 1, [&](int64_t row) {
        const uint64_t begin = read_index(job.given_offsets, row);
        job.offsets[row] = int32_t(begin);
        if (begin < uint64_t(job.entry_count))
            job.starts_row[begin] = 1;
        if (row < job.row_count && int64_t(read_index(job.given_offsets, row + 1)) < int64_t(begin))
            note_fault(job.faults + FAULT_FALLING_OFFSETS, row);
    });
}

__device__ __forceinline__ int64_t find_place(const held_columns &held, int64_t column) {
    if (uint64_t(column) - uint64_t(held.first) < uint64_t(held.own))
        return held.earlier_ghosts + column - held.first;
    return lower_bound(held.ghosts, 0, held.ghost_count, column) +
           (column < held.first ? 0 : held.own);
}

__device__ __forceinline__ void import_columns(const import_arguments &job) {
    for_each_index(job.entry_count, [&](int64_t i) {
        const uint64_t column = read_index(job.given_columns, i);
        job.columns[i] = int32_t(job.held.ghosts ? find_place(job.held, int64_t(column)) : column);
        if (column >= uint64_t(job.column_count))
            note_fault(job.faults + FAULT_COLUMN_OUTSIDE, i);
        if (i > 0 && !job.starts_row[i] && column <= read_index(job.given_columns, i - 1))
            note_fault(job.faults + FAULT_UNSORTED, i);
    });
}

template <class T>
__device__ __forceinline__ void sparse_check_finite(const check_finite_arguments &job) {
    for_each_index(job.count, [&](int64_t i) {
        if (!isfinite(static_cast<const T *>(job.values)[i]))
            note_fault(job.fault, i);
    });
}

__device__ __forceinline__ void compare_patterns(const compare_patterns_arguments &job) {
    const csr_rows &matrix = job.matrix, &model = job.model;
    const int32_t entries = matrix.offsets[matrix.count], known = model.offsets[model.count];
    for_each_index(matrix.count, [&](int64_t row) {
        if (matrix.offsets[row + 1] != model.offsets[row + 1])
            note_fault(job.fault, row);
    });
    bool noted = false; /* a thread's entries ascend */
    for_each_index(entries < known ? entries : known, [&](int64_t at) {
        if (noted || matrix.columns[at] == model.columns[at])
            return;
        noted = true;
        note_fault(job.fault, lower_bound(matrix.offsets, 1, matrix.count, at + 1) - 1);
    });
}

__device__ __forceinline__ void make_keys(const merge_runs_arguments &job) {
    for_each_index(job.entry_count, [&](int64_t i) {
        const uint64_t row = lower_bound(job.offsets, 1, job.row_count, i + 1) - 1;
        job.keys[i] = row << job.column_bits | uint64_t(job.columns[i]);
        job.order[i] = int32_t(i);
    });
}

__device__ __forceinline__ bool starts_run(const merge_runs_arguments &job, int64_t i) {
    return i == 0 || i == job.entry_count || job.keys[i] != job.keys[i - 1];
}

__device__ __forceinline__ void mark_runs(const merge_runs_arguments &job) {
    for_each_index(job.entry_count + 1, [&](int64_t i) { job.runs[i] = starts_run(job, i); });
}

/* The sort has left each row's entries within the row's range. */
__device__ __forceinline__ void merge_runs(const merge_runs_arguments &job) {
    for_each_index(job.row_count + 1,
                   [&](int64_t row) { job.offsets[row] = job.runs[job.offsets[row]]; });
    for_each_index(job.entry_count + 1, [&](int64_t i) {
        if (!starts_run(job, i))
            return;
        job.run_starts[job.runs[i]] = int32_t(i);
        if (i < job.entry_count)
            job.columns[job.runs[i]] = int32_t(job.keys[i] & ((1ull << job.column_bits) - 1));
    });
}

template <class T>
__device__ __forceinline__ void csr_sum_runs(const sum_runs_arguments &job) {
    for_each_index(job.count, [&](int64_t i) {
        double sum = 0;
        for (int64_t at = job.run_starts[i]; at < job.run_starts[i + 1]; at++)
            sum += static_cast<const T *>(job.given)[job.order[at]];
        static_cast<T *>(job.values)[i] = T(sum);
    });
}

} // namespace

SPARSE_KERNEL(csr_import_offsets, import_offsets)
SPARSE_KERNEL(csr_import_columns, import_columns)
SPARSE_KERNELS(sparse_check_finite)
SPARSE_KERNEL(csr_compare_patterns, compare_patterns)
SPARSE_KERNEL(csr_make_keys, make_keys)
SPARSE_KERNEL(csr_mark_runs, mark_runs)
SPARSE_KERNEL(csr_merge_runs, merge_runs)
SPARSE_KERNELS(csr_sum_runs)

#endif
