#include "buffer.h"

#include "guard.h"
#include <base/descriptor.h>
#include <base/error.h>
#include <base/poll.h>
#include <core/device/ordering.h>

#include <inttypes.h>
#include <stdlib.h>

enum { MIN_ALIGNMENT = 16, MAX_ALIGNMENT = 1 << 30 };

gsh_status buffer_resolve(gsh_buffer handle, buffer **out) {
    return handle_resolve(KIND_BUFFER, handle.id, out);
}

static void discard(buffer *self) {
    usage_clear(&self->usage);
    free(self);
}

static bool is_in_pool(const buffer *self) {
    return self->record.memory == GSH_MEMORY_POOLED && self->device->has_pool;
}

static void free_block(void *context) {
    buffer *self = context;
    if (is_in_pool(self))
        usage_free_pooled(&self->usage, self->block, self->block_bytes);
    else
        CALL(self->device, deallocate, NULL, self->record.memory, self->block, self->block_bytes);
    discard(self);
}

static void destroy_root(void *context) {
    buffer *self = context;
    device *owner = self->device;
    if (self->guarded)
        guard_report(self);
    live_remove(&self->live);
    allocations_remove(owner, &self->record);
    if (!self->block)
        discard(self);
    else if (is_in_pool(self) && !usage_is_captured(&self->usage))
        free_block(self);
    else
        usage_retire(&self->usage, &self->retiree, free_block, self);
    retirees_collect(owner, false);
}

typedef struct request {
    buffer *self;
    int64_t alignment, guard_bytes, spacing;
} request;

/* The least common multiple of the caller's alignment and the widest element's. */
static int64_t full_alignment(int64_t alignment) {
    while (alignment % MIN_ALIGNMENT != 0)
        alignment *= 2;
    return alignment ? alignment : BACKEND_ALIGNMENT;
}

static gsh_status allocate_with_slack(const request *wish, int64_t slack) {
    buffer *self = wish->self;
    if (__builtin_add_overflow(self->nbytes, slack + 2 * wish->guard_bytes + wish->spacing,
                               &self->block_bytes))
        return GSH_OUT_OF_MEMORY;
    TRY(CALL(self->device, allocate, self->usage.first->native, self->record.memory,
             self->block_bytes, &self->block));
    self->data = (char *)self->block + wish->guard_bytes;
    if (slack)
        self->data += (slack - (int64_t)((uintptr_t)self->data % (uintptr_t)slack)) % slack;
    return GSH_OK;
}

static gsh_status attempt_allocation(void *context) {
    const request *wish = context;
    buffer *self = wish->self;
    if (self->nbytes == 0)
        return CALL(self->device, check);
    if (BACKEND_ALIGNMENT % wish->alignment == 0) {
        TRY(allocate_with_slack(wish, 0));
        if (((uintptr_t)self->data & (uintptr_t)(wish->alignment - 1)) == 0)
            return GSH_OK;
        TRY(CALL(self->device, deallocate, self->usage.first->native, self->record.memory,
                 self->block, self->block_bytes));
    }
    return allocate_with_slack(wish, wish->alignment);
}

/* Addresses that are left unused, so that the checker sees even a far overrun miss every buffer. */
static int64_t choose_spacing(int64_t nbytes) {
    enum { LEAST = 1 << 20, MOST = 1 << 28 };
    return nbytes < LEAST ? LEAST : nbytes < MOST ? nbytes : MOST;
}

gsh_status buffer_allocate(stream *queue, int64_t nbytes, const gsh_buffer_desc *desc,
                           buffer **out) {
    buffer *self = record_allocate(sizeof *self, offsetof(buffer, record), desc->label, desc->site);
    if (!self)
        return fail_host_memory(sizeof *self);
    object_init(&self->base, destroy_root);
    self->root = self;
    self->device = queue->device;
    self->nbytes = self->record.nbytes = nbytes;
    self->record.memory = desc->memory;
    if (desc->memory == GSH_MEMORY_PINNED || self->device->backend->is_host)
        self->flags = GSH_BUFFER_HOST_VISIBLE;
    usage_init(&self->usage, queue);
    const bool is_host = self->device->backend->is_host, is_checked = checks_enabled(self->device);
    self->has_guard_room = is_host || is_checked;
    request wish = {self, full_alignment(desc->alignment), self->has_guard_room ? GUARD_BYTES : 0,
                    is_host && is_checked ? choose_spacing(nbytes) : 0};
    gsh_status status = allocations_add(self->device, &self->record, attempt_allocation, &wish);
    if (status != GSH_OK) {
        discard(self);
        return status;
    }
    if (nbytes > 0)
        self->usage.range = (address_range){self->data, self->data + nbytes};
    if (is_host)
        self->live = (live_range){.data = self->data,
                                  .nbytes = nbytes,
                                  .label = self->record.label,
                                  .site = self->record.site};
    if (is_checked && nbytes > 0)
        status = guard_install(self, queue);
    if (status != GSH_OK)
        object_drop(self);
    else
        *out = self;
    return status;
}

static bool is_host_memory_of_gpu(const buffer *root) {
    return root->flags & GSH_BUFFER_HOST_VISIBLE && !root->device->backend->is_host;
}

gsh_status buffer_publish(buffer *self, gsh_buffer *out) {
    const bool counted = is_host_memory_of_gpu(self->root);
    if (counted)
        self->root->usage.handles++;
    const gsh_status status = handle_create(KIND_BUFFER, self, &out->id);
    if (counted && status != GSH_OK)
        self->root->usage.handles--;
    return status;
}

gsh_status buffer_expose(buffer *self) {
    buffer *root = self->root;
    if (root->usage.exposed)
        return GSH_OK;
    TRY(usage_allow_aliases(&root->usage));
    TRY(guard_lend(root));
    live_note_all_written(&root->live);
    if (is_in_pool(root))
        TRY(CALL(root->device, pool_share));
    if (is_host_memory_of_gpu(root))
        root->usage.host_readers++;
    root->usage.exposed = true;
    return GSH_OK;
}

gsh_status buffer_read_desc(const gsh_buffer_desc *desc, gsh_buffer_desc *settings) {
    TRY(READ_DESCRIPTOR(gsh_buffer_desc, desc, settings));
    TRY(check_reserved("gsh_buffer_desc", settings->reserved));
    if (settings->memory < 0 || settings->memory > GSH_MEMORY_PINNED)
        return fail(GSH_INVALID_ARGUMENT,
                    "memory kind %d cannot be allocated; use pooled, plain or pinned memory",
                    settings->memory);
    if (settings->alignment < 0 || settings->alignment > MAX_ALIGNMENT)
        return fail(settings->alignment < 0 ? GSH_INVALID_ARGUMENT : GSH_OUT_OF_RANGE,
                    "the alignment is %" PRId64 "; it must be from 1 to %d bytes",
                    settings->alignment, MAX_ALIGNMENT);
    return GSH_OK;
}

gsh_status gsh_buffer_allocate(gsh_stream stream, int64_t nbytes, const gsh_buffer_desc *desc,
                               gsh_buffer *out) {
    REQUIRE_OUT(out);
    QUEUE(queue);
    TRY(queue_open(stream, queue));
    gsh_buffer_desc settings;
    TRY(buffer_read_desc(desc, &settings));
    if (nbytes < 0)
        return fail(GSH_INVALID_ARGUMENT, "cannot allocate a negative size: %" PRId64, nbytes);
    HELD buffer *self = NULL;
    TRY(buffer_allocate(queue, nbytes, &settings, &self));
    self->live.may_be_unset = self->live.nbytes > 0;
    return buffer_publish(self, out);
}

static void destroy_slice(void *context) {
    buffer *self = context;
    object_drop(self->root);
    free(self);
}

gsh_status buffer_share(buffer *root, char *data, int64_t nbytes, int32_t flags, gsh_buffer *out) {
    HELD buffer *self = NULL;
    TRY(host_allocate(sizeof *self, &self));
    object_init(&self->base, destroy_slice);
    self->root = object_hold(root);
    self->device = root->device;
    self->data = data;
    self->nbytes = nbytes;
    self->flags = flags;
    return buffer_publish(self, out);
}

gsh_status gsh_buffer_slice(gsh_buffer parent, int64_t offset, int64_t nbytes, gsh_buffer *out) {
    REQUIRE_OUT(out);
    HELD buffer *whole = NULL;
    TRY(buffer_resolve(parent, &whole));
    if (offset < 0 || nbytes < 0 || offset > whole->nbytes || nbytes > whole->nbytes - offset)
        return fail(GSH_OUT_OF_RANGE,
                    "%" PRId64 " bytes at offset %" PRId64 " leave a buffer of %" PRId64 " bytes",
                    nbytes, offset, whole->nbytes);
    return buffer_share(whole->root, nbytes ? whole->data + offset : NULL, nbytes, whole->flags,
                        out);
}

gsh_status gsh_buffer_get_info(gsh_buffer buffer, gsh_buffer_info *info) {
    HELD struct buffer *self = NULL;
    TRY(buffer_resolve(buffer, &self));
    const gsh_buffer_info value = {.device = device_handle(self->device),
                                   .nbytes = self->nbytes,
                                   .memory = self->root->record.memory,
                                   .flags = self->flags};
    return WRITE_DESCRIPTOR(gsh_buffer_info, info, &value);
}

gsh_status gsh_buffer_get_pointer(gsh_buffer buffer, void **pointer) {
    REQUIRE(pointer);
    *pointer = NULL;
    HELD struct buffer *self = NULL;
    TRY(buffer_resolve(buffer, &self));
    TRY(buffer_expose(self));
    *pointer = self->data;
    return GSH_OK;
}

static gsh_status is_unused(void *context, bool *done) {
    return usage_query(context, done);
}

gsh_status gsh_buffer_poll(gsh_buffer buffer, double timeout_seconds, int32_t *done) {
    HELD struct buffer *self = NULL;
    TRY(buffer_resolve(buffer, &self));
    return poll_until(is_unused, &self->root->usage, timeout_seconds, done);
}

typedef struct buffer_and_stream {
    usage *uses;
    gsh_stream stream;
} buffer_and_stream;

static gsh_status are_both_done(void *context, bool *done) {
    const buffer_and_stream *both = context;
    TRY(usage_query(both->uses, done));
    /* Asking the driver again would be a tenth of a small download's time. */
    const device *owner = both->uses->first->device;
    const bool asked = both->uses->first == &owner->default_timeline &&
                       both->stream.id == handle_fixed(KIND_STREAM, owner->index);
    if (!*done || asked)
        return GSH_OK;
    int32_t idle = 0;
    TRY(gsh_stream_poll(both->stream, 0, &idle));
    *done = idle;
    return GSH_OK;
}

gsh_status gsh_buffer_poll_with_stream(gsh_buffer buffer, gsh_stream stream, double timeout_seconds,
                                       int32_t *done) {
    HELD struct buffer *self = NULL;
    TRY(buffer_resolve(buffer, &self));
    TRY(gsh_stream_get_device(stream, &(gsh_device){0}));
    buffer_and_stream both = {&self->root->usage, stream};
    return poll_until(are_both_done, &both, timeout_seconds, done);
}

gsh_status gsh_stream_wait_buffer(gsh_stream stream, gsh_buffer buffer) {
    QUEUE(queue);
    HELD struct buffer *self = NULL;
    TRY(queue_open_capturable(stream, queue));
    TRY(buffer_resolve(buffer, &self));
    if (self->device != queue->device)
        return fail(GSH_WRONG_DEVICE, "the buffer is on %s, but the stream is on %s",
                    self->device->id, queue->device->id);
    return usage_hand_over(&self->root->usage, queue);
}

static gsh_status add_sharer(buffer *self, gsh_stream_getter getter, void *context) {
    /* What a library does with memory that it has lent us is not ours to wait for at a release. */
    if (self->root->record.memory != GSH_MEMORY_IMPORTED)
        TRY(buffer_expose(self));
    return usage_add_sharer(&self->root->usage, getter, context);
}

gsh_status gsh_buffer_add_sharer(gsh_buffer buffer, gsh_stream_getter getter, void *context) {
    REQUIRE(getter);
    HELD struct buffer *self = NULL;
    TRY(buffer_resolve(buffer, &self));
    return add_sharer(self, getter, context);
}

gsh_status gsh_buffer_copy_sharers(gsh_buffer target, gsh_buffer source) {
    HELD buffer *to = NULL;
    HELD buffer *from = NULL;
    TRY(buffer_resolve(target, &to));
    TRY(buffer_resolve(source, &from));
    if (to->device != from->device)
        return fail(GSH_WRONG_DEVICE, "the target is on %s, but the source is on %s",
                    to->device->id, from->device->id);
    for (const sharer *each = from->root->usage.sharers; each; each = each->next)
        TRY(add_sharer(to, each->ask, each->context));
    return GSH_OK;
}

gsh_status gsh_buffer_release(gsh_buffer buffer) {
    HELD struct buffer *self = handle_take(KIND_BUFFER, buffer.id);
    if (!self)
        return buffer.id ? GSH_INVALID_HANDLE : GSH_OK;
    usage *uses = &self->root->usage;
    if (is_host_memory_of_gpu(self->root) && --uses->handles == 0 && uses->host_readers > 0)
        usage_wait(uses);
    return GSH_OK;
}
