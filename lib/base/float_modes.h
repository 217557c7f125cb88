/* A program may trap floating-point exceptions, as Fortran's debug builds do, or flush tiny numbers
 * to zero, as -ffast-math does. A GPU's kernels know nothing of that, and nor must our own work. */
#ifndef BASE_FLOAT_MODES_H
#define BASE_FLOAT_MODES_H

#include <fenv.h>
#include <stdbool.h>

typedef struct arithmetic {
    bool saved;
    fenv_t callers;
} arithmetic;

/* Saving the environment takes longer than all of a launch's checks. */
static inline bool arithmetic_is_known_default(void) {
#ifdef __x86_64__
    enum { DEFAULT_MODES = 0x1f80, FLAGS = 0x3f };
    return (__builtin_ia32_stmxcsr() & ~(unsigned)FLAGS) == DEFAULT_MODES;
#else
    return false;
#endif
}

static inline void arithmetic_reset(arithmetic *self) {
    self->saved = !arithmetic_is_known_default();
    if (self->saved) {
        fegetenv(&self->callers);
        fesetenv(FE_DFL_ENV);
    }
}

static inline void arithmetic_restore(const arithmetic *self) {
    if (self->saved)
        fesetenv(&self->callers);
}

/* The rest of the scope, and threads that it starts, have IEEE 754's default modes. The caller's
 * come back afterwards. */
#define DEFAULT_ARITHMETIC                                                                         \
    __attribute__((cleanup(arithmetic_restore))) arithmetic this_arithmetic;                       \
    arithmetic_reset(&this_arithmetic)

#endif
