/* Events. */
#ifndef DEVICE_EVENT_H
#define DEVICE_EVENT_H

#include "stream.h"

/* Records an event for a call's caller, or waits for the stream if `out` is null. */
gsh_status event_record_or_wait(stream *queue, gsh_event *out);

#endif
