/* Streams, as the functions that queue work take them. */
#ifndef DEVICE_STREAM_H
#define DEVICE_STREAM_H

#include "timeline.h"

/* Another library that works on some memory, and how to ask for its current stream. */
typedef struct sharer {
    gsh_stream_getter ask;
    void *context;
    struct sharer *next;
} sharer;

enum { REMEMBERED_SHARERS = 2 };

typedef struct stream {
    device *device;
    native_stream native;
    timeline *timeline;
    struct recording *recording; /* takes the launches instead, if not null; see recording.h */

    /* The rest belongs to one public call; see queue.h. */
    bool in_call;
    bool captured;   /* the work goes into another library's graph, and `timeline` is held */
    bool waits;      /* the call returns only when its work is done */
    bool hands_over; /* it queues no work, and only puts the stream after the memory's users */
    bool drained;    /* it has waited for the whole device */
    bool has_outside_work; /* a sharer's current stream is not the one that captures the call */
    struct named_stream *named;
    native_event bridge;     /* between this stream and its partners */
    native_stream *partners; /* its work comes after theirs so far, and before their later work */
    int64_t partner_count;
    sharer asked[REMEMBERED_SHARERS];
} stream;

/* What a handle names, unless it is of a default stream. */
typedef struct named_stream {
    object base;
    timeline *timeline;
    bool owned;
    /* CUDA's per-thread stream is another one on each thread, and our copies use several. So its
     * work runs on a stream of ours, whose partner it is in each call. */
    bool per_thread;
    struct named_stream *previous, *next; /* in the device's list */
} named_stream;

/* Gives the stream's device, and a reference to it unless it is the default one. */
gsh_status stream_resolve(gsh_stream handle, device **owner, named_stream **named);

/* Refuses what cannot be another library's stream, since CUDA would read through it. */
gsh_status stream_check_foreign(const void *native);

#endif
