/* Ranks in any window, and so minima and maxima in a footprint that is no box. */
#ifndef FILTER_RANK_H
#define FILTER_RANK_H

#include "request.h"

/* The spans are plain, on the device, apart and not empty. */
gsh_status rank_run(stream *queue, const filter_request *call, const span *input, const span *out);

int64_t rank_measure_scratch(const filter_request *call, const span *input, const span *out);

#endif
