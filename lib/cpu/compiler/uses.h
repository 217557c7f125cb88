/* Reads from a program's assembly text what its kernels use. */
#ifndef CPU_COMPILER_USES_H
#define CPU_COMPILER_USES_H

#include <compiler/mentions.h>
#include <compiler/program.h>

gsh_status uses_read(const char *assembly, mentions *out);

/* The runners and tables that kernel.cuh adds, which never hand an address to the user's code. */
bool uses_is_ours(token symbol);

/* Fills the program's facts about function pointers. `instance` is the symbol of a kernel on
 * demand, whose uses are then added, or null for a whole module. */
gsh_status uses_add(const char *assembly, const char *instance, program *out);

#endif
