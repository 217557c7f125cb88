/* Recordings: launches kept for replay. Work is recorded by giving it the recording's stream, which
 * turns copies and fills into launches too, and which cannot allocate or wait. */
#ifndef DEVICE_RECORDING_H
#define DEVICE_RECORDING_H

#include "device.h"

#include <pthread.h>

/* An object that queued work needs alive, and the usage in which the work is noted. */
typedef struct claim {
    void *object; /* held; null if a kernel's argument is only a value */
    usage *uses;
    bool is_buffer;
} claim;

/* What keeps the arguments of a user's kernel. Without an object, they are from malloc. */
typedef struct step_owner {
    void *object; /* held */
    const char *kernel_name;
} step_owner;

typedef struct recording {
    stream stream;
    graph_step *steps;
    step_owner *owners;
    int64_t step_count;
    claim *claims; /* all that the steps use */
    int64_t claim_count;
    bool writes_references; /* known once it is finished */
    native_graph native;
    pthread_mutex_t launching; /* of `native` */
} recording;

void recording_init(recording *self, device *owner);
void recording_clear(recording *self);

/* Call before queueing work on a resource: notes the use, or has the recording hold the object. */
gsh_status stream_use(stream *queue, void *object, usage *uses);

/* usage_follow for each claim, in a call that can be captured. */
gsh_status stream_follow(stream *queue, const claim *claims, int64_t count);

gsh_status recording_add_launch(recording *self, graph_step step, step_owner owner);
gsh_status recording_add_builtin(recording *self, native_kernel kernel, const launch_shape *shape,
                                 const void *arguments, int64_t nbytes);

/* Makes `self` hold what `more` holds, with its steps at the end, and clears `more`.
 * On failure neither has changed. */
gsh_status recording_append(recording *self, recording *more);

#endif
