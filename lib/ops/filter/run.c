#include "run.h"
#include "separable.h"

#include "correlate.h"
#include "rank.h"
#include <base/error.h>

static bool is_separable(const filter_request *call) {
    if (call->kind == GSH_APPLY_MINIMUM || call->kind == GSH_APPLY_MAXIMUM)
        return !call->weights;
    return call->kind != GSH_APPLY_CORRELATE && call->kind != GSH_APPLY_RANK;
}

gsh_status filter_run(stream *queue, const filter_request *call, const span *input,
                      const span *out) {
    if (is_separable(call))
        return separable_run(queue, call, input, out);

    return (call->kind == GSH_APPLY_CORRELATE ? correlate_run : rank_run)(queue, call, input, out);
}

int64_t filter_measure_scratch(const filter_request *call, const span *input, const span *out) {
    if (is_separable(call))
        return separable_measure_scratch(call, input, out);

    return call->kind == GSH_APPLY_CORRELATE ? correlate_measure_scratch(call, input, out)
                                             : rank_measure_scratch(call, input, out);
}
