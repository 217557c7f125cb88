/* The shape that sums and differences take when no axis is named. */
#ifndef OPS_SCAN_ELEMENTS_H
#define OPS_SCAN_ELEMENTS_H

#include <core/memory/span.h>

/* Refuses any shape but one axis. `action` follows "cannot", as "take running sums of" does. */
gsh_status elements_check_line(const span *values, const char *action);

#endif
