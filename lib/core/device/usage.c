#include "usage.h"

#include "device.h"
#include "queue.h"
#include <base/error.h>
#include <base/locks.h>

#include <stdlib.h>

void usage_init(usage *self, stream *maker) {
    *self = (usage){.first = object_hold(maker->timeline), .latest = maker->timeline};
}

void usage_clear(usage *self) {
    object_drop(self->first);
    for (int32_t i = 0; i < self->count; i++)
        object_drop(self->others[i]);
    free(self->others);
    for (sharer *each = self->sharers, *next; each; each = next) {
        next = each->next;
        free(each);
    }
}

timeline *usage_get_user(const usage *self, int32_t index) {
    return index == 0 ? self->first : self->others[index - 1];
}

bool usage_is_idle(const usage *self) {
    for (int32_t i = 0; i <= self->count; i++)
        if (!timeline_is_idle(usage_get_user(self, i)))
            return false;
    return true;
}

/* Keeps the list short in programs that make a stream for every step. */
static void forget_finished(usage *self) {
    int32_t kept = 0;
    for (int32_t i = 0; i < self->count; i++) {
        timeline *each = self->others[i];
        if (each->closed && !each->replayable && timeline_is_idle(each))
            object_drop(each);
        else
            self->others[kept++] = each;
    }
    self->count = kept;
}

gsh_status usage_add_user(usage *self, timeline *user) {
    for (int32_t i = 0; i <= self->count; i++)
        if (usage_get_user(self, i) == user)
            return GSH_OK;
    forget_finished(self);
    if (self->count == self->capacity) {
        const int32_t capacity = 2 * self->capacity + 2;
        timeline **others = realloc(self->others, (size_t)capacity * sizeof(timeline *));
        if (!others)
            return fail_host_memory(capacity * (int64_t)sizeof(timeline *));
        self->others = others;
        self->capacity = capacity;
    }
    if (!user->capture && !timeline_follows_anyway(user, self->first))
        TRY(timeline_precede(self->first, user->native));
    self->others[self->count++] = object_hold(user);
    return GSH_OK;
}

void usage_expect_changes(usage *self) {
    if (!self->unchanging)
        return;
    lock(LOCK_ORDER);
    self->unchanging = false;
    self->latest = NULL;
    unlock(LOCK_ORDER);
}

gsh_status usage_allow_aliases(usage *self) {
    device *owner = self->first->device;
    if (self->aliased || !self->range.start || owner->backend->is_host)
        return GSH_OK;
    gsh_status status = GSH_OK;
    lock(LOCK_ORDER);
    for (int32_t i = 0; status == GSH_OK && i <= self->count; i++) {
        timeline *user = usage_get_user(self, i);
        if (user != &owner->default_timeline && !user->capture)
            status = aliases_add(user, self->range);
    }
    self->listed_at = -1;
    self->aliased = status == GSH_OK;
    unlock(LOCK_ORDER);
    return status;
}

static gsh_status add_sharer(usage *self, gsh_stream_getter ask, void *context) {
    for (const sharer *each = self->sharers; each; each = each->next)
        if (each->ask == ask && each->context == context)
            return GSH_OK;
    sharer *added = NULL;
    TRY(host_allocate(sizeof *added, &added));
    *added = (sharer){ask, context, self->sharers};
    self->sharers = added;
    return GSH_OK;
}

gsh_status usage_add_sharer(usage *self, gsh_stream_getter ask, void *context) {
    if (self->first->device->backend->is_host)
        return GSH_OK;
    lock(LOCK_ORDER);
    const gsh_status status = add_sharer(self, ask, context);
    unlock(LOCK_ORDER);
    return status;
}

bool usage_is_left_to_host(const usage *self) {
    return self->host_readers > 0 && self->handles == 0;
}

static gsh_status query_users(const usage *self, bool *done) {
    *done = true;
    for (int32_t i = 0; *done && i <= self->count; i++)
        TRY(timeline_query(usage_get_user(self, i), done));
    return GSH_OK;
}

/* A stream that is being captured cannot be asked about its earlier work. */
static gsh_status conclude_query(device *owner, gsh_status muted, bool *done) {
    if (muted != GSH_CAPTURING)
        return error_raise(muted);
    *done = true;
    return CALL(owner, drain);
}

gsh_status usage_query(usage *self, bool *done) {
    device *owner = self->first->device;
    error_mute();
    lock(LOCK_ORDER);
    gsh_status status = query_users(self, done);
    unlock(LOCK_ORDER);
    error_unmute();
    TRY(conclude_query(owner, status, done));
    for (const sharer *each = self->sharers; each && *done; each = each->next) {
        native_stream native = NULL;
        TRY(sharer_get_stream(each, &native));
        error_mute();
        status = CALL(owner, stream_query, native, done);
        error_unmute();
        TRY(conclude_query(owner, status, done));
    }
    return GSH_OK;
}
