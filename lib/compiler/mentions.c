#include "mentions.h"

#include <base/error.h>
#include <base/host.h>

#include <stdlib.h>
#include <string.h>

gsh_status references_add(references *self, token from, reference_kind kind, token to) {
    if (!from.length)
        return GSH_OK;
    TRY(host_grow(&self->items, self->count, sizeof(reference)));
    self->items[self->count++] = (reference){.from = from, .to = to, .kind = kind};
    return GSH_OK;
}

static int compare(token a, token b) {
    if (a.length != b.length)
        return a.length - b.length;
    return a.length ? memcmp(a.chars, b.chars, (size_t)a.length) : 0;
}

static int compare_to(const reference *each, token from, reference_kind kind) {
    const int order = compare(each->from, from);
    return order ? order : (int)each->kind - (int)kind;
}

static int by_origin(const void *left, const void *right) {
    const reference *other = right;
    return compare_to(left, other->from, other->kind);
}

void references_sort(references *self) {
    if (self->count > 1)
        qsort(self->items, (size_t)self->count, sizeof(reference), by_origin);
}

void references_clear(references *self) {
    free(self->items);
}

/* The first that does not sort before these. */
static int64_t find(const references *self, token from, reference_kind kind) {
    int64_t low = 0;
    for (int64_t high = self->count; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (compare_to(&self->items[middle], from, kind) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool references_say(const references *self, token name, reference_kind kind) {
    const int64_t i = find(self, name, kind);
    return i < self->count && compare_to(&self->items[i], name, kind) == 0;
}

void references_follow(references *self, token name) {
    for (int64_t i = find(self, name, REFERENCE_CALL); i < self->count; i++) {
        reference *each = &self->items[i];
        if (each->reached || compare(each->from, name) != 0)
            return;
        each->reached = true;
        references_follow(self, each->to);
    }
}

void references_forget(references *self) {
    for (int64_t i = 0; i < self->count; i++)
        self->items[i].reached = false;
}

bool references_reach(const references *self, reference_kind kind) {
    for (int64_t i = 0; i < self->count; i++)
        if (self->items[i].reached && self->items[i].kind == kind)
            return true;
    return false;
}

bool reference_gives_function(const references *self, const reference *each) {
    return each->reached && each->kind == REFERENCE_ADDRESS &&
           references_say(self, each->to, REFERENCE_IS_FUNCTION);
}
