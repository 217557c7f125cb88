/* Timelines: what memory remembers of a stream that used it, or of a capture. */
#ifndef DEVICE_TIMELINE_H
#define DEVICE_TIMELINE_H

#include <backend/backend.h>
#include <base/handle.h>

#include <pthread.h>

typedef struct device device;

/* Outlives its stream. LOCK_ORDER guards `closed` and `mark`. */
typedef struct timeline {
    object base;
    device *device;
    native_stream native; /* valid until closed */
    bool blocking;        /* ordered with the default stream */
    bool closed;
    native_event mark; /* once closed: after the stream's last work, or null if that is done */
    _Atomic int32_t open_calls; /* which may have noted a use, and not yet queued it */

    /* A capture's timeline is closed and has no work, but another library's graph replays it. */
    uint64_t capture;
    _Atomic bool replayable;
    struct timeline *next_capture;
    /* It tells whether the capture is open. The library may have destroyed its own stream. */
    native_stream witness;
    /* Those of one captured resource, which lasts while `replayable`, and who captured it. */
    const struct sharer *sharers;
    pthread_t thread;
} timeline;

/* Gives a reference to a closed timeline with no work. */
gsh_status timeline_create(device *owner, timeline **out);

/* Gives a reference to the timeline of the capture with that id, which `native` is part of. */
gsh_status timeline_of_capture(device *owner, native_stream native, uint64_t id, timeline **out);

/* The rest need LOCK_ORDER. */

/* The stream is about to go. */
void timeline_close(timeline *self);

/* Makes `waiter` wait for the work that is on the timeline now. */
gsh_status timeline_precede(timeline *self, native_stream waiter);

/* Whether CUDA itself orders new work on `self` after the work on `earlier`. */
bool timeline_follows_anyway(const timeline *self, const timeline *earlier);

/* Whether the timeline's work is all done. The second says no if that cannot be seen. */
gsh_status timeline_query(timeline *self, bool *done);
bool timeline_is_idle(timeline *self);

/* Drops the device's hold on the captures whose graphs are gone. */
void timelines_forget_captures(device *owner);

#endif
