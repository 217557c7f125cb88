/* Named ranges of time for a profiler, such as Nsight Systems, through NVTX. */
#ifndef BASE_PROFILE_H
#define BASE_PROFILE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

/* Set once it is known that no profiler listens. A range then costs only this test. */
extern atomic_bool profile_is_off __attribute__((visibility("hidden")));

/* Gives whether a range has begun. */
bool profile_begin(const char *format, ...) __attribute__((cold, format(printf, 1, 2)));
void profile_end(void) __attribute__((cold));

static inline void profile_end_if(const bool *has_begun) {
    if (*has_begun)
        profile_end();
}

#define PROFILED_IF(wanted, ...) PROFILED_AS(PROFILE_NAME(__COUNTER__), wanted, __VA_ARGS__)
#define PROFILE_NAME(number) PROFILE_JOIN(range_, number)
#define PROFILE_JOIN(start, number) start##number
#define PROFILED_AS(variable, wanted, ...)                                                         \
    __attribute__((cleanup(profile_end_if), unused)) const bool variable =                         \
        !atomic_load_explicit(&profile_is_off, memory_order_relaxed) && (wanted) &&                \
        profile_begin(__VA_ARGS__)

/* The rest of the scope is a range, named as by printf. It ends on every way out. */
#define PROFILED(...) PROFILED_IF(true, __VA_ARGS__)

/* The same, named for the enclosing function if that is a public one. */
#define PROFILED_CALL PROFILED_IF(strncmp(__func__, "gsh_", 4) == 0, "%s", __func__)

#endif
