#include "reply.h"

#include "error.h"

#include <inttypes.h>
#include <stdlib.h>

gsh_status text_return(const char *value, char *text, int64_t capacity, int64_t *length) {
    if (capacity < 0)
        return fail(GSH_INVALID_ARGUMENT, "a text's capacity is negative: %" PRId64, capacity);
    if (capacity > 0 && !text)
        return fail(GSH_INVALID_ARGUMENT, "`text` is null, but its capacity is %" PRId64, capacity);
    const int64_t whole = text_copy(value, text, capacity);
    if (length)
        *length = whole;
    return GSH_OK;
}

gsh_status writer_return(writer *from, char *text, int64_t capacity, int64_t *length) {
    const gsh_status status =
        from->failed ? fail_host_memory(2 * from->length + 64)
                     : text_return(from->chars ? from->chars : "", text, capacity, length);
    free(from->chars);
    *from = (writer){0};
    return status;
}
