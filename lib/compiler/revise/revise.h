/* Compiles source as people wrote it. What a compiler takes as it stands is never touched.
 *
 * What it refuses is revised and tried again, if it is a whole program, whose host code is then
 * left out; if it has a header with a byte order mark; if it declares a name such as FLT_MAX; or if
 * it has constants, retired functions or types that nvcc took. */
#ifndef REVISE_REVISE_H
#define REVISE_REVISE_H

#include <compiler/program.h>

/* A backend's compiler. With GSH_COMPILE_ERROR it leaves a log or a message. */
typedef struct compiler {
    gsh_status (*run)(void *context, const compile_request *request, program *out);
    void *context;
} compiler;

/* With GSH_COMPILE_ERROR, `out->log` has the porting hints that fit, and then the errors. */
gsh_status compile_or_revise(const compiler *with, const compile_request *request, program *out);

#endif
