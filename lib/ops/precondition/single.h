/* A float64 multigrid's cycle in float32, which moves two fifths fewer bytes. */
#ifndef OPS_PRECONDITION_SINGLE_H
#define OPS_PRECONDITION_SINGLE_H

#include "level.h"

/* It has the patterns of the levels, and works in their vectors. */
typedef struct single_cycle {
    span values; /* level after level; a null buffer if the levels need float64 */
    double unit; /* a power of two that brings the vectors into float32's range */
} single_cycle;

/* Rounds the values of a symmetric matrix's finished levels, if that can do no harm and is worth
 * it. Waits for the stream. The caller drops the values, after a failure too. */
gsh_status single_cycle_create(stream *queue, const level *levels, single_cycle *out);

/* As a preconditioner's `apply`. `steps` are the smoother's two. */
gsh_status single_cycle_apply(stream *queue, const single_cycle *self, const level *levels,
                              const double *steps, const double *r, double *z, const int32_t *done);

#endif
