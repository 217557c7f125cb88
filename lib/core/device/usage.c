#include "usage.h"

#include "captured.h"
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

static gsh_status add_user(usage *self, timeline *user) {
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

static bool has_aliases_to_join(const usage *self) {
    return self->aliased && self->first->device->aliases.count > 0;
}

/* A graph cannot wait for work outside it, so the caller does. */
static gsh_status finish_before_capture(const usage *self) {
    const bool done = self->unchanging || (!has_aliases_to_join(self) && usage_is_idle(self));
    return done ? GSH_OK : CALL(self->first->device, drain);
}

/* Sets *whole unless another thread may be about to queue a use that it has noted. */
static gsh_status wait_for_users(usage *self, timeline *waiter, bool *whole) {
    for (int32_t i = 0; i <= self->count; i++) {
        timeline *user = usage_get_user(self, i);
        *whole &= user->open_calls == 0;
        if (!timeline_follows_anyway(waiter, user))
            TRY(timeline_precede(user, waiter->native));
    }
    return GSH_OK;
}

static void note_capture(usage *self, timeline *capture) {
    self->captured = true;
    if (!capture->sharers) {
        capture->sharers = self->sharers;
        capture->thread = pthread_self();
    }
}

static gsh_status enter(usage *self, stream *user, bool joins) {
    timeline *line = user->timeline;
    const bool is_default = queue_is_default(user), joined = is_default && self->latest == line;
    bool whole = true;
    /* From here on, other threads that use it wait for the lock. */
    self->latest = NULL;
    TRY(add_user(self, line));
    if (user->captured) {
        note_capture(self, line);
        TRY(finish_before_capture(self));
    } else if (joins && !joined) {
        TRY(wait_for_users(self, line, &whole));
    }
    if (self->aliased && !user->captured)
        TRY(is_default ? aliases_join(user->device, self->range) : aliases_add(line, self->range));
    self->listed_at = user->device->aliases.removals;
    if (whole || !is_default)
        self->latest = line;
    return GSH_OK;
}

static bool is_noted(const usage *self, const stream *user, bool joins) {
    if (self->latest != user->timeline)
        return false;
    if (queue_is_default(user))
        return !has_aliases_to_join(self);
    return !joins && (!self->aliased || self->listed_at == user->device->aliases.removals);
}

static gsh_status note(usage *self, stream *user, bool joins) {
    if (user->device->backend->is_host)
        return GSH_OK;
    if (self->sharers && joins)
        TRY(queue_is_default(user) ? queue_follow(user, self->sharers, false)
                                   : queue_wait_for_sharers(user, self->sharers));
    if (self->captured && joins)
        TRY(captured_join(self, user));
    if (user->in_call && usage_is_left_to_host(self))
        user->waits = true;
    if (is_noted(self, user, joins))
        return GSH_OK;
    lock(LOCK_ORDER);
    const gsh_status status = enter(self, user, joins && !self->unchanging);
    unlock(LOCK_ORDER);
    return status;
}

gsh_status usage_follow(usage *self, stream *user, bool capturable) {
    if (self->sharers)
        TRY(queue_follow(user, self->sharers, capturable));
    return self->captured && capturable ? captured_follow(self, user) : GSH_OK;
}

gsh_status usage_note(usage *self, stream *user) {
    return note(self, user, queue_is_default(user));
}

gsh_status usage_join(usage *self, stream *user) {
    return note(self, user, true);
}

gsh_status usage_hand_over(usage *self, stream *user) {
    user->hands_over = true;
    TRY(usage_follow(self, user, true));
    return usage_join(self, user);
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
