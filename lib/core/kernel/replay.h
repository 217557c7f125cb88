/* Running a recording, as the backend's graph or step by step. */
#ifndef KERNEL_REPLAY_H
#define KERNEL_REPLAY_H

#include <core/device/recording.h>

/* Once, after the last step and before the first replay. */
gsh_status recording_finish(recording *self);
gsh_status recording_replay(recording *self, stream *queue);

#endif
