/* Puts a call's work on a resource in order with the work of the resource's other users. */
#ifndef DEVICE_ORDERING_H
#define DEVICE_ORDERING_H

#include "device.h"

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

/* Whether usage_follow and usage_note have nothing to do, as in most launches of a loop. */
static inline bool usage_is_settled(const usage *self, const stream *user) {
    return user->timeline && self->latest == user->timeline && !self->sharers && !self->captured &&
           !self->host_readers &&
           (!self->aliased || (user->timeline == &user->device->default_timeline &&
                               user->device->aliases.count == 0));
}

#endif
