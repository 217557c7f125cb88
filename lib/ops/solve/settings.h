/* A solver's settings, from its descriptor and its options. */
#ifndef SOLVE_SETTINGS_H
#define SOLVE_SETTINGS_H

#include <ops/ranks/communicator.h>

typedef struct solver_settings {
    gsh_solver_info info; /* its method is 0 unless one was given */
    bool tolerance_given;
} solver_settings;

/* Fills in the rest of `self`, whose info has its rows, total rows and element type. */
gsh_status settings_read(const gsh_solver_desc *given, solver_settings *self);

/* Applies what `stopping`, which may be null, gives. */
gsh_status settings_override(const gsh_stopping_desc *stopping, solver_settings *self);

/* As ranks_expect_alike, but for `monitor`. */
gsh_status settings_expect_alike(const solver_settings *self, communicator *ranks);

#endif
