#include "allocations.h"

#include <backend/discover.h>
#include <base/error.h>
#include <base/locks.h>
#include <base/reply.h>
#include <core/device/device.h>
#include <core/device/wait.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { HOLDERS_NAMED = 3 };

#define MEMORY_NAME(constant, value, name) [value] = name,
static const char *const memory_names[] = {GSH_MEMORY_TABLE(MEMORY_NAME)};

allocations *allocations_of(const device *owner) {
    static allocations lists[1 + MAX_GPUS] = {[0 ... MAX_GPUS] = {.limit_bytes = INT64_MAX}};
    return &lists[owner->index];
}

const char *memory_name(int32_t memory) {
    return memory_names[memory];
}

gsh_status gsh_memory_get_name(int32_t memory, char *text, int64_t capacity, int64_t *length) {
    if (memory < 0 || memory >= (int32_t)(sizeof memory_names / sizeof *memory_names))
        return fail(GSH_INVALID_ARGUMENT, "%d is none of the GSH_MEMORY_ constants", memory);
    return text_return(memory_names[memory], text, capacity, length);
}

void *record_allocate(size_t size, size_t offset, const char *label, const char *site) {
    const size_t label_size = label ? strlen(label) + 1 : 0;
    const size_t site_size = site ? strlen(site) + 1 : 0;
    char *block = malloc(size + label_size + site_size);
    if (!block)
        return NULL;
    memset(block, 0, size);
    record *entry = (record *)(block + offset);
    entry->label = label ? memcpy(block + size, label, label_size) : "";
    entry->site = site ? memcpy(block + size + label_size, site, site_size) : "";
    return block;
}

static _Thread_local const record *current_owner;

const record *attribution_begin(const record *owner) {
    const record *outer = current_owner;
    current_owner = owner;
    return outer;
}

void attribution_end(const record *const *outer) {
    current_owner = *outer;
}

gsh_buffer_desc attribution_describe(const char *use) {
    const record *owner = current_owner;
    return (gsh_buffer_desc){.label = owner && owner->label[0] ? owner->label : use,
                             .site = owner ? owner->site : NULL};
}

void record_describe(const record *entry, writer *out) {
    if (entry->label[0])
        writer_add(out, "\"%.200s\" (", entry->label);
    else
        writer_add(out, "an unlabelled allocation (");
    if (entry->site[0])
        writer_add(out, "%.200s, ", entry->site);
    writer_add(out, "%s)", text_bytes(entry->nbytes).chars);
}

static void describe_holders(const allocations *list, writer *out) {
    const record *largest[HOLDERS_NAMED] = {0};
    for (const record *entry = list->oldest; entry; entry = entry->newer) {
        const record *moving = entry;
        for (int i = 0; i < HOLDERS_NAMED && moving; i++) {
            if (!largest[i] || moving->nbytes > largest[i]->nbytes) {
                const record *displaced = largest[i];
                largest[i] = moving;
                moving = displaced;
            }
        }
    }
    writer_add(out, "%" PRId64 " live allocation%s %s", list->live_count,
               list->live_count == 1 ? " holds" : "s hold", text_bytes(list->live_bytes).chars);
    for (int i = 0; i < HOLDERS_NAMED && largest[i]; i++) {
        writer_add(out, i == 0 ? ", the largest " : ", then ");
        record_describe(largest[i], out);
    }
}

static gsh_status refuse(device *owner, const record *entry, bool limited) {
    const bool pinned = entry->memory == GSH_MEMORY_PINNED;
    writer reason = {0};
    property_value available = {0};
    if (limited)
        writer_add(&reason, "the memory limit is %s; ",
                   text_bytes(allocations_of(owner)->limit_bytes).chars);
    else if (CALL(pinned ? device_at(0) : owner, get_property, PROPERTY_free_memory, &available) ==
             GSH_OK)
        writer_add(&reason, "%s free; ", text_bytes(available.number).chars);
    lock(LOCK_ALLOCATIONS);
    describe_holders(allocations_of(owner), &reason);
    unlock(LOCK_ALLOCATIONS);
    OWNED char *text = reason.chars;
    return fail(GSH_OUT_OF_MEMORY, "cannot allocate %s%s on %s: %s",
                text_bytes(entry->nbytes).chars, pinned ? " of pinned host memory" : "", owner->id,
                reason.failed ? "the host is out of memory too" : text);
}

static int64_t charge_of(const record *entry) {
    return entry->memory == GSH_MEMORY_PINNED ? 0 : entry->nbytes;
}

static bool charge(allocations *list, int64_t nbytes) {
    int64_t seen = list->charged_bytes;
    do {
        if (nbytes > 0 && nbytes > list->limit_bytes - seen)
            return false;
    } while (!atomic_compare_exchange_weak(&list->charged_bytes, &seen, seen + nbytes));
    return true;
}

static void add(allocations *list, record *entry) {
    lock(LOCK_ALLOCATIONS);
    entry->older = list->newest;
    *(list->newest ? &list->newest->newer : &list->oldest) = entry;
    list->newest = entry;
    list->live_count++;
    list->live_bytes += entry->nbytes;
    if (list->live_bytes > list->peak_bytes)
        list->peak_bytes = list->live_bytes;
    unlock(LOCK_ALLOCATIONS);
}

gsh_status allocations_add(device *owner, record *entry, gsh_status (*attempt)(void *context),
                           void *context) {
    retirees_collect(owner, false);
    if (!charge(allocations_of(owner), charge_of(entry)))
        return refuse(owner, entry, allocations_of(owner)->limit_bytes < INT64_MAX);
    error_mute();
    gsh_status status = attempt(context);
    if (status == GSH_OUT_OF_MEMORY && device_drain(owner) == GSH_OK &&
        CALL(owner, pool_trim) == GSH_OK)
        status = attempt(context);
    error_unmute();
    if (status != GSH_OK) {
        allocations_of(owner)->charged_bytes -= charge_of(entry);
        return status == GSH_OUT_OF_MEMORY ? refuse(owner, entry, false) : error_raise(status);
    }
    add(allocations_of(owner), entry);
    return GSH_OK;
}

void allocations_remove(device *owner, record *entry) {
    allocations *list = allocations_of(owner);
    lock(LOCK_ALLOCATIONS);
    *(entry->older ? &entry->older->newer : &list->oldest) = entry->newer;
    *(entry->newer ? &entry->newer->older : &list->newest) = entry->older;
    list->live_count--;
    list->live_bytes -= entry->nbytes;
    unlock(LOCK_ALLOCATIONS);
    list->charged_bytes -= charge_of(entry);
}

gsh_status gsh_device_set_memory_limit(gsh_device device, int64_t nbytes) {
    struct device *self;
    TRY(device_resolve(device, &self));
    if (nbytes < 0)
        return fail(GSH_INVALID_ARGUMENT, "a memory limit cannot be negative: %" PRId64, nbytes);
    allocations_of(self)->limit_bytes = nbytes;
    return GSH_OK;
}

gsh_status gsh_device_trim(gsh_device device) {
    struct device *self;
    TRY(device_resolve(device, &self));
    TRY(device_drain(self));
    return CALL(self, pool_trim);
}
