/* The Krylov methods, and the kernels that any of them may use. */
#include "krylov_bicgstab.cuh"
#include "krylov_cg.cuh"
#include "krylov_gmres.cuh"
#include "krylov_measure.cuh"
#include "krylov_minres.cuh"

namespace {

/* A row of a residual or of a product, as the method is to see it. */
template <class T>
__device__ __forceinline__ double adjusted(const krylov_arguments &job, int64_t row, double value) {
    if (job.fixes_rows && value != 0 && !is_linked<T>(job.matrix, row))
        return 0;
    value -= unreachable_part<T>(job, row, value);
    return job.scales_rows ? value * static_cast<const T *>(job.weights)[row] : value;
}

template <class T>
__device__ __forceinline__ void krylov_open(const krylov_open_arguments &given) {
    const krylov_arguments &job = given.job;
    const double factor = 1 / given.cycle.scale;
    T *r = static_cast<T *>(job.r);
    double squares = 0;
    for_each_index(job.matrix.count, [&](int64_t row) {
        const double value = r[row] = T(adjusted<T>(job, row, r[row]) * factor);
        squares += value * value;
    });
    contribute(job, 0, squares);
    conclude(job, 1, [&](krylov_state &state, const double *sums) {
        state.cycle = given.cycle;
        state.done = CYCLE_RUNNING;
        state.iterations = given.cycle.start;
        state.strays = state.column = 0;
        state.alpha = 0;
        state.norm = state.least_estimate = state.estimate = sqrt(sums[0]);
        state.rho = state.estimate * state.estimate;
    });
}

template <class T>
__device__ __forceinline__ void krylov_adjust_product(const krylov_arguments &job) {
    T *q = static_cast<T *>(job.q);
    if (!job.state->done)
        for_each_index(job.matrix.count,
                       [&](int64_t row) { q[row] = T(adjusted<T>(job, row, q[row])); });
}

/* q = z without its weights, since the preconditioner is of the matrix as it was given. */
template <class T>
__device__ __forceinline__ void krylov_unscale(const krylov_arguments &job) {
    const T *z = static_cast<const T *>(job.z), *weights = static_cast<const T *>(job.weights);
    for_each_index(job.matrix.count,
                   [&](int64_t row) { static_cast<T *>(job.q)[row] = z[row] / weights[row]; });
}

/* Adds the step that the cycle has left over: alpha times z. */
template <class T>
__device__ __forceinline__ void krylov_correct(const krylov_arguments &job) {
    const T step = T(job.state->alpha * job.state->cycle.scale);
    if (step == 0)
        return;
    for_each_index(job.packs, [&](int64_t i) {
        packs<T>(job.x)[i] = plus(packs<T>(job.x)[i], step, packs<T>(job.z)[i]);
    });
}

/* Gives a lone row its exact value. A penalty's row gets the same, if its guess is far too large:
 * a method would have to solve the whole system to as many digits as the penalty has. */
template <class T>
__device__ __forceinline__ void krylov_fix_rows(const krylov_arguments &job) {
    constexpr double FAR = 1000;
    T *x = static_cast<T *>(job.x);
    for_each_index(job.matrix.count, [&](int64_t row) {
        const row_outline outline = outline_row<T>(job.matrix, row);
        const T b = static_cast<const T *>(job.b)[row], r = static_cast<const T *>(job.r)[row];
        const double links = b - outline.diagonal * x[row] - r;
        if (fabs(outline.diagonal) > FAR * outline.largest_link &&
            (outline.largest_link == 0 || fabs(double(r)) > FAR * (fabs(double(b)) + fabs(links))))
            x[row] = b / T(outline.diagonal);
    });
}

} // namespace

SPARSE_KERNELS(krylov_open)
SPARSE_KERNELS(krylov_adjust_product)
SPARSE_KERNELS(krylov_unscale)
SPARSE_KERNELS(krylov_correct)
SPARSE_KERNELS(krylov_fix_rows)
