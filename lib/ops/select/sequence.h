/* Evenly spaced values, for the histogram's edges. */
#ifndef OPS_SELECT_SEQUENCE_H
#define OPS_SELECT_SEQUENCE_H

#include <core/memory/span.h>

/* Two numbers, and the type that they came in. */
typedef struct interval {
    gsh_number first, last;
    int32_t dtype;
} interval;

/* Reads a span of two elements, and waits for it if it is on a GPU. */
gsh_status interval_read(stream *queue, const span *given, const char *name, interval *out);

/* Rounds the result of an operation on the ends, as their type's own arithmetic would. */
double interval_round(const interval *self, double value);

/* As gsh_view_linspace, in the default floating-point modes. */
gsh_status sequence_between(stream *queue, const interval *ends, bool endpoint, const span *out);

#endif
