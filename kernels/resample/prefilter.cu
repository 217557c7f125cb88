/* Turns samples into the coefficients of the cubic B-spline through them.
 *
 * A coefficient is the sum of sqrt(3) * POLE^|k| * sample[i + k]. That fades so fast that a chunk
 * needs only a few samples on each side, so chunks are independent, and a boundary condition is no
 * more than a rule for the samples past the ends. */
#include "prefilter.h"

#include "spline_element.cuh"
#include "spline_gaps.cuh"
#include <kernels/edges.cuh>

#include <cfloat>
#include <kernels/covers.h>

namespace {

constexpr double GAIN = 1.7320508075688772, POLE = GAIN - 2;

/* The samples after which POLE^k is lost in rounding. */
template <class Real>
constexpr int HORIZON = sizeof(Real) == 4 ? 12 : 26;

/* A test of each sample would slow clean data. A gap shows in the running sums for this many steps,
 * a marker as more than SPLINE_SUSPECT, and a false alarm costs only time. */
constexpr int LOOK_EVERY = 8;

template <class Real>
constexpr int DTYPE = sizeof(Real) == 4 ? GSH_FLOAT32 : GSH_FLOAT64;

template <class Real>
struct alignas(16) packet {
    static constexpr int size = 16 / sizeof(Real);
    Real values[size];
};

COVERS(gsh_extend_constant, GSH_EXTEND_CONSTANT, GSH_EXTEND_GRID_WRAP)

/* The sample of the source at `index` of a line with its margins. As in SciPy, NEAREST and
 * GRID_CONSTANT hold only within the margins, which are then reflected or mirrored. */
__device__ __forceinline__ int64_t source_index(const prefilter_arguments &job, int64_t index) {
    const int beyond = job.mode == GSH_EXTEND_NEAREST         ? GSH_EXTEND_REFLECT
                       : job.mode == GSH_EXTEND_GRID_CONSTANT ? GSH_EXTEND_MIRROR
                                                              : job.mode;
    const int64_t padded = extend_index(beyond, index, job.length + 2 * job.margin);
    return extend_index(job.mode, padded - job.margin, job.length);
}

/* Turns the source's values into the coefficients' units. */
template <class Real>
struct rescaler {
    static constexpr Real shrink = Real(1) / SPLINE_SCALE;
    Real level, factor, shift;

    __device__ explicit rescaler(const prefilter_arguments &job)
        : level(Real(job.survey->level) * shrink), factor(job.is_raw ? shrink : 1),
          shift(job.is_raw ? level : 0) {}

    __device__ Real operator()(Real value) const {
        return value * factor - shift;
    }
};

/* For any `index` of the line at `start`, counted with its margins. */
template <class Real, bool HidesMarkers = false>
__device__ __forceinline__ Real read_sample(const prefilter_arguments &job,
                                            const rescaler<Real> &rescale, int64_t start,
                                            int64_t index) {
    const int64_t found = source_index(job, index);
    const bool is_cval = found == OUTSIDE;
    const Real value = is_cval
                           ? Real(job.cval)
                           : load_element<Real>(job.dtype, job.source, start + found * job.step);
    if (HidesMarkers && (is_cval || job.is_raw) && is_marker(value, job.survey->is_huge))
        return NAN;
    return is_cval ? value * rescale.shrink - rescale.level : rescale(value);
}

/* Writes the first `count` coefficients of a chunk. `sample(i)` starts HORIZON before it. Tells
 * whether that window may have a gap. */
template <class Real, int Chunk, class Sample>
__device__ __forceinline__ bool filter_chunk(Sample sample, Real *target, int count) {
    constexpr int horizon = HORIZON<Real>;
    constexpr Real pole = Real(POLE);
    Real sums[Chunk], before = 0, after = 0, size = 0;
    UNROLLED
    for (int i = 0; i < horizon; i++) {
        before = sample(i) + pole * before;
        after = sample(Chunk + 2 * horizon - 1 - i) + pole * after;
        if ((horizon - 1 - i) % LOOK_EVERY == 0)
            size += fabs(before) + fabs(after);
    }
    UNROLLED
    for (int i = 0; i < Chunk; i++) {
        sums[i] = before = sample(horizon + i) + pole * before;
        if ((Chunk - 1 - i) % LOOK_EVERY == 0)
            size += fabs(before);
    }
    sums[Chunk - 1] = Real(GAIN) * (before + pole * after);
    UNROLLED
    for (int i = Chunk - 2; i >= 0; i--)
        sums[i] = Real(GAIN * (1 - POLE * POLE)) * sums[i] + pole * sums[i + 1];

    if constexpr (Chunk == PREFILTER_LONG_CHUNK) {
        UNROLLED
        for (int i = 0; i < Chunk; i += packet<Real>::size) {
            packet<Real> part;
            UNROLLED
            for (int k = 0; k < packet<Real>::size; k++)
                part.values[k] = sums[i + k];
            if (i < count)
                *reinterpret_cast<packet<Real> *>(target + i) = part;
        }
    } else {
        UNROLLED
        for (int i = 0; i < Chunk; i++)
            if (i < count)
                target[i] = sums[i];
    }
    return !(size < Real(SPLINE_SUSPECT));
}

/* A finite sample needs the coefficient on each side of it. The others in a gap stay a gap, since a
 * later pass may find nearer samples along its own axis. */
template <class Real, int Chunk>
__device__ __forceinline__ void filter_over_gaps(const prefilter_arguments &job, int64_t start,
                                                 int64_t first, Real *target, int count) {
    constexpr int horizon = HORIZON<Real>, lead = 2 * horizon, size = Chunk + 2 * lead;
    const rescaler<Real> rescale(job);
    Real samples[size];
    ROLLED
    for (int i = 0; i < size; i++)
        samples[i] = read_sample<Real, true>(job, rescale, start, first - lead + i);
    unsigned unused = 0;
    ROLLED
    for (int i = 0; i < count && !job.is_last; i++) {
        const Real *at = samples + lead + i;
        unused |= unsigned(!isfinite(at[-1]) && !isfinite(at[0]) && !isfinite(at[1])) << i;
    }
    fill_gaps(samples, size, horizon);
    filter_chunk<Real, Chunk>([&](int i) { return samples[horizon + i]; }, target, count);
    for (; unused; unused &= unused - 1)
        target[__ffs(int(unused)) - 1] = NAN;
}

/* As filter_chunk, for the chunk at `first` of the line at `start`. */
template <class Real, int Chunk>
__device__ __forceinline__ bool filter_window(const prefilter_arguments &job, int64_t start,
                                              int64_t first, Real *target, int count) {
    constexpr int horizon = HORIZON<Real>, window = Chunk + 2 * horizon;
    const rescaler<Real> rescale(job);
    const int64_t lowest = first - horizon - job.margin;
    if (job.dtype == DTYPE<Real> && lowest >= 0 && lowest + window <= job.length) {
        const Real *source = static_cast<const Real *>(job.source) + start + lowest * job.step;
        const auto sample = [&](int i) { return rescale(source[i * job.step]); };
        return filter_chunk<Real, Chunk>(sample, target, count);
    }
    /* The window's samples from `begin` to `end` are the line's own. A margin is no longer
     * than the horizon, so `end` is above 0. */
    const int begin = int(min(max(-lowest, int64_t(0)), int64_t(window)));
    const int end = int(min(max(job.length - lowest, int64_t(begin)), int64_t(window)));
    Real samples[window];
    with_type(job.dtype, job.source, [&](auto *source) {
        /* Clamping, unlike a branch, lets a GPU have several loads in flight. */
        PARTLY_UNROLLED
        for (int i = 0; i < window; i++) {
            const int64_t index = lowest + min(max(i, begin), end - 1);
            samples[i] = rescale(widen<Real>(source[start + index * job.step]));
        }
    });
    ROLLED
    for (int k = 0; k < window - (end - begin); k++) {
        const int i = k < begin ? k : k + (end - begin);
        samples[i] = read_sample(job, rescale, start, first - horizon + i);
    }
    return filter_chunk<Real, Chunk>([&](int i) { return samples[i]; }, target, count);
}

/* A pass is two kernels, so that the first stays lean. The second mends what gaps have spoilt. */
template <class Real, int Chunk, bool Mends>
__device__ __forceinline__ void filter_block(const prefilter_arguments &job, unsigned block) {
    /* The chunks of a line are close in time, so that the cache holds what they share. */
    const int64_t piece = int64_t(block) * blockDim.y + threadIdx.y;
    const int64_t line = piece / job.chunks * blockDim.x + threadIdx.x;
    if (line >= job.lines)
        return;
    const int64_t first = piece % job.chunks * Chunk, left = job.length + 2 * job.margin - first;
    const int count = left < Chunk ? int(left) : Chunk;
    const int64_t start =
        line / job.row_lines * job.row_step + line % job.row_lines * job.line_step;
    Real *target = static_cast<Real *>(job.target) + line * job.pitch + first;
    if constexpr (Mends) {
        if (!isfinite(*target))
            filter_over_gaps<Real, Chunk>(job, start, first, target, count);
    } else if (filter_window<Real, Chunk>(job, start, first, target, count)) {
        *target = NAN;
        job.survey->has_gaps = 1;
    }
}

} // namespace

/* Takes the smallest of a few samples, or 0 if they vary so much that a level would gain nothing.
 * One thread runs it, with the first pass's arguments. */
DEFINE_KERNEL(prefilter_guess_level) {
    constexpr int probes = 8, least_gain = 8;
    constexpr double huge = 1e35;
    const int64_t last = job.length * job.lines - 1;
    double guess = FLT_MAX, low = DBL_MAX, high = -DBL_MAX;
    for (int i = 0; i <= probes; i++) {
        const double value =
            load_element<double>(job.dtype, job.source, last * i / probes * job.line_step);
        if (!isfinite(value) || is_marker(value, false))
            continue;
        guess = fabs(value) < fabs(guess) ? value : guess;
        low = fmin(low, value);
        high = fmax(high, value);
    }
    /* Then cval may be the only finite sample. */
    if (low > high && job.mode == GSH_EXTEND_GRID_CONSTANT && isfinite(job.cval) &&
        !is_marker(job.cval, false))
        guess = job.cval;
    if (high - low > fabs(guess) / least_gain)
        guess = 0;
    *job.survey = {guess, guess, 0, fmax(-low, high) >= huge};
}

/* Every sample of the guess may have been a gap, or a stand-in such as 1e20, so this brings
 * the level down to the smallest of all. A block searches one stretch of the data. */
DEFINE_KERNEL(prefilter_lower_level) {
    const double guess = job.survey->guess;
    if (guess == 0)
        return;
    const int64_t count = job.length * job.lines, stretch = (count - 1) / gridDim.x + 1;
    const int64_t begin = stretch * blockIdx.x, end = min(begin + stretch, count);
    double least = fabs(guess);
    with_type(job.dtype, job.source, [&](auto *source) {
        PARTLY_UNROLLED
        for (int64_t i = begin + threadIdx.x; i < end; i += blockDim.x) {
            const double size = fabs(widen<double>(source[i * job.line_step]));
            least = size < least ? size : least;
        }
    });
    /* The bits of numbers with one sign are in the order of their sizes. */
    if (least < fabs(guess))
        atomicMin(reinterpret_cast<unsigned long long *>(&job.survey->level),
                  static_cast<unsigned long long>(__double_as_longlong(copysign(least, guess))));
}

#define DEFINE_PASS(kind, Real, chunk)                                                             \
    DEFINE_KERNEL(prefilter_##kind) {                                                              \
        filter_block<Real, chunk, false>(job, blockIdx.x);                                         \
    }                                                                                              \
    DEFINE_KERNEL(mend_##kind) {                                                                   \
        if (job.survey->has_gaps)                                                                  \
            for (unsigned block = blockIdx.x; block < job.blocks; block += gridDim.x)              \
                filter_block<Real, chunk, true>(job, block);                                       \
    }

DEFINE_PASS(long_float32, float, PREFILTER_LONG_CHUNK)
DEFINE_PASS(long_float64, double, PREFILTER_LONG_CHUNK)
DEFINE_PASS(short_float32, float, PREFILTER_SHORT_CHUNK)
DEFINE_PASS(short_float64, double, PREFILTER_SHORT_CHUNK)
