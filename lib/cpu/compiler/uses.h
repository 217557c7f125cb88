/* Reads from a program's assembly text what its kernels use. */
#ifndef CPU_COMPILER_USES_H
#define CPU_COMPILER_USES_H

#include <compiler/program.h>

/* Fills the program's facts about function pointers. `instance` is the symbol of a kernel on
 * demand, whose uses are then added, or null for a whole module. */
gsh_status uses_add(const char *assembly, const char *instance, program *out);

#endif
