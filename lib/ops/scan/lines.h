/* Running sums of many lines at once, and of the types that a backend's scan does not take. */
#ifndef OPS_SCAN_LINES_H
#define OPS_SCAN_LINES_H

#include <ops/axis.h>

/* As scan_sums, along the lines of `split`. The spans are not empty. */
gsh_status scan_along(stream *queue, const span *source, lines split, int32_t kind,
                      const span *target);

#endif
