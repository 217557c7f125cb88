/* Runs a checked filter on an array, or on a tile of one. */
#ifndef FILTER_RUN_H
#define FILTER_RUN_H

#include "request.h"

/* The spans have one shape, and the number of axes and the types that the request was read for.
 * They are plain, on the device, apart and not empty. The modes apply at their ends, so a tile's
 * results are the whole array's except within the request's reach of a cut. */
gsh_status filter_run(stream *queue, const filter_request *call, const span *input,
                      const span *out);

/* The most bytes that filter_run takes from the pool, for plain buffers of the stream's device that
 * do not overlap. Only the spans' shapes and types are read. */
int64_t filter_measure_scratch(const filter_request *call, const span *input, const span *out);

#endif
