#include "replay.h"

#include "reference_order.h"
#include <base/error.h>
#include <base/locks.h>
#include <core/device/ordering.h>
#include <core/memory/guard.h>

#include <stdlib.h>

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
    for (int64_t i = 0; i < self->claim_count; i++)
        self->writes_references |= is_reference_table(self->claims[i].object);
    device *owner = self->stream.device;
    if (self->step_count == 0 || !owner->backend->graph_create || checks_enabled(owner))
        return GSH_OK;
    return CALL(owner, graph_create, self->steps, self->step_count, &self->native);
}

static gsh_status replay_step(const graph_step *step, stream *queue) {
    TRY(CALL(queue->device, launch, queue->native, step->kernel, &step->shape, step->arguments));
    if (!checks_enabled(queue->device) || queue->captured)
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

static gsh_status launch_steps(recording *self, stream *queue) {
    guard_note_launch(queue->device, self->claims, self->claim_count);
    /* CUDA cannot capture the launch of a graph. */
    if (self->native && !queue->captured)
        return launch_native(self, queue);
    for (int64_t i = 0; i < self->step_count; i++) {
        const gsh_status status = replay_step(&self->steps[i], queue);
        const char *name = self->owners[i].kernel_name;
        if (status != GSH_OK && name)
            return fail(status, "kernel \"%s\", in a graph: %s", name, error_message());
        TRY(status);
    }
    return GSH_OK;
}

static gsh_status launch_with_references(recording *self, stream *queue) {
    for (int64_t i = 0; i < self->claim_count; i++)
        if (is_reference_table(self->claims[i].object))
            TRY(references_hand_to_recording(self->claims[i].object, queue));
    return launch_steps(self, queue);
}

gsh_status recording_replay(recording *self, stream *queue) {
    TRY(stream_follow(queue, self->claims, self->claim_count));
    for (int64_t i = 0; i < self->claim_count; i++)
        if (!self->writes_references || !is_reference_table(self->claims[i].object))
            TRY(usage_note(self->claims[i].uses, queue));
    if (!self->writes_references)
        return launch_steps(self, queue);
    lock(LOCK_REFERENCES);
    const gsh_status status = launch_with_references(self, queue);
    unlock(LOCK_REFERENCES);
    return status;
}
