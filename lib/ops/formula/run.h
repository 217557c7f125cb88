/* Runs a formula on operands wherever and however they lie. */
#ifndef FORMULA_RUN_H
#define FORMULA_RUN_H

#include "parse.h"

/* As gsh_formula_run. The stream may be a recording's. The work may join another library's capture
 * only if `capturable`, which it is not where the caller allocates or has other steps. */
gsh_status formula_run(stream *queue, formula *self, const span *target, bool capturable);

/* usage_follow for its buffers. Only work that is one launch can join another library's capture. */
gsh_status formula_follow_users(stream *queue, const formula *self, const span *target,
                                bool is_one_launch);

/* For other operations: runs `text` on up to four spans, which it calls a, b, c and d. One of host
 * memory with no axes is a number. */
gsh_status formula_apply(stream *queue, const char *text, const span *const *inputs, int32_t count,
                         const span *target);

#endif
