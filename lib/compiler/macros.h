/* Users' -D and -U options, as lines of a header. On a command line they would also reach gpushim's
 * headers and the standard library's, which a macro named T or N breaks. */
#ifndef COMPILER_MACROS_H
#define COMPILER_MACROS_H

#include "program.h"

/* What a backend calls the header. It comes after kernel.cuh, and before the user's own. */
#define MACROS_HEADER "gpushim/macros.h"

/* If the option at `*index` is one to move, adds its lines to `header`, steps to its last word, and
 * gives true. Those that steer the libraries, such as NDEBUG, and malformed ones stay options. */
bool macros_take(const string_list *options, int64_t *index, writer *header);

/* Adds the directive that makes errors give the next line this number and file name. */
void macros_write_line(writer *out, int64_t line, const char *name);

#endif
