/* CUDA's atomic functions. They are the processor's own, since blocks run on several cores. */
#ifndef GPUSHIM_CPU_ATOMIC_HPP
#define GPUSHIM_CPU_ATOMIC_HPP

#include "vector.hpp"
#include "watch.hpp"

#include <type_traits>

namespace gsh::cpu {

/* T, if it is listed. An atomic that CUDA lacks thus fails to compile here too, and an overload of
 * the program's own, such as atomicMax for float, wins. */
template <class T, class... Listed>
using one_of = std::enable_if_t<(std::is_same_v<T, Listed> || ...), T>;

/* Under NVRTC, the host's uint64_t and int64_t are long long. */
template <class T, class... More>
using atomic_word = one_of<T, int, unsigned, unsigned long, unsigned long long, More...>;

/* Stores change(old value) and gives the old value. Bits are compared, so a NaN ends the loop. */
template <class T, class Change>
inline T atomic_update(T *address, Change change) {
    T old, changed;
    __atomic_load(address, &old, __ATOMIC_RELAXED);
    do
        changed = change(old);
    while (!__atomic_compare_exchange(address, &old, &changed, true, gsh::cpu::atomic_order,
                                      __ATOMIC_RELAXED));
    return old;
}

} // namespace gsh::cpu

template <class T>
inline T atomicAdd(T *address, gsh::cpu::atomic_word<T, float, double> value) {
    if constexpr (std::is_integral_v<T>)
        return __atomic_fetch_add(address, value, gsh::cpu::atomic_order);
    else
        return gsh::cpu::atomic_update(address, [=](T old) { return old + value; });
}

/* As on a GPU, each component is atomic by itself. */
template <class T>
inline T atomicAdd(T *address, gsh::cpu::one_of<T, float2, float4> value) {
    T old = {};
    old.x = atomicAdd(&address->x, value.x);
    old.y = atomicAdd(&address->y, value.y);
    if constexpr (std::is_same_v<T, float4>) {
        old.z = atomicAdd(&address->z, value.z);
        old.w = atomicAdd(&address->w, value.w);
    }
    return old;
}

template <class T>
inline T atomicSub(T *address, gsh::cpu::one_of<T, int, unsigned> value) {
    return __atomic_fetch_sub(address, value, gsh::cpu::atomic_order);
}

template <class T>
inline T atomicAnd(T *address, gsh::cpu::atomic_word<T, long, long long> value) {
    return __atomic_fetch_and(address, value, gsh::cpu::atomic_order);
}

template <class T>
inline T atomicOr(T *address, gsh::cpu::atomic_word<T, long, long long> value) {
    return __atomic_fetch_or(address, value, gsh::cpu::atomic_order);
}

template <class T>
inline T atomicXor(T *address, gsh::cpu::atomic_word<T, long, long long> value) {
    return __atomic_fetch_xor(address, value, gsh::cpu::atomic_order);
}

template <class T>
inline T atomicMin(T *address, gsh::cpu::atomic_word<T, long, long long> value) {
    return gsh::cpu::atomic_update(address, [=](T old) { return value < old ? value : old; });
}

template <class T>
inline T atomicMax(T *address, gsh::cpu::atomic_word<T, long, long long> value) {
    return gsh::cpu::atomic_update(address, [=](T old) { return value > old ? value : old; });
}

template <class T>
inline T atomicInc(T *address, gsh::cpu::one_of<T, unsigned> limit) {
    return gsh::cpu::atomic_update(address, [=](T old) { return old >= limit ? 0 : old + 1; });
}

template <class T>
inline T atomicDec(T *address, gsh::cpu::one_of<T, unsigned> limit) {
    return gsh::cpu::atomic_update(
        address, [=](T old) { return old == 0 || old > limit ? limit : old - 1; });
}

template <class T>
inline T atomicExch(T *address, gsh::cpu::atomic_word<T, float> value) {
    T old;
    __atomic_exchange(address, &value, &old, gsh::cpu::atomic_order);
    return old;
}

template <class T>
inline T atomicCAS(T *address, gsh::cpu::atomic_word<T, unsigned short> expected,
                   std::remove_cv_t<T> value) {
    __atomic_compare_exchange_n(address, &expected, value, false, gsh::cpu::atomic_order,
                                gsh::cpu::atomic_order);
    return expected;
}

/* Every scope is the whole machine. */
#define GSH_SCOPED(name, scope)                                                                    \
    template <class T, class... Values>                                                            \
    inline T name##scope(T *address, Values... values) {                                           \
        return name(address, T(values)...);                                                        \
    }
#define GSH_SCOPES(name) GSH_SCOPED(name, _block) GSH_SCOPED(name, _system)
GSH_SCOPES(atomicAdd)
GSH_SCOPES(atomicSub)
GSH_SCOPES(atomicAnd)
GSH_SCOPES(atomicOr)
GSH_SCOPES(atomicXor)
GSH_SCOPES(atomicMin)
GSH_SCOPES(atomicMax)
GSH_SCOPES(atomicInc)
GSH_SCOPES(atomicDec)
GSH_SCOPES(atomicExch)
GSH_SCOPES(atomicCAS)
#undef GSH_SCOPED
#undef GSH_SCOPES

#endif
