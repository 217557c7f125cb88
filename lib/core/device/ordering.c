#include "ordering.h"

#include "captured.h"
#include "device.h"
#include <base/error.h>
#include <base/locks.h>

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
    TRY(usage_add_user(self, line));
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
