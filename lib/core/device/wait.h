/* Waits on the host, after which what was waiting for the work is freed. */
#ifndef DEVICE_WAIT_H
#define DEVICE_WAIT_H

#include "stream.h"

gsh_status stream_synchronize(stream *self);

/* For all work, as the backend's functions of these names do. */
gsh_status device_synchronize(device *self);
gsh_status device_drain(device *self);

#endif
