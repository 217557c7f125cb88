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
    _Atomic bool is_suspect; /* a user's kernel has had it since its guards were last looked at */
} usage;

void usage_init(usage *self, stream *maker);
void usage_clear(usage *self);

/* Ends `unchanging`. */
void usage_expect_changes(usage *self);

/* Notes that other handles may come to name the same bytes. */
gsh_status usage_allow_aliases(usage *self);

gsh_status usage_add_sharer(usage *self, gsh_stream_getter ask, void *context);

/* Whether the user can read the memory, and has no handle by which to wait for its work. */
bool usage_is_left_to_host(const usage *self);

/* Whether the work of every stream that has used the resource, and of its sharers, is done. */
gsh_status usage_query(usage *self, bool *done);

/* The rest need LOCK_ORDER. The users are numbered from 0 to `count`. */
timeline *usage_get_user(const usage *self, int32_t index);
bool usage_is_idle(const usage *self);

/* A new user that is no capture waits for the stream that made the resource. */
gsh_status usage_add_user(usage *self, timeline *user);

#endif
