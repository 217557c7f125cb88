/* Turns samples into the coefficients of the B-spline through them, in place if need be.
 *
 * A sample's weight in a coefficient fades so fast that a chunk of a line needs only a few samples
 * on each side. So chunks are independent, and a boundary condition is no more than a rule for the
 * samples past the ends. A block moves along its lines with a tile, which still has the samples
 * that the block has overwritten, and so each is read once and written once. */
#include "prefilter.h"

#include "spline_element.cuh"
#include "spline_gaps.cuh"

#include <cfloat>
#include <kernels/covers.h>
#include <kernels/edges.cuh>

namespace {

#ifdef GSH_CPU
constexpr bool IS_ALONE = true;
#else
constexpr bool IS_ALONE = false;
#endif

template <class Real>
struct layout {
    static constexpr int lines = PREFILTER_ROW_BYTES / sizeof(Real), chunk = lines;
    /* The padding spreads a warp over the banks, whether it lies along the lines or across them. */
    static constexpr int pitch = sizeof(Real) == 4 ? lines + 4 : lines + 1;
    static constexpr int rows = sizeof(Real) == 4 ? PREFILTER_FLOAT32_ROWS : PREFILTER_FLOAT64_ROWS;
    /* The threads that share a line, and the lines of one thread. */
    static constexpr int sharers = IS_ALONE ? 1 : PREFILTER_THREADS / lines;
    static constexpr int own = IS_ALONE ? lines : 1;
    /* The loads in flight. Two batches fill a GPU's tile. */
    static constexpr int batch = IS_ALONE ? 8 : sizeof(Real) == 4 ? 18 : 8;
    /* The lines that a thread filters at once, and a sample of each. */
    static constexpr int width = IS_ALONE ? 32 / sizeof(Real) : 1;
#ifdef GSH_CPU
    typedef Real samples __attribute__((vector_size(width * sizeof(Real)), aligned(sizeof(Real))));
#else
    typedef Real samples;
#endif
};

__device__ __forceinline__ void wait_for_block() {
    if constexpr (!IS_ALONE)
        __syncthreads();
}

/* What a thread moves between memory and the tile: of `count` lines from `column` on, the places
 * that lie `sharers` apart from `place` on. */
template <class Real>
struct share {
    using shape = layout<Real>;
    int64_t source[shape::own], target[shape::own];
    Real *column;
    int count, place;

    __device__ __forceinline__ share(const prefilter_arguments &job, Real *tile, int64_t first,
                                     int lines) {
        const int lane = job.is_along ? threadIdx.x / shape::sharers : threadIdx.x % shape::lines;
        place = job.is_along ? threadIdx.x % shape::sharers : threadIdx.x / shape::lines;
        column = tile + lane;
        count = lines - lane;
        each_line([&](int own) {
            int64_t line = first + lane + own;
            source[own] = target[own] = 0;
            ROLLED
            for (int i = 0; i < job.other_count; i++) {
                const prefilter_axis &axis = job.others[i];
                const int64_t rest = i + 1 < job.other_count ? line / axis.extent : 0;
                source[own] += (line - rest * axis.extent) * axis.source_step;
                target[own] += (line - rest * axis.extent) * axis.target_step;
                line = rest;
            }
        });
    }

    template <class Visit>
    __device__ __forceinline__ void each_line(Visit visit) const {
        for (int own = 0; own < shape::own && own < count; own++)
            visit(own);
    }

    __device__ __forceinline__ Real &cell(int own, int row) const {
        return column[row * shape::pitch + own];
    }
};

COVERS(gsh_extend_constant, GSH_EXTEND_CONSTANT, GSH_EXTEND_GRID_WRAP)

/* The sample of the source at `index` of a line with its margins. As in SciPy, NEAREST and
 * GRID_CONSTANT hold only within the margins, which are then reflected or mirrored. */
__device__ __noinline__ int64_t source_index(int mode, int margin, int64_t length, int64_t index) {
    const int beyond = mode == GSH_EXTEND_NEAREST         ? GSH_EXTEND_REFLECT
                       : mode == GSH_EXTEND_GRID_CONSTANT ? GSH_EXTEND_MIRROR
                                                          : mode;
    return extend_index(mode, extend_index(beyond, index, length + 2 * margin) - margin, length);
}

/* Turns the source's values into the coefficients' units, and markers into NaN. */
template <class Real>
struct rescaler {
    Real factor = 1, shift = 0;
    bool is_huge; /* then 3.4e38 marks nothing, nor does it in an earlier pass's result */

    __device__ rescaler(const spline_survey &survey, bool is_raw)
        : is_huge(survey.is_huge || !is_raw) {
        if (is_raw) {
            factor = Real(1) / SPLINE_SCALE;
            shift = Real(survey.level) * factor;
        }
    }

    __device__ Real operator()(Real value) const {
        return (is_marker(value, is_huge) ? Real(NAN) : value) * factor - shift;
    }
};

/* As with_type, for the types that `Real` is chosen for. */
template <class Real, class Function>
__device__ __forceinline__ void with_source(const prefilter_arguments &job, Function function) {
    with_type(job.dtype, job.source, [&](auto *source) {
        if constexpr (sizeof *source <= sizeof(Real))
            function(source);
    });
}

/* Loads `count` samples, from the source's `index` on, into the tile from `row` on. */
template <class Real>
__device__ __forceinline__ void load_inside(const prefilter_arguments &job, const share<Real> &mine,
                                            int64_t index, int count, int row) {
    constexpr int batch = layout<Real>::batch, apart = layout<Real>::sharers;
    const rescaler<Real> rescale(*job.survey, job.is_raw);
    const int64_t step = job.line.source_step;
    ROLLED
    for (int place = mine.place; place < count; place += batch * apart)
        mine.each_line([&](int own) {
            Real values[batch] = {};
            with_source<Real>(job, [&](auto *source) {
                source += mine.source[own] + (index + place) * step;
                UNROLLED
                for (int k = 0; k < batch; k++, source += apart * step)
                    if (k * apart < count - place)
                        values[k] = widen<Real>(*source);
            });
            UNROLLED
            for (int k = 0; k < batch; k++) {
                const Real value = rescale(values[k]);
                if (k * apart < count - place)
                    mine.cell(own, row + place + k * apart) = value;
            }
        });
}

/* Likewise from any `index` of the line with its margins, but for `skipped` places from `skip`. */
template <class Real>
__device__ __forceinline__ void load_ends(const prefilter_arguments &job, const share<Real> &mine,
                                          int64_t index, int count, int row, int skip,
                                          int skipped) {
    constexpr int batch = 3, apart = layout<Real>::sharers;
    const rescaler<Real> rescale(*job.survey, job.is_raw);
    const Real cval = rescaler<Real>(*job.survey, true)(Real(job.cval));
    ROLLED
    for (int done = mine.place; done < count - skipped; done += batch * apart) {
        int places[batch];
        int64_t found[batch];
        UNROLLED
        for (int k = 0; k < batch; k++) {
            const int place = done + k * apart;
            places[k] = place < skip ? place : place + skipped;
            found[k] = places[k] < count
                           ? source_index(job.mode, job.margin, job.line.extent, index + places[k])
                           : OUTSIDE;
        }
        mine.each_line([&](int own) {
            Real values[batch] = {};
            with_source<Real>(job, [&](auto *source) {
                UNROLLED
                for (int k = 0; k < batch; k++)
                    if (found[k] != OUTSIDE)
                        values[k] =
                            widen<Real>(source[mine.source[own] + found[k] * job.line.source_step]);
            });
            UNROLLED
            for (int k = 0; k < batch; k++)
                if (places[k] < count)
                    mine.cell(own, row + places[k]) =
                        found[k] == OUTSIDE ? cval : rescale(values[k]);
        });
    }
}

template <class Real>
__device__ __forceinline__ void load(const prefilter_arguments &job, const share<Real> &mine,
                                     int64_t index, int count, int row) {
    const int64_t own = index - job.margin;
    const int begin = int(min(max(-own, int64_t(0)), int64_t(count)));
    const int end = int(min(max(job.line.extent - own, int64_t(begin)), int64_t(count)));
    load_inside(job, mine, own + begin, end - begin, row + begin);
    load_ends(job, mine, index, count, row, begin, end - begin);
}

template <class Real>
__device__ __forceinline__ void move_rows(const share<Real> &mine, int from, int count, int to) {
    for (int place = mine.place; place < count; place += layout<Real>::sharers)
        mine.each_line([&](int own) { mine.cell(own, to + place) = mine.cell(own, from + place); });
}

template <class Real>
__device__ __forceinline__ void store(const prefilter_arguments &job, const share<Real> &mine,
                                      int64_t index, int count) {
    constexpr int batch = 8, apart = layout<Real>::sharers;
    const int64_t step = job.line.target_step;
    ROLLED
    for (int place = mine.place; place < count; place += batch * apart)
        mine.each_line([&](int own) {
            Real *target =
                static_cast<Real *>(job.target) + mine.target[own] + (index + place) * step;
            UNROLLED
            for (int k = 0; k < batch; k++, target += apart * step)
                if (k * apart < count - place)
                    *target = mine.cell(own, place + k * apart);
        });
}

/* Gives the coefficients of `count` samples that lie `Pitch` apart from `first` on. A gap within
 * the horizon of any of them spoils the first. */
template <class Real, int Pitch, class Samples>
__device__ __forceinline__ void filter_chunk(const prefilter_arguments &job, const Real *first,
                                             int count, Samples *out) {
    constexpr int chunk = layout<Real>::chunk;
    const auto add = [=](Samples &sum, Real pole, int i) {
        Samples sample;
        memcpy(&sample, first + i * Pitch, sizeof sample);
        sum = sample + pole * sum;
    };
    UNROLLED
    for (int i = 0; i < chunk; i++)
        out[i] = Samples{};
    ROLLED
    for (int term = 0; term < job.term_count; term++) {
        const Real pole = Real(job.terms[term].pole), gain = Real(job.terms[term].gain);
        Samples before = {}, after = {};
        for (int i = job.terms[term].horizon; i > 0; i--) {
            add(before, pole, -i);
            add(after, pole, count - 1 + i);
        }
        UNROLLED
        for (int i = 0; i < chunk; i++)
            if (i < count) {
                add(before, pole, i);
                out[i] += gain * before;
            }
        UNROLLED
        for (int i = chunk - 1; i >= 0; i--)
            if (i < count) {
                out[i] += gain * pole * after;
                add(after, pole, i);
            }
    }
}

/* A finite sample needs a few coefficients on each side of it. The others in a gap stay a gap,
 * since a later pass may find nearer samples along its own axis. */
template <class Real>
__device__ __noinline__ void filter_over_gaps(const prefilter_arguments &job, const Real *first,
                                              int count, Real *out) {
    Real samples[layout<Real>::chunk + 2 * PREFILTER_MAX_HALO];
    const int size = count + 2 * job.halo;
    unsigned unused = 0;
    int missing = 0; /* in a row, up to here */
    for (int i = 0; i < size; i++) {
        samples[i] = first[(i - job.halo) * layout<Real>::pitch];
        missing = isfinite(samples[i]) ? 0 : missing + 1;
        const int middle = i - job.halo - job.support;
        if (!job.is_last && missing > 2 * job.support && middle >= 0 && middle < count)
            unused |= 1U << middle;
    }
    if (__popc(unused) < count) {
        fill_gaps(samples, size, job.halo / 2);
        filter_chunk<Real, 1>(job, samples + job.halo, count, out);
    }
    for (; unused; unused &= unused - 1)
        out[__ffs(int(unused)) - 1] = NAN;
    job.survey->has_gaps = 1;
}

/* Filters the chunk at `place` of the segment, if it has any samples, for the lines from `column`
 * on. The coefficients go a halo higher in the tile than their samples, where no later chunk reads,
 * and so leave the start of the next segment's tile. */
template <class Real>
__device__ __forceinline__ void filter(const prefilter_arguments &job, Real *column, int lines,
                                       int place, int segment) {
    using shape = layout<Real>;
    const int count = lines > 0 ? min(segment - place, shape::chunk) : 0;
    const Real *first = column + (job.halo + place) * shape::pitch;
    typename shape::samples out[shape::chunk];
    if (count > 0) {
        filter_chunk<Real, shape::pitch>(job, first, count, out);
        Real *cells = reinterpret_cast<Real *>(out);
        for (int lane = 0; lane < shape::width && lane < lines; lane++)
            if (!isfinite(cells[lane])) {
                Real mended[shape::chunk] = {};
                filter_over_gaps(job, first + lane, count, mended);
                UNROLLED
                for (int i = 0; i < shape::chunk; i++)
                    cells[i * shape::width + lane] = mended[i];
            }
    }
    wait_for_block();
    UNROLLED
    for (int i = 0; i < shape::chunk; i++)
        if (i < count)
            memcpy(column + (place + i) * shape::pitch, &out[i], sizeof out[i]);
}

template <class Real>
__device__ __forceinline__ void filter_segment(const prefilter_arguments &job, Real *tile,
                                               int lines, int segment) {
    using shape = layout<Real>;
    if constexpr (IS_ALONE) {
        for (int lane = 0; lane < lines; lane += shape::width)
            for (int place = 0; place < segment; place += shape::chunk)
                filter(job, tile + lane, lines - lane, place, segment);
    } else {
        const int lane = threadIdx.x % shape::lines, chunk = threadIdx.x / shape::lines;
        filter(job, tile + lane, lines - lane, chunk * shape::chunk, segment);
    }
}

template <class Real>
KERNEL_BODY void filter_stretch(const prefilter_arguments &job, Real *tile) {
    using shape = layout<Real>;
    /* Blocks that run together take neighbouring memory. */
    const unsigned groups = gridDim.x / job.stretches;
    const int64_t first_line = int64_t(blockIdx.x % groups) * shape::lines;
    const int64_t begin = blockIdx.x / groups * job.stretch;
    const int64_t end = min(begin + job.stretch, job.line.extent + 2 * job.margin);
    const int lines = int(min(job.lines - first_line, int64_t(shape::lines)));
    const share<Real> mine(job, tile, first_line, lines);
    const int halo = job.halo, tail = shape::rows - halo;
    /* What lies past the end may be a sample that is overwritten by then. */
    if (end - begin > job.segment)
        load_ends(job, mine, end, halo, tail, 0, 0);
    ROLLED
    for (int64_t first = begin; first < end; first += job.segment) {
        const int count = int(min(end - first, int64_t(job.segment))), rows = count + 2 * halo;
        const int kept = first == begin ? 0 : 2 * halo;
        const int inside = int(min(end - first + halo, int64_t(rows)));
        const int fresh = kept ? max(inside, kept) : rows;
        load(job, mine, first - halo + kept, fresh - kept, kept);
        move_rows(mine, tail + fresh - inside, rows - fresh, fresh);
        wait_for_block();
        filter_segment(job, tile, lines, count);
        wait_for_block();
        store(job, mine, first, count);
        if (first + count < end) {
            move_rows(mine, count, 2 * halo, 0);
            wait_for_block();
        }
    }
}

} // namespace

/* Takes the smallest of a few samples, or 0 if they vary so much that a level would gain nothing.
 * One thread runs it. */
DEFINE_KERNEL(survey_guess_level) {
    constexpr int probes = 8, least_gain = 8;
    constexpr double huge = 1e35;
    const int64_t last = job.count - 1;
    double guess = FLT_MAX, low = DBL_MAX, high = -DBL_MAX;
    for (int i = 0; i <= probes; i++) {
        const double value =
            load_element<double>(job.dtype, job.data, last * i / probes * job.step);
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
DEFINE_KERNEL(survey_lower_level) {
    const double guess = job.survey->guess;
    if (guess == 0)
        return;
    const int64_t count = job.count, stretch = (count - 1) / gridDim.x + 1;
    const int64_t begin = stretch * blockIdx.x, end = min(begin + stretch, count);
    double least = fabs(guess);
    with_type(job.dtype, job.data, [&](auto *source) {
        PARTLY_UNROLLED
        for (int64_t i = begin + threadIdx.x; i < end; i += blockDim.x) {
            const double size = fabs(widen<double>(source[i * job.step]));
            least = size < least ? size : least;
        }
    });
    /* The bits of numbers with one sign are in the order of their sizes. */
    if (least < fabs(guess))
        atomicMin(reinterpret_cast<unsigned long long *>(&job.survey->level),
                  static_cast<unsigned long long>(__double_as_longlong(copysign(least, guess))));
}

DEFINE_KERNEL(prefilter_float32, __launch_bounds__(PREFILTER_THREADS, 3)) {
    __shared__ float tile[layout<float>::rows * layout<float>::pitch];
    filter_stretch(job, tile);
}

DEFINE_KERNEL(prefilter_float64, __launch_bounds__(PREFILTER_THREADS, 3)) {
    __shared__ double tile[layout<double>::rows * layout<double>::pitch];
    filter_stretch(job, tile);
}
