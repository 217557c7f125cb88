/* Runs a formula on operands wherever and however they lie. */
#ifndef FORMULA_RUN_H
#define FORMULA_RUN_H

#include "parse.h"

/* As gsh_formula_run. The stream may be a recording's, or one that is being captured. */
gsh_status formula_run(stream *queue, formula *self, const span *target);

/* usage_follow for its buffers. Only work that is one launch can join another library's capture. */
gsh_status formula_follow_users(stream *queue, const formula *self, const span *target,
                                bool is_one_launch);

/* For other operations: runs `text` on up to four spans, which it calls a, b, c and d. One of host
 * memory with no axes is a number. */
gsh_status formula_apply(stream *queue, const char *text, const span *const *inputs, int32_t count,
                         const span *target);

#endif
