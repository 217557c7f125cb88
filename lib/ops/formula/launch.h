/* Shares a formula's elements out to a device's threads, and queues its kernels. The caller has
 * noted the stream's use of the arrays and the target, which the device can all reach. */
#ifndef FORMULA_LAUNCH_H
#define FORMULA_LAUNCH_H

#include "reduction.h"

/* `root` has the target's type. The arrays broadcast to the target, which is not empty. */
gsh_status launch_map(stream *queue, const node *root, const operands *arrays, const span *target);

/* The target has the arrays' common shape, but one element along each reduced axis. Its type is of
 * the result's kind. */
gsh_status launch_fold(stream *queue, const node *root, const operands *arrays,
                       const reduction *reduces, const span *target);

/* As span_allocate, but also for a recording, which then holds the memory. */
gsh_status formula_allocate(stream *queue, const span *like, const char *label, span *out);

#endif
