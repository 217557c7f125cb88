/* Calls, and the launches that make or keep them. */
#include "call.h"

#include "reference_order.h"
#include <base/error.h>
#include <base/float_modes.h>
#include <base/locks.h>
#include <base/profile.h>
#include <core/device/ordering.h>
#include <core/device/recording.h>
#include <core/memory/guard.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { HEAD_BYTES = (sizeof(call) + 15) / 16 * 16, STACK_CALL_BYTES = 1024 };

static void clear_call(call *self) {
    for (int64_t i = 0; i < self->kernel->info.parameter_count; i++)
        object_drop(self->claims[i].object);
}

static void destroy_call(void *context) {
    call *self = context;
    clear_call(self);
    object_drop(self->kernel);
    free(self);
}

/* One block holds the call, its values, their addresses, the claims, and what it lends. */
static int64_t measure_call(const kernel *target) {
    const size_t each =
        sizeof(void *) + sizeof(claim) + (target->module->is_checked ? sizeof(lent_memory) : 0);
    return HEAD_BYTES + target->value_bytes + target->info.parameter_count * (int64_t)each;
}

static call *lay_out_call(kernel *target, void *block, void (*destroy)(void *self)) {
    call *self = block;
    char *values = (char *)block + HEAD_BYTES;
    object_init(&self->base, destroy);
    self->kernel = target;
    self->values = (void **)(values + target->value_bytes);
    self->claims = (claim *)(self->values + target->info.parameter_count);
    self->lent = target->module->is_checked
                     ? (lent_memory *)(self->claims + target->info.parameter_count)
                     : NULL;
    for (int64_t i = 0; i < target->info.parameter_count; i++) {
        self->values[i] = values + target->parameters[i].offset;
        self->claims[i] = (claim){0};
    }
    return self;
}

static gsh_status allocate_call(kernel *target, call **out) {
    void *block = malloc((size_t)measure_call(target));
    if (!block)
        return fail_host_memory(measure_call(target));
    *out = lay_out_call(object_hold(target), block, destroy_call);
    return GSH_OK;
}

static gsh_status refuse_count(const kernel *target, int64_t count) {
    writer types = {0};
    for (int64_t i = 0; i < target->info.parameter_count; i++) {
        const parameter *each = &target->parameters[i];
        writer_add(&types, "%s%s", i ? ", " : "",
                   each->type.text[0] ? each->type.text : text_bytes(each->size).chars);
    }
    OWNED char *text = types.chars;
    return fail(GSH_INVALID_ARGUMENT,
                "kernel \"%s\" takes %" PRId64 " argument%s (%s), but got %" PRId64, target->name,
                target->info.parameter_count, target->info.parameter_count == 1 ? "" : "s",
                text ? text : "", count);
}

static inline gsh_status set_argument(call *self, int64_t index, const gsh_argument *argument) {
    TRY(argument_convert(self->kernel, index, argument, self->values[index], &self->claims[index]));
    return self->lent ? argument_measure(argument, &self->claims[index], &self->lent[index])
                      : GSH_OK;
}

static gsh_status fill_call(call *self, const gsh_launch_desc *desc, const gsh_argument *arguments,
                            int64_t count) {
    DEFAULT_FLOAT_MODES;
    const kernel *target = self->kernel;
    if (count != target->info.parameter_count) {
        refuse_count(target, count);
        return GSH_INVALID_ARGUMENT;
    }
    if (count > 0)
        REQUIRE(arguments);
    TRY(launch_shape_resolve(target, desc, &self->shape));
    self->shape.lent = self->lent;
    for (int64_t i = 0; i < count; i++)
        TRY(set_argument(self, i, &arguments[i]));
    return GSH_OK;
}

static gsh_status check_outcome(const call *self, stream *queue) {
    TRY(CALL(queue->device, stream_synchronize, queue->native));
    for (int64_t i = 0; i < self->kernel->info.parameter_count; i++)
        if (self->claims[i].is_buffer)
            TRY(guard_verify(((buffer *)self->claims[i].object)->root));
    return GSH_OK;
}

static bool are_settled(const call *self, const stream *queue) {
    bool settled = usage_is_settled(&self->kernel->module->root.usage, queue);
    for (int64_t i = 0; settled && i < self->kernel->info.parameter_count; i++)
        settled = !self->claims[i].uses || usage_is_settled(self->claims[i].uses, queue);
    return settled;
}

static inline gsh_status use_operands(call *self, stream *queue) {
    kernel *target = self->kernel;
    guard_note_launch(queue->device, self->claims, target->info.parameter_count);
    if (are_settled(self, queue))
        return GSH_OK;
    TRY(stream_follow(queue, self->claims, target->info.parameter_count));
    TRY(usage_follow(&target->module->root.usage, queue, true));
    TRY(stream_use(queue, target->module, &target->module->root.usage));
    for (int64_t i = 0; i < target->info.parameter_count; i++)
        if (self->claims[i].uses)
            TRY(stream_use(queue, self->claims[i].object, self->claims[i].uses));
    return GSH_OK;
}

static gsh_status issue(call *self, stream *queue) {
    kernel *target = self->kernel;
    if (queue->recording)
        return recording_add_launch(queue->recording,
                                    (graph_step){target->native, self->shape, self->values},
                                    (step_owner){self, target->name});
    return CALL(queue->device, launch, queue->native, target->native, &self->shape, self->values);
}

static gsh_status issue_with_references(call *self, stream *queue) {
    kernel *target = self->kernel;
    __attribute__((cleanup(bindings_clear)))
    taken_bindings taken = {.table = target->module->references, .uses = &target->references};
    TRY(bindings_take(&taken, queue));
    TRY(use_operands(self, queue));
    return bindings_launch(&taken, queue, (graph_step){target->native, self->shape, self->values},
                           (step_owner){self, target->name});
}

gsh_status call_run(call *self, stream *queue) {
    kernel *target = self->kernel;
    PROFILED("%s", target->name);
    if (queue->device != target->device)
        return fail(GSH_WRONG_DEVICE, "kernel \"%s\" is on %s, but the %s is on %s", target->name,
                    target->device->id, queue->recording ? "graph" : "stream", queue->device->id);
    if (self->shape.grid[0] == 0)
        return GSH_OK;
    const bool has_references = target->references.count > 0;
    if (!has_references)
        TRY(use_operands(self, queue));
    gsh_status status = has_references ? issue_with_references(self, queue) : issue(self, queue);
    if (status == GSH_OK && (checks_requested() || target->module->is_checked) &&
        !queue->captured && !queue->recording)
        status = check_outcome(self, queue);
    if (status != GSH_OK)
        return fail(status, "kernel \"%s\": %s", target->name, error_message());
    return GSH_OK;
}

gsh_status gsh_kernel_launch(gsh_stream stream, gsh_kernel kernel, const gsh_launch_desc *desc,
                             const gsh_argument *arguments, int64_t count) {
    QUEUE(queue);
    HELD struct kernel *target = NULL;
    TRY(queue_open_capturable(stream, queue));
    TRY(kernel_resolve(kernel, &target));
    /* Only a recording keeps a call, and no stream with a handle records. */
    _Alignas(16) union {
        call head;
        char bytes[STACK_CALL_BYTES];
    } room;
    OWNED void *large = NULL;
    if (measure_call(target) > STACK_CALL_BYTES)
        TRY(host_allocate(measure_call(target), &large));
    call *self = lay_out_call(target, large ? large : &room, NULL);
    gsh_status status = fill_call(self, desc, arguments, count);
    if (status == GSH_OK)
        status = call_run(self, queue);
    clear_call(self);
    return status;
}

/* Setting an argument swaps in a new call, so that runs and graphs keep the one they took. */
typedef struct launch {
    object base;
    call *current; /* guarded by LOCK_LAUNCHES */
} launch;

static void destroy_launch(void *context) {
    launch *self = context;
    object_drop(self->current);
    free(self);
}

static call *hold_current(launch *self) {
    lock(LOCK_LAUNCHES);
    call *current = object_hold(self->current);
    unlock(LOCK_LAUNCHES);
    return current;
}

gsh_status launch_get_call(gsh_launch handle, call **out) {
    HELD launch *self = NULL;
    TRY(handle_resolve(KIND_LAUNCH, handle.id, &self));
    *out = hold_current(self);
    return GSH_OK;
}

gsh_status gsh_launch_create(gsh_kernel kernel, const gsh_launch_desc *desc,
                             const gsh_argument *arguments, int64_t count, gsh_launch *out) {
    REQUIRE_OUT(out);
    HELD launch *self = NULL;
    TRY(host_allocate(sizeof *self, &self));
    object_init(&self->base, destroy_launch);
    HELD struct kernel *target = NULL;
    TRY(kernel_resolve(kernel, &target));
    TRY(allocate_call(target, &self->current));
    TRY(fill_call(self->current, desc, arguments, count));
    return handle_create(KIND_LAUNCH, self, &out->id);
}

static gsh_status replace(launch *self, int64_t index, const gsh_argument *argument, bool *done) {
    DEFAULT_FLOAT_MODES;
    HELD call *old = hold_current(self);
    HELD call *changed = NULL;
    kernel *target = old->kernel;
    TRY(kernel_check_index(target, index));
    TRY(allocate_call(target, &changed));
    changed->shape = old->shape;
    changed->shape.lent = changed->lent;
    for (int64_t i = 0; i < target->info.parameter_count; i++) {
        if (i == index)
            continue;
        memcpy(changed->values[i], old->values[i], (size_t)target->parameters[i].size);
        changed->claims[i] = old->claims[i];
        if (old->lent && changed->lent)
            changed->lent[i] = old->lent[i];
        object_hold(old->claims[i].object);
    }
    TRY(set_argument(changed, index, argument));
    lock(LOCK_LAUNCHES);
    *done = self->current == old;
    if (*done) {
        self->current = changed;
        changed = old;
    }
    unlock(LOCK_LAUNCHES);
    return GSH_OK;
}

gsh_status gsh_launch_set_argument(gsh_launch launch, int64_t index, const gsh_argument *argument) {
    REQUIRE(argument);
    HELD struct launch *self = NULL;
    TRY(handle_resolve(KIND_LAUNCH, launch.id, &self));
    /* Another thread may set another argument meanwhile, and neither change may be lost. */
    for (bool done = false; !done;)
        TRY(replace(self, index, argument, &done));
    return GSH_OK;
}

gsh_status gsh_launch_run(gsh_stream stream, gsh_launch launch) {
    QUEUE(queue);
    HELD call *self = NULL;
    TRY(queue_open_capturable(stream, queue));
    TRY(launch_get_call(launch, &self));
    return call_run(self, queue);
}

gsh_status gsh_launch_get_device(gsh_launch launch, gsh_device *out) {
    REQUIRE_OUT(out);
    HELD call *self = NULL;
    TRY(launch_get_call(launch, &self));
    *out = device_handle(self->kernel->device);
    return GSH_OK;
}

gsh_status gsh_launch_release(gsh_launch launch) {
    return handle_release(KIND_LAUNCH, launch.id);
}
