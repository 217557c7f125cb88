#include "recording.h"

#include <base/error.h>
#include <core/memory/guard.h>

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
        if (self->owners[i])
            object_drop(self->owners[i]);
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

static gsh_status add_step(recording *self, graph_step step, void *owner) {
    TRY(host_grow(&self->steps, self->step_count, sizeof step));
    TRY(host_grow(&self->owners, self->step_count, sizeof owner));
    self->steps[self->step_count] = step;
    self->owners[self->step_count++] = owner;
    return GSH_OK;
}

gsh_status recording_add_call(recording *self, call *step) {
    TRY(add_step(self, (graph_step){step->kernel->native, step->shape, step->values}, step));
    object_hold(step);
    return GSH_OK;
}

gsh_status recording_add_builtin(recording *self, native_kernel kernel, const launch_shape *shape,
                                 const void *arguments, int64_t nbytes) {
    /* A list of one address, then the value, aligned as any value needs. */
    OWNED void **block = NULL;
    TRY(host_allocate(2 * (int64_t)sizeof(void *) + nbytes, &block));
    block[0] = memcpy(block + 2, arguments, (size_t)nbytes);
    TRY(add_step(self, (graph_step){kernel, *shape, block}, NULL));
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

static int by_object(const void *left, const void *right) {
    const uintptr_t a = (uintptr_t)((const claim *)left)->object;
    const uintptr_t b = (uintptr_t)((const claim *)right)->object;
    return (a > b) - (a < b);
}

/* Once, since a search at each step would make a long recording take quadratic time. */
static void merge_claims(recording *self) {
    if (self->claim_count < 2)
        return;
    qsort(self->claims, (size_t)self->claim_count, sizeof(claim), by_object);
    int64_t kept = 1;
    for (int64_t i = 1; i < self->claim_count; i++) {
        if (self->claims[i].object == self->claims[kept - 1].object)
            object_drop(self->claims[i].object);
        else
            self->claims[kept++] = self->claims[i];
    }
    self->claim_count = kept;
}

gsh_status recording_finish(recording *self) {
    merge_claims(self);
    device *owner = self->stream.device;
    if (self->step_count == 0 || !owner->backend->graph_create || checks_enabled())
        return GSH_OK;
    return CALL(owner, graph_create, self->steps, self->step_count, &self->native);
}

static gsh_status replay_step(const graph_step *step, stream *queue) {
    TRY(CALL(queue->device, launch, queue->native, step->kernel, &step->shape, step->arguments));
    if (!checks_enabled() || queue->captured)
        return GSH_OK;
    TRY(CALL(queue->device, stream_synchronize, queue->native));
    return guard_verify_device(queue->device);
}

static gsh_status launch_native(recording *self, stream *queue) {
    /* In a forked child, a thread that no longer exists may hold the mutex. */
    TRY(CALL(queue->device, check));
    pthread_mutex_lock(&self->launching);
    const gsh_status status = CALL(queue->device, graph_launch, queue->native, self->native);
    pthread_mutex_unlock(&self->launching);
    return status;
}

gsh_status recording_replay(recording *self, stream *queue) {
    TRY(stream_follow(queue, self->claims, self->claim_count));
    for (int64_t i = 0; i < self->claim_count; i++)
        TRY(usage_note(self->claims[i].uses, queue));
    /* CUDA cannot capture the launch of a graph. */
    if (self->native && !queue->captured)
        return launch_native(self, queue);
    for (int64_t i = 0; i < self->step_count; i++) {
        const gsh_status status = replay_step(&self->steps[i], queue);
        const call *step = self->owners[i];
        if (status != GSH_OK && step)
            return fail(status, "kernel \"%s\", in a graph: %s", step->kernel->name,
                        error_message());
        TRY(status);
    }
    return GSH_OK;
}
