/* What a user tells of a system of equations: its block size and its near-null vectors. */
#ifndef OPS_PRECONDITION_NEAR_NULL_H
#define OPS_PRECONDITION_NEAR_NULL_H

#include "preconditioner.h"

#define OPTIONS_HELD __attribute__((cleanup(options_clear)))
void options_clear(preconditioner_options *self);

/* Checks the two fields of a descriptor against a matrix's shape, and fills in all but the sign.
 * The caller clears `out` after a failure too. */
gsh_status options_read(stream *queue, const csr *matrix, int32_t block_size,
                        const gsh_view *near_null, preconditioner_options *out);

#endif
