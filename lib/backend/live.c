#include "live.h"

#include <base/error.h>
#include <base/host.h>
#include <base/locks.h>
#include <base/text.h>
#include <stdlib.h>

static live_range *newest;

void live_add(live_range *self) {
    if (self->is_listed || self->nbytes == 0)
        return;
    lock(LOCK_LIVE);
    if (!self->is_listed) {
        self->previous = NULL;
        self->next = newest;
        if (newest)
            newest->previous = self;
        newest = self;
        self->is_listed = true;
    }
    unlock(LOCK_LIVE);
}

void live_remove(live_range *self) {
    if (self->is_listed) {
        lock(LOCK_LIVE);
        *(self->previous ? &self->previous->next : &newest) = self->next;
        if (self->next)
            self->next->previous = self->previous;
        self->is_listed = false;
        unlock(LOCK_LIVE);
    }
    write_marks_drop(self->written);
    self->written = NULL;
}

void write_marks_drop(write_marks *self) {
    if (self && --self->holders == 0)
        free(self);
}

void live_note_all_written(live_range *self) {
    if (!self->may_be_unset)
        return;
    lock(LOCK_LIVE);
    self->may_be_unset = false;
    write_marks_drop(self->written);
    self->written = NULL;
    unlock(LOCK_LIVE);
}

static gsh_status hold_written(live_range *self, write_marks **out) {
    *out = NULL;
    if (!self->may_be_unset)
        return GSH_OK;
    if (!self->written) {
        TRY(host_allocate((int64_t)sizeof(write_marks) + self->nbytes, &self->written));
        self->written->holders = 1;
    }
    self->written->holders++;
    *out = self->written;
    return GSH_OK;
}

gsh_status live_hold_written(live_range *self, write_marks **out) {
    lock(LOCK_LIVE);
    const gsh_status status = hold_written(self, out);
    unlock(LOCK_LIVE);
    return status;
}

/* The same memory may be wrapped several times. */
static bool allows_more(const live_range *a, const live_range *b) {
    return a->is_read_only != b->is_read_only ? b->is_read_only : a->nbytes > b->nbytes;
}

gsh_status live_find(uintptr_t address, uint64_t count, live_copy *out) {
    *out = (live_copy){0};
    live_range *best = NULL;
    uint64_t least = UINT64_MAX;
    lock(LOCK_LIVE);
    for (live_range *each = newest; each; each = each->next) {
        const uint64_t distance =
            live_distance((uintptr_t)each->data, (uint64_t)each->nbytes, address, count);
        if (distance && each->kind == LIVE_INTERNAL)
            continue;
        if (distance < least || (distance == 0 && allows_more(each, best))) {
            best = each;
            least = distance;
        }
    }
    if (best) {
        *out = (live_copy){.start = (uintptr_t)best->data,
                           .nbytes = (uint64_t)best->nbytes,
                           .kind = best->kind,
                           .is_read_only = best->is_read_only};
        text_copy(best->label ? best->label : "", out->label, sizeof out->label);
        text_copy(best->site ? best->site : "", out->site, sizeof out->site);
    }
    const gsh_status status = least == 0 ? hold_written(best, &out->written) : GSH_OK;
    unlock(LOCK_LIVE);
    return status;
}
