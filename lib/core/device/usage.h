/* Which streams have used a resource, so that the default stream, the host and its reuse come after
 * their work. Use only notes the stream; events are recorded when someone has to wait. */
#ifndef DEVICE_USAGE_H
#define DEVICE_USAGE_H

#include "aliases.h"
#include "stream.h"

typedef struct usage {
    timeline *first; /* where the resource was made */
    /* The last user. If that is the default stream, it has waited for all the others. */
    timeline *_Atomic latest;
    timeline **others;
    int32_t count, capacity;
    _Atomic bool unchanging; /* no work writes to it, so its users need no order among themselves */
    _Atomic bool exposed;    /* its address was handed out, so any stream may be using it */
    _Atomic bool captured;   /* another library's graph may have work on it */

    /* Of linear memory only. */
    address_range range;
    _Atomic bool aliased;      /* it may have other usages too */
    _Atomic int64_t listed_at; /* the device's removals when `latest` was listed as an alias */
    sharer *_Atomic sharers;
    /* Of host memory only: buffers' handles, and other ways in which the user can read it. */
    _Atomic int32_t handles, host_readers;
} usage;

void usage_init(usage *self, stream *maker);
void usage_clear(usage *self);

/* Call for all of a call's resources before the first is noted. A call that names no stream then
 * moves into the capture that one of them belongs to, or fails if it is not `capturable`. */
gsh_status usage_follow(usage *self, stream *user, bool capturable);

/* Call before queueing work on the resource, with no lock held. A named stream waits, the first
 * time, for the one that made it. The default stream waits as in usage_join. */
gsh_status usage_note(usage *self, stream *user);

/* As usage_note, and makes `user` wait for every other stream that has used the resource, for
 * its sharers, and for the replays of other libraries' graphs. */
gsh_status usage_join(usage *self, stream *user);

/* As usage_join, for a call that queues nothing, so that no open capture is in its way. */
gsh_status usage_hand_over(usage *self, stream *user);

/* Ends `unchanging`. */
void usage_expect_changes(usage *self);

/* Notes that other handles may come to name the same bytes. */
gsh_status usage_allow_aliases(usage *self);

gsh_status usage_add_sharer(usage *self, gsh_stream_getter ask, void *context);

/* Whether the user can read the memory, and has no handle by which to wait for its work. */
bool usage_is_left_to_host(const usage *self);

/* Whether the work of every stream that has used the resource, and of its sharers, is done. */
gsh_status usage_query(usage *self, bool *done);

/* These two need LOCK_ORDER. The users are numbered from 0 to `count`. */
timeline *usage_get_user(const usage *self, int32_t index);
bool usage_is_idle(const usage *self);

#endif
