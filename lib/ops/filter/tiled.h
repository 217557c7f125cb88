/* Runs a checked filter on arrays of any size. */
#ifndef FILTER_TILED_H
#define FILTER_TILED_H

#include "request.h"

/* The spans may lie anywhere and overlap. */
gsh_status filter_run_tiled(stream *queue, const filter_request *call, const span *input,
                            const span *out);

#endif
