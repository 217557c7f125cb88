#include "timeline.h"

#include "device.h"
#include <base/error.h>
#include <base/locks.h>

#include <stdlib.h>

static void destroy(void *context) {
    timeline *self = context;
    if (self->mark)
        CALL(self->device, event_destroy, self->mark);
    if (self->witness)
        CALL(self->device, stream_destroy, self->witness);
    free(self);
}

gsh_status timeline_create(device *owner, timeline **out) {
    TRY(host_allocate(sizeof **out, out));
    object_init(&(*out)->base, destroy);
    (*out)->device = owner;
    (*out)->closed = true;
    return GSH_OK;
}

/* On a thread of CUDA's, which may call nothing. The timeline may be freed once it is marked. */
static void end_capture(void *context) {
    timeline *self = context;
    device *owner = self->device;
    self->replayable = false;
    owner->retirees.capture_ended = true;
}

static gsh_status find_capture(device *owner, native_stream native, uint64_t id, timeline **out) {
    for (*out = owner->captures; *out; *out = (*out)->next_capture)
        if ((*out)->capture == id)
            return GSH_OK;
    HELD timeline *self = NULL;
    TRY(timeline_create(owner, &self));
    self->capture = id;
    self->replayable = true;
    TRY(CALL(owner, capture_watch, native, end_capture, self, &self->witness));
    self->next_capture = owner->captures;
    *out = owner->captures = object_hold(self);
    return GSH_OK;
}

gsh_status timeline_of_capture(device *owner, native_stream native, uint64_t id, timeline **out) {
    lock(LOCK_ORDER);
    const gsh_status status = find_capture(owner, native, id, out);
    object_hold(*out);
    unlock(LOCK_ORDER);
    return status;
}

void timelines_forget_captures(device *owner) {
    for (timeline **link = &owner->captures, *each; (each = *link);) {
        if (each->replayable) {
            link = &each->next_capture;
        } else {
            *link = each->next_capture;
            object_drop(each);
        }
    }
}

/* A stream that is being captured takes no mark, so its earlier work is waited for instead. */
static gsh_status set_mark(timeline *self) {
    if (!self->mark)
        TRY(CALL(self->device, event_create, false, &self->mark));
    error_mute();
    const gsh_status status = CALL(self->device, event_record, self->native, self->mark);
    error_unmute();
    return status == GSH_CAPTURING ? CALL(self->device, drain) : error_raise(status);
}

void timeline_close(timeline *self) {
    /* Memory that remembers this stream needs an event to wait for, or the work to be done. */
    if (self->base.references > 1 && set_mark(self) != GSH_OK)
        CALL(self->device, drain);
    self->closed = true;
    self->blocking = false;
}

gsh_status timeline_precede(timeline *self, native_stream waiter) {
    if (!self->closed)
        TRY(set_mark(self));
    return self->mark ? CALL(self->device, stream_wait, waiter, self->mark) : GSH_OK;
}

bool timeline_follows_anyway(const timeline *self, const timeline *earlier) {
    return self == earlier || (self->blocking && earlier->blocking &&
                               (self->native == NULL || earlier->native == NULL));
}

gsh_status timeline_query(timeline *self, bool *done) {
    *done = true;
    if (!self->closed)
        return CALL(self->device, stream_query, self->native, done);
    return self->mark ? CALL(self->device, event_query, self->mark, done) : GSH_OK;
}

bool timeline_is_idle(timeline *self) {
    bool done = false;
    error_mute();
    const gsh_status status = timeline_query(self, &done);
    error_unmute();
    return status == GSH_OK && done;
}
