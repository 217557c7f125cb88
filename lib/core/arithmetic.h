/* A program may trap floating-point exceptions, as Fortran's debug builds do, or flush tiny numbers
 * to zero, as -ffast-math does. A GPU's kernels know nothing of that, and nor must our own work. */
#ifndef CORE_ARITHMETIC_H
#define CORE_ARITHMETIC_H

#include <fenv.h>

static inline fenv_t arithmetic_reset(void) {
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

static inline void arithmetic_restore(const fenv_t *callers) {
    fesetenv(callers);
}

/* The rest of the scope, and threads that it starts, have IEEE 754's defaults. The caller's modes
 * and flags come back afterwards. */
#define DEFAULT_ARITHMETIC                                                                         \
    __attribute__((cleanup(arithmetic_restore), unused)) const fenv_t callers_arithmetic =         \
        arithmetic_reset()

#endif
