#include "stream.h"

#include "device.h"
#include <base/descriptor.h>
#include <base/error.h>
#include <base/locks.h>
#include <base/poll.h>

#include <stdlib.h>

gsh_status stream_resolve(gsh_stream handle, device **owner, named_stream **named) {
    int32_t index;
    *owner = handle_is_fixed(KIND_STREAM, handle.id, &index) ? device_at(index) : NULL;
    if (*owner)
        return GSH_OK;
    TRY(handle_resolve(KIND_STREAM, handle.id, named));
    *owner = (*named)->timeline->device;
    return GSH_OK;
}

gsh_status stream_check_foreign(const void *native) {
    enum { FIRST_PAGE = 4096 };
    if ((intptr_t)native < FIRST_PAGE || (uintptr_t)native % 8 != 0)
        return fail(GSH_INVALID_ARGUMENT, "%p is not a CUDA stream", native);
    return GSH_OK;
}

static void destroy(void *context) {
    named_stream *self = context;
    timeline *line = self->timeline;
    lock(LOCK_ORDER);
    *(self->previous ? &self->previous->next : &line->device->streams) = self->next;
    if (self->next)
        self->next->previous = self->previous;
    timeline_close(line);
    unlock(LOCK_ORDER);
    if (self->owned)
        CALL(line->device, stream_destroy, line->native);
    object_drop(line);
    free(self);
}

/* Makes the handle of a stream that is adopted, or that is created here if `native` is null. */
static gsh_status name_stream(device *owner, native_stream native, bool blocking, gsh_stream *out) {
    HELD timeline *line = NULL;
    OWNED named_stream *unfinished = NULL;
    TRY(timeline_create(owner, &line));
    TRY(host_allocate(sizeof *unfinished, &unfinished));
    unfinished->per_thread = native == PER_THREAD_STREAM;
    unfinished->owned = !native || unfinished->per_thread;
    if (unfinished->owned)
        TRY(CALL(owner, stream_create, blocking, &native));

    HELD named_stream *self = unfinished;
    unfinished = NULL;
    object_init(&self->base, destroy);
    line->native = native;
    line->blocking = blocking;
    line->closed = false;
    self->timeline = object_hold(line);
    lock(LOCK_ORDER);
    self->next = owner->streams;
    if (self->next)
        self->next->previous = self;
    owner->streams = self;
    unlock(LOCK_ORDER);
    return handle_create(KIND_STREAM, self, &out->id);
}

gsh_status gsh_stream_create(gsh_device device, const gsh_stream_desc *desc, gsh_stream *out) {
    REQUIRE_OUT(out);
    struct device *owner;
    TRY(device_resolve(device, &owner));
    gsh_stream_desc settings;
    TRY(READ_DESCRIPTOR(gsh_stream_desc, desc, &settings));
    TRY(check_reserved("gsh_stream_desc", settings.reserved));
    TRY(check_flags("gsh_stream_desc", settings.flags, GSH_STREAM_NON_BLOCKING));
    return name_stream(owner, NULL, !(settings.flags & GSH_STREAM_NON_BLOCKING), out);
}

gsh_status gsh_stream_adopt(gsh_device device, void *native, gsh_stream *out) {
    REQUIRE_OUT(out);
    struct device *owner;
    TRY(device_resolve(device, &owner));
    if (is_legacy_stream(native) || (native == PER_THREAD_STREAM && owner->backend->is_host))
        return gsh_device_get_stream(device, out);
    bool blocking = true;
    if (native != PER_THREAD_STREAM) {
        if (!owner->backend->is_host)
            TRY(stream_check_foreign(native));
        TRY(CALL(owner, stream_inspect, native, &blocking));
    }
    return name_stream(owner, native, blocking, out);
}

gsh_status gsh_device_get_stream(gsh_device device, gsh_stream *out) {
    REQUIRE_OUT(out);
    struct device *self;
    TRY(device_resolve(device, &self));
    out->id = handle_fixed(KIND_STREAM, self->index);
    return GSH_OK;
}

gsh_status gsh_stream_get_device(gsh_stream stream, gsh_device *out) {
    REQUIRE_OUT(out);
    device *owner;
    HELD named_stream *self = NULL;
    TRY(stream_resolve(stream, &owner, &self));
    *out = device_handle(owner);
    return GSH_OK;
}

gsh_status gsh_stream_get_native(gsh_stream stream, void **native) {
    REQUIRE(native);
    *native = NULL;
    device *owner;
    HELD named_stream *self = NULL;
    TRY(stream_resolve(stream, &owner, &self));
    if (self)
        *native = self->per_thread ? PER_THREAD_STREAM : self->timeline->native;
    return GSH_OK;
}

static gsh_status is_default_done(void *context, bool *done) {
    device *owner = context;
    return CALL(owner, stream_query, NULL, done);
}

static gsh_status is_done(void *context, bool *done) {
    const named_stream *self = context;
    device *owner = self->timeline->device;
    TRY(CALL(owner, stream_query, self->timeline->native, done));
    return *done && self->per_thread ? CALL(owner, stream_query, PER_THREAD_STREAM, done) : GSH_OK;
}

gsh_status gsh_stream_poll(gsh_stream stream, double timeout_seconds, int32_t *done) {
    device *owner;
    HELD named_stream *self = NULL;
    TRY(stream_resolve(stream, &owner, &self));
    return self ? poll_until(is_done, self, timeout_seconds, done)
                : poll_until(is_default_done, owner, timeout_seconds, done);
}

static gsh_status are_all_done(void *context, bool *done) {
    device *owner = context;
    gsh_status status = is_default_done(owner, done);
    lock(LOCK_ORDER);
    for (named_stream *each = owner->streams; status == GSH_OK && *done && each; each = each->next)
        status = is_done(each, done);
    unlock(LOCK_ORDER);
    return status;
}

gsh_status gsh_device_poll(gsh_device device, double timeout_seconds, int32_t *done) {
    struct device *self;
    TRY(device_resolve(device, &self));
    return poll_until(are_all_done, self, timeout_seconds, done);
}

gsh_status gsh_stream_release(gsh_stream stream) {
    int32_t index;
    if (handle_is_fixed(KIND_STREAM, stream.id, &index) && device_at(index))
        return GSH_OK;
    return handle_release(KIND_STREAM, stream.id);
}
