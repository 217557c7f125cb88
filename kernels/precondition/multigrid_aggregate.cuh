/* Aggregates grow from roots that are over two links apart, with every row within two of a root.
 * A row becomes a root once no undecided row within two links outranks it. Links may run one way.
 */
#ifndef KERNELS_PRECONDITION_MULTIGRID_AGGREGATE_CUH
#define KERNELS_PRECONDITION_MULTIGRID_AGGREGATE_CUH

#include "multigrid.h"
#include <kernels/sparse/algebra.cuh>

namespace {

/* The ranks of decided rows, which lie on either side of all others. */
constexpr uint32_t NO_ROOT = 0, ROOT = UINT32_MAX;

/* Scattered ranks decide every row in about log n rounds; the rows' own order could take n. */
__device__ __forceinline__ uint32_t first_rank(int64_t row) {
    constexpr uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t bits = uint64_t(row + 1) * golden;
    bits = (bits ^ bits >> 32) * golden;
    return uint32_t(bits >> 33) + 1;
}

__device__ __forceinline__ uint32_t best_linked(const link_rows &links, int64_t row,
                                                const uint32_t *ranks) {
    uint32_t best = NO_ROOT;
    for (int32_t at = links.offsets[row], end = links.ends[row]; at < end; at++)
        best = max(best, ranks[links.columns[at]]);
    return best;
}

__device__ __forceinline__ void rank_rows(const aggregate_arguments &job) {
    for_each_index(job.links.count, [&](int64_t row) {
        const bool linked = job.links.ends[row] > job.links.offsets[row];
        job.ranks[row] = linked ? first_rank(job.first_row + row) : NO_ROOT;
        job.best_near[row] = first_rank(job.first_row + row);
        job.labels[row] = 0;
    });
}

/* Once the best rank within one link is a decided one, it cannot change. */
__device__ __forceinline__ void spread_ranks(const aggregate_arguments &job) {
    for_each_index(job.links.count, [&](int64_t row) {
        if (job.best_near[row] != ROOT && job.best_near[row] != NO_ROOT)
            job.best_near[row] = best_linked(job.links, row, job.ranks);
    });
}

__device__ __forceinline__ void decide_roots(const aggregate_arguments &job) {
    bool open = false;
    for_each_index(job.links.count, [&](int64_t row) {
        const uint32_t rank = job.ranks[row];
        if (rank == ROOT || rank == NO_ROOT)
            return;
        const uint32_t best = best_linked(job.links, row, job.best_near);
        if (best == rank) {
            job.ranks[row] = ROOT;
            job.labels[row] = 1;
        } else if (best == ROOT) {
            job.ranks[row] = NO_ROOT;
        } else {
            open = true;
        }
    });
    if (open)
        atomicMax(job.last_open_round, job.round);
}

/* The labels have counted the roots before each row. */
__device__ __forceinline__ void label_roots(const aggregate_arguments &job) {
    for_each_index(job.links.count, [&](int64_t row) {
        if (job.ranks[row] != ROOT)
            job.labels[row] = -1;
    });
}

/* The row's own aggregate, else that of its strongest link that has one, else -1. */
template <class T>
__device__ __forceinline__ int32_t nearest(const aggregate_arguments &job, int64_t row) {
    int32_t found = job.labels[row];
    double strongest = -1;
    if (found >= 0)
        return found;
    for (int32_t at = job.links.offsets[row], end = job.links.ends[row]; at < end; at++) {
        const int32_t column = job.links.columns[at], aggregate = job.labels[column];
        if (aggregate < 0)
            continue;
        const double strength =
            fabs(find_value<T>(job.level.matrix, row, column)) * job.level.candidate[column];
        if (strength > strongest) {
            found = aggregate;
            strongest = strength;
        }
    }
    return found;
}

template <class T>
__device__ __forceinline__ void multigrid_join(const aggregate_arguments &job) {
    for_each_index(job.links.count, [&](int64_t row) { job.joined[row] = nearest<T>(job, row); });
}

} // namespace

SPARSE_KERNEL(multigrid_rank_rows, rank_rows)
SPARSE_KERNEL(multigrid_spread_ranks, spread_ranks)
SPARSE_KERNEL(multigrid_decide_roots, decide_roots)
SPARSE_KERNEL(multigrid_label_roots, label_roots)
SPARSE_KERNELS(multigrid_join)

#endif
