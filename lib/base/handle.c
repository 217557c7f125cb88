#include "handle.h"

#include "error.h"
#include "locks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* An id is a tag (8 bits), a generation (32) and a slot (24). Tags start high, so that no count or
 * pointer looks like a handle. Generation 0 marks a fixed handle. */
enum { FIRST_TAG = 0x51, SLOT_BITS = 24, TAG_SHIFT = 56, MAX_SLOTS = 1 << SLOT_BITS };

typedef struct slot {
    uint64_t id;    /* the latest handle given from it */
    object *target; /* null once released */
    int32_t next_free;
} slot;

static struct {
    slot *slots;
    int32_t used, capacity;
    int32_t first_free; /* a slot's index plus 1; 0 for none */
    int64_t live;
} table;

static uint64_t make_id(handle_kind kind, uint32_t generation, int32_t index) {
    return (uint64_t)(FIRST_TAG + kind) << TAG_SHIFT | (uint64_t)generation << SLOT_BITS |
           (uint64_t)index;
}

static int kind_of(uint64_t id) {
    return (int)(id >> TAG_SHIFT) - FIRST_TAG;
}

static uint32_t generation_of(uint64_t id) {
    return (uint32_t)(id >> SLOT_BITS);
}

static int32_t index_of(uint64_t id) {
    return (int32_t)(id & (MAX_SLOTS - 1));
}

void object_init(object *self, void (*destroy)(void *self)) {
    atomic_init(&self->references, 1);
    self->destroy = destroy;
}

bool object_hold_if_alive(void *self) {
    object *base = self;
    int64_t seen = base->references;
    while (seen > 0 && !atomic_compare_exchange_weak(&base->references, &seen, seen + 1)) {
    }
    return seen > 0;
}

void object_destroy(object *self) {
    error_mute();
    self->destroy(self);
    error_unmute();
}

void object_drop_at(void *variable) {
    void *self;
    memcpy(&self, variable, sizeof self);
    object_drop(self);
}

static gsh_status take_slot(int32_t *index) {
    if (table.first_free) {
        *index = table.first_free - 1;
        table.first_free = table.slots[*index].next_free;
        return GSH_OK;
    }
    if (table.used == MAX_SLOTS)
        return fail(GSH_OUT_OF_MEMORY, "%d handles are alive, the most there can be", MAX_SLOTS);
    if (table.used == table.capacity) {
        const int32_t capacity = table.capacity ? 2 * table.capacity : 256;
        slot *slots = realloc(table.slots, (size_t)capacity * sizeof(slot));
        if (!slots)
            return fail_host_memory(capacity * (int64_t)sizeof(slot));
        table.slots = slots;
        table.capacity = capacity;
    }
    *index = table.used++;
    table.slots[*index] = (slot){0};
    return GSH_OK;
}

gsh_status handle_create(handle_kind kind, void *self, uint64_t *id) {
    int32_t index = 0;
    lock(LOCK_HANDLES);
    const gsh_status status = take_slot(&index);
    if (status == GSH_OK) {
        slot *taken = &table.slots[index];
        *id = taken->id = make_id(kind, generation_of(taken->id) + 1, index);
        taken->target = object_hold(self);
        table.live++;
    }
    unlock(LOCK_HANDLES);
    return status;
}

static slot *find_live(handle_kind kind, uint64_t id) {
    if (id == 0 || kind_of(id) != (int)kind || index_of(id) >= table.used)
        return NULL;
    slot *found = &table.slots[index_of(id)];
    return found->id == id && found->target ? found : NULL;
}

gsh_status handle_resolve(handle_kind kind, uint64_t id, void *variable) {
    lock(LOCK_HANDLES);
    const slot *found = find_live(kind, id);
    void *self = found ? object_hold(found->target) : NULL;
    unlock(LOCK_HANDLES);
    memcpy(variable, &self, sizeof self);
    return self ? GSH_OK : handle_refuse(kind, id);
}

void *handle_take(handle_kind kind, uint64_t id) {
    lock(LOCK_HANDLES);
    slot *found = find_live(kind, id);
    object *self = found ? found->target : NULL;
    if (found) {
        found->target = NULL;
        table.live--;
        /* A slot whose generations are spent is never used again, so no id ever comes back. */
        if (generation_of(id) != UINT32_MAX) {
            found->next_free = table.first_free;
            table.first_free = index_of(id) + 1;
        }
    }
    unlock(LOCK_HANDLES);
    return self;
}

gsh_status handle_release(handle_kind kind, uint64_t id) {
    object *self = handle_take(kind, id);
    object_drop(self);
    return self || id == 0 ? GSH_OK : GSH_INVALID_HANDLE;
}

handle_kind handle_get_kind(uint64_t id) {
    return (handle_kind)kind_of(id);
}

uint64_t handle_fixed(handle_kind kind, int32_t index) {
    return make_id(kind, 0, index);
}

bool handle_is_fixed(handle_kind kind, uint64_t id, int32_t *index) {
    *index = index_of(id);
    return id == handle_fixed(kind, *index);
}

const char *handle_kind_name(handle_kind kind) {
#define KIND_NAME(kind, name) name,
    static const char *const names[KIND_COUNT] = {KIND_TABLE(KIND_NAME)};
    return names[kind];
}

gsh_status handle_refuse(handle_kind kind, uint64_t id) {
    const unsigned given = (unsigned)kind_of(id);
    if (id == 0)
        return fail(GSH_INVALID_HANDLE, "the %s handle is null", handle_kind_name(kind));
    if (given != kind && given < KIND_COUNT)
        return fail(GSH_INVALID_HANDLE, "handle 0x%" PRIx64 " is of kind %s; expected kind %s", id,
                    handle_kind_name(given), handle_kind_name(kind));
    lock(LOCK_HANDLES);
    const bool stale = given == kind && generation_of(id) != 0 && index_of(id) < table.used &&
                       generation_of(id) <= generation_of(table.slots[index_of(id)].id);
    unlock(LOCK_HANDLES);
    return fail(GSH_INVALID_HANDLE, "%s handle 0x%" PRIx64 " %s", handle_kind_name(kind), id,
                stale ? "was already released" : "was never given out by gpushim");
}

int64_t gsh_library_count_handles(void) {
    lock(LOCK_HANDLES);
    const int64_t live = table.live;
    unlock(LOCK_HANDLES);
    return live;
}
