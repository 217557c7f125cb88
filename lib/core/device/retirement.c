#include "retirement.h"

#include "device.h"
#include <base/error.h>
#include <base/locks.h>

#include <stdlib.h>

/* It has its own list of users, since a texture's is that of its storage, which may go first. */
typedef struct parked {
    struct parked *next;
    retiree *entry;
    usage uses;
} parked;

static bool is_captured(const usage *uses) {
    for (int32_t i = 0; i <= uses->count; i++)
        if (usage_get_user(uses, i)->replayable)
            return true;
    return false;
}

bool usage_is_captured(const usage *uses) {
    if (uses->count == 0)
        return uses->first->replayable;
    lock(LOCK_ORDER);
    const bool captured = is_captured(uses);
    unlock(LOCK_ORDER);
    return captured;
}

static bool has_one_open_user(const usage *uses) {
    return uses->count == 0 && !uses->first->closed;
}

static gsh_status find_housekeeping(device *owner, native_stream *stream) {
    if (!owner->retirees.housekeeping)
        TRY(CALL(owner, stream_create, false, &owner->retirees.housekeeping));
    *stream = owner->retirees.housekeeping;
    return GSH_OK;
}

/* Gives a stream on which new work follows every use. It is valid while LOCK_ORDER is held. */
static gsh_status stream_after_uses(usage *uses, native_stream *after) {
    if (has_one_open_user(uses)) {
        *after = uses->first->native;
        return GSH_OK;
    }
    TRY(find_housekeeping(uses->first->device, after));
    for (int32_t i = 0; i <= uses->count; i++)
        TRY(timeline_precede(usage_get_user(uses, i), *after));
    return GSH_OK;
}

static gsh_status mark_uses(usage *uses, native_event *done) {
    device *owner = uses->first->device;
    native_stream after = NULL;
    TRY(stream_after_uses(uses, &after));
    TRY(CALL(owner, event_create, false, done));
    const gsh_status status = CALL(owner, event_record, after, *done);
    if (status != GSH_OK)
        CALL(owner, event_destroy, *done);
    return status;
}

void usage_wait(usage *uses) {
    device *owner = uses->first->device;
    native_event done = NULL;
    error_mute();
    lock(LOCK_ORDER);
    const bool unseen = uses->exposed || is_captured(uses), idle = !unseen && usage_is_idle(uses);
    const bool marked = !unseen && !idle && mark_uses(uses, &done) == GSH_OK;
    unlock(LOCK_ORDER);
    if (marked) {
        CALL(owner, event_synchronize, done);
        CALL(owner, event_destroy, done);
    } else if (!idle) {
        CALL(owner, drain);
    }
    error_unmute();
}

/* Tells whether the memory is dealt with. */
static bool free_after_uses(usage *uses, void *pointer, int64_t nbytes) {
    device *owner = uses->first->device;
    if (owner->backend->is_host || (uses->count == 0 && uses->first == &owner->default_timeline))
        return CALL(owner, deallocate, NULL, GSH_MEMORY_POOLED, pointer, nbytes) != GSH_CAPTURING;
    native_stream after = NULL;
    lock(LOCK_ORDER);
    const bool freed =
        stream_after_uses(uses, &after) == GSH_OK &&
        CALL(owner, deallocate, after, GSH_MEMORY_POOLED, pointer, nbytes) != GSH_CAPTURING;
    unlock(LOCK_ORDER);
    return freed;
}

void usage_free_pooled(usage *uses, void *pointer, int64_t nbytes) {
    device *owner = uses->first->device;
    if (uses->exposed)
        CALL(owner, drain);
    if (free_after_uses(uses, pointer, nbytes))
        return;
    CALL(owner, drain);
    /* No capture can be in the way of this stream. */
    native_stream after = NULL;
    lock(LOCK_ORDER);
    find_housekeeping(owner, &after);
    unlock(LOCK_ORDER);
    CALL(owner, deallocate, after, GSH_MEMORY_POOLED, pointer, nbytes);
}

static void add_row(retirees *queue, retiree *head, retiree *end) {
    head->next_row = NULL;
    head->end_of_row = end;
    *(queue->first_row ? &queue->last_row->next_row : &queue->first_row) = head;
    queue->last_row = head;
}

static void join_row(retirees *queue, retiree *entry) {
    retiree *head = queue->first_row;
    while (head && head->row != entry->row)
        head = head->next_row;
    if (head) {
        head->end_of_row->behind = entry;
        head->end_of_row = entry;
    } else {
        add_row(queue, entry, entry);
    }
    queue->count++;
}

static gsh_status enqueue(usage *uses, retiree *entry) {
    TRY(mark_uses(uses, &entry->done));
    entry->row = has_one_open_user(uses) ? uses->first : NULL;
    join_row(&uses->first->device->retirees, entry);
    return GSH_OK;
}

/* If the host has no memory for this, the resource is kept for ever, since a replay may use it. */
static void park(const usage *uses, retiree *entry) {
    OWNED parked *added = NULL;
    timeline **others = NULL;
    if (host_allocate(sizeof *added, &added) != GSH_OK ||
        host_allocate((uses->count + 1) * (int64_t)sizeof(timeline *), &others) != GSH_OK)
        return;
    for (int32_t i = 0; i < uses->count; i++)
        others[i] = object_hold(uses->others[i]);
    retirees *queue = &uses->first->device->retirees;
    *added = (parked){queue->parked, entry,
                      .uses = {.first = object_hold(uses->first),
                               .others = others,
                               .count = uses->count,
                               .exposed = uses->exposed}};
    queue->parked = added;
    added = NULL;
}

static void retire(usage *uses, retiree *entry) {
    device *owner = uses->first->device;
    bool idle = owner->backend->is_host, queued = false;
    if (!idle) {
        lock(LOCK_ORDER);
        queued = is_captured(uses);
        if (queued) {
            park(uses, entry);
        } else if (!uses->exposed) {
            idle = usage_is_idle(uses);
            queued = !idle && enqueue(uses, entry) == GSH_OK;
        }
        unlock(LOCK_ORDER);
    }
    if (queued)
        return;
    /* If this fails, the device is lost or out of reach, and no work of ours is running. */
    if (!idle)
        CALL(owner, drain);
    entry->finish(entry->self);
}

void usage_retire(usage *uses, retiree *entry, void (*finish)(void *self), void *self) {
    *entry = (retiree){.finish = finish, .self = self};
    retirees_collect(uses->first->device, false);
    retire(uses, entry);
}

static void retire_parked(device *owner) {
    parked *freed = NULL;
    lock(LOCK_ORDER);
    for (parked **link = &owner->retirees.parked, *each; (each = *link);) {
        if (is_captured(&each->uses)) {
            link = &each->next;
        } else {
            *link = each->next;
            each->next = freed;
            freed = each;
        }
    }
    timelines_forget_captures(owner);
    unlock(LOCK_ORDER);
    for (parked *next; freed; freed = next) {
        next = freed->next;
        retire(&freed->uses, freed->entry);
        usage_clear(&freed->uses);
        free(freed);
    }
}

/* If the question fails, the device is lost, and no work is running. */
static bool must_wait(device *owner, const retiree *entry) {
    bool done = false;
    return CALL(owner, event_query, entry->done, &done) == GSH_OK && !done;
}

/* Gives them as one row. */
static retiree *take_finished(device *owner, bool thorough) {
    retirees *queue = &owner->retirees;
    retiree *finished = NULL, **tail = &finished, *const last = queue->last_row;
    for (bool more = true; more && queue->first_row;) {
        retiree *entry = queue->first_row, *const end = entry->end_of_row;
        queue->first_row = entry->next_row;
        more = entry != last;
        for (; entry && !must_wait(owner, entry); entry = entry->behind) {
            *tail = entry;
            tail = &entry->behind;
            queue->count--;
        }
        if (entry) {
            add_row(queue, entry, end);
            more &= thorough;
        }
    }
    *tail = NULL;
    return finished;
}

void retirees_collect(device *owner, bool thorough) {
    retirees *queue = &owner->retirees;
    if (atomic_load_explicit(&queue->count, memory_order_relaxed) == 0 && !queue->capture_ended)
        return;
    error_mute();
    if (queue->capture_ended && atomic_exchange(&queue->capture_ended, false))
        retire_parked(owner);
    lock(LOCK_ORDER);
    retiree *entry = take_finished(owner, thorough);
    unlock(LOCK_ORDER);
    for (retiree *next; entry; entry = next) {
        next = entry->behind;
        CALL(owner, event_destroy, entry->done);
        entry->finish(entry->self);
    }
    error_unmute();
}
