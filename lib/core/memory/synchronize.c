/* The public waits, after which the guards are looked at. */
#include "guard.h"
#include <base/error.h>
#include <core/device/wait.h>

gsh_status gsh_stream_synchronize(gsh_stream stream) {
    QUEUE(queue);
    TRY(queue_open(stream, queue));
    TRY(stream_synchronize(queue));
    return guard_verify_device(queue->device);
}

gsh_status gsh_device_synchronize(gsh_device device) {
    struct device *self;
    TRY(device_resolve(device, &self));
    TRY(device_synchronize(self));
    return guard_verify_device(self);
}
