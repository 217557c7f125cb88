/* Runs a formula's steps on one thread's registers. */
#ifndef KERNELS_FORMULA_INTERPRET_CUH
#define KERNELS_FORMULA_INTERPRET_CUH

#include "fetch.cuh"

namespace {

/* Sets each lane of the result to `expression`, in which `a` is the result and `b` the other. */
#define EACH(expression)                                                                           \
    each_lane<M>(r.count, [&, left = r.left(), right = r.right()](auto i) {                        \
        [[maybe_unused]] const T a = as<T>(left[i]), b = as<T>(right[i]);                          \
        r.result[i] = to_word<M>(expression);                                                      \
    })

/* These are the same for either sign. */
template <class M>
ON_REGISTERS bool operate_on_bits(const instruction &step, registers<M> &r) {
    using T = typename M::Uint;
    const unsigned condition = step.detail;
    switch (step.operation) {
    case OP_SELECT:
        each_lane<M>(r.count, [&, left = r.left(), right = r.right()](auto i) {
            const T keeps = 0 - r.slot(condition, i).part[0];
            for (int part = 0; part < M::parts; part++)
                r.result[i].part[part] =
                    (left[i].part[part] & keeps) | (right[i].part[part] & ~keeps);
        });
        return true;
    case OP_TRUTH:
        return EACH(a != 0), true;
    case OP_ADD:
        return EACH(a + b), true;
    case OP_SUBTRACT:
        return EACH(a - b), true;
    case OP_MULTIPLY:
        return EACH(a * b), true;
    case OP_NEGATIVE:
        return EACH(0 - a), true;
    case OP_ABSOLUTE:
        return EACH(typename M::Int(a) < 0 ? 0 - a : a), true;
    case OP_SQUARE:
        return EACH(a * a), true;
    case OP_EQUAL:
        return EACH(a == b), true;
    case OP_NOT_EQUAL:
        return EACH(a != b), true;
    case OP_AND:
        return EACH(a & b), true;
    case OP_OR:
        return EACH(a | b), true;
    case OP_XOR:
        return EACH(a ^ b), true;
    case OP_INVERT:
        return EACH(~a), true;
    case OP_LEFT_SHIFT:
        return EACH(b < 8 * sizeof a ? a << b : 0), true;
    default:
        return false;
    }
}

template <class M, class T>
ON_REGISTERS void operate_on_integers(const instruction &step, registers<M> &r) {
    using Uint = typename M::Uint;
    constexpr unsigned bits = 8 * sizeof(T);
    const unsigned spare = bits - 8 * step.detail;
    switch (step.operation) {
    case OP_WRAP:
        return EACH(T(Uint(a) << spare) >> spare);
    case OP_TO_REAL:
        return sizeof(T) == 8 && step.single ? EACH(float(a)) : EACH(typename M::Real(a));
    case OP_MINIMUM:
        return EACH(a < b ? a : b);
    case OP_MAXIMUM:
        return EACH(a < b ? b : a);
    case OP_LESS:
        return EACH(a < b);
    case OP_LESS_EQUAL:
        return EACH(a <= b);
    case OP_RIGHT_SHIFT:
        return EACH(Uint(b) < bits ? a >> b : a >> (bits - 1) >> 1);
    default:
        return EACH(call_integer(step.operation, a, b));
    }
}

/* What real and complex numbers have in common. */
template <class M, class T>
INLINE bool operate_on_floats(const instruction &step, registers<M> &r) {
    switch (step.operation) {
    case OP_ADD:
        return EACH(a + b), true;
    case OP_SUBTRACT:
        return EACH(a - b), true;
    case OP_MULTIPLY:
        return EACH(a * b), true;
    case OP_SQUARE:
        return EACH(a * a), true;
    case OP_TRUTH:
        return EACH(a != T()), true;
    case OP_MINIMUM:
        return EACH(least(a, b)), true;
    case OP_MAXIMUM:
        return EACH(greatest(a, b)), true;
    case OP_EQUAL:
        return EACH(a == b), true;
    case OP_NOT_EQUAL:
        return EACH(a != b), true;
    case OP_LESS:
        return EACH(a < b), true;
    case OP_LESS_EQUAL:
        return EACH(int(a < b) | int(a == b)), true;
    case OP_ISNAN:
        return EACH(a != a), true; // NOLINT(misc-redundant-expression)
    default:
        return false;
    }
}

template <class M>
ON_WIDE_REGISTERS void operate_on_reals(const instruction &step, registers<M> &r) {
    using T = typename M::Real;
    if (operate_on_floats<M, T>(step, r))
        return;
    switch (step.operation) {
    case OP_ROUND:
        return step.detail == 2 ? EACH(half_value(half_bits(a))) : EACH(float(a));
    case OP_TO_INT32:
        return EACH(to_int32(a));
    case OP_TO_INT64:
        return EACH(to_int64(a));
    case OP_TO_UINT64:
        return sizeof(T) == 8 ? EACH(to_uint64(a)) : void();
    case OP_DIVIDE:
        return EACH(a / b);
    case OP_NEGATIVE:
        return EACH(-a);
    case OP_ABSOLUTE:
        return EACH(fabs(a));
    case OP_SQRT:
        return EACH(sqrt(a));
    case OP_ISINF:
        return EACH(fabs(a) == T(INFINITY));
    case OP_ISFINITE:
        return EACH(fabs(a) < T(INFINITY));
    case OP_SIGNBIT:
        return EACH(as<typename M::Int>(a) < 0);
    default:
        /* In float32's own functions, so that its results are the same on every machine. */
        return sizeof(T) == 8 && step.single ? EACH(call_real<float>(step.operation, a, b))
                                             : EACH(call_real(step.operation, a, b));
    }
}

template <class M>
ON_REGISTERS void operate_on_complex(const instruction &step, registers<M> &r) {
    using T = complex;
    if (operate_on_floats<M, T>(step, r))
        return;
    switch (step.operation) {
    case OP_ROUND:
        /* In two steps, since GCC 12 drops a pair of conversions to float and back. */
        encode<M>(GSH_COMPLEX64, r.count, r.result);
        return decode<M>(GSH_COMPLEX64, r.count, r.result);
    case OP_NEGATIVE:
        return EACH((T{-a.re, -a.im}));
    case OP_CONJUGATE:
        return EACH((T{a.re, -a.im}));
    case OP_REAL:
        return EACH(a.re);
    case OP_IMAG:
        return EACH(a.im);
    case OP_ISINF:
        return EACH(isinf(a.re) || isinf(a.im));
    case OP_ISFINITE:
        return EACH(isfinite(a.re) && isfinite(a.im));
    default:
        return EACH(call_complex(step.operation, a, b));
    }
}

#undef EACH

template <class M>
ON_REGISTERS void interpret(const formula_arguments &job, const position &at, registers<M> &r) {
    r.count = at.count<M>();
    begin_fetching(job, at, r);
    int number = 0;
    do {
        const instruction step = job.steps[number];
        if (!fetch_for(job, step, at, r))
            continue;
        if (step.type == CLASS_REAL)
            operate_on_reals(step, r);
        else if (step.type != CLASS_COMPLEX && !operate_on_bits(step, r))
            step.type == CLASS_SIGNED ? operate_on_integers<M, typename M::Int>(step, r)
                                      : operate_on_integers<M, typename M::Uint>(step, r);
        else if constexpr (M::parts == 2)
            if (step.type == CLASS_COMPLEX)
                operate_on_complex(step, r);
        r.note_result();
    } while (++number < job.step_count);
}

template <class M>
INLINE void map_elements(const formula_arguments &job) {
    const unsigned thread = threadIdx.x, threads = PACKS == 1 ? 1 : FORMULA_THREADS;
    const unsigned lane = job.spacing == 1 ? 0 : thread % FORMULA_WARP;
    const int64_t start = blockIdx.x * job.batch, stop = start + job.batch;
    position at = {start + ((thread - lane) * M::pack + lane), job.count, threads * M::pack,
                   job.spacing};
    registers<M> r;
    while (at.first < at.end) {
        interpret(job, at, r);
        const instruction target = job.target;
        r.gather_result();
        encode<M>(target.dtype, r.count, r.result);
        move_lanes<M, true>(job, target, at, r.count, r.result);
        if (PACKS > 1 || (at.first += M::lanes) == stop)
            break;
    }
}

} // namespace

#endif
