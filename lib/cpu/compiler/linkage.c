/* Code reaches what has internal linkage by its offset, and the compiler may fold it away. Declared
 * inline, it stays, and is reached through a relocation, which an instance on demand can change. */
#include "token_row.h"

#include <ctype.h>

/* The end of a function whose first brace is at `i`, which may be that of a member's initializer.
 */
static int64_t skip_body(const source *self, int64_t i) {
    for (i = skip(self, i); is(self, i, ", {");)
        i = skip(self, find(self, i, self->count, "{ ;"));
    return i;
}

static bool has_static(const source *self, int64_t i, int64_t end) {
    while (i < end && !is(self, i, "static"))
        i++;
    return i < end;
}

/* Past what must come first in a declaration. */
static int64_t find_specifiers(const source *self, int64_t i) {
    for (;;) {
        if (is(self, i, "extern") && *at(self, i + 1).chars == '"')
            i += 2;
        else if (is(self, i, "template") && is(self, i + 1, "<") &&
                 skip_in_head(self, i + 1) > i + 2)
            i = skip_in_head(self, i + 1);
        else if (is(self, i, "alignas"))
            i = skip(self, i + 1);
        else if (is(self, i, "[ __extension__"))
            i = skip(self, i);
        else
            return i;
    }
}

static int64_t find_in_head(const source *self, int64_t i, int64_t end, const char *words) {
    while (i < end && !is(self, i, words))
        i = skip_in_head(self, i);
    return i < end ? i : end;
}

/* It cannot be shared. Once its address is taken it is at least not folded away, and is refused. */
static void keep_anonymous_union(source *self, int64_t open) {
    const int64_t after = skip(self, open);
    const token member = at(self, find(self, open + 1, after, "; [") - 1);
    if (token_is_word(member) && !isdigit((unsigned char)*member.chars))
        writer_add(&self->tokens[after].addition,
                   " __attribute__((used)) static auto gsh_found_union_%d() { return &%.*s; }",
                   (int)open, member.length, member.chars);
}

/* A variable of a type with no name has no linkage. Gives false for an anonymous union. */
static bool name_type(source *self, int64_t first, int64_t head_end) {
    int64_t i = find_in_head(self, first, head_end, "struct class union enum") + 1;
    while (is(self, i, attributes))
        i = skip_in_head(self, i);
    if (!is(self, head_end, "{") || !is(self, i, "{ :") || is(self, i + 1, ":"))
        return true;
    if (is(self, skip(self, head_end), ";")) {
        if (is(self, i - 1, "union"))
            keep_anonymous_union(self, head_end);
        return false;
    }
    writer_add(&self->tokens[i - 1].addition, " gsh_type_%d", (int)i);
    return true;
}

static void widen(source *self, int64_t first, int64_t head_end, bool has_statics) {
    static const char exempt[] = "typedef using extern thread_local __global__ main gsh_cpu_kernel";
    if (!self->tokens[first].is_users || !token_is_word(at(self, first)) ||
        find_in_head(self, first, head_end, exempt) < head_end || !name_type(self, first, head_end))
        return;
    const int64_t word = find_in_head(self, first, head_end, "static");
    const bool is_const = !is(self, head_end, "( operator") &&
                          find_in_head(self, first, head_end, "const constexpr") < head_end;
    if (word < head_end)
        self->tokens[word].is_dropped = true;
    self->tokens[first].becomes_inline =
        (word < head_end || is_const || has_statics) &&
        find_in_head(self, first, head_end, "inline __inline__ __inline") == head_end;
}

void source_widen_linkage(source *self) {
    for (int64_t first = 0; first < self->count;) {
        const int64_t end = find(self, first, self->count, "{ } ;");
        if (opens_scope(self, first, end) || is(self, end, "}") || end == first) {
            first = opens_scope(self, first, end) ? end + 1 : skip(self, end);
            continue;
        }
        const int64_t start = find_specifiers(self, first);
        const int64_t head_end = find_in_head(self, start, end, "( = operator");
        const bool has_body = is(self, end, "{") && is(self, head_end, "( operator");
        const bool instantiates = is(self, start, "template");
        first = has_body ? skip_body(self, end) : skip(self, find(self, end, self->count, "; }"));
        if (start < end && !instantiates)
            widen(self, start, head_end, has_body && has_static(self, end, first));
    }
}
