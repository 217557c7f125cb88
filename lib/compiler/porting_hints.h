/* What to write instead, for source that was written for something else. */
#ifndef COMPILER_PORTING_HINTS_H
#define COMPILER_PORTING_HINTS_H

#include "program.h"

/* Adds a line for each such thing that the source or a header in memory uses. */
gsh_status porting_hints_write(const compile_request *request, writer *out);

#endif
