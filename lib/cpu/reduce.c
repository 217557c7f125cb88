/* Joins partial results. They are few beside the elements behind them, so one thread does it. */
#include "cpu.h"

#include <base/float_modes.h>

enum { LEAF = 8 };

/* By halves, so that the error grows with the logarithm of the count. */
static double add_reals(const double *values, int64_t count) {
    if (count > LEAF)
        return add_reals(values, count / 2) + add_reals(values + count / 2, count - count / 2);
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static uint64_t add_integers(const uint64_t *values, int64_t count) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static uint64_t find_greatest(const uint64_t *values, int64_t count) {
    uint64_t greatest = 0;
    for (int64_t i = 0; i < count; i++)
        greatest = values[i] > greatest ? values[i] : greatest;
    return greatest;
}

gsh_status cpu_reduce(backend_device *device, native_stream stream, const reduce_job *job,
                      void *scratch, int64_t *scratch_bytes) {
    DEFAULT_FLOAT_MODES;
    if (!scratch)
        *scratch_bytes = 1;
    else if (job->operation == ADD_FLOAT64)
        *(double *)job->target = add_reals(job->source, job->count);
    else if (job->operation == ADD_UINT64)
        *(uint64_t *)job->target = add_integers(job->source, job->count);
    else
        *(uint64_t *)job->target = find_greatest(job->source, job->count);
    return GSH_OK;
}
