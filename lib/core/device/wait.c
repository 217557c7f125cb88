#include "wait.h"

#include "device.h"
#include <base/error.h>
#include <base/locks.h>

gsh_status stream_synchronize(stream *self) {
    TRY(CALL(self->device, stream_synchronize, self->native));
    retirees_collect(self->device, true);
    return GSH_OK;
}

static void tidy_up(device *self) {
    retirees_collect(self, true);
    if (self->aliases.count == 0)
        return;
    error_mute();
    lock(LOCK_ORDER);
    aliases_forget_finished(self);
    unlock(LOCK_ORDER);
    error_unmute();
}

gsh_status device_synchronize(device *self) {
    TRY(CALL(self, synchronize));
    tidy_up(self);
    return GSH_OK;
}

gsh_status device_drain(device *self) {
    TRY(CALL(self, drain));
    tidy_up(self);
    return GSH_OK;
}
