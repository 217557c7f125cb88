/* Texture and surface references, as far as a source and its binary show them. */
#ifndef COMPILER_REFERENCES_H
#define COMPILER_REFERENCES_H

#include "mentions.h"
#include "program.h"

/* The name of the variable that gpushim/references.cuh gives a module. */
extern const char references_marker[];

/* Whether a compiler's errors say that the source lacks that header, or one of PyCUDA's. A source
 * that compiles without them gets none, so it may give their names any meaning. */
bool references_are_missed(const char *log);

/* Gives the request with those headers. `lists` is from malloc, and holds its new lists. */
gsh_status references_supply(const compile_request *request, compile_request *out, void **lists);

/* Writes the lines that come before the request's macros. */
void references_include(const compile_request *request, writer *out);

/* Adds an ENTRY_REFERENCE for each variable of the binary that may be one, if it has the marker.
 * That cannot be seen in a fatbin whose parts are all compressed. */
gsh_status references_list(program *self, bool *has_marker);

/* Lists them, and adds each kernel's ENTRY_REFERENCE_USEs. Those that are uncertain have a type,
 * and come last. The mentions that are reached at first are of all the code that can run; this
 * changes them. The host's assembly does not mark kernels, so there every function gets entries. */
gsh_status references_add_uses(mentions *all, bool for_host, program *out);

#endif
