#include "event.h"

#include "device.h"
#include "wait.h"
#include <base/error.h>
#include <base/poll.h>

#include <stdlib.h>

typedef struct event {
    object base;
    device *device;
    native_event native;
} event;

static gsh_status resolve(gsh_event handle, event **out) {
    return handle_resolve(KIND_EVENT, handle.id, out);
}

static void destroy(void *context) {
    event *self = context;
    if (self->native)
        CALL(self->device, event_destroy, self->native);
    free(self);
}

gsh_status event_record_or_wait(stream *queue, gsh_event *out) {
    if (!out)
        return stream_synchronize(queue);
    HELD event *self = NULL;
    TRY(host_allocate(sizeof *self, &self));
    object_init(&self->base, destroy);
    self->device = queue->device;
    TRY(CALL(self->device, event_create, true, &self->native));
    TRY(CALL(self->device, event_record, queue->native, self->native));
    return handle_create(KIND_EVENT, self, &out->id);
}

gsh_status gsh_event_record(gsh_stream stream, gsh_event *out) {
    REQUIRE_OUT(out);
    QUEUE(queue);
    TRY(queue_open(stream, queue));
    return event_record_or_wait(queue, out);
}

gsh_status gsh_event_get_device(gsh_event event, gsh_device *out) {
    REQUIRE_OUT(out);
    HELD struct event *self = NULL;
    TRY(resolve(event, &self));
    *out = device_handle(self->device);
    return GSH_OK;
}

gsh_status gsh_event_get_native(gsh_event event, void **native) {
    REQUIRE(native);
    *native = NULL;
    HELD struct event *self = NULL;
    TRY(resolve(event, &self));
    *native = self->device->backend->is_host ? NULL : self->native;
    return GSH_OK;
}

static gsh_status synchronize(event *self) {
    TRY(CALL(self->device, event_synchronize, self->native));
    retirees_collect(self->device, true);
    return GSH_OK;
}

gsh_status gsh_event_synchronize(gsh_event event) {
    HELD struct event *self = NULL;
    TRY(resolve(event, &self));
    return synchronize(self);
}

static gsh_status is_done(void *context, bool *done) {
    const event *self = context;
    return CALL(self->device, event_query, self->native, done);
}

gsh_status gsh_event_poll(gsh_event event, double timeout_seconds, int32_t *done) {
    HELD struct event *self = NULL;
    TRY(resolve(event, &self));
    return poll_until(is_done, self, timeout_seconds, done);
}

gsh_status gsh_event_measure(gsh_event start, gsh_event end, double *seconds) {
    REQUIRE(seconds);
    HELD event *first = NULL;
    HELD event *last = NULL;
    TRY(resolve(start, &first));
    TRY(resolve(end, &last));
    if (first->device != last->device)
        return fail(GSH_WRONG_DEVICE, "the events are on %s and %s, which share no clock",
                    first->device->id, last->device->id);
    TRY(synchronize(first));
    TRY(synchronize(last));
    return CALL(first->device, event_measure, first->native, last->native, seconds);
}

gsh_status gsh_stream_wait_event(gsh_stream stream, gsh_event event) {
    QUEUE(queue);
    HELD struct event *self = NULL;
    TRY(queue_open(stream, queue));
    TRY(resolve(event, &self));
    if (self->device->backend != queue->device->backend)
        return synchronize(self);
    return CALL(queue->device, stream_wait, queue->native, self->native);
}

gsh_status gsh_event_release(gsh_event event) {
    return handle_release(KIND_EVENT, event.id);
}
