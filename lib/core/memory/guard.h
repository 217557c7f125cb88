/* Guard bytes around buffers. With checks on, all have them, and new memory is poisoned. The CPU
 * device's get them anyway, once a user's kernel could reach them. */
#ifndef MEMORY_GUARD_H
#define MEMORY_GUARD_H

#include "buffer.h"
#include <core/device/recording.h>

enum { POISON_BYTE = 0xff };

/* GPUSHIM_CHECK. */
bool checks_requested(void);

/* That, or the device has a checked module. */
bool checks_enabled(const device *owner);

/* Poisons a new buffer, which has GUARD_BYTES of room on each side, and sets its guards. */
gsh_status guard_install(buffer *self, stream *queue);

/* Call before a user's kernel or another library gets its address. */
gsh_status guard_lend(buffer *root);

/* Makes the next wait look at the guards of what a launch uses. */
static inline void guard_note_launch(device *owner, const claim *claims, int64_t count) {
    if (!owner->backend->is_host)
        return;
    for (int64_t i = 0; i < count; i++)
        if (claims[i].uses)
            atomic_store_explicit(&claims[i].uses->is_suspect, true, memory_order_relaxed);
    atomic_store_explicit(&owner->has_launched, true, memory_order_release);
}

/* These wait for the memory's users, and fail with GSH_OVERRUN, once, if a guard has changed. */
gsh_status guard_verify(buffer *root);
gsh_status guard_verify_device(device *owner);

/* The same at release, where there is no caller to tell. */
void guard_report(buffer *root);

#endif
