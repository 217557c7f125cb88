/* Smoothed-aggregation multigrid: the set-up's kernels, and the smoother. */
#include "algebra_gather.cuh"
#include "algebra_products.cuh"
#include "algebra_refill.cuh"
#include "multigrid_aggregate.cuh"
#include "multigrid_connect.cuh"
#include "multigrid_invert.cuh"
#include "multigrid_nodes.cuh"
#include "multigrid_prolong.cuh"
#include "multigrid_survey.cuh"
#include <kernels/sparse/csr.cuh>

namespace {

template <class T>
__device__ __forceinline__ void multigrid_begin(const smooth_arguments &job) {
    if (is_set(job.done))
        return;
    const T *weights = static_cast<const T *>(job.weights), *b = static_cast<const T *>(job.b);
    T *next = static_cast<T *>(job.next);
    const T step = T(job.step);
    for_each_index(job.matrix.count,
                   [&](int64_t row) { next[row] = step * weights[row] * b[row]; });
}

template <class T>
__device__ __forceinline__ void multigrid_smooth(const smooth_arguments &job) {
    if (is_set(job.done))
        return;
    const T *weights = static_cast<const T *>(job.weights), *b = static_cast<const T *>(job.b);
    const T *x = static_cast<const T *>(job.x);
    T *next = static_cast<T *>(job.next);
    const T step = T(job.step);
    for_each_product(job.matrix, x, [&](int64_t row, T sum) {
        next[row] = x[row] + step * weights[row] * (b[row] - sum);
    });
}

} // namespace

SPARSE_KERNELS(multigrid_begin)
SPARSE_KERNELS(multigrid_smooth)
