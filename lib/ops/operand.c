#include "operand.h"

#include <base/error.h>
#include <core/copy/copy.h>

bool operand_is_usable(const stream *queue, const span *given) {
    return span_is_plain(given) && (given->buffer || queue->device->backend->is_host);
}

static gsh_status borrow(stream *queue, const span *given, span *plain) {
    *plain = *given;
    object_hold(plain->buffer);
    return span_use(plain, queue);
}

static gsh_status allocate_like(stream *queue, const span *given, span *plain) {
    return span_allocate(queue, given->dtype, given->ndim, given->shape, "operand scratch", plain);
}

gsh_status operand_input(stream *queue, const span *given, const char *name, span *plain) {
    TRY(span_expect_device(given, name, queue));
    if (operand_is_usable(queue, given))
        return borrow(queue, given, plain);
    TRY(allocate_like(queue, given, plain));
    return span_copy(queue, plain, given);
}

gsh_status operand_output(stream *queue, const span *given, const char *name, const span *input,
                          span *plain) {
    TRY(span_expect_device(given, name, queue));
    if (operand_is_usable(queue, given) && !(input && spans_overlap(given, input)))
        return borrow(queue, given, plain);
    return allocate_like(queue, given, plain);
}

gsh_status operand_finish(stream *queue, const span *given, const span *plain) {
    return plain->buffer == given->buffer ? GSH_OK : span_copy(queue, given, plain);
}
