#include "queue.h"

#include "device.h"
#include <base/error.h>

#include <stdlib.h>

gsh_status queue_refuse_capture(void) {
    return fail(GSH_CAPTURING,
                "another library is capturing the stream, which takes only launches, fills, and "
                "copies within the GPU that do not overlap; do this before the capture begins");
}

gsh_status sharer_get_stream(const sharer *self, native_stream *out) {
    void *native = NULL;
    const gsh_status status = self->ask(self->context, &native);
    if (status != GSH_OK)
        return fail(status, "a library that shares this memory did not tell its stream");
    *out = is_legacy_stream(native) ? NULL : native;
    return *out && *out != PER_THREAD_STREAM ? stream_check_foreign(native) : GSH_OK;
}

static gsh_status order(stream *self, native_stream earlier, native_stream later) {
    if (!self->bridge)
        TRY(CALL(self->device, event_create, false, &self->bridge));
    TRY(CALL(self->device, event_record, earlier, self->bridge));
    return CALL(self->device, stream_wait, later, self->bridge);
}

static gsh_status add_partner(stream *self, native_stream partner) {
    for (int64_t i = 0; i < self->partner_count; i++)
        if (self->partners[i] == partner)
            return GSH_OK;
    TRY(host_grow(&self->partners, self->partner_count, sizeof(native_stream)));
    self->partners[self->partner_count++] = partner;
    return order(self, partner, self->native);
}

/* Moves the call onto `native` if that is being captured. */
static gsh_status meet_capture(stream *self, native_stream native, bool capturable) {
    uint64_t id = 0;
    TRY(CALL(self->device, stream_get_capture, native, &id));
    if (id == 0)
        return GSH_OK;
    if (!capturable)
        return queue_refuse_capture();
    timeline *line = NULL;
    TRY(timeline_of_capture(self->device, native, id, &line));
    self->timeline = line;
    self->native = native;
    self->captured = true;
    return GSH_OK;
}

static gsh_status meet_foreign(stream *self, native_stream native, bool capturable) {
    TRY(meet_capture(self, native, capturable));
    return self->captured ? GSH_OK : add_partner(self, native);
}

void queue_open_default(device *owner, stream *self) {
    self->device = owner;
    self->timeline = &owner->default_timeline;
    self->in_call = true;
}

static gsh_status open_stream(gsh_stream handle, bool capturable, stream *self) {
    device *owner;
    TRY(stream_resolve(handle, &owner, &self->named));
    queue_open_default(owner, self);
    if (!self->named)
        return GSH_OK;
    self->timeline = self->named->timeline;
    self->native = self->timeline->native;
    self->timeline->open_calls++;
    if (owner->backend->is_host)
        return GSH_OK;
    return self->named->per_thread ? meet_foreign(self, PER_THREAD_STREAM, capturable)
                                   : meet_capture(self, self->native, capturable);
}

gsh_status queue_open(gsh_stream handle, stream *self) {
    return open_stream(handle, false, self);
}

gsh_status queue_open_capturable(gsh_stream handle, stream *self) {
    return open_stream(handle, true, self);
}

bool queue_is_default(const stream *self) {
    return self->timeline == &self->device->default_timeline;
}

/* A call's operands are mostly one library's, and asking it is the costly part. */
static bool is_new_to(stream *self, const sharer *other) {
    for (int i = 0; i < REMEMBERED_SHARERS; i++)
        if (self->asked[i].ask == other->ask && self->asked[i].context == other->context)
            return false;
    for (int i = REMEMBERED_SHARERS - 1; i > 0; i--)
        self->asked[i] = self->asked[i - 1];
    self->asked[0] = (sharer){other->ask, other->context, NULL};
    return true;
}

gsh_status queue_follow(stream *self, const sharer *first, bool capturable) {
    const bool names_none = queue_is_default(self) || (self->captured && !self->named);
    if (!self->in_call || !names_none)
        return GSH_OK;
    for (const sharer *each = first; each; each = each->next) {
        if (!is_new_to(self, each))
            continue;
        native_stream native = NULL;
        TRY(sharer_get_stream(each, &native));
        if (native && !self->captured)
            TRY(meet_foreign(self, native, capturable));
        self->has_outside_work |= !self->captured || native != self->native;
    }
    if (!self->captured || !self->has_outside_work || self->drained)
        return GSH_OK;
    /* A graph cannot wait for work outside it, so the caller does. */
    self->drained = true;
    return CALL(self->device, drain);
}

gsh_status queue_wait_for_sharers(stream *self, const sharer *first) {
    for (const sharer *each = first; each && !self->drained; each = each->next) {
        native_stream native = NULL;
        TRY(sharer_get_stream(each, &native));
        if (native == self->native || (!native && self->timeline->blocking))
            continue;
        error_mute();
        const gsh_status status = order(self, native, self->native);
        error_unmute();
        /* No event leads into a capture or out of one, so the caller waits. */
        self->drained = status == GSH_CAPTURING;
        TRY(self->drained ? CALL(self->device, drain) : error_raise(status));
    }
    return GSH_OK;
}

/* No status can be given any more, and where a partner cannot wait, the caller does. */
static void hand_back(stream *self) {
    error_mute();
    for (int64_t i = 0; i < self->partner_count && !self->waits; i++)
        self->waits = order(self, self->native, self->partners[i]) != GSH_OK;
    if (self->waits)
        CALL(self->device, stream_synchronize, self->native);
    error_unmute();
}

void queue_close(stream (*self)[1]) {
    stream *queue = *self;
    if (queue->captured)
        object_drop(queue->timeline);
    else if (queue->waits || queue->partner_count > 0)
        hand_back(queue);
    if (queue->bridge) {
        error_mute();
        CALL(queue->device, event_destroy, queue->bridge);
        error_unmute();
    }
    if (queue->partners)
        free(queue->partners);
    if (queue->named) {
        queue->named->timeline->open_calls--;
        object_drop(queue->named);
    }
}
