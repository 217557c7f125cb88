#include "aliases.h"

#include "device.h"
#include <base/error.h>

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

typedef struct alias {
    timeline *user; /* held */
    address_range range;
} alias;

static void remove_at(aliases *self, int64_t index) {
    object_drop(self->list[index].user);
    self->list[index] = self->list[--self->count];
}

/* An entry may go only if no call on its stream can have missed the news, so they are told first.
 */
static bool is_settled(aliases *self, const alias *entry) {
    self->removals++;
    return entry->user->open_calls == 0;
}

void aliases_forget_finished(device *owner) {
    aliases *self = &owner->aliases;
    for (int64_t i = self->count - 1; i >= 0; i--)
        if (is_settled(self, &self->list[i]) && timeline_is_idle(self->list[i].user))
            remove_at(self, i);
}

/* Leaves the list at most half full, so that its streams are seldom asked. */
static gsh_status make_room(device *owner) {
    aliases *self = &owner->aliases;
    aliases_forget_finished(owner);
    if (2 * self->count < self->capacity)
        return GSH_OK;
    const int64_t capacity = self->capacity ? 2 * self->capacity : FIRST_CAPACITY;
    alias *list = realloc(self->list, (size_t)capacity * sizeof *list);
    if (!list)
        return fail_host_memory(capacity * (int64_t)sizeof *list);
    self->list = list;
    self->capacity = capacity;
    return GSH_OK;
}

static bool overlap(address_range a, address_range b) {
    return a.start < b.end && b.start < a.end;
}

gsh_status aliases_add(timeline *user, address_range range) {
    aliases *self = &user->device->aliases;
    for (int64_t i = 0; i < self->count; i++) {
        const alias *each = &self->list[i];
        if (each->user == user && each->range.start <= range.start && range.end <= each->range.end)
            return GSH_OK;
    }
    if (self->count == self->capacity)
        TRY(make_room(user->device));
    self->list[self->count++] = (alias){object_hold(user), range};
    return GSH_OK;
}

gsh_status aliases_join(device *owner, address_range range) {
    aliases *self = &owner->aliases;
    for (int64_t i = self->count - 1; i >= 0; i--) {
        const alias *entry = &self->list[i];
        if (!overlap(entry->range, range))
            continue;
        const bool settled = is_settled(self, entry);
        if (!timeline_follows_anyway(&owner->default_timeline, entry->user))
            TRY(timeline_precede(entry->user, NULL));
        if (settled)
            remove_at(self, i);
    }
    return GSH_OK;
}
