/* Systems of equations: the graph of the nodes, and the modes on each aggregate of them. */
#ifndef KERNELS_PRECONDITION_MULTIGRID_NODES_CUH
#define KERNELS_PRECONDITION_MULTIGRID_NODES_CUH

#include "multigrid.h"
#include <kernels/sparse/algebra.cuh>

namespace {

/* The rows have been asked whether their diagonals dominate, so no node's should. */
constexpr double NODE_DIAGONAL = 0x1p-40;
/* What is left of a mode below this share, once the earlier ones are taken out, is rounding. */
constexpr double DEPENDENT_SHARE = 1e-12;

/* Writes a scalar matrix with a row for each node. A link is minus the norm of a block, once the
 * diagonal is scaled to one, without the unknowns that the smoother solves. */
template <class T>
__device__ __forceinline__ void multigrid_condense(const nodes_arguments &job) {
    const level_survey &level = job.level;
    const csr_rows &matrix = level.matrix;
    const int32_t size = job.space.block_size;
    write_rows<T>(job.out, [&](int64_t node, auto put) {
        for (int32_t other = 0; other != NO_COLUMN;) {
            int32_t next = other < node ? int32_t(node) : NO_COLUMN;
            double squares = 0;
            ROLLED
            for (int64_t row = node * size; row < (node + 1) * size; row++) {
                if (level.roles[row] == ROW_SMOOTHED)
                    continue;
                const int64_t end = matrix.offsets[row + 1];
                int64_t at = lower_bound(matrix.columns, matrix.offsets[row], end, other * size);
                ROLLED
                for (; at < end && matrix.columns[at] < (other + 1) * size; at++) {
                    const int32_t column = matrix.columns[at];
                    const double scaled =
                        level.candidate[row] * value_at<T>(matrix, at) * level.candidate[column];
                    squares += level.roles[column] == ROW_SMOOTHED ? 0 : scaled * scaled;
                }
                if (at < end)
                    next = min(next, matrix.columns[at] / size);
            }
            if (other == node || squares > 0)
                put(other, other == node ? NODE_DIAGONAL : -sqrt(squares));
            other = next;
        }
    });
}

/* Factors the modes on each aggregate as Q R, by Gram-Schmidt done twice: Q is the basis, and R the
 * next level's modes. The inner product has the diagonal for its weights, so no choice of units
 * matters. A mode that adds nothing, as on an aggregate of two nodes, leaves a column of zeros. */
__device__ __forceinline__ void orthonormalise(const nodes_arguments &job) {
    const level_survey &level = job.level;
    const int32_t size = job.space.block_size, modes = job.space.modes;
    const int64_t n = level.matrix.count, coarse_n = int64_t(job.members.count) * modes;
    for_each_warp(job.members.count, [&](int64_t aggregate) {
        const int32_t *nodes = job.members.columns + job.members.offsets[aggregate];
        const int32_t count =
            (job.members.offsets[aggregate + 1] - job.members.offsets[aggregate]) * size;
        const int32_t lane = int32_t(threadIdx.x % WARP);
        /* A lane always has the same rows, so it reads only what it wrote. */
        const auto for_each_row = [&](auto visit) {
            ROLLED
            for (int32_t i = lane; i < count; i += WARP)
                visit(nodes[i / size] * size + i % size);
        };
        const auto dot = [&](const double *u, const double *v) {
            double sum = 0;
            for_each_row([&](int32_t row) { sum += u[row] * fabs(level.diagonal[row]) * v[row]; });
            return warp_sum(sum);
        };
        for (int32_t mode = 0; mode < modes; mode++) {
            double *q = job.space.basis + mode * n;
            double *r = job.coarse_near_null + mode * coarse_n + aggregate * modes;
            for_each_row([&](int32_t row) {
                q[row] = level.roles[row] == ROW_SMOOTHED ? 0
                         : job.near_null                  ? job.near_null[mode * n + row]
                                                          : double(row % size == mode);
            });
            const double whole = sqrt(dot(q, q));
            ROLLED
            for (int32_t turn = 0; turn < 2 * mode; turn++) {
                const double *earlier = job.space.basis + turn % mode * n;
                const double part = dot(earlier, q);
                for_each_row([&](int32_t row) { q[row] -= part * earlier[row]; });
                if (lane == 0)
                    r[turn % mode] += part;
            }
            const double left = sqrt(dot(q, q));
            const bool adds = left > DEPENDENT_SHARE * whole;
            for_each_row([&](int32_t row) { q[row] = adds ? q[row] / left : 0; });
            if (lane == 0 && adds)
                r[mode] = left;
        }
    });
}

} // namespace

SPARSE_KERNELS(multigrid_condense)
SPARSE_KERNEL(multigrid_orthonormalise, orthonormalise)

#endif
