/* The element types and shapes that sums, differences and reductions take. */
#ifndef OPS_SCAN_ELEMENTS_H
#define OPS_SCAN_ELEMENTS_H

#include <core/memory/span.h>

/* `action` goes between "cannot" and the type's name, as "take the norm of" does. */
gsh_status elements_check_dtype(int32_t dtype, const char *action);

/* Likewise, and accepts bool, whose sums are counts. Gives the type of the sums. */
gsh_status elements_find_sum_dtype(int32_t dtype, const char *action, int32_t *sum);

gsh_status elements_check_line(const span *values, const char *action);

#endif
