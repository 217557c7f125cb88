#include "captured.h"

#include "device.h"
#include <base/error.h>
#include <base/locks.h>

/* What the captures of one resource come to. */
typedef struct captures {
    bool open, replayable;
    const sharer *sharers; /* of an open one, if this thread may ask them */
} captures;

static gsh_status inspect(const timeline *line, captures *found) {
    uint64_t id = 0;
    TRY(CALL(line->device, stream_get_capture, line->witness, &id));
    found->replayable = true;
    found->open |= id != 0;
    /* On another thread the graph could end meanwhile, and the sharers with it. */
    if (id != 0 && line->sharers && pthread_equal(line->thread, pthread_self()))
        found->sharers = line->sharers;
    return GSH_OK;
}

static gsh_status find_captures(usage *self, const stream *user, captures *found) {
    if (self->unchanging || !user->in_call || user->captured)
        return GSH_OK;
    gsh_status status = GSH_OK;
    lock(LOCK_ORDER);
    for (int32_t i = 0; status == GSH_OK && i <= self->count; i++)
        if (usage_get_user(self, i)->replayable)
            status = inspect(usage_get_user(self, i), found);
    if (status == GSH_OK && !found->replayable)
        self->captured = false;
    unlock(LOCK_ORDER);
    return status;
}

gsh_status captured_follow(usage *self, stream *user) {
    captures found = {0};
    if (queue_is_default(user))
        TRY(find_captures(self, user, &found));
    return queue_follow(user, found.sharers, true);
}

gsh_status captured_join(usage *self, stream *user) {
    captures found = {0};
    TRY(find_captures(self, user, &found));
    if (found.open && !user->hands_over)
        return fail(GSH_CAPTURING,
                    "another library is still capturing a graph with work on this memory, and "
                    "that work has not run; name the captured stream, or end the capture first");
    if (!found.replayable)
        return GSH_OK;
    /* A later replay cannot be made to wait, so the work must be done by then. */
    user->waits |= queue_is_default(user) && !user->hands_over;
    if (!user->drained)
        TRY(CALL(user->device, drain));
    user->drained = true;
    return GSH_OK;
}
