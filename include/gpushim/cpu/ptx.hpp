/* The PTX instructions that NVIDIA's libraries use. The library turns each instruction of an asm
 * statement in their headers into a call of `run`, with its name and its type, less the modifiers
 * that only weaken it. A register is 64 bits. Any other instruction is an error where it is used.
 */
#ifndef GPUSHIM_CPU_PTX_HPP
#define GPUSHIM_CPU_PTX_HPP

#include <gpushim/kernel.cuh>

#define GSH_PTX __attribute__((always_inline)) inline

namespace gsh::cpu::ptx {

using reg = uint64_t;

constexpr uint64_t named(const char *name) {
    uint64_t hash = 0;
    for (; *name; name++)
        hash = hash * 131 + uint64_t(*name);
    return hash;
}

/* A narrow integer is widened as C++ would. */
template <class Value>
GSH_PTX reg bits(Value value) {
    if constexpr (std::is_integral_v<Value>)
        return reg(value);
    reg result = 0;
    __builtin_memcpy(&result, &value, sizeof value < 8 ? sizeof value : 8);
    return result;
}

template <class Value>
GSH_PTX Value as(reg value) {
    static_assert(sizeof(Value) <= sizeof value);
    return load_argument<Value>(&value);
}

template <class Value>
GSH_PTX void give(Value &operand, reg value) {
    operand = as<std::remove_cv_t<Value>>(value);
}

/* {a, b} and a|b. */
template <int Count>
struct group {
    reg *at[Count];
};

template <class... Registers>
GSH_PTX group<sizeof...(Registers)> together(Registers &...registers) {
    return {{&registers...}};
}

template <uint64_t Name>
GSH_PTX reg special() {
    const unsigned own = 1U << lane_number();
    if constexpr (Name == named("laneid"))
        return lane_number();
    else if constexpr (Name == named("lanemask_eq"))
        return own;
    else if constexpr (Name == named("lanemask_lt"))
        return own - 1;
    else if constexpr (Name == named("lanemask_le"))
        return own | (own - 1);
    else if constexpr (Name == named("lanemask_gt"))
        return ~(own | (own - 1));
    else if constexpr (Name == named("lanemask_ge"))
        return ~(own - 1);
    else if constexpr (Name == named("globaltimer") || Name == named("clock64"))
        return reg(clock64());
    else
        return inline_ptx(), 0;
}

static thread_local unsigned looks;

/* A thread that keeps looking may be waiting for another of its block. */
GSH_PTX void look() {
    if (++looks % 4096 == 0)
        __nanosleep(0);
}

template <class Value>
GSH_PTX reg load(reg address) {
    look();
    Value value;
    __atomic_load(reinterpret_cast<Value *>(address), &value, __ATOMIC_SEQ_CST);
    return bits(value);
}

template <class Value>
GSH_PTX void store(reg address, reg from) {
    Value value = as<Value>(from);
    __atomic_store(reinterpret_cast<Value *>(address), &value, __ATOMIC_SEQ_CST);
}

constexpr reg low_bits(reg count) {
    return count < 64 ? (reg(1) << count) - 1 : ~reg(0);
}

#define GSH_INSTRUCTIONS(...)                                                                      \
    template <uint64_t Name, class Type = void, class From = Type>                                 \
    GSH_PTX void run(__VA_ARGS__)

/* Takes the shapes that those below do not. */
template <uint64_t Name, class Type = void, class From = Type, class First>
void run(First, ...) __attribute__((error("this inline PTX is not supported on the CPU device")));

GSH_INSTRUCTIONS() {
    if constexpr (Name == named("fence") || Name == named("membar"))
        __threadfence();
    else if constexpr (Name == named("trap"))
        __trap();
    else
        inline_ptx();
}

GSH_INSTRUCTIONS(reg a) {
    if constexpr (Name == named("nanosleep"))
        __nanosleep(unsigned(a));
    else
        inline_ptx();
}

GSH_INSTRUCTIONS(reg &d, reg a) {
    if constexpr (Name == named("mov"))
        d = a;
    else if constexpr (Name == named("not"))
        d = std::is_same_v<Type, bool> ? !a : ~a;
    else if constexpr (Name == named("bfind") && std::is_unsigned_v<Type>)
        d = unsigned(63 - __clzll(as<Type>(a)));
    else if constexpr (Name == named("bfind.shiftamt") && std::is_unsigned_v<Type>)
        d = as<Type>(a) ? __clzll(as<Type>(a)) - (64 - 8 * sizeof(Type)) : ~0U;
    else if constexpr (Name == named("ld"))
        d = load<Type>(a);
    else if constexpr (Name == named("st"))
        store<Type>(d, a);
    else if constexpr (Name == named("rcp.approx"))
        d = bits(1 / as<Type>(a));
    else if constexpr (Name == named("rsqrt.approx"))
        d = bits(rsqrt(as<Type>(a)));
    else if constexpr (Name == named("ex2.approx"))
        d = bits(exp2(as<Type>(a)));
    else if constexpr (Name == named("lg2.approx"))
        d = bits(log2(as<Type>(a)));
    else if constexpr (Name == named("cvt") && std::is_integral_v<Type> && std::is_integral_v<From>)
        d = bits(Type(as<From>(a)));
    else
        inline_ptx();
}

template <uint64_t Name, class Type = void, class From = Type, int Count>
GSH_PTX void run(group<Count> d, reg a) {
    for (int i = 0; i < Count; i++)
        if constexpr (Name == named("mov"))
            *d.at[i] = a >> i * sizeof(Type) * 8 / Count;
        else if constexpr (Name == named("ld"))
            *d.at[i] = load<Type>(a + i * sizeof(Type));
        else
            inline_ptx();
}

template <uint64_t Name, class Type = void, class From = Type, int Count>
GSH_PTX void run(reg &d, group<Count> a) {
    if constexpr (Name == named("mov")) {
        constexpr int width = sizeof(Type) * 8 / Count;
        reg joined = 0;
        for (int i = 0; i < Count; i++)
            joined |= (*a.at[i] & low_bits(width)) << i * width;
        d = joined;
    } else if constexpr (Name == named("st")) {
        for (int i = 0; i < Count; i++)
            store<Type>(d + i * sizeof(Type), *a.at[i]);
    } else {
        inline_ptx();
    }
}

template <class Type>
GSH_PTX reg sum(reg a, reg b) {
    return std::is_integral_v<Type> ? a + b : bits(as<Type>(a) + as<Type>(b));
}

template <class Type, class Change>
GSH_PTX reg update(reg address, Change change) {
    look();
    /* The checker cannot know which order was asked for. */
    if constexpr (gsh_is_watched)
        __threadfence();
    return bits(atomic_update(reinterpret_cast<Type *>(address),
                              [=](Type old) { return as<Type>(change(bits(old))); }));
}

GSH_INSTRUCTIONS(reg &d, reg a, reg b) {
    if constexpr (Name == named("add"))
        d = sum<Type>(a, b);
    else if constexpr (Name == named("and"))
        d = a & b;
    else if constexpr (Name == named("or"))
        d = a | b;
    else if constexpr (Name == named("xor"))
        d = a ^ b;
    else if constexpr (Name == named("shl"))
        d = unsigned(b) < 64 ? a << unsigned(b) : 0;
    else if constexpr (Name == named("shr"))
        d = reg(__int128_t(as<Type>(a)) >> min(unsigned(b), 64U));
    else if constexpr (Name == named("mul.wide"))
        d = bits(as<Type>(a)) * bits(as<Type>(b));
    else if constexpr (Name == named("setp.eq"))
        d = as<Type>(a) == as<Type>(b);
    else if constexpr (Name == named("setp.ne"))
        d = as<Type>(a) < as<Type>(b) || as<Type>(a) > as<Type>(b);
    else if constexpr (Name == named("vote.ballot"))
        d = __ballot_sync(unsigned(b), int(a));
    else if constexpr (Name == named("bmsk.clamp"))
        d = unsigned(a) < 32 ? low_bits(unsigned(b)) << unsigned(a) : 0;
    else if constexpr (Name == named("atom.add"))
        d = update<Type>(a, [=](reg old) { return sum<Type>(old, b); });
    else if constexpr (Name == named("atom.and"))
        d = update<Type>(a, [=](reg old) { return old & b; });
    else if constexpr (Name == named("atom.or"))
        d = update<Type>(a, [=](reg old) { return old | b; });
    else if constexpr (Name == named("atom.xor"))
        d = update<Type>(a, [=](reg old) { return old ^ b; });
    else if constexpr (Name == named("atom.min"))
        d = update<Type>(a, [=](reg old) { return as<Type>(b) < as<Type>(old) ? b : old; });
    else if constexpr (Name == named("atom.max"))
        d = update<Type>(a, [=](reg old) { return as<Type>(b) > as<Type>(old) ? b : old; });
    else if constexpr (Name == named("atom.exch"))
        d = update<Type>(a, [=](reg) { return b; });
    else
        inline_ptx();
}

GSH_INSTRUCTIONS(reg &d, reg a, reg b, reg c) {
    if constexpr (Name == named("bfe") && std::is_unsigned_v<Type>)
        d = uint8_t(b) < 64 ? bits(as<Type>(a)) >> uint8_t(b) & low_bits(uint8_t(c)) : 0;
    else if constexpr (Name == named("selp"))
        d = c ? a : b;
    else if constexpr (Name == named("mad.wide"))
        d = bits(as<Type>(a)) * bits(as<Type>(b)) + c;
    else if constexpr (Name == named("atom.cas"))
        d = update<Type>(a, [=](reg old) { return as<Type>(old) == as<Type>(b) ? c : old; });
    else
        inline_ptx();
}

/* Bits 8 to 12 of `c` mark those of a lane's number that tell its segment, and its lowest five give
 * the segment's last lane, or for "up" its first. */
GSH_INSTRUCTIONS(group<2> d, reg a, reg b, reg c, reg mask) {
    const int lane = int(lane_number()), segment = c >> 8 & 31, step = b & 31;
    const int end = (lane & segment) | (c & 31 & ~segment);
    int source = lane;
    if constexpr (Name == named("shfl.up"))
        source -= step;
    else if constexpr (Name == named("shfl.down"))
        source += step;
    else if constexpr (Name == named("shfl.bfly"))
        source ^= step;
    else if constexpr (Name == named("shfl.idx"))
        source = (lane & segment) | (step & ~segment);
    else
        inline_ptx();
    const bool is_inside = Name == named("shfl.up") ? source >= end : source <= end;
    *d.at[0] = shuffle(unsigned(mask), unsigned(a), is_inside ? source : lane);
    *d.at[1] = is_inside;
}

GSH_INSTRUCTIONS(reg &d, reg a, reg b, reg c, reg e) {
    if constexpr (Name == named("bfi")) {
        const reg field = uint8_t(c) < 64 ? low_bits(uint8_t(e)) << uint8_t(c) : 0;
        d = (b & ~field) | (a << (c & 63) & field);
    } else {
        reg is_inside;
        run<Name, Type>(together(d, is_inside), a, b, c, e);
    }
}

#undef GSH_INSTRUCTIONS

} // namespace gsh::cpu::ptx

#undef GSH_PTX

#endif
