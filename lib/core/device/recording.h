/* Recordings: launches kept for replay. Work is recorded by giving it the recording's stream, which
 * turns copies and fills into launches too, and which cannot allocate or wait. */
#ifndef DEVICE_RECORDING_H
#define DEVICE_RECORDING_H

#include <core/kernel/call.h>

#include <pthread.h>

typedef struct recording {
    stream stream;
    graph_step *steps;
    void **owners; /* for each step: its call, held, or else null and `arguments` is from malloc */
    int64_t step_count;
    claim *claims; /* all that the steps use */
    int64_t claim_count;
    native_graph native;
    pthread_mutex_t launching; /* of `native` */
} recording;

void recording_init(recording *self, device *owner);
void recording_clear(recording *self);

/* Call before queueing work on a resource: notes the use, or has the recording hold the object. */
gsh_status stream_use(stream *queue, void *object, usage *uses);

/* usage_follow for each claim, in a call that can be captured. */
gsh_status stream_follow(stream *queue, const claim *claims, int64_t count);

gsh_status recording_add_call(recording *self, call *step);
gsh_status recording_add_builtin(recording *self, native_kernel kernel, const launch_shape *shape,
                                 const void *arguments, int64_t nbytes);

/* Makes `self` hold what `more` holds, with its steps at the end, and clears `more`.
 * On failure neither has changed. */
gsh_status recording_append(recording *self, recording *more);

/* Once, after the last step and before the first replay. */
gsh_status recording_finish(recording *self);
gsh_status recording_replay(recording *self, stream *queue);

#endif
