/* Compiling for a GPU that need not be there. It is apart from its tests, whose names clash with
 * core's. */
#ifndef TESTS_TARGET_H
#define TESTS_TARGET_H

#include <compiler/binary.h>

/* Gets a program as a GPU of that architecture would, such as 86, and says what it is and whether
 * it had to be compiled. */
gsh_status compile_for(int architecture, binary_facts *binary, bool *compiled);

/* Writes a line "kernel reference", by their symbols, for each use that NVRTC's program shows. */
gsh_status list_reference_uses(const char *source, writer *out);

#endif
