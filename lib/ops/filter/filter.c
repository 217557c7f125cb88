/* The public calls of filter.h. */
#include "tiled.h"

#include <base/error.h>
#include <base/float_modes.h>
#include <core/device/queue.h>
#include <stddef.h>

gsh_status gsh_view_filter(gsh_stream stream, const gsh_view *input, const gsh_view *weights,
                           const gsh_filter_desc *desc, const gsh_view *out) {
    DEFAULT_FLOAT_MODES;
    QUEUE(queue);
    HELD span source = {0};
    HELD span target = {0};
    OWNED_FILTER filter_request call = {0};
    TRY(queue_open(stream, queue));
    TRY(span_resolve(input, SPAN_INPUT, "input", &source));
    TRY(span_resolve(out, SPAN_OUTPUT, "output", &target));
    TRY(filter_request_read(queue, &source, weights, desc, &target, &call));
    return filter_run_tiled(queue, &call, &source, &target);
}

gsh_status gsh_filter_set_cval(gsh_filter_desc *desc, const gsh_number *value) {
    REQUIRE(desc);
    if (desc->struct_size <
        (int64_t)(offsetof(gsh_filter_desc, cval_magnitude) + sizeof desc->cval_magnitude))
        return fail(GSH_INVALID_ARGUMENT, "`desc` is too small; set its struct_size to its sizeof");
    gsh_resample_desc parsed = {.struct_size = sizeof parsed};
    TRY(gsh_resample_set_cval(&parsed, value));
    desc->cval[0] = parsed.cval[0];
    desc->cval[1] = parsed.cval[1];
    desc->cval_magnitude = parsed.cval_magnitude;
    return GSH_OK;
}
