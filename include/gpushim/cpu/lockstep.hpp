/* Only source that the library compiles can keep a warp in lockstep. A module that is built ahead
 * of time is refused if its own file says `volatile` and it has shared memory. */
#ifndef GPUSHIM_CPU_LOCKSTEP_HPP
#define GPUSHIM_CPU_LOCKSTEP_HPP

#if defined(GSH_CPU_SCANNED) || defined(GSH_CPU_BUILTIN) || defined(GSH_NO_LOCKSTEP)
#define GSH_REFUSE_LOCKSTEP
#else
/* A pragma is the one thing that a word can do unseen wherever it stands: here, uncover a 1. */
#define GSH_SAW_VOLATILE 1
#define GSH_SAW_SHARED 1
#pragma push_macro("GSH_SAW_VOLATILE")
#pragma push_macro("GSH_SAW_SHARED")
#undef GSH_SAW_VOLATILE
#undef GSH_SAW_SHARED
#define GSH_SAW_VOLATILE 0
#define GSH_SAW_SHARED 0

/* The C++ library's headers say `volatile` too, so only the outermost file counts. */
#define GSH_SECOND(first, second, ...) second
#define GSH_CHOOSE(...) GSH_SECOND(__VA_ARGS__, GSH_NOTE_NOTHING, )
#define GSH_LEVEL_0 , GSH_NOTE_VOLATILE
#define GSH_LEVEL_NAMED(level) GSH_LEVEL_##level
#define GSH_LEVEL(level) GSH_LEVEL_NAMED(level)
#define GSH_NOTE_NOTHING()
#define GSH_NOTE_VOLATILE() _Pragma("pop_macro(\"GSH_SAW_VOLATILE\")")
#define volatile GSH_CHOOSE(GSH_LEVEL(__INCLUDE_LEVEL__))() volatile

#undef __shared__
#define __shared__ _Pragma("pop_macro(\"GSH_SAW_SHARED\")") GSH_SHARED

#define GSH_REFUSE_LOCKSTEP                                                                        \
    static_assert(                                                                                 \
        !(GSH_SAW_VOLATILE && GSH_SAW_SHARED),                                                     \
        "volatile shared memory counts on a warp's lockstep, which a module built ahead "          \
        "of time lacks on the CPU device; compile the source with gpushim, or define "             \
        "GSH_NO_LOCKSTEP if no kernel counts on it");
#endif

#endif
