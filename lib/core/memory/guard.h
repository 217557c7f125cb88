/* GPUSHIM_CHECK: poison in new memory, and guard bytes around it. */
#ifndef MEMORY_GUARD_H
#define MEMORY_GUARD_H

#include "buffer.h"

enum { GUARD_BYTES = 512, POISON_BYTE = 0xff };

bool checks_enabled(void);

/* Poisons a new buffer, which has GUARD_BYTES of room on each side, and sets its guards. */
gsh_status guard_install(buffer *self, stream *queue);

/* These wait for the memory's users, and fail with GSH_OVERRUN, once, if a guard has changed. */
gsh_status guard_verify(buffer *root);
gsh_status guard_verify_device(device *owner);

/* The same at release, where there is no caller to tell. */
void guard_report(buffer *root);

#endif
