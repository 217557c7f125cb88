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
        const auto value = [&](auto i) { return r.result[i]; };
        kind.join(state, kind.of(over_lanes<M>{r.count}, value, indices));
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
    const bool is_by_line = fold.is_across || job.target.source == SOURCE_FLAT || !fold.length;
    move_element<widest, true>(job, job.target, is_by_line ? line : line * fold.length, result);
}

/* Calls `work` with each of the block's lines, this thread's strand and the block's split, and puts
 * away what the strands give. */
template <class M, class Work>
INLINE void for_lines(const formula_arguments &job, unsigned splits, Work work) {
    const formula_fold &fold = job.fold;
    const unsigned groups = gridDim.x / splits, split = blockIdx.x / groups;
    const int64_t first = (blockIdx.x - split * groups) * fold.batch;
    const int64_t kept = splits > 1 ? int64_t(split) : -1;
#ifdef GSH_CPU
    for (int64_t line = first; line < first + fold.batch && line < fold.outputs; line++)
        put_line<M>(job, line, kept, work(line, 0, split));
#else
    __shared__ state_of<M> states[FORMULA_THREADS];
    const int strands = 1 << fold.strand_bits, lines = FORMULA_THREADS >> fold.strand_bits;
    const int thread = int(threadIdx.x), apart = fold.strands_are_apart ? lines : 1;
    const int strand = fold.strands_are_apart ? thread / lines : thread & (strands - 1);
    const int64_t line =
        first + (fold.strands_are_apart ? thread & (lines - 1) : thread >> fold.strand_bits);
    state_of<M> state = line < fold.outputs ? work(line, strand, split) : state_of<M>();
    for (int half = strands / 2; half > 0; half /= 2) {
        if (strand >= half && strand < 2 * half)
            states[thread] = state;
        __syncthreads();
        if (strand < half)
            state = join_states<M>(fold.operation, fold.type, state, states[thread + half * apart]);
    }
    if (strand == 0 && line < fold.outputs)
        put_line<M>(job, line, kept, state);
#endif
}

/* `read` fills the registers with the elements at a position, whose first has an index in `line`.
 */
template <class M, class Read>
INLINE state_of<M> fold_strand(const formula_fold &fold, int64_t line, int strand, int64_t split,
                               Read read) {
    const int64_t start = split * fold.start, origin = line * fold.length;
    const int64_t stop = fold.length - start < fold.reach ? fold.length : start + fold.reach;
    position at = {0, origin + stop, M::pack << fold.strand_bits, 1};
    state_of<M> state = start_state<M>(fold);
    registers<M> r;
    for (int64_t index = start + strand * M::pack; index < stop; index += fold.step) {
        at.first = origin + index;
        read(at, index, r);
        fold_lanes(fold, r, at, index, state);
    }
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
            with_fold<M>(fold, [&](auto kind) {
                for (int lane = 0; lane < count; lane++) {
                    const auto value = [&](int) { return r.result[lane]; };
                    kind.join(states[lane], kind.of(over_one(), value, indices));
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
    for_lines<M>(job, unsigned(job.fold.splits), [&](int64_t line, int strand, int64_t split) {
        return fold_strand<M>(
            job.fold, line, strand, split,
            [&](const position &at, int64_t, registers<M> &r) { interpret(job, at, r); });
    });
}

template <class M>
INLINE void fold_array(const formula_arguments &job) {
#ifdef GSH_CPU
    fold_formula<M>(job);
#else
    for_lines<M>(job, unsigned(job.fold.splits), [&](int64_t line, int strand, int64_t split) {
        const formula_step array = job.steps[0];
        const run whole = locate(job, array, line * job.fold.length);
        const auto read = [&](const position &at, int64_t index, registers<M> &r) {
            char *address = whole.address + index * whole.stride;
            r.count = at.count<M>();
            if (r.count == M::lanes)
                move_packs<M, false>(array.dtype, {address, address + at.gap * whole.stride},
                                     whole.stride, r.result);
            else
                with_bits<M>(array.dtype, [&](auto any) {
                    each_lane<M>(M::lanes, [&](int i) {
                        char *element =
                            address + (i < r.count ? at.offset<M>(i) : 0) * whole.stride;
                        move<M, false>(*reinterpret_cast<decltype(any) *>(element), r.result[i]);
                    });
                });
            decode<M>(array.dtype, r.count, r.result);
        };
        return fold_strand<M>(job.fold, line, strand, split, read);
    });
#endif
}

template <class M>
INLINE void join_splits(const formula_arguments &job) {
    const formula_fold &fold = job.fold;
    const auto *partials = static_cast<const state_of<M> *>(fold.partials);
    for_lines<M>(job, 1, [&](int64_t line, int strand, int64_t) {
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
#define DEFINE_MACHINE(name, blocks, array_blocks, ...)                                            \
    DEFINE_KERNEL(name##_map, __launch_bounds__(FORMULA_THREADS, blocks)) {                        \
        map_elements<machine<__VA_ARGS__>>(job);                                                   \
    }                                                                                              \
    DEFINE_KERNEL(name##_fold, __launch_bounds__(FORMULA_THREADS, 8)) {                            \
        fold_formula<machine<__VA_ARGS__>>(job);                                                   \
    }                                                                                              \
    DEFINE_KERNEL(name##_fold_array, __launch_bounds__(FORMULA_THREADS, array_blocks)) {           \
        fold_array<machine<__VA_ARGS__>>(job);                                                     \
    }                                                                                              \
    DEFINE_KERNEL(name##_join) {                                                                   \
        join_splits<machine<__VA_ARGS__>>(job);                                                    \
    }

#endif
