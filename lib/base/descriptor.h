/* Structs that start with their own size, as callers of any version pass them. */
#ifndef BASE_DESCRIPTOR_H
#define BASE_DESCRIPTOR_H

#include <gpushim.h>
#include <stddef.h>
#include <string.h>

gsh_status descriptor_convert(const char *type, const void *given, void *copy, size_t size);
gsh_status descriptor_write(const char *type, void *given, const void *value, size_t size);

static inline gsh_status descriptor_read(const char *type, const void *given, void *copy,
                                         size_t size) {
    if (!given || memcmp(given, &(int64_t){(int64_t)size}, sizeof(int64_t)) != 0)
        return descriptor_convert(type, given, copy, size);
    memcpy(copy, given, size);
    return GSH_OK;
}

/* Copies the caller's struct, which may be null, into `copy`, with zero for what it lacks. */
#define READ_DESCRIPTOR(type, given, copy) descriptor_read(#type, given, copy, sizeof(type))

/* Writes as much of `value` as the caller's struct holds, and leaves its struct_size. */
#define WRITE_DESCRIPTOR(type, given, value) descriptor_write(#type, given, value, sizeof(type))

gsh_status check_reserved(const char *type, int32_t reserved);
gsh_status check_flags(const char *type, int32_t flags, int32_t known);

/* Checks that `value` is one of the constants 0 to `last` whose names start with `prefix`. */
gsh_status check_choice(const char *prefix, int32_t value, int32_t last);

#endif
