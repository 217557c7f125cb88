/* Statistics, snapshots and reports of live allocations. */
#include "allocations.h"
#include <base/descriptor.h>
#include <base/error.h>
#include <base/locks.h>
#include <base/reply.h>
#include <core/device/device.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One block: this, the records, then their texts. */
typedef struct snapshot {
    object base;
    struct {
        int64_t live_bytes, live_count, peak_bytes;
    } totals;
    record records[];
} snapshot;

static const char *keep_text(char **space, const char *text) {
    const size_t size = strlen(text) + 1;
    *space += size;
    return memcpy(*space - size, text, size);
}

static gsh_status take_snapshot(device *owner, snapshot **out) {
    const allocations *list = allocations_of(owner);
    lock(LOCK_ALLOCATIONS);
    size_t size = sizeof(snapshot);
    for (const record *entry = list->oldest; entry; entry = entry->newer)
        size += sizeof(record) + strlen(entry->label) + strlen(entry->site) + 2;
    snapshot *self = calloc(1, size);
    if (self) {
        object_init(&self->base, free);
        self->totals.live_bytes = list->live_bytes;
        self->totals.live_count = list->live_count;
        self->totals.peak_bytes = list->peak_bytes;
        char *space = (char *)(self->records + list->live_count);
        record *copy = self->records;
        for (const record *entry = list->oldest; entry; entry = entry->newer, copy++) {
            *copy = (record){.nbytes = entry->nbytes, .memory = entry->memory};
            copy->label = keep_text(&space, entry->label);
            copy->site = keep_text(&space, entry->site);
        }
    }
    unlock(LOCK_ALLOCATIONS);
    *out = self;
    return self ? GSH_OK : fail_host_memory((int64_t)size);
}

/* The texts lie in order of age, which settles ties. */
static int larger_first(const void *left, const void *right) {
    const record *a = left, *b = right;
    if (a->nbytes != b->nbytes)
        return a->nbytes > b->nbytes ? -1 : 1;
    return (a->label > b->label) - (a->label < b->label);
}

static gsh_status write_report(device *owner, writer *out) {
    HELD snapshot *now = NULL;
    TRY(take_snapshot(owner, &now));
    const int64_t count = now->totals.live_count;
    writer_add(out, "%s: %" PRId64 " live allocation%s, %s; peak %s\n", owner->id, count,
               count == 1 ? "" : "s", text_bytes(now->totals.live_bytes).chars,
               text_bytes(now->totals.peak_bytes).chars);
    qsort(now->records, (size_t)count, sizeof(record), larger_first);
    for (const record *entry = now->records; entry < now->records + count; entry++) {
        writer_add(out, "%12s  %s", text_bytes(entry->nbytes).chars, memory_name(entry->memory));
        if (entry->label[0])
            writer_add(out, "  \"%s\"", entry->label);
        writer_add(out, "%s%s\n", entry->site[0] ? "  " : "", entry->site);
    }
    return GSH_OK;
}

__attribute__((destructor)) static void report_leaks(void) {
    if (!environment_flag("GPUSHIM_LEAKS"))
        return;
    for (int32_t index = 0; device_at(index); index++) {
        writer report = {0};
        lock(LOCK_ALLOCATIONS);
        const bool leaked = allocations_of(device_at(index))->live_count > 0;
        unlock(LOCK_ALLOCATIONS);
        if (leaked && write_report(device_at(index), &report) == GSH_OK && report.chars)
            fprintf(stderr, "gpushim: still alive at exit on %s", report.chars);
        free(report.chars);
    }
}

gsh_status gsh_device_get_memory_stats(gsh_device device, gsh_memory_stats *stats) {
    struct device *self;
    TRY(device_resolve(device, &self));
    gsh_memory_stats value = {.limit_bytes = allocations_of(self)->limit_bytes};
    /* The counts stay readable when the device is lost, which is when they are most wanted. */
    error_mute();
    CALL(self, pool_count_idle, &value.pooled_bytes);
    error_unmute();
    lock(LOCK_ALLOCATIONS);
    value.live_bytes = allocations_of(self)->live_bytes;
    value.live_count = allocations_of(self)->live_count;
    value.peak_bytes = allocations_of(self)->peak_bytes;
    unlock(LOCK_ALLOCATIONS);
    return WRITE_DESCRIPTOR(gsh_memory_stats, stats, &value);
}

gsh_status gsh_device_report_memory(gsh_device device, char *text, int64_t capacity,
                                    int64_t *length) {
    struct device *self;
    TRY(device_resolve(device, &self));
    writer report = {0};
    TRY(write_report(self, &report));
    return writer_return(&report, text, capacity, length);
}

gsh_status gsh_snapshot_create(gsh_device device, int64_t *count, gsh_snapshot *out) {
    REQUIRE_OUT(out);
    REQUIRE(count);
    struct device *owner;
    TRY(device_resolve(device, &owner));
    HELD snapshot *self = NULL;
    TRY(take_snapshot(owner, &self));
    TRY(handle_create(KIND_SNAPSHOT, self, &out->id));
    *count = self->totals.live_count;
    return GSH_OK;
}

static gsh_status resolve_record(gsh_snapshot handle, int64_t index, snapshot **self) {
    TRY(handle_resolve(KIND_SNAPSHOT, handle.id, self));
    if (index < 0 || index >= (*self)->totals.live_count)
        return fail(GSH_OUT_OF_RANGE, "index %" PRId64 " is outside a snapshot of %" PRId64, index,
                    (*self)->totals.live_count);
    return GSH_OK;
}

gsh_status gsh_snapshot_get_info(gsh_snapshot snapshot, int64_t index, gsh_allocation_info *info) {
    HELD struct snapshot *self = NULL;
    TRY(resolve_record(snapshot, index, &self));
    const gsh_allocation_info value = {.nbytes = self->records[index].nbytes,
                                       .memory = self->records[index].memory};
    return WRITE_DESCRIPTOR(gsh_allocation_info, info, &value);
}

gsh_status gsh_snapshot_get_label(gsh_snapshot snapshot, int64_t index, char *text,
                                  int64_t capacity, int64_t *length) {
    HELD struct snapshot *self = NULL;
    TRY(resolve_record(snapshot, index, &self));
    return text_return(self->records[index].label, text, capacity, length);
}

gsh_status gsh_snapshot_get_site(gsh_snapshot snapshot, int64_t index, char *text, int64_t capacity,
                                 int64_t *length) {
    HELD struct snapshot *self = NULL;
    TRY(resolve_record(snapshot, index, &self));
    return text_return(self->records[index].site, text, capacity, length);
}

gsh_status gsh_snapshot_release(gsh_snapshot snapshot) {
    return handle_release(KIND_SNAPSHOT, snapshot.id);
}
