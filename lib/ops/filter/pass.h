/* One pass of a separable filter, along one axis. */
#ifndef FILTER_PASS_H
#define FILTER_PASS_H

#include <core/memory/span.h>
#include <kernels/filter/pass.h>

typedef struct filter_pass {
    int32_t operation; /* PASS_WEIGH, PASS_MEAN, PASS_MINIMUM or PASS_MAXIMUM */
    int32_t axis, mode;
    int64_t size, before;
    const double *weights; /* `size` real ones on the host, for PASS_WEIGH */
    double cval[2];
    uint64_t cval_magnitude;
} filter_pass;

/* The spans are plain, on the device, apart, not empty, of one shape, and both or neither complex.
 */
gsh_status pass_run(stream *queue, const filter_pass *pass, const span *input, const span *out);

/* The bytes that a pass with a window of `size` takes from the pool. */
int64_t pass_measure_scratch(bool has_weights, int64_t size, const span *out);

#endif
