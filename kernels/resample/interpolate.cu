/* Evaluates a spline on an affine grid, or at given points. A thread first makes the outputs of its
 * run that lie inside the grid, or are just cval, in a quick way, and then the rest in a slow one.
 */
#include "interpolate_run.cuh"
#include "interpolate_walk.cuh"

namespace {

/* Calls `function` with an unsigned integer of this size. */
template <class Function>
__device__ __forceinline__ void with_bits(int bytes, Function function) {
    if (bytes == 4)
        function(uint32_t()); // NOLINT(bugprone-branch-clone): the types differ
    else if (bytes == 2)
        function(uint16_t());
    else if (bytes == 1)
        function(uint8_t());
    else
        function(uint64_t());
}

/* For the outputs whose bits are set, in the run that starts at `out`. */
__device__ __forceinline__ void store_cval(const interpolate_arguments &job, unsigned which,
                                           char *out) {
    uint64_t cval = 0;
    if (job.cval_magnitude && is_integer(job.out_dtype))
        store_integer(job.out_dtype, &cval, 0, {job.cval_magnitude, job.cval < 0});
    else
        store_element(job.out_dtype, &cval, 0, job.cval, job.is_signed);
    with_bits(job.out_bytes, [&](auto zero) {
        using Bits = decltype(zero);
        ROLLED
        for (int k = 0; which; k++, which >>= 1)
            if (which & 1)
                *reinterpret_cast<Bits *>(out + k * job.out_step) = Bits(cval);
    });
}

/* As store_element, but quick for the usual types. Tells whether the value was finite, as a blend
 * of integers always is. */
template <class Element, class Real>
__device__ __forceinline__ bool put(const interpolate_arguments &job, char *out, Real value) {
    constexpr bool is_bounded = std::is_void_v<Element>;
    constexpr int own_dtype = sizeof(Real) == sizeof(float) ? GSH_FLOAT32 : GSH_FLOAT64;
    if (__builtin_expect(!is_bounded && job.out_dtype == own_dtype, 1)) {
        *reinterpret_cast<Real *>(out) = value;
    } else if (job.highest) {
        constexpr Real far = 1 << 17;
        const Real near = is_bounded || fabs(value) < far ? value : copysign(far, value);
        const int whole = min(max(int(near + copysign(Real(0.5), near)), job.lowest), job.highest);
        if (job.out_bytes == 1)
            *reinterpret_cast<uint8_t *>(out) = uint8_t(whole);
        else
            *reinterpret_cast<uint16_t *>(out) = uint16_t(whole);
    } else {
        store_element(job.out_dtype, out, 0, value, job.is_signed);
    }
    return is_bounded || isfinite(value);
}

/* Makes the outputs inside the grid, and gives those that came out wrong. A GPU starts the loads of
 * a batch of them before it waits for any. */
template <class Samples, int Batch, class Walk, class Put>
__device__ __forceinline__ unsigned make_inside(const interpolate_arguments &job, const run &mine,
                                                Walk &walk, char *out, Put put) {
    constexpr int batch = IS_GPU ? Batch : 1; // NOLINT(bugprone-branch-clone)
    const int steps = walk.count_steps(mine);
    unsigned wrong = 0;
    ROLLED
    for (int k = 0; k < steps; k += batch) {
        typename Samples::place sites[batch];
        Samples taken[batch] = {};
        walk.next(job, mine, k, sites);
        const unsigned inside = walk.sorted.inside >> k;
        UNROLLED
        for (int i = 0; i < batch; i++)
            if (inside >> i & 1)
                taken[i].gather(job, sites[i]);
        UNROLLED
        for (int i = 0; i < batch; i++)
            if ((inside >> i & 1) && !put(out + (k + i) * job.out_step, taken[i].value(sites[i])))
                wrong |= 1U << (k + i);
    }
    return wrong;
}

/* Of the outputs inside the grid, it gives only those that it made. `Element` is the grid's type,
 * or void where that is known only at run time. */
template <class Element, class Real, int Order, int Ndim, class Walk>
__device__ __forceinline__ sorting follow(const interpolate_arguments &job, const run &mine,
                                          char *out) {
    constexpr bool has_points = std::is_same_v<Walk, point_walk<Real, Order, Ndim>>;
    Walk walk(job, mine);
    if constexpr (Order == 0) {
        with_bits(job.out_bytes, [&](auto zero) {
            using Bits = decltype(zero);
            make_inside<nearest_sample<Bits, Ndim>, has_points ? 2 : 8>(
                job, mine, walk, out, [](char *to, Bits bits) {
                    *reinterpret_cast<Bits *>(to) = bits;
                    return true;
                });
        });
    } else {
        using samples =
            std::conditional_t<Order == 1 && (IS_GPU || std::is_void_v<Element>),
                               linear_samples<Element, Real, Ndim>, row_sum<Real, Order, Ndim>>;
        constexpr int batch = Order == 1 && sizeof(Real) == sizeof(float) ? 2 : 1;
        const units<Real, Order> restore(job.grid);
        const unsigned wrong =
            make_inside<samples, batch>(job, mine, walk, out, [&](char *to, Real sum) {
                return put<Element>(job, to, restore(sum));
            });
        walk.sorted.inside &= ~wrong;
    }
    return walk.sorted;
}

template <class Element, int Order, int Ndim>
__device__ __forceinline__ void make_run(const interpolate_arguments &job, const run &mine) {
    using Real = std::conditional_t<std::is_void_v<Element>, double, Element>;
    using at_points = point_walk<Real, Order, Ndim>;
    using by_map = std::conditional_t<std::is_same_v<Real, float>, fixed_walk<Real, Ndim>,
                                      double_walk<Order, Ndim>>;
    if (mine.count == 0)
        return;
    char *out = static_cast<char *>(job.out) + mine.first * job.out_parts * job.out_bytes;
    const sorting sorted = !job.is_quick ? sorting{}
                           : job.points
                               ? follow<Element, Real, Order, Ndim, at_points>(job, mine, out)
                               : follow<Element, Real, Order, Ndim, by_map>(job, mine, out);
    const unsigned constant = job.mode == GSH_EXTEND_CONSTANT ? sorted.beyond : 0;
    if (constant)
        store_cval(job, constant, out);
    if (const unsigned pending = all_of(mine) & ~(sorted.inside | constant))
        finish<Element, Order, Ndim>(job, mine, pending);
}

#ifdef GSH_CPU
/* One thread stands for a whole block, since each gets a copy of the argument. */
template <class Element, int Order, int Ndim>
KERNEL_BODY void interpolate(const interpolate_arguments &job) {
    const unsigned block = blockIdx.x, threads = job.threads[0] * job.threads[1] * job.threads[2];
    for (unsigned thread = 0; thread < threads; thread++)
        make_run<Element, Order, Ndim>(job, find_run(job, block, thread));
}
#else
template <class Element, int Order, int Ndim>
__device__ __forceinline__ void interpolate(const interpolate_arguments &job) {
    make_run<Element, Order, Ndim>(job, find_run(job, blockIdx.x, threadIdx.x));
}
#endif

} // namespace

#define ELEMENT_any void
#define ELEMENT_float32 float
#define ELEMENT_float64 double

/* A kernel with few loads in flight needs many warps to hide their latency. What it spills is
 * outside its main loop. */
#define DEFINE_INTERPOLATION(kind, order, ndim)                                                    \
    DEFINE_KERNEL(interpolate_##kind##_##order##_##ndim##d,                                        \
                  __maxnreg__(INTERPOLATE_##kind == INTERPOLATE_any && (order) == 1 ? 56 : 64)) {  \
        interpolate<ELEMENT_##kind, order, ndim>(job);                                             \
    }

INTERPOLATE_KERNELS(DEFINE_INTERPOLATION)
