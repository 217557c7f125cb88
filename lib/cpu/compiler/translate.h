/* Turns a rewritten source into a module's binary, by way of assembly text. */
#ifndef CPU_COMPILER_TRANSLATE_H
#define CPU_COMPILER_TRANSLATE_H

#include "host_compiler.h"
#include "rewrite.h"

#include <compiler/program.h>

typedef struct translation {
    const compile_request *request;
    host_compiler *compiler;
    const text_list *options;
    writer *log;
    const char *code;
    source_facts facts;
    bool is_clang;
    bool is_old_gcc; /* before 11, whose hooks do not tell a volatile access from another */
} translation;

/* Gives the binary, and the text, from malloc, that shows what its kernels use. */
gsh_status translate(const translation *self, program *out, char **assembly);

#endif
