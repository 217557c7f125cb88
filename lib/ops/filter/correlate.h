/* Correlation with weights of several axes. */
#ifndef FILTER_CORRELATE_H
#define FILTER_CORRELATE_H

#include "request.h"

/* The spans are plain, on the device, apart and not empty. */
gsh_status correlate_run(stream *queue, const filter_request *call, const span *input,
                         const span *out);

int64_t correlate_measure_scratch(const filter_request *call, const span *input, const span *out);

#endif
