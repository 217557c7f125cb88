/* A program may trap floating-point exceptions, as Fortran's debug builds do, or flush tiny numbers
 * to zero, as -ffast-math does. A GPU's kernels know nothing of that, and nor must our own work. */
#ifndef BASE_FLOAT_MODES_H
#define BASE_FLOAT_MODES_H

#include <fenv.h>
#include <stdbool.h>

typedef struct float_modes {
    bool saved;
    fenv_t callers;
} float_modes;

/* Saving the environment takes longer than all of a launch's checks. */
static inline bool float_modes_is_known_default(void) {
#ifdef __x86_64__
    enum { DEFAULT_MODES = 0x1f80, FLAGS = 0x3f };
    return (__builtin_ia32_stmxcsr() & ~(unsigned)FLAGS) == DEFAULT_MODES;
#else
    return false;
#endif
}

static inline void float_modes_reset(float_modes *self) {
    self->saved = !float_modes_is_known_default();
    if (self->saved) {
        fegetenv(&self->callers);
        fesetenv(FE_DFL_ENV);
    }
}

static inline void float_modes_restore(const float_modes *self) {
    if (self->saved)
        fesetenv(&self->callers);
}

/* The rest of the scope, and threads that it starts, have IEEE 754's default modes. The caller's
 * come back afterwards. */
#define DEFAULT_FLOAT_MODES                                                                        \
    __attribute__((cleanup(float_modes_restore))) float_modes these_modes;                         \
    float_modes_reset(&these_modes)

#endif
