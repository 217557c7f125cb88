/* What a rank sends and receives for a product, and the set-up of that. */
#ifndef KERNELS_SPARSE_HALO_CUH
#define KERNELS_SPARSE_HALO_CUH

#include "assemble.cuh"
#include "halo.h"
#include "rows.cuh"

namespace {

template <class Item>
__device__ __forceinline__ void gather_items(const halo_gather_arguments &job) {
    for_each_index(job.count, [&](int64_t i) {
        static_cast<Item *>(job.target)[i] =
            static_cast<const Item *>(job.source)[job.indices ? job.indices[i] : i];
    });
    for_each_index(job.cleared_count, [&](int64_t i) { static_cast<Item *>(job.cleared)[i] = 0; });
}

__device__ __forceinline__ void gather(const halo_gather_arguments &job) {
    if (job.item_bytes == 8)
        gather_items<uint64_t>(job);
    else if (job.item_bytes == 4)
        gather_items<uint32_t>(job);
    else
        gather_items<uint8_t>(job);
}

/* The list's order varies from run to run, but no sum depends on it. */
__device__ __forceinline__ void find_border(const find_border_arguments &job) {
    const csr_rows &matrix = job.matrix;
    for_each_index(matrix.count, [&](int64_t row) {
        const int32_t first = matrix.offsets[row], end = matrix.offsets[row + 1];
        if (first == end || matrix.columns[end - 1] < job.own_columns)
            return;
        const int32_t begin = int32_t(lower_bound(matrix.columns, first, end, job.own_columns));
        const int32_t place = atomicAdd(job.count, 1);
        if (job.runs)
            job.runs[place] = {int32_t(row), begin, end};
        if (end - begin > LONGEST_FOR_THREADS)
            atomicMax(job.longest, end - begin);
    });
}

template <class T>
__device__ __forceinline__ void halo_add(const halo_add_arguments &job) {
    if (is_set(job.done))
        return;
    const linear_terms &terms = job.terms;
    const unsigned lanes = job.border.longest > LONGEST_FOR_THREADS ? WARP : 1;
    for_each_index(int64_t(job.border.count) * lanes, [&](int64_t thread) {
        const border_run run = job.border.runs[lanes == 1 ? thread : thread / WARP];
        const unsigned lane = lanes == 1 ? 0 : thread % WARP;
        double sum = 0;
        ROLLED
        for (int64_t at = run.begin + lane; at < run.end; at += lanes)
            sum += (job.values ? double(static_cast<const T *>(job.values)[at]) : 1.0) *
                   static_cast<const T *>(job.arrived)[job.columns[at] - job.shift];
        if (lanes > 1)
            sum = warp_sum(sum);
        if (lane != 0)
            return;
        sum *= terms.weights ? terms.factor * static_cast<const T *>(terms.weights)[run.row]
                             : terms.factor;
        if (terms.wide)
            static_cast<double *>(terms.out)[run.row] += sum;
        else
            static_cast<T *>(terms.out)[run.row] = T(static_cast<T *>(terms.out)[run.row] + sum);
    });
}

__device__ __forceinline__ void list_outside(const list_outside_arguments &job) {
    for_each_index(job.count, [&](int64_t i) {
        const uint64_t index = read_index(job.indices, i);
        if (index - uint64_t(job.first) < uint64_t(job.own))
            return;
        const int32_t place = atomicAdd(job.listed, 1);
        if (job.list)
            job.list[place] = int64_t(index);
    });
}

__device__ __forceinline__ void relabel(const relabel_arguments &job) {
    for_each_index(job.count, [&](int64_t i) {
        if (job.labels[i] >= job.first)
            job.labels[i] = job.map[job.labels[i] - job.first];
    });
}

__device__ __forceinline__ void reverse(int32_t *words, int64_t begin, int64_t end) {
    ROLLED
    for (end--; begin < end; begin++, end--) {
        const int32_t word = words[begin];
        words[begin] = words[end];
        words[end] = word;
    }
}

/* Three reversals move any number of words, and leave those of each value in their order. */
__device__ __forceinline__ void rotate_rows(const rotate_arguments &job) {
    const csr_target &matrix = job.matrix;
    const int32_t moved = job.earlier_ghosts, kept = job.column_count - moved;
    const int64_t size = matrix.values ? job.value_words : 1;
    int32_t *words = matrix.values ? static_cast<int32_t *>(matrix.values) : matrix.columns;
    for_each_index(matrix.count, [&](int64_t row) {
        const int64_t begin = matrix.offsets[row], end = matrix.offsets[row + 1];
        int64_t middle = begin;
        if (matrix.values)
            while (middle < end && matrix.columns[end - 1 - (middle - begin)] >= kept)
                middle++;
        ROLLED
        for (int64_t at = begin; at < end && !matrix.values; at++) {
            middle += matrix.columns[at] < moved;
            matrix.columns[at] += matrix.columns[at] < moved ? kept : -moved;
        }
        if (middle == begin)
            return;
        reverse(words, begin * size, middle * size);
        reverse(words, middle * size, end * size);
        reverse(words, begin * size, end * size);
    });
}

template <class T>
__device__ __forceinline__ void halo_take_rows(const take_rows_arguments &job) {
    write_rows<T>(job.out, [&](int64_t i, auto put) {
        const int64_t row = job.rows ? job.rows[i] : job.first + i;
        ROLLED
        for (int32_t at = job.matrix.offsets[row], end = job.matrix.offsets[row + 1];
             at < end && job.matrix.columns[at] < job.column_limit; at++)
            put(job.matrix.columns[at], value_at<T>(job.matrix, at));
    });
}

template <class T>
__device__ __forceinline__ void halo_take_mirrors(const take_mirrors_arguments &job) {
    const csr_rows &matrix = job.matrix;
    write_rows<T>(job.out, [&](int64_t i, auto put) {
        const mirrored_row sent = job.rows[i];
        const int64_t end = matrix.offsets[sent.row + 1];
        int64_t at = lower_bound(matrix.columns, matrix.offsets[sent.row], end, sent.first_column);
        put(-1, is_linked<T>(matrix, sent.row) ? 1.0 : 0.0);
        put(sent.row, find_value<T>(matrix, sent.row, sent.row));
        ROLLED
        for (; at < end && matrix.columns[at] < sent.end_column; at++)
            put(matrix.columns[at], value_at<T>(matrix, at));
    });
}

} // namespace

SPARSE_KERNEL(halo_gather, gather)
SPARSE_KERNEL(halo_find_border, find_border)
SPARSE_KERNELS(halo_add)
SPARSE_KERNEL(halo_list_outside, list_outside)
SPARSE_KERNEL(halo_relabel, relabel)
SPARSE_KERNEL(halo_rotate_rows, rotate_rows)
SPARSE_KERNELS(halo_take_rows)
SPARSE_KERNELS(halo_take_mirrors)

#endif
