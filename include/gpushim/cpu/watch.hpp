/* Watched code tells the library of each load, store and branch, through the compiler's hooks for
 * sanitizers, and of what those cannot see, through the functions here. Only the library builds it,
 * so none of this is part of the ABI. */
#ifndef GPUSHIM_CPU_WATCH_HPP
#define GPUSHIM_CPU_WATCH_HPP

#include "abi.h"
#include "vector.hpp"
#include "watch_events.h"

#include <type_traits>

/* The library defines it for the source that it compiles. */
#ifndef GSH_CPU_SCANNED
constexpr bool gsh_is_watched = false;
#endif

extern "C" void gsh_watch_begin(gsh_cpu_launch *launch, uint3 *index, const void *stack_top,
                                const void *frame_top);
extern "C" void gsh_watch_end();
extern "C" void gsh_watch_order(int event);
extern "C" [[noreturn]] void gsh_watch_leave_array(const char *name, int64_t index, int64_t extent);

/* GCC 8 cannot tell, and never builds watched code. */
#if defined(__clang__) || __GNUC__ >= 9
#define GSH_IS_CONSTANT __builtin_is_constant_evaluated()
#else
#define GSH_IS_CONSTANT true
#endif

namespace gsh::cpu {

__attribute__((always_inline)) inline void tell([[maybe_unused]] int event) {
    if constexpr (gsh_is_watched)
        gsh_watch_order(event);
}

inline bool hidden_false() {
    bool value = false;
    asm volatile("" : "+r"(value));
    return value;
}

/* Gives an array as a pointer, and anything else as it is. */
template <class T>
__attribute__((always_inline)) constexpr T &&decayed(T &&other) {
    return static_cast<T &&>(other);
}

template <class T, decltype(sizeof 0) elements>
__attribute__((always_inline)) constexpr T *decayed(T (&array)[elements]) {
    return array;
}

/* The library puts this at both ends of a loop, so that watched code keeps its shape. */
__attribute__((always_inline)) constexpr bool mark_loop() {
    return gsh_is_watched && !GSH_IS_CONSTANT && hidden_false();
}

/* And this before the test of a loop that may wait for another thread. */
__attribute__((always_inline)) constexpr void mark_wait() {
    if (!GSH_IS_CONSTANT)
        tell(GSH_WATCH_WAIT);
}

/* And this around the first of an array's `rank` indices, if the source is checked. A struct
 * may end in an array of one element that stands for any number. */
template <class Array, unsigned rank, class Index>
__attribute__((always_inline)) constexpr Index test_index(const char *name, Index index) {
    if constexpr (std::rank_v<Array> == rank && std::extent_v < Array >> 1 &&
                  std::is_integral_v<Index>)
        if (!GSH_IS_CONSTANT && uint64_t(index) >= std::extent_v<Array>)
            gsh_watch_leave_array(name, int64_t(index), std::extent_v<Array>);
    return index;
}

/* CUDA's atomic functions order nothing else. The hooks are as strict as ever, but pass this on. */
constexpr int atomic_order = gsh_is_watched ? __ATOMIC_RELAXED : __ATOMIC_SEQ_CST;

} // namespace gsh::cpu

#undef GSH_IS_CONSTANT

#endif
