/* A tile on a GPU. Each thread slides a window in registers over a run of outputs along a line. */
#ifndef KERNELS_FILTER_PASS_GPU_CUH
#define KERNELS_FILTER_PASS_GPU_CUH

#include "pass_values.cuh"

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

namespace {

/* Shares the strips' elements out among the threads. move(nearby, far, near_step, far_step, count)
 * takes up to `Batch` of them, so that their loads are in flight together. */
template <int Batch, class Near, class Far, class Move>
INLINE void each_element(const strips &shape, Near *nearby, Far *far, Move move) {
    const int shift = 32 - __clz(min(shape.length, int(PASS_THREADS)) - 1);
    const int strip = threadIdx.x >> shift, first = threadIdx.x - (strip << shift);
    const int height = PASS_THREADS >> shift;
    const int down = (shape.count - strip + height - 1) >> (__clz(height) ^ 31);
    const int along = unsigned(shape.length - first + PASS_THREADS - 1) / PASS_THREADS;
    const int near_down = height * shape.near_pitch;
    const int64_t far_down = height * shape.far_pitch;
    nearby += strip * shape.near_pitch + first;
    far += strip * shape.far_pitch + first;

    const bool goes_along = shape.length > shape.count * PASS_THREADS;
    const int near_step = goes_along ? PASS_THREADS : near_down;
    const int64_t far_step = goes_along ? PASS_THREADS : far_down;
    ROLLED
    for (int turns = goes_along ? down : along; turns > 0; turns--) {
        Near *a = nearby;
        Far *b = far;
        ROLLED
        for (int left = goes_along ? along : down; left > 0; left -= Batch) {
            move(a, b, near_step, far_step, left);
            a += Batch * near_step;
            b += Batch * far_step;
        }
        nearby += goes_along ? near_down : PASS_THREADS;
        far += goes_along ? far_down : PASS_THREADS;
    }
}

#if __CUDA_ARCH__ >= 800
/* Past the registers, so that a thread has all its loads in flight at once. */
template <class Word>
INLINE void start_loading(strips shape, int per_word, void *nearby, const void *far) {
    shape.length /= per_word;
    shape.near_pitch /= per_word;
    shape.far_pitch /= per_word;
    each_element<4>(shape, static_cast<Word *>(nearby), static_cast<const Word *>(far),
                    [](Word *to, const Word *from, int a, int64_t b, int count) {
                        EACH(i, 4) if (i < count) {
                            const unsigned address = __cvta_generic_to_shared(to + i * a);
                            asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address),
                                         "l"(from + i * b), "n"(sizeof(Word)));
                        }
                    });
}
#endif

template <class Held>
INLINE void load_tile(const pass_arguments &job, const tile &box, Held *held, int group_pitch) {
    const int pitch = job.tiles.lanes;
    const strips shape(job, box, box.inside, pitch, group_pitch);
    const int64_t offset = box.offset(job, box.position - job.before + box.lead);
#if __CUDA_ARCH__ >= 800
    if (job.input_dtype == (sizeof(Held) == 4 ? GSH_FLOAT32 : GSH_FLOAT64)) {
        const Held *from = reinterpret_cast<const Held *>(job.input) + offset;
        const unsigned lengths =
            shape.length | shape.near_pitch | shape.far_pitch | box.lead * pitch;
        if ((lengths * sizeof(Held) | uintptr_t(from)) % 16 == 0)
            start_loading<uint4>(shape, 16 / sizeof(Held), held + box.lead * pitch, from);
        else
            start_loading<Held>(shape, 1, held + box.lead * pitch, from);
    } else
#endif
        with_input<Held>(job, [&](auto element, auto convert) {
            using Element = decltype(element);
            constexpr int BATCH = sizeof(Held) == 4 ? 8 : 4;
            each_element<BATCH>(shape, held + box.lead * pitch,
                                reinterpret_cast<const Element *>(job.input) + offset,
                                [=](Held *to, const Element *from, int a, int64_t b, int left) {
                                    Element loaded[BATCH] = {};
                                    EACH(i, BATCH) if (i < left) loaded[i] = from[i * b];
                                    EACH(i, BATCH) if (i < left) to[i * a] = convert(loaded[i]);
                                });
        });
    const unsigned outside = box.reach(job) - box.inside;
    ROLLED
    for (unsigned i = threadIdx.x; i < box.groups * outside * pitch; i += PASS_THREADS) {
        const unsigned row = __umulhi(2 * i, job.tiles.per_lanes), group = row / outside;
        const int lane = i - row * pitch, nth = row - group * outside;
        const int position = nth < box.lead ? nth : nth + box.inside;
        if (lane < box.lanes)
            held[group * group_pitch + position * pitch + lane] = load_extended<Held>(
                job, box.group + group, box.position - job.before + position, box.lane + lane);
    }
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/* A thread's part of a line, from the first value of its first window. */
template <class Held, class Value>
struct line {
    const Held *values;
    int pitch;

    INLINE Value operator[](int position) const {
        return values[position * pitch];
    }
};

/* Adds the first `count` terms. The window turns about in its registers. */
template <class Line, class Value, int RUN>
INLINE void weigh(Line x, const Value *weights, int count, Value (&sums)[RUN]) {
    Value window[RUN];
    EACH(i, RUN - 1) window[i] = x[i];
    ROLLED
    for (int first = 0;; first += RUN)
        EACH(k, RUN) {
            if (first + k >= count)
                return;
            window[(k + RUN - 1) % RUN] = x[first + k + RUN - 1];
            if (const Value weight = weights[first + k]; weight != 0)
                EACH(i, RUN) sums[i] += product(window[(k + i) % RUN], weight);
        }
}

/* Adds the terms in pairs, from the window's two ends towards its middle. */
template <class Line, int RUN>
INLINE void weigh_pairs(Line x, const double *weights, int size, double sign, double (&sums)[RUN]) {
    double low[RUN], high[RUN];
    EACH(i, RUN - 1) {
        low[i] = x[i];
        high[i + 1] = x[size + i];
    }
    ROLLED
    for (int first = 0;; first += RUN)
        EACH(k, RUN) {
            if (first + k >= size / 2)
                return;
            low[(k + RUN - 1) % RUN] = x[first + k + RUN - 1];
            high[(RUN - k) % RUN] = x[size - 1 - first - k];
            if (const double weight = weights[first + k]; weight != 0)
                EACH(i, RUN)
            sums[i] += product(fma(sign, high[(RUN - k + i) % RUN], low[(k + i) % RUN]), weight);
        }
}

/* The run's windows share their middle. Nothing is taken out of a total, so a NaN or a huge value
 * leaves no trace in the next. */
template <class Line, class Value, class Join, int RUN>
INLINE void fold(Line x, int size, Join join, Value (&results)[RUN]) {
    if (size < RUN) {
        Value window[2 * RUN - 2];
        EACH(i, RUN) results[i] = window[i] = x[i];
        EACH(k, RUN - 2) {
            if (k + 1 >= size)
                return;
            window[k + RUN] = x[k + RUN];
            EACH(i, RUN) results[i] = join(results[i], window[k + 1 + i]);
        }
        return;
    }
    Value total = x[RUN - 1];
    _Pragma("unroll 4") for (int k = RUN; k < size; k++) total = join(total, x[k]);
    results[RUN - 1] = total;
    EACH(i, RUN - 1) results[RUN - 2 - i] = total = join(total, x[RUN - 2 - i]);
    EACH(i, RUN - 1) {
        total = i ? join(total, x[size + i]) : x[size];
        results[i + 1] = join(results[i + 1], total);
    }
}

template <class Held, class Value, int RUN>
INLINE void compute_run(const pass_arguments &job, line<Held, Value> x, const Value *weights,
                        Value (&results)[RUN]) {
    const int size = job.size, operation = job.operation;
    if constexpr (std::is_same_v<Held, Value>) {
        if (operation == PASS_MINIMUM)
            return fold(x, size, extreme<false>(), results);
        if (operation == PASS_MAXIMUM || is_label<Value>)
            return fold(x, size, extreme<true>(), results);
    }
    if constexpr (std::is_same_v<Value, float>) {
        EACH(i, RUN) results[i] = 0;
        weigh(x, weights, size, results);
        bool is_huge = false;
        EACH(i, RUN) is_huge |= fabsf(results[i] * job.scale) > FLT_MAX;
        if (is_huge) {
            EACH(i, RUN) results[i] = rescale(results[i], job.scale, job.scale_limit);
        } else {
            EACH(i, RUN) results[i] *= job.scale;
        }
    } else if constexpr (std::is_same_v<Value, double>) {
        if (operation == PASS_MEAN) {
            fold(x, size, add(), results);
            /* One step of refinement gives the rounded quotient, far sooner than a division. */
            const double count = size, share = job.near_weights[0];
            EACH(i, RUN) {
                const double guess = results[i] * share, rest = fma(-guess, count, results[i]);
                results[i] = rest == rest ? fma(rest, share, guess) : guess;
            }
            return;
        }
        const int start = operation == PASS_WEIGH ? size - 1 : size / 2;
        const double weight = weights[start];
        EACH(i, RUN) results[i] = weight != 0 ? product(x[start + i], weight) : 0;
        if (operation == PASS_WEIGH)
            weigh(x, weights, size - 1, results);
        else
            weigh_pairs(x, weights, size, operation == PASS_WEIGH_EVEN ? 1 : -1, results);
    }
}

INLINE void store_rows(const pass_arguments &job, const tile &box, const char *results) {
    const strips shape(job, box, box.positions, box.lanes, job.tiles.positions * box.lanes);
    with_word(job.out_bytes, [&](auto word) {
        using Word = decltype(word);
        each_element<4>(shape, reinterpret_cast<const Word *>(results),
                        reinterpret_cast<Word *>(job.out) + box.offset(job, box.position),
                        [](const Word *from, Word *to, int a, int64_t b, int left) {
                            Word loaded[4] = {};
                            EACH(i, 4) if (i < left) loaded[i] = from[i * a];
                            EACH(i, 4) if (i < left) to[i * b] = loaded[i];
                        });
    });
}

template <class Held, class Value>
INLINE void run_tile(const pass_arguments &job) {
    constexpr int RUN = sizeof(Value) == 4 ? PASS_SINGLE_RUN : PASS_WIDE_RUN;
    extern __shared__ uint4 pass_memory[];
    char *const memory = reinterpret_cast<char *>(pass_memory);
    const pass_tiling &tiles = job.tiles;
    const tile box(job);
    Held *const held = reinterpret_cast<Held *>(memory);
    Value *const weights = reinterpret_cast<Value *>(memory + tiles.weights_at);
    const int pitch = tiles.lanes, group_pitch = (tiles.positions + job.size - 1) * pitch;
    if (!is_label<Value> && job.operation < PASS_MEAN)
        ROLLED
    for (int i = threadIdx.x; i < job.size; i += PASS_THREADS)
        weights[i] = Value(weight_at(job, i));
    load_tile(job, box, held, group_pitch);
    __syncthreads();

    const int runs = unsigned(tiles.positions) / RUN;
    char *const corner = tiles.results_at ? memory + tiles.results_at
                                          : job.out + box.offset(job, box.position) * job.out_bytes;
    const int64_t out_length = tiles.results_at ? tiles.positions : job.length;
    ROLLED
    for (int i = threadIdx.x; i < box.groups * runs * pitch; i += PASS_THREADS) {
        const int row = __umulhi(2 * i, tiles.per_lanes), group = __umulhi(2 * row, tiles.per_runs);
        const int lane = i - row * pitch, position = (row - group * runs) * RUN;
        const int count = box.positions - position;
        if (lane >= box.lanes || count <= 0)
            continue;
        Value results[RUN];
        const Held *values = held + group * group_pitch + position * pitch + lane;
        compute_run(job, line<Held, Value>{values, pitch}, weights, results);
        const int64_t offset = (group * out_length + position) * job.inner + lane;
        with_output<Value>(job, [&](auto convert) {
            auto *element = reinterpret_cast<decltype(convert(Value())) *>(corner) + offset;
            EACH(k, RUN) {
                const auto value = convert(results[k]);
                if (k < count)
                    *element = value;
                element += job.inner;
            }
        });
    }
    if (tiles.results_at) {
        __syncthreads();
        store_rows(job, box, memory + tiles.results_at);
    }
}

} // namespace

#endif
