#include "mentions.h"

#include <base/error.h>
#include <base/host.h>

#include <stdlib.h>
#include <string.h>

gsh_status mentions_add(mentions *self, token from, mention_kind kind, token to) {
    if (!from.length)
        return GSH_OK;
    TRY(host_grow(&self->items, self->count, sizeof(mention)));
    self->items[self->count++] = (mention){.from = from, .to = to, .kind = kind};
    return GSH_OK;
}

static int compare(token a, token b) {
    if (a.length != b.length)
        return a.length - b.length;
    return a.length ? memcmp(a.chars, b.chars, (size_t)a.length) : 0;
}

static int compare_to(const mention *each, token from, mention_kind kind) {
    const int order = compare(each->from, from);
    return order ? order : (int)each->kind - (int)kind;
}

static int by_origin(const void *left, const void *right) {
    const mention *other = right;
    return compare_to(left, other->from, other->kind);
}

void mentions_sort(mentions *self) {
    if (self->count > 1)
        qsort(self->items, (size_t)self->count, sizeof(mention), by_origin);
}

void mentions_clear(mentions *self) {
    free(self->items);
}

/* The first that does not sort before these. */
static int64_t find(const mentions *self, token from, mention_kind kind) {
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

bool mentions_say(const mentions *self, token name, mention_kind kind) {
    const int64_t i = find(self, name, kind);
    return i < self->count && compare_to(&self->items[i], name, kind) == 0;
}

void mentions_follow(mentions *self, token name) {
    for (int64_t i = find(self, name, MENTION_CALL); i < self->count; i++) {
        mention *each = &self->items[i];
        if (each->reached || compare(each->from, name) != 0)
            return;
        each->reached = true;
        if (each->kind != MENTION_THREAD_VARIABLE)
            mentions_follow(self, each->to);
    }
}

void mentions_forget(mentions *self) {
    for (int64_t i = 0; i < self->count; i++)
        self->items[i].reached = false;
}

bool mentions_reach(const mentions *self, mention_kind kind) {
    for (int64_t i = 0; i < self->count; i++)
        if (self->items[i].reached && self->items[i].kind == kind)
            return true;
    return false;
}

bool mention_gives_function(const mentions *self, const mention *each) {
    return each->reached && each->kind == MENTION_ADDRESS &&
           mentions_say(self, each->to, MENTION_IS_FUNCTION);
}
