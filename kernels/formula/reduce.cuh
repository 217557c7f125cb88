/* Deals a reduction's elements to threads, and joins what they find. See formula_fold. */
#ifndef KERNELS_FORMULA_REDUCE_CUH
#define KERNELS_FORMULA_REDUCE_CUH

#include "folds.cuh"
#include "interpret.cuh"

namespace {

template <class M>
struct over_lanes {
    int count;

    template <class T, class Term, class Join>
    INLINE T operator()(T identity, Term term, Join join) const {
        return join_lanes<M>(count, identity, term, join);
    }
};

/* Where in their line the lanes lie. */
template <class M>
struct lane_indices {
    bool is_wanted;
    int64_t first;
    position at;

    INLINE int operator()(int lane) const {
        return at.offset<M>(lane);
    }
};

template <class M>
INLINE state_of<M> start_state(const formula_fold &fold) {
    state_of<M> state = {};
    with_fold<M>(fold, [&](auto kind) { state = kind.start(); });
    return state;
}

template <class M>
APART state_of<M> join_states(int operation, int type, state_of<M> a, state_of<M> b) {
    formula_fold fold = {};
    fold.operation = operation;
    fold.type = type;
    with_fold<M>(fold, [&](auto kind) { kind.join(a, b); });
    return a;
}

template <class M>
ON_REGISTERS void fold_lanes(const formula_fold &fold, const registers<M> &r, const position &at,
                             int64_t index, state_of<M> &state) {
    const lane_indices<M> indices = {fold.ending == END_INDEX, index, at};
    with_fold<M>(fold, [&](auto kind) {
        const auto value = [lanes = r.left()](auto i) { return lanes[i]; };
        kind.join(state, kind.of(over_lanes<M>{r.count}, value, indices, state));
    });
}

/* Stores a line's result, or if `split` is not negative its state. The target's strides along the
 * reduced axes are 0. */
template <class M>
APART void put_line(const formula_arguments &job, int64_t line, int64_t split, state_of<M> state) {
    const formula_fold &fold = job.fold;
    if (split >= 0) {
        static_cast<state_of<M> *>(fold.partials)[split * fold.outputs + line] = state;
        return;
    }
    widest::word result = {};
    with_fold<M>(fold, [&](auto kind) { result = kind.finish(state, fold); });
    result = job.target.dtype == GSH_BOOL ? to_word<widest>(result.part[0] != 0)
                                          : encode<widest>(job.target.dtype, result);
    const bool is_by_line = fold.is_across || job.target.source != SOURCE_STRIDED || !fold.length;
    char *address = locate(job, job.target, is_by_line ? line : line * fold.length).address;
    with_bits<widest>(job.target.dtype, [&](auto any) {
        move<widest, true>(*reinterpret_cast<decltype(any) *>(address), result);
    });
}

#ifndef GSH_CPU
template <class M, int Threads>
INLINE state_of<M> *shared_states() {
    __shared__ state_of<M> states[Threads];
    return states;
}
#endif

template <class M>
struct any_fold {
    const formula_fold &fold;

    INLINE void join(state_of<M> &a, const state_of<M> &b) const {
        a = join_states<M>(fold.operation, fold.type, a, b);
    }
};

/* Calls `work` with each of the block's lines, this thread's strand and the block's split, and puts
 * away what the strands give. */
template <class M, int Threads = FORMULA_THREADS, class Kind, class Work>
INLINE void for_lines(const formula_arguments &job, unsigned splits, [[maybe_unused]] Kind kind,
                      Work work) {
    const formula_fold &fold = job.fold;
    const unsigned groups = gridDim.x / splits, split = blockIdx.x / groups;
    const int64_t first = (blockIdx.x - split * groups) * fold.batch;
    const int64_t kept = splits > 1 ? int64_t(split) : -1;
#ifdef GSH_CPU
    for (int64_t line = first; line < first + fold.batch && line < fold.outputs; line++)
        put_line<M>(job, line, kept, work(line, 0, split));
#else
    state_of<M> *states = shared_states<M, Threads>();
    const int strands = 1 << fold.strand_bits, lines = Threads >> fold.strand_bits;
    const int thread = int(threadIdx.x), apart = fold.strands_are_apart ? lines : 1;
    const int strand = fold.strands_are_apart ? thread * strands / Threads : thread & (strands - 1);
    const int64_t line =
        first + (fold.strands_are_apart ? thread & (lines - 1) : thread >> fold.strand_bits);
    state_of<M> state = line < fold.outputs ? work(line, strand, split) : state_of<M>();
    ROLLED
    for (int half = strands / 2; half > 0; half /= 2) {
        if (strand >= half && strand < 2 * half)
            states[thread] = state;
        __syncthreads();
        if (strand < half)
            kind.join(state, states[thread + half * apart]);
    }
    if (strand == 0 && line < fold.outputs)
        put_line<M>(job, line, kept, state);
#endif
}

template <class M>
INLINE state_of<M> fold_strand(const formula_arguments &job, int64_t line, int strand,
                               int64_t split, registers<M> &r) {
    const formula_fold &fold = job.fold;
    const int64_t start = split * fold.start, origin = line * fold.length;
    const int64_t stop = fold.length - start < fold.reach ? fold.length : start + fold.reach;
    position at = {origin + start + strand * M::pack, origin + stop, M::pack << fold.strand_bits,
                   1};
    state_of<M> state = start_state<M>(fold);
    for (; at.first < at.end; at.first += fold.step) {
        interpret(job, at, r);
        fold_lanes(fold, r, at, at.first, state);
    }
    /* An index was counted from the first line's start. */
    if (fold.ending == END_INDEX && state.whole != INT64_MAX)
        state.whole -= origin;
    return state;
}

#ifdef GSH_CPU

struct over_one {
    static constexpr int count = 1;

    template <class T, class Term, class Join>
    INLINE T operator()(T, Term term, Join) const {
        return term(0);
    }
};

/* Each lane folds a line of its own, so that a core reads short or strided lines in runs. */
template <class M>
APART void fold_across(const formula_arguments &job) {
    const formula_fold &fold = job.fold;
    const int64_t groups = gridDim.x / fold.splits, split = blockIdx.x / groups;
    const int64_t start = split * fold.start, first = blockIdx.x % groups * fold.batch;
    const int64_t stop = fold.length - start < fold.reach ? fold.length : start + fold.reach;
    const int64_t end = fold.outputs - first < fold.batch ? fold.outputs : first + fold.batch;
    state_of<M> states[M::lanes];
    registers<M> r;
    for (int64_t line = first; line < end; line += M::lanes) {
        const int count = int(end - line < M::lanes ? end - line : M::lanes);
        for (int lane = 0; lane < count; lane++)
            states[lane] = lane ? states[0] : start_state<M>(fold);
        for (int64_t index = start; index < stop; index++) {
            const position at = {index * fold.outputs + line, index * fold.outputs + end, 0, 1};
            const lane_indices<M> indices = {fold.ending == END_INDEX, index, at};
            interpret(job, at, r);
            const auto *lanes = r.left();
            with_fold<M>(fold, [&](auto kind) {
                for (int lane = 0; lane < count; lane++) {
                    const auto value = [&](int) { return lanes[lane]; };
                    kind.join(states[lane], kind.of(over_one(), value, indices, states[lane]));
                }
            });
        }
        for (int lane = 0; lane < count; lane++)
            put_line<M>(job, line + lane, fold.splits > 1 ? split : -1, states[lane]);
    }
}

#endif

template <class M>
ON_REGISTERS void fold_formula(const formula_arguments &job) {
#ifdef GSH_CPU
    if (job.fold.is_across)
        return fold_across<M>(job);
#endif
    registers<M> r;
    for_lines<M>(job, unsigned(job.fold.splits), any_fold<M>{job.fold},
                 [&](int64_t line, int strand, int64_t split) {
                     return fold_strand<M>(job, line, strand, split, r);
                 });
}

#ifndef GSH_CPU

/* As fold_strand, and in its order, for an array of the machine's real type. */
template <class M, class Kind>
INLINE state_of<M> fold_array_strand(const formula_fold &fold, Kind kind, run line, int64_t index) {
    using Bits = typename M::Uint;
    const position whole = {0, 0, M::pack << fold.strand_bits, 1};
    const int64_t step = fold.step * line.stride;
    const int64_t last_whole = fold.length - whole.offset<M>(M::lanes - 1) - 1;
    char *address = line.address + index * line.stride;
    const bool is_packed =
        line.stride == sizeof(Bits) && uintptr_t(address) % (M::pack * sizeof(Bits)) == 0;
    state_of<M> state = kind.start();
    typename M::lane_array lanes = {};
    const auto take = [&](int count) {
        const lane_indices<M> indices = {fold.ending == END_INDEX, index, whole};
        const auto value = [&](int i) { return lanes[i]; };
        kind.join(state, kind.of(over_lanes<M>{count}, value, indices, state));
    };
    const auto gather = [&](int count) {
        char *pack = address, *element = address;
        each_lane<M>(M::lanes, [&](int i) {
            if (i > 0)
                element = i % M::pack ? element + line.stride : pack += whole.gap * line.stride;
            if (i < count)
                move<M, false>(in_global<Bits>(element), lanes[i]);
        });
    };
    ROLLED
    for (; index <= last_whole; index += fold.step, address += step) {
        is_packed ? move_packs<M, false, Bits>(address, whole.gap, lanes) : gather(M::lanes);
        take(M::lanes);
    }
    if (index < fold.length) {
        const int count = position{index, fold.length, whole.gap, 1}.count<M>();
        gather(count);
        take(count);
    }
    return state;
}

#endif

template <class M>
INLINE void fold_array(const formula_arguments &job) {
#ifdef GSH_CPU
    fold_formula<M>(job);
#else
    const formula_fold &fold = job.fold;
    with_fold_of<state_of<M>, typename M::Real>(fold.operation, [&](auto kind) {
        for_lines<M>(job, unsigned(fold.splits), kind,
                     [&](int64_t line, int strand, int64_t split) {
                         const run elements = locate(job, job.steps[0], line * fold.length);
                         return fold_array_strand<M>(fold, kind, elements,
                                                     split * fold.start + strand * M::pack);
                     });
    });
#endif
}

template <class M>
INLINE void join_splits(const formula_arguments &job) {
    const formula_fold &fold = job.fold;
    const auto *partials = static_cast<const state_of<M> *>(fold.partials);
    for_lines<M, FORMULA_JOIN_THREADS>(
        job, 1, any_fold<M>{fold}, [&](int64_t line, int strand, int64_t) {
            state_of<M> state = {};
            with_fold<M>(fold, [&](auto kind) {
                state = kind.start();
                for (int64_t split = strand; split < fold.splits; split += 1 << fold.strand_bits)
                    kind.join(state, state_of<M>(partials[split * fold.outputs + line]));
            });
            return state;
        });
}

} // namespace

/* The bounds keep enough threads on a multiprocessor to fill the bus. */
#define DEFINE_BOUNDED(name, threads, blocks, ...)                                                 \
    DEFINE_KERNEL(name, __launch_bounds__(threads, blocks)) {                                      \
        __VA_ARGS__(job);                                                                          \
    }

#define DEFINE_MACHINE(name, ...)                                                                  \
    DEFINE_BOUNDED(name##_map, FORMULA_THREADS, 12, map_elements<__VA_ARGS__>)                     \
    DEFINE_BOUNDED(name##_fold, FORMULA_THREADS, 8, fold_formula<__VA_ARGS__>)                     \
    DEFINE_BOUNDED(name##_join, FORMULA_JOIN_THREADS, 1, join_splits<__VA_ARGS__>)

#define DEFINE_ARRAY_FOLD(name, ...)                                                               \
    DEFINE_BOUNDED(name, FORMULA_THREADS, 16, fold_array<__VA_ARGS__>)

#endif
