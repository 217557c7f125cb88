/* Readies a source that may, as far as its tokens tell, reach shared memory by a volatile name. */
#include "token_row.h"

static bool is_own(const source *self, int64_t i) {
    return self->tokens[i].is_users && !self->tokens[i].is_nvidias;
}

static bool opens_asm(const source *self, int64_t i) {
    return is(self, i - 1, "asm __asm __asm__");
}

/* A kernel's parameters, and variables outside functions, are in global memory. */
static bool is_global(const source *self, int64_t i) {
    int64_t first = i;
    while (first > 0 && !is(self, first - 1, "; { }"))
        first--;
    const int64_t end = find(self, first, self->count, "( = ; {");
    if (find(self, first, end, "thread_local") < end)
        return false;
    return find(self, first, end, "__global__") < end ||
           (find(self, first, end, "__device__") < end && !is(self, end, "("));
}

/* As in `volatile float x = ...`, with which programs steer a compiler's use of registers. */
static bool is_own_number(const source *self, int64_t i) {
    static const char numbers[] = "bool char short int long unsigned signed float double";
    if (!is(self, i - 1, "; { } (") || !is(self, i + 1, numbers))
        return false;
    while (is(self, i + 1, numbers))
        i++;
    return token_is_word(at(self, i + 1)) && is(self, i + 2, "=");
}

static bool may_need_lockstep(const source *self) {
    bool has_shared = false, has_volatile = false;
    for (int64_t i = 0; i < self->count; i++) {
        has_shared |= is(self, i, "\"global-dynamic\"");
        has_volatile |= is_own(self, i) && is(self, i, "volatile __volatile__") &&
                        !opens_asm(self, i) && !is_global(self, i) && !is_own_number(self, i);
    }
    return has_shared && has_volatile;
}

#define MARK "::gsh::cpu::mark_loop()"

/* Gives a loop a first and a last basic block of its own. Else a compiler lets a loop jump straight
 * back into the one within it, or back from several places far apart, and it moves what
 * follows a loop to its only exit. */
static void mark_loop(source *self, int64_t i) {
    const int64_t body = is(self, i, "do") ? i + 1 : skip(self, i + 1), close = body - 1;
    if (body >= self->count)
        return;
    const bool is_empty = is(self, body, ";") || (is(self, body, "{") && is(self, body + 1, "}"));
    if (is(self, i, "while") && is_empty && !is(self, i + 2, "0 false")) {
        writer_add(&self->tokens[i + 1].addition, "::gsh::cpu::mark_wait(), ");
        return;
    }
    if (is(self, i, "while") && is(self, body, ";")) {
        return;
    }
    if (is(self, i, "while")) {
        self->tokens[i].is_dropped = true;
        writer_add(&self->tokens[i].addition, "for");
        writer_add(&self->tokens[i + 1].addition, "; ");
        writer_add(&self->tokens[close - 1].addition, "; " MARK);
    } else if (is(self, i, "for")) {
        const int64_t second = find(self, find(self, i + 2, close, ";") + 1, close, ";");
        if (second < close)
            writer_add(&self->tokens[second].addition, second + 1 < close ? MARK ", " : MARK);
    }
    writer_add(&self->tokens[close].addition, " if (" MARK ") break; else ");
}

bool source_prepare_lockstep(source *self) {
    const bool needed = may_need_lockstep(self);
    for (int64_t i = 0; needed && i < self->count; i++)
        if (is_own(self, i) && is(self, i, "for while do"))
            mark_loop(self, i);
    return needed;
}
