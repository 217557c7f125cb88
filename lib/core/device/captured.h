/* Order with the graphs of other libraries that have captured work on a resource. Until a capture
 * ends, that work cannot be waited for. After that, it may be replayed unseen on any stream. */
#ifndef DEVICE_CAPTURED_H
#define DEVICE_CAPTURED_H

#include "usage.h"

/* Moves a call that names no stream into the open capture that has work on the resource, if that
 * is of a library's current stream. */
gsh_status captured_follow(usage *self, stream *user);

/* For a call that is not captured, and must come after all work on the resource. Fails with
 * GSH_CAPTURING while a capture is open, and otherwise keeps the call in order with any replay. */
gsh_status captured_join(usage *self, stream *user);

#endif
