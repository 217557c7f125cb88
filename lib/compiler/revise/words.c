#include "words.h"

#include "vocabulary.h"
#include <base/error.h>
#include <base/host.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int compare(const void *left, const void *right) {
    const token a = ((const word *)left)->token, b = ((const word *)right)->token;
    return a.length != b.length ? a.length - b.length : memcmp(a.chars, b.chars, (size_t)a.length);
}

static bool is_name(token self) {
    return token_is_word(self) && !isdigit((unsigned char)*self.chars);
}

word *words_find(words *self, token name) {
    word *found = is_name(name) && self->count ? bsearch(&(word){.token = name}, self->items,
                                                         (size_t)self->count, sizeof(word), compare)
                                               : NULL;
    self->none = (word){.token = {"", 0}};
    return found ? found : &self->none;
}

unsigned words_traits(words *self, token name) {
    return traits_shown_by(name) | words_find(self, name)->traits;
}

static gsh_status add(words *self, token name) {
    if (!is_name(name))
        return GSH_OK;
    TRY(host_grow(&self->items, self->count, sizeof(word)));
    self->items[self->count++].token = name;
    return GSH_OK;
}

static gsh_status add_all(const sources *from, words *out) {
    for (int64_t i = 0; i < from->count; i++)
        TRY(add(out, at(from, i)));
    for (int64_t i = 0; i < from->alternative_count; i++)
        TRY(add(out, from->alternatives[i].token));
    for (int64_t i = 0; i < from->directive_count; i++) {
        const char *place = from->directives[i].start;
        for (token next; (next = directive_next(&from->directives[i], &place)).length;)
            TRY(add(out, next));
    }
    return GSH_OK;
}

/* Gives whether it learned anything. */
static bool read_macro(words *self, const directive *line) {
    unsigned traits = 0;
    const char *place = after(line->subject);
    for (token next; (next = directive_next(line, &place)).length;) {
        traits |= words_traits(self, next);
        words_find(self, next)->is_in_host_code = true;
    }
    word *macro = words_find(self, line->subject);
    const bool is_news = macro->token.length && (traits & ~macro->traits);
    macro->is_macro = true;
    macro->traits |= traits;
    return is_news;
}

gsh_status words_collect(const sources *from, words *out) {
    TRY(add_all(from, out));
    const int64_t all = out->count;
    if (all)
        qsort(out->items, (size_t)all, sizeof(word), compare);
    out->count = 0;
    for (int64_t i = 0; i < all; i++)
        if (i == 0 || compare(&out->items[i], &out->items[out->count - 1]) != 0)
            out->items[out->count++] = out->items[i];
    for (bool learned = true; learned;) {
        learned = false;
        for (int64_t i = 0; i < from->directive_count; i++)
            if (token_is(from->directives[i].keyword, "define"))
                learned |= read_macro(out, &from->directives[i]);
    }
    return GSH_OK;
}
