/* Makes a module's source of a user's, after the preprocessor has run with GSH_CPU_SCANNED. */
#ifndef CPU_COMPILER_REWRITE_H
#define CPU_COMPILER_REWRITE_H

#include <base/text.h>
#include <compiler/program.h>

typedef struct source_facts {
    bool has_templates; /* of kernels */
    bool may_need_lockstep;
} source_facts;

/* Writes `code`, which it spoils, with an export after each kernel and variable, and without CUDA's
 * qualifiers or inline PTX. Every line keeps its number. Adds the files that were included to
 * `inputs`. Code that is wrong is left for the compiler to report. Where there are template
 * kernels, it lets their instances share the variables. */
gsh_status rewrite_source(const compile_request *request, char *code, writer *out, writer *inputs,
                          source_facts *facts);

#endif
