#include "descriptor.h"

#include "error.h"

#include <inttypes.h>
#include <string.h>

/* No struct will grow this far, so a larger size is an uninitialized one. */
enum { MAX_STRUCT_SIZE = 4096 };

static gsh_status read_size(const char *type, const void *given, size_t *size) {
    int64_t claimed;
    memcpy(&claimed, given, sizeof claimed);
    /* Every struct is whole words. Any other size could cut a pointer or a stride in half. */
    if (claimed < (int64_t)sizeof claimed || claimed > MAX_STRUCT_SIZE || claimed % 8 != 0)
        return fail(GSH_INVALID_ARGUMENT, "%s has struct_size %" PRId64 "; set it to sizeof(%s)",
                    type, claimed, type);
    *size = (size_t)claimed;
    return GSH_OK;
}

gsh_status descriptor_convert(const char *type, const void *given, void *copy, size_t size) {
    size_t theirs = 0;
    if (given)
        TRY(read_size(type, given, &theirs));
    for (size_t at = size; at < theirs; at++)
        if (((const char *)given)[at] != 0)
            return fail(GSH_INVALID_ARGUMENT,
                        "%s has struct_size %zu and sets byte %zu, but this library knows only "
                        "its first %zu bytes; zero the struct, or use a newer gpushim",
                        type, theirs, at, size);
    if (theirs < size)
        memset(copy, 0, size);
    if (given)
        memcpy(copy, given, theirs < size ? theirs : size);
    return GSH_OK;
}

gsh_status descriptor_write(const char *type, void *given, const void *value, size_t size) {
    if (!given)
        return fail(GSH_INVALID_ARGUMENT, "the %s to fill in is null", type);
    size_t theirs = 0;
    TRY(read_size(type, given, &theirs));
    const size_t head = sizeof(int64_t), shared = theirs < size ? theirs : size;
    memcpy((char *)given + head, (const char *)value + head, shared - head);
    memset((char *)given + shared, 0, theirs - shared);
    return GSH_OK;
}

gsh_status check_reserved(const char *type, int32_t reserved) {
    if (reserved != 0)
        return fail(GSH_INVALID_ARGUMENT, "%s has reserved = %d; it must be 0", type, reserved);
    return GSH_OK;
}

gsh_status check_flags(const char *type, int32_t flags, int32_t known) {
    if (flags & ~known)
        return fail(GSH_INVALID_ARGUMENT, "%s has unknown flags 0x%x", type,
                    (unsigned)(flags & ~known));
    return GSH_OK;
}

gsh_status check_choice(const char *prefix, int32_t value, int32_t last) {
    if (value < 0 || value > last)
        return fail(GSH_INVALID_ARGUMENT, "%d is none of the %s constants", value, prefix);
    return GSH_OK;
}
