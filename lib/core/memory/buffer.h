/* Buffers: ranges of bytes in an allocation. */
#ifndef MEMORY_BUFFER_H
#define MEMORY_BUFFER_H

#include "allocations.h"
#include <backend/live.h>
#include <core/device/device.h>

typedef struct buffer {
    object base;
    struct buffer *root; /* the whole allocation: itself, or one that it holds */
    device *device;
    char *data;
    int64_t nbytes;
    int32_t flags;

    /* In a root only. */
    void *block; /* from the backend; `data` lies further in when aligned or guarded */
    int64_t block_bytes;
    bool has_guard_room;
    _Atomic bool guarded;
    live_range live; /* on the CPU device; listed once a kernel could have its address */
    record record;
    usage usage;
    retiree retiree;
} buffer;

/* Copies and checks a caller's descriptor, which may be null. */
gsh_status buffer_read_desc(const gsh_buffer_desc *desc, gsh_buffer_desc *settings);

/* Both give a reference. */
gsh_status buffer_resolve(gsh_buffer handle, buffer **out);
gsh_status buffer_allocate(stream *queue, int64_t nbytes, const gsh_buffer_desc *desc,
                           buffer **out);

/* The one way to make a buffer's handle. */
gsh_status buffer_publish(buffer *self, gsh_buffer *out);

/* Call before handing out its address, after which other libraries may work on it unseen. */
gsh_status buffer_expose(buffer *self);

/* Makes the handle of a range that `root` keeps alive. */
gsh_status buffer_share(buffer *root, char *data, int64_t nbytes, int32_t flags, gsh_buffer *out);

#endif
