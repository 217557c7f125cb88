/* The dense inverse of the coarsest level, by Gauss-Jordan elimination in place. */
#ifndef KERNELS_PRECONDITION_MULTIGRID_INVERT_CUH
#define KERNELS_PRECONDITION_MULTIGRID_INVERT_CUH

#include "multigrid.h"
#include <kernels/sparse/rows.cuh>

namespace {

/* CG leaves out the rows that are not linked, so their columns are cleared and their signs ignored.
 */
template <class T>
__device__ __forceinline__ void multigrid_make_dense(const invert_arguments &job) {
    const int64_t n = job.level.matrix.count;
    for_each_index(n * n, [&](int64_t cell) {
        const int64_t row = cell / n, column = cell % n;
        const double value = find_value<T>(job.level.matrix, row, column);
        const bool apart = job.level.sign && value != 0 && !is_linked<T>(job.level.matrix, column);
        job.cells[cell] = !apart ? value : row == column ? job.level.diagonal[row] : 0;
    });
}

/* A pivot is the energy of the vector that stands above it in its column, and that vector's mass
 * bounds its rounding error. A pivot that is lost in that error, as a singular matrix's last is,
 * gives way to its row's mass. That ties the unknown down, and the inverse stays definite. */
__device__ __forceinline__ double sound_pivot(const invert_arguments &job) {
    const level_survey &level = job.level;
    const int32_t n = level.matrix.count, k = job.step;
    double mass = level.mass[k];
    for (int32_t i = 0; i < k; i++)
        mass += job.cells[i * n + k] * level.mass[i] * job.cells[i * n + k];
    const double pivot = job.cells[k * n + k];
    const double size = level.sign ? level.sign * pivot : fabs(pivot);
    if (size < -sqrt(level.noise) * mass)
        note_fault(job.indefinite, k);
    return size > level.noise * mass ? pivot : copysign(level.mass[k], level.diagonal[k]);
}

__device__ __forceinline__ void take_pivot(const invert_arguments &job) {
    const int64_t n = job.level.matrix.count, k = job.step;
    for_each_index(n, [&](int64_t i) {
        job.pivot_row[i] = i == k ? 1 : job.cells[k * n + i];
        job.pivot_column[i] = i == k ? sound_pivot(job) : job.cells[i * n + k];
    });
}

__device__ __forceinline__ void eliminate(const invert_arguments &job) {
    const int32_t n = job.level.matrix.count, k = job.step;
    const double inverse = 1 / job.pivot_column[k];
    for_each_index(n * n, [&](int64_t cell) {
        const int32_t i = int32_t(cell) / n, j = int32_t(cell) % n;
        const double scaled = job.pivot_row[j] * inverse, kept = j == k ? 0 : job.cells[cell];
        job.cells[cell] = i == k ? scaled : kept - job.pivot_column[i] * scaled;
    });
}

template <class T>
__device__ __forceinline__ void multigrid_store_inverse(const invert_arguments &job) {
    const int32_t n = job.level.matrix.count;
    write_rows<T>(job.out, [&](int64_t i, auto put) {
        for (int32_t j = 0; j < n; j++)
            put(j, job.cells[job.level.sign && j > i ? j * n + i : i * n + j]);
    });
}

} // namespace

SPARSE_KERNELS(multigrid_make_dense)
SPARSE_KERNEL(multigrid_take_pivot, take_pivot)
SPARSE_KERNEL(multigrid_eliminate, eliminate)
SPARSE_KERNELS(multigrid_store_inverse)

#endif
