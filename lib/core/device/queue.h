/* A stream for the length of one public call, which keeps it in order with other libraries. */
#ifndef DEVICE_QUEUE_H
#define DEVICE_QUEUE_H

#include "stream.h"
#include <base/profile.h>

/* `QUEUE(queue);` declares one, which is closed on every way out of the scope. In a public
 * function it also shows the call to a profiler. */
#define QUEUE(name)                                                                                \
    PROFILED_CALL;                                                                                 \
    __attribute__((cleanup(queue_close))) struct stream name[1] = {0}
void queue_close(stream (*self)[1]);

/* Fails with GSH_CAPTURING if another library is capturing the stream. */
gsh_status queue_open(gsh_stream handle, stream *self);

/* For a call whose work is only launches. Sets `captured` instead of failing. */
gsh_status queue_open_capturable(gsh_stream handle, stream *self);

void queue_open_default(device *owner, stream *self);

/* Whether it is the stream of a user who named none. */
bool queue_is_default(const stream *self);

/* Makes the current streams of a list of sharers the default stream's partners. If one is being
 * captured, this fails with GSH_CAPTURING, or if `capturable` moves the call onto that stream,
 * which must happen before it notes or queues anything. The caller then waits for the work of
 * the sharers on other streams. No lock may be held. */
gsh_status queue_follow(stream *self, const sharer *first, bool capturable);

/* Makes a named stream wait for the sharers' current streams. No lock may be held. */
gsh_status queue_wait_for_sharers(stream *self, const sharer *first);

/* Gives its current stream, which is null for the legacy one. No lock may be held. */
gsh_status sharer_get_stream(const sharer *self, native_stream *out);

gsh_status queue_refuse_capture(void);

#endif
