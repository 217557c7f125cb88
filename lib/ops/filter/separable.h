/* The filters that are made of passes along one axis at a time. */
#ifndef FILTER_SEPARABLE_H
#define FILTER_SEPARABLE_H

#include "request.h"

/* The spans are plain, on the device, apart and not empty. */
gsh_status separable_run(stream *queue, const filter_request *call, const span *input,
                         const span *out);

/* As filter_measure_scratch. */
int64_t separable_measure_scratch(const filter_request *call, const span *input, const span *out);

#endif
