#include "guard.h"

#include <base/error.h>
#include <base/locks.h>
#include <core/device/ordering.h>

#include <stdio.h>
#include <string.h>

enum { GUARD_BYTE = 0xa5 };

bool checks_requested(void) {
    enum { UNREAD, OFF, ON };
    static _Atomic int setting;
    if (setting == UNREAD)
        setting = environment_flag("GPUSHIM_CHECK") ? ON : OFF;
    return setting == ON;
}

bool checks_enabled(const device *owner) {
    return checks_requested() || owner->checked_modules > 0;
}

/* Copies and fills allocate, and so come to this file. It asks the backend itself. */
static gsh_status set_bytes(const buffer *self, stream *queue, char *start, int64_t nbytes,
                            int byte) {
    if (self->flags & GSH_BUFFER_HOST_VISIBLE) {
        memset(start, byte, (size_t)nbytes);
        return GSH_OK;
    }
    char first[16 * GUARD_BYTES];
    int64_t done = nbytes < (int64_t)sizeof first ? nbytes : (int64_t)sizeof first;
    memset(first, byte, (size_t)done);
    TRY(CALL(self->device, copy_host, queue->native, TO_DEVICE, start, first, done));
    for (; done < nbytes; done *= 2)
        TRY(CALL(self->device, copy, queue->native, start + done, start,
                 done < nbytes - done ? done : nbytes - done));
    return GSH_OK;
}

static gsh_status read_guard(const buffer *self, const char *start, uint8_t found[GUARD_BYTES]) {
    if (!(self->flags & GSH_BUFFER_HOST_VISIBLE))
        return CALL(self->device, copy_host, NULL, TO_HOST, found, start, GUARD_BYTES);
    memcpy(found, start, GUARD_BYTES);
    return GSH_OK;
}

static gsh_status set_guards(buffer *self, stream *queue) {
    TRY(set_bytes(self, queue, self->data - GUARD_BYTES, GUARD_BYTES, GUARD_BYTE));
    TRY(set_bytes(self, queue, self->data + self->nbytes, GUARD_BYTES, GUARD_BYTE));
    /* Another library's stream would not wait for the copies. */
    return CALL(self->device, stream_synchronize, queue->native);
}

gsh_status guard_install(buffer *self, stream *queue) {
    TRY(set_bytes(self, queue, self->data, self->nbytes, POISON_BYTE));
    TRY(set_guards(self, queue));
    self->guarded = true;
    self->device->has_guards = true;
    return GSH_OK;
}

gsh_status guard_lend(buffer *root) {
    if (root->live.is_listed || !root->live.nbytes)
        return GSH_OK;
    if (root->has_guard_room && !root->guarded) {
        TRY(set_guards(root, &root->device->default_stream));
        root->guarded = true;
    }
    live_add(&root->live);
    return GSH_OK;
}

static bool is_intact(const uint8_t found[GUARD_BYTES]) {
    return *found == GUARD_BYTE && memcmp(found, found + 1, GUARD_BYTES - 1) == 0;
}

static gsh_status refuse(const buffer *root, bool after, int distance) {
    writer name = {0};
    record_describe(&root->record, &name);
    OWNED char *text = name.chars;
    return fail(GSH_OVERRUN, "overrun on %s: something wrote %d byte%s %s of %s", root->device->id,
                distance, distance == 1 ? "" : "s", after ? "past the end" : "before the start",
                text ? text : "");
}

gsh_status guard_verify(buffer *root) {
    if (!root->guarded)
        return GSH_OK;
    root->usage.is_suspect = false;
    if (root->usage.exposed)
        TRY(CALL(root->device, drain));
    stream *queue = &root->device->default_stream;
    TRY(usage_join(&root->usage, queue));
    TRY(CALL(root->device, stream_synchronize, queue->native));
    uint8_t found[2][GUARD_BYTES];
    TRY(read_guard(root, root->data - GUARD_BYTES, found[0]));
    TRY(read_guard(root, root->data + root->nbytes, found[1]));
    if (is_intact(found[0]) && is_intact(found[1]))
        return GSH_OK;
    for (int distance = GUARD_BYTES; distance > 0; distance--) {
        const bool after = found[1][distance - 1] != GUARD_BYTE;
        if (after || found[0][GUARD_BYTES - distance] != GUARD_BYTE) {
            TRY(set_guards(root, queue));
            return refuse(root, after, distance);
        }
    }
    return GSH_OK;
}

/* Gives references to the guarded buffers, leaving out any that is being destroyed. */
static gsh_status hold_guarded(device *owner, buffer ***list, int64_t *count) {
    lock(LOCK_ALLOCATIONS);
    const gsh_status status =
        host_allocate(allocations_of(owner)->live_count * (int64_t)sizeof(buffer *), list);
    for (record *entry = allocations_of(owner)->oldest; status == GSH_OK && entry;
         entry = entry->newer) {
        if (entry->memory == GSH_MEMORY_ARRAY)
            continue;
        buffer *root = (buffer *)((char *)entry - offsetof(buffer, record));
        const bool is_due = owner->has_guards || root->usage.is_suspect || root->usage.exposed;
        if (root->guarded && is_due && object_hold_if_alive(root))
            (*list)[(*count)++] = root;
    }
    unlock(LOCK_ALLOCATIONS);
    return status;
}

gsh_status guard_verify_device(device *owner) {
    if (!owner->has_guards && !owner->has_launched)
        return GSH_OK;
    owner->has_launched = false;
    OWNED buffer **list = NULL;
    int64_t count = 0;
    gsh_status status = hold_guarded(owner, &list, &count);
    for (int64_t i = 0; i < count; i++) {
        if (status == GSH_OK)
            status = guard_verify(list[i]);
        object_drop(list[i]);
    }
    if (status != GSH_OK)
        owner->has_launched = true;
    return status;
}

void guard_report(buffer *root) {
    if (checks_enabled(root->device) && guard_verify(root) == GSH_OVERRUN)
        fprintf(stderr, "gpushim: %s\n", error_message());
}
