/* The line of a user's source that a place in a checked module's code belongs to. */
#ifndef CPU_CHECK_LINES_H
#define CPU_CHECK_LINES_H

#include <base/text.h>
#include <cpu/layout.h>

/* Adds "file:line" for the call that returns to `site`. */
void lines_describe(const module_layout *layout, uint32_t site, writer *out);

#endif
