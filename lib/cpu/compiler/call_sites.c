/* Lanes that call a helper from two branches are not active together in it. So each call that may
 * lead to __activemask() gets a number, in the order of the source. Scopes are not told apart. */
#include "token_row.h"

#include <base/error.h>
#include <base/host.h>

typedef struct sites {
    text_list names, constant_names;
    int count, bits; /* of the sites so far, and for the number of one */
} sites;

static bool is_listed(const text_list *names, token name) {
    for (int64_t i = 0; i < names->count; i++)
        if (token_is(name, names->items[i]))
            return true;
    return false;
}

static bool is_call(const source *self, const sites *all, int64_t i) {
    return (is(self, i, "__activemask coalesced_threads") ||
            (is_listed(&all->names, at(self, i)) &&
             !is_listed(&all->constant_names, at(self, i)))) &&
           is(self, is(self, i + 1, "<") ? skip_in_head(self, i + 1) : i + 1, "(");
}

static bool is_name(const source *self, int64_t i) {
    return token_is_word(at(self, i)) && !is(self, i, "return else do");
}

/* Where the call of a::b.c->name starts, or -1 if it is a declaration or has a harder form. */
static int64_t find_start(const source *self, int64_t i) {
    for (;;) {
        const bool is_scope = is(self, i - 2, ":") && is(self, i - 1, ":");
        const int mark =
            is_scope || (is(self, i - 2, "-") && is(self, i - 1, ">")) ? 2 : is(self, i - 1, ".");
        if (!mark)
            return is_name(self, i - 1) || is(self, i - 1, "~ >") ? -1 : i;
        if (!is_name(self, i - mark - 1))
            return -1;
        i -= mark + 1;
    }
}

static gsh_status add_name(text_list *names, token name) {
    return is_listed(names, name) ? GSH_OK : text_list_add(names, "%.*s", name.length, name.chars);
}

/* It marks the calls once the bits are known, and until then only learns. */
static gsh_status read_function(source *self, sites *all, function each) {
    const token name = at(self, each.parameters - 1);
    const bool is_kernel = find(self, each.first, each.parameters, "__global__") < each.parameters;
    if (find(self, each.first, each.parameters, "constexpr") < each.parameters)
        return add_name(&all->constant_names, name);
    for (int64_t i = each.body.first; i < each.body.end; i++) {
        if (!is_call(self, all, i))
            continue;
        if (!is_kernel && token_is_word(name))
            TRY(add_name(&all->names, name));
        const int64_t start = find_start(self, i);
        all->count += start >= 0;
        if (start < 0 || !all->bits)
            continue;
        writer_add(&self->tokens[start - 1].addition, " ((void)::gsh::cpu::call_site(%d, %d, %d), ",
                   all->count, all->bits, is_kernel);
        /* Before the call's own parenthesis, after which a loop may have a mark. */
        writer_add(&self->tokens[skip(self, find(self, i, self->count, "(")) - 2].addition, ")");
    }
    return GSH_OK;
}

static gsh_status read_functions(source *self, sites *all) {
    all->count = 0;
    for (function each = {0}; next_function(self, &each);)
        TRY(read_function(self, all, each));
    return GSH_OK;
}

static gsh_status number(source *self, sites *all) {
    for (int64_t known = -1; known < all->names.count;) {
        known = all->names.count;
        TRY(read_functions(self, all));
    }
    while (all->count >> all->bits)
        all->bits++;
    return all->names.count ? read_functions(self, all) : GSH_OK;
}

gsh_status source_number_calls(source *self) {
    sites all = {0};
    const gsh_status status = number(self, &all);
    text_list_clear(&all.names);
    text_list_clear(&all.constant_names);
    return status;
}
