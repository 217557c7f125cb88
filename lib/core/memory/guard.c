#include "guard.h"

#include <base/error.h>
#include <base/locks.h>
#include <core/copy/copy.h>

#include <stdio.h>

enum { GUARD_BYTE = 0xa5 };

bool checks_enabled(void) {
    enum { UNREAD, OFF, ON };
    static _Atomic int setting;
    if (setting == UNREAD)
        setting = environment_flag("GPUSHIM_CHECK") ? ON : OFF;
    return setting == ON;
}

/* Two rows: the guard before the data, and the one after. */
static span guards_of(buffer *self) {
    return (span){.buffer = self,
                  .data = self->data - GUARD_BYTES,
                  .dtype = GSH_UINT8,
                  .ndim = 2,
                  .shape = {2, GUARD_BYTES},
                  .strides = {GUARD_BYTES + self->nbytes, 1}};
}

static gsh_status set_guards(buffer *self, stream *queue) {
    const span guards = guards_of(self);
    TRY(span_fill(queue, &guards, &(uint8_t){GUARD_BYTE}));
    /* Another library's stream would not wait for the fill. */
    return CALL(self->device, stream_synchronize, queue->native);
}

gsh_status guard_install(buffer *self, stream *queue) {
    span data = span_dense(self->data, GSH_UINT8, 1, &self->nbytes);
    data.buffer = self;
    TRY(span_fill(queue, &data, &(uint8_t){POISON_BYTE}));
    TRY(set_guards(self, queue));
    self->guarded = true;
    self->device->has_guards = true;
    return GSH_OK;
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
    if (root->usage.exposed)
        TRY(CALL(root->device, drain));
    stream *queue = &root->device->default_stream;
    const span guards = guards_of(root);
    uint8_t found[2][GUARD_BYTES];
    const span host = span_dense(found, GSH_UINT8, 2, guards.shape);
    TRY(usage_join(&root->usage, queue));
    TRY(CALL(root->device, stream_synchronize, queue->native));
    /* Row by row, since a strided copy would need scratch, itself guarded. */
    for (int side = 0; side < 2; side++) {
        span from = guards, to = host;
        from.shape[0] = to.shape[0] = 1;
        from.data += side * from.strides[0];
        to.data += side * to.strides[0];
        TRY(span_copy(queue, &to, &from));
    }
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
    lock(LOCK_LEDGER);
    const gsh_status status =
        host_allocate(owner->ledger.live_count * (int64_t)sizeof(buffer *), list);
    for (record *entry = owner->ledger.oldest; status == GSH_OK && entry; entry = entry->newer) {
        if (entry->memory == GSH_MEMORY_ARRAY)
            continue;
        buffer *root = (buffer *)((char *)entry - offsetof(buffer, record));
        if (root->guarded && object_hold_if_alive(root))
            (*list)[(*count)++] = root;
    }
    unlock(LOCK_LEDGER);
    return status;
}

gsh_status guard_verify_device(device *owner) {
    if (!owner->has_guards)
        return GSH_OK;
    OWNED buffer **list = NULL;
    int64_t count = 0;
    gsh_status status = hold_guarded(owner, &list, &count);
    for (int64_t i = 0; i < count; i++) {
        if (status == GSH_OK)
            status = guard_verify(list[i]);
        object_drop(list[i]);
    }
    return status;
}

void guard_report(buffer *root) {
    if (guard_verify(root) == GSH_OVERRUN)
        fprintf(stderr, "gpushim: %s\n", error_message());
}
