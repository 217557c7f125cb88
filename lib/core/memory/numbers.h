/* Reading a few numbers from the caller's own memory, in any type and layout. */
#ifndef MEMORY_NUMBERS_H
#define MEMORY_NUMBERS_H

#include "span.h"

/* As span_resolve, and refuses a buffer. */
gsh_status numbers_resolve(const gsh_view *view, const char *name, span *out);

/* The element at `position` in C order. */
gsh_number numbers_get(const span *self, int64_t position);

#endif
