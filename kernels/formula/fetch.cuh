/* Brings a step's operands to the registers. fetch_for says whether an operation follows. */
#ifndef KERNELS_FORMULA_FETCH_CUH
#define KERNELS_FORMULA_FETCH_CUH

#include "arrays.cuh"

namespace {

/* From an array or a constant. */
template <class M>
ON_WIDE_REGISTERS void fill_lanes(const formula_arguments &job, const instruction &step,
                                  const position &at, int count, typename M::lane_array &lanes) {
    if (step.source >= SOURCE_STRIDED) {
        move_lanes<M, false>(job, step, at, count, lanes);
        decode<M>(step.dtype, count, lanes);
    } else if (step.source == SOURCE_CONSTANT) {
        typename M::word value;
        for (int part = 0; part < M::parts; part++)
            value.part[part] = job.words[step.at + part];
        each_lane<M>(count, [&](auto i) { lanes[i] = value; });
    }
}

#ifdef GSH_CPU

template <class M>
INLINE void begin_fetching(const formula_arguments &, const position &, registers<M> &) {}

/* Gives lanes where they lie, if they need no conversion, and else in `spare`. */
template <class M>
INLINE const typename M::word *find_lanes(const formula_arguments &job, const instruction &step,
                                          const position &at, registers<M> &r,
                                          typename M::lane_array &spare) {
    using word = typename M::word;
    if (step.source == SOURCE_SLOT)
        return r.slots[step.at];
    constexpr int own = sizeof(word) == 4 ? GSH_FLOAT32
                        : M::parts == 1   ? GSH_FLOAT64
                                          : GSH_COMPLEX128;
    if (step.source >= SOURCE_STRIDED && step.dtype == own && r.count % GROUP == 0) {
        const run elements = locate(job, step, at.first);
        if (elements.stride == sizeof(word) && elements.length >= r.count) {
            prefetch_after(elements.address, r.count * elements.stride);
            return reinterpret_cast<const word *>(elements.address);
        }
    }
    fill_lanes<M>(job, step, at, r.count, spare);
    return spare;
}

template <class M>
INLINE bool fetch_for(const formula_arguments &job, const instruction &step, const position &at,
                      registers<M> &r) {
    const bool loads = step.operation == OP_LOAD;
    if (loads && step.detail)
        r.copy(r.slots[step.detail - 1], r.left_lanes);
    const auto *found = find_lanes(job, step, at, r, loads ? r.result : r.other);
    r.right_lanes = step.swaps ? r.left_lanes : found;
    r.left_lanes = step.swaps ? found : r.left_lanes;
    return !loads;
}

#else

/* The steps wait for one array at a time. Asking for the later ones now keeps the bus full. */
template <class M>
INLINE void begin_fetching(const formula_arguments &job, const position &at, registers<M> &r) {
    ROLLED
    for (int number = 2; r.count == M::lanes && number <= job.packed_count; number++) {
        const int64_t *array = job.words + FORMULA_WORDS - 2 * number;
        const unsigned size = unsigned(array[1]);
        const int64_t address = array[0] + at.first * size;
        UNROLLED
        for (int p = 0; p < PACKS; p++)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(address + p * at.gap * size));
    }
}

template <class M>
INLINE void fetch(const formula_arguments &job, const instruction &step, const position &at,
                  registers<M> &r, typename M::lane_array &lanes) {
    if (step.source == SOURCE_SLOT)
        each_lane<M>(r.count, [&](int i) { lanes[i] = r.slot(step.at, i); });
    else
        fill_lanes<M>(job, step, at, r.count, lanes);
}

template <class M>
INLINE bool fetch_for(const formula_arguments &job, const instruction &step, const position &at,
                      registers<M> &r) {
    if (!step.swaps)
        return fetch(job, step, at, r, r.other), true;
    if (step.operation != OP_LOAD) {
        each_lane<M>(r.count, [&](int i) { r.other[i] = r.result[i]; });
        /* Or else the branch would become a selection in each lane. */
        asm volatile("");
    } else if (step.detail) {
        each_lane<M>(r.count, [&](int i) { r.slot(step.detail - 1, i) = r.result[i]; });
    }
    fetch(job, step, at, r, r.result);
    return step.operation != OP_LOAD;
}

#endif

} // namespace

#endif
