#include "reference_order.h"

#include <base/error.h>
#include <base/locks.h>
#include <core/device/builtin.h>
#include <core/device/ordering.h>

#include <kernels/copy/copy.h>
#include <stddef.h>
#include <stdlib.h>

/* For reference.written; no texture has this handle. */
static const uint64_t UNKNOWN = UINT64_MAX;

void bindings_clear(taken_bindings *self) {
    for (int64_t i = 0; self->items && i < self->uses->count; i++)
        object_drop(self->items[i].claim.object);
    free(self->items);
}

static gsh_status refuse_unbound(const reference *unbound) {
    const char *noun = reference_noun(unbound);
    return fail(GSH_INVALID_ARGUMENT,
                "it uses the %s reference \"%s\", which is unbound; bind a %s to it first, with "
                "the module's bind_%s",
                noun, unbound->name, noun, noun);
}

gsh_status bindings_take(taken_bindings *self, stream *queue) {
    const reference_list *uses = self->uses;
    TRY(host_allocate(uses->count * (int64_t)sizeof(binding), &self->items));
    lock(LOCK_LAUNCHES);
    for (int64_t i = 0; i < uses->count; i++) {
        self->items[i] = uses->items[i]->bound;
        object_hold(self->items[i].claim.object);
    }
    unlock(LOCK_LAUNCHES);
    for (int64_t i = 0; i < uses->certain; i++)
        if (!self->items[i].native)
            return refuse_unbound(uses->items[i]);
    for (int64_t i = 0; i < uses->count; i++)
        TRY(stream_follow(queue, &self->items[i].claim, 1));
    return usage_follow(&self->table->usage, queue, true);
}

/* By a kernel, which graphs and captures take as they take the launch. */
static gsh_status write_handle(stream *queue, const reference *target, uint64_t native) {
    const copy_arguments fill = {.pattern = {.low = native},
                                 .target = target->address + offsetof(gsh_reference_state, object),
                                 .count = 1,
                                 .word = sizeof native,
                                 .ndim = 1,
                                 .axes = {{.extent = 1}}};
    const launch_shape shape = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
    return builtin_launch(queue, &shape, copy_linear_kernel(&fill));
}

static gsh_status follow_last_write(reference_table *table, stream *queue) {
    if (table->last_write && table->usage.latest != queue->timeline)
        TRY(CALL(table->device, stream_wait, queue->native, table->last_write));
    return usage_note(&table->usage, queue);
}

static gsh_status mark_write(reference_table *table, stream *queue) {
    if (table->device->backend->is_host)
        return GSH_OK;
    if (!table->last_write)
        TRY(CALL(table->device, event_create, false, &table->last_write));
    return CALL(table->device, event_record, queue->native, table->last_write);
}

static void forget_writes(reference_table *table) {
    for (int64_t i = 0; i < table->count; i++)
        table->items[i].written = UNKNOWN;
}

/* Another library's graph may write the variables at any time, so beside one nothing is known. */
static gsh_status update_variables(const taken_bindings *self, stream *queue) {
    reference_table *table = self->table;
    reference *const *uses = self->uses->items;
    const bool is_shared = queue->captured || table->usage.captured;
    if (is_shared)
        forget_writes(table);
    bool differs = false;
    for (int64_t i = 0; i < self->uses->count; i++)
        differs |= uses[i]->written != self->items[i].native;
    if (!differs)
        return follow_last_write(table, queue);
    gsh_status status = usage_join(&table->usage, queue);
    for (int64_t i = 0; status == GSH_OK && i < self->uses->count; i++) {
        if (uses[i]->written != self->items[i].native)
            status = write_handle(queue, uses[i], self->items[i].native);
        uses[i]->written = self->items[i].native;
    }
    if (status == GSH_OK && !is_shared)
        status = mark_write(table, queue);
    if (status != GSH_OK || is_shared)
        forget_writes(table);
    return status;
}

/* A loaded binary does not tell which kernel uses which reference, so its kernels report a miss. */
static gsh_status check_misses(const taken_bindings *self, stream *queue) {
    const reference *first = NULL;
    for (int64_t i = 0; i < self->uses->count; i++) {
        const reference *each = self->uses->items[i];
        char *flag = each->address + offsetof(gsh_reference_state, missed);
        int missed = 0;
        if (!self->items[i].native)
            TRY(CALL(queue->device, copy_host, queue->native, TO_HOST, &missed, flag,
                     sizeof missed));
        if (!missed)
            continue;
        first = first ? first : each;
        TRY(CALL(queue->device, copy_host, queue->native, TO_DEVICE, flag, &(int){0},
                 sizeof missed));
        TRY(CALL(queue->device, stream_synchronize, queue->native));
    }
    return first ? refuse_unbound(first) : GSH_OK;
}

static gsh_status launch_in_order(const taken_bindings *self, stream *queue, graph_step step) {
    TRY(update_variables(self, queue));
    TRY(CALL(queue->device, launch, queue->native, step.kernel, &step.shape, step.arguments));
    return self->table->knows_uses ? GSH_OK : check_misses(self, queue);
}

static gsh_status record(const taken_bindings *self, stream *queue, graph_step step,
                         step_owner owner) {
    TRY(stream_use(queue, self->table, &self->table->usage));
    for (int64_t i = 0; i < self->uses->count; i++)
        TRY(write_handle(queue, self->uses->items[i], self->items[i].native));
    return recording_add_launch(queue->recording, step, owner);
}

gsh_status bindings_launch(const taken_bindings *self, stream *queue, graph_step step,
                           step_owner owner) {
    for (int64_t i = 0; i < self->uses->count; i++) {
        const claim *held = &self->items[i].claim;
        if (held->object)
            TRY(stream_use(queue, held->object, held->uses));
        else if (!self->table->knows_uses && (queue->recording || queue->captured))
            return fail(GSH_INVALID_ARGUMENT,
                        "the %s reference \"%s\" is unbound, and a graph cannot tell whether a "
                        "loaded kernel uses it; bind all of the module's references first",
                        reference_noun(self->uses->items[i]), self->uses->items[i]->name);
    }
    if (queue->recording)
        return record(self, queue, step, owner);
    lock(LOCK_REFERENCES);
    const gsh_status status = launch_in_order(self, queue, step);
    unlock(LOCK_REFERENCES);
    return status;
}

gsh_status references_hand_to_recording(reference_table *table, stream *queue) {
    forget_writes(table);
    return usage_join(&table->usage, queue);
}
