/* The checker knows where shared and global variables end, but not a thread's own arrays, nor a
 * struct's. So in a checked source their indices go through a test, unless only an address is
 * taken. GCC's own test of bounds would refuse that too, and a flat index into an array of rows. */
#include "token_row.h"

#include <string.h>

static bool is_addressed(const source *self, int64_t i) {
    while (is(self, i - 1, "("))
        i--;
    const bool is_binary =
        is(self, i - 2, "& ]") || (token_is_word(at(self, i - 2)) && !is(self, i - 2, "return"));
    return is(self, i - 1, "&") && !is_binary;
}

/* How many tokens the "." or "->" before a name has, or 0. */
static int measure_selector(const source *self, int64_t i) {
    if (is(self, i - 2, "-") && is(self, i - 1, ">"))
        return 2;
    return is(self, i - 1, ".");
}

static bool is_qualified(const source *self, int64_t i) {
    return is(self, i - 2, ":") && is(self, i - 1, ":");
}

/* The test goes by the type of the expression, so one that is no array does no harm. */
static void add_test(source *self, range array) {
    if (!is(self, array.end, "[") || is(self, array.end + 1, "[ ] {") ||
        is_qualified(self, array.first))
        return;
    if (is_addressed(self, array.first)) {
        /* Else GCC takes all that is reached from &a[-1] to be outside the array. A packed
         * struct's member cannot be passed on, so a member's index must look negative. */
        if (array.end - array.first > 1 && !is(self, array.end + 1, "-"))
            return;
        writer_add(&self->tokens[array.first - 1].addition, " ::gsh::cpu::decayed(");
        writer_add(&self->tokens[array.end - 1].addition, ")");
        return;
    }
    edited_token *close = &self->tokens[skip(self, array.end) - 1];
    if (close->is_dropped)
        return;
    int rank = 0;
    for (int64_t open = array.end; is(self, open, "["); open = skip(self, open))
        rank++;
    const token name = at(self, array.end - 1);
    writer *out = &self->tokens[array.end].addition;
    writer_add(out, "::gsh::cpu::test_index<decltype(");
    quote(self, array, out);
    writer_add(out, "), %d>(\"%.*s\", (", rank, name.length, name.chars);
    close->is_dropped = true;
    writer_add(&close->addition, "))]");
}

/* Only where the object is a name, or a member of one. */
static void test_member(source *self, int64_t member) {
    int64_t first = member;
    while (measure_selector(self, first) && token_is_word(at(self, first)))
        first -= measure_selector(self, first) + 1;
    if (first < member && token_is_word(at(self, first)) &&
        !is(self, first, "return mutable const"))
        add_test(self, (range){first, member + 1});
}

/* The brace of the class whose head starts at `i`, or 0. */
static int64_t find_class_body(const source *self, int64_t i) {
    if (!is(self, i, "struct class union") || is(self, i - 1, "< ,"))
        return 0;
    while (i < self->count && !is(self, i, "{ ; ( ) ="))
        i = skip_in_head(self, i);
    return is(self, i, "{") ? i : 0;
}

/* A class may not use a name from outside and then declare it, so those within are left out. */
static void test_uses(source *self, int64_t declared) {
    const token name = at(self, declared);
    const int64_t end = find(self, declared, self->count, "}");
    for (int64_t i = declared + 1; i < end; i++) {
        const token each = at(self, i);
        const int64_t body = find_class_body(self, i);
        if (body)
            i = skip(self, body) - 1;
        else if (each.length == name.length && !measure_selector(self, i) &&
                 memcmp(each.chars, name.chars, (size_t)name.length) == 0)
            add_test(self, (range){i, i + 1});
    }
}

/* The first name that the statement declares, or -1. Only a declaration starts with two words. */
static int64_t find_declared(const source *self, int64_t i) {
    for (bool has_type = false;; i = skip_in_head(self, i)) {
        if (is(self, i,
               "return else do case goto throw new delete sizeof and or not xor typedef using "
               "template static extern thread_local"))
            return -1;
        if (is(self, i, attributes) || is(self, i, ": <"))
            continue;
        if (!token_is_word(at(self, i)))
            return -1;
        if (has_type && is(self, i + 1, "[ = ,") && !is(self, i, "auto operator"))
            return i;
        has_type = !is(self, i + 1, ":");
    }
}

static void read_statement(source *self, int64_t first) {
    for (int64_t i = find_declared(self, first); i >= 0; i = is(self, i, ",") ? i + 1 : -1) {
        if (token_is_word(at(self, i)) && is(self, i + 1, "["))
            test_uses(self, i);
        while (i < self->count && !is(self, i, ", ; } )"))
            i = skip_in_head(self, i);
    }
}

void source_test_indices(source *self) {
    for (function each = {0}; next_function(self, &each);)
        for (int64_t i = each.body.first + 1; i < each.body.end; i++) {
            if (is(self, i - 1, "; { }"))
                read_statement(self, i);
            test_member(self, i);
        }
    for (int64_t i = 0; i < self->count; i++) {
        const bool is_own = self->tokens[i].is_users && !self->tokens[i].is_nvidias;
        const int64_t body = is_own ? find_class_body(self, i) : 0;
        for (int64_t j = body + 1; body && j < self->count && !is(self, j, "}"); j = skip(self, j))
            if (is(self, j - 1, "; { }"))
                read_statement(self, j);
    }
}
