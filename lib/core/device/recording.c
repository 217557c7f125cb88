#include "recording.h"

#include "ordering.h"
#include <base/error.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void recording_init(recording *self, device *owner) {
    *self = (recording){.stream = {.device = owner, .recording = self},
                        .launching = PTHREAD_MUTEX_INITIALIZER};
}

static void free_lists(recording *self) {
    free(self->steps);
    free(self->owners);
    free(self->claims);
    recording_init(self, self->stream.device);
}

void recording_clear(recording *self) {
    error_mute();
    if (self->native)
        CALL(self->stream.device, graph_destroy, self->native);
    error_unmute();
    for (int64_t i = 0; i < self->step_count; i++) {
        if (self->owners[i].object)
            object_drop(self->owners[i].object);
        else
            free(self->steps[i].arguments);
    }
    for (int64_t i = 0; i < self->claim_count; i++)
        object_drop(self->claims[i].object);
    free_lists(self);
}

static gsh_status add_claim(recording *self, void *object, usage *uses) {
    TRY(host_grow(&self->claims, self->claim_count, sizeof(claim)));
    self->claims[self->claim_count++] = (claim){.object = object_hold(object), .uses = uses};
    return GSH_OK;
}

gsh_status stream_use(stream *queue, void *object, usage *uses) {
    return queue->recording ? add_claim(queue->recording, object, uses) : usage_note(uses, queue);
}

gsh_status stream_follow(stream *queue, const claim *claims, int64_t count) {
    for (const claim *each = claims; each && each < claims + count; each++)
        if (each->uses)
            TRY(usage_follow(each->uses, queue, true));
    return GSH_OK;
}

static gsh_status add_step(recording *self, graph_step step, step_owner owner) {
    TRY(host_grow(&self->steps, self->step_count, sizeof step));
    TRY(host_grow(&self->owners, self->step_count, sizeof owner));
    self->steps[self->step_count] = step;
    self->owners[self->step_count++] = owner;
    return GSH_OK;
}

gsh_status recording_add_launch(recording *self, graph_step step, step_owner owner) {
    TRY(add_step(self, step, owner));
    object_hold(owner.object);
    return GSH_OK;
}

gsh_status recording_add_builtin(recording *self, native_kernel kernel, const launch_shape *shape,
                                 const void *arguments, int64_t nbytes) {
    /* A list of one address, then the value, aligned as any value needs. */
    OWNED void **block = NULL;
    TRY(host_allocate(2 * (int64_t)sizeof(void *) + nbytes, &block));
    block[0] = memcpy(block + 2, arguments, (size_t)nbytes);
    TRY(add_step(self, (graph_step){kernel, *shape, block}, (step_owner){0}));
    block = NULL;
    return GSH_OK;
}

gsh_status recording_append(recording *self, recording *more) {
    const int64_t steps = self->step_count, claims = self->claim_count;
    gsh_status status = GSH_OK;
    for (int64_t i = 0; status == GSH_OK && i < more->step_count; i++)
        status = add_step(self, more->steps[i], more->owners[i]);
    for (int64_t i = 0; status == GSH_OK && i < more->claim_count; i++)
        status = add_claim(self, more->claims[i].object, more->claims[i].uses);
    /* Either way one of the two still holds each object, so no drop here is the last. */
    if (status != GSH_OK) {
        while (self->claim_count > claims)
            object_drop(self->claims[--self->claim_count].object);
        self->step_count = steps;
        return status;
    }
    for (int64_t i = 0; i < more->claim_count; i++)
        object_drop(more->claims[i].object);
    free_lists(more);
    return GSH_OK;
}
