/* Reads from a program's PTX what its kernels use. A cubin does not tell one kernel's from
 * another's. */
#include "compiler.h"

#include <base/host.h>
#include <compiler/mentions.h>
#include <compiler/references.h>
#include <ctype.h>
#include <string.h>

/* A name, a register, a directive or an instruction is one token. */
static token next_token(const char **at) {
    token next = token_next(at);
    if (!token_is_word(next) && !token_is_among(next, "$ % ."))
        return next;
    while (isalnum((unsigned char)**at) || (**at && strchr("_$.", **at)))
        ++*at;
    return (token){next.chars, (int)(*at - next.chars)};
}

static bool is_name(token self) {
    return isalpha((unsigned char)*self.chars) || *self.chars == '_' || *self.chars == '$';
}

/* Gives the name after a directive or a call, past attributes and the list of results. */
static token next_name(const char **at) {
    token next;
    for (int depth = 0; (next = next_token(at)).length;) {
        depth += token_is(next, "(") - token_is(next, ")");
        if (depth == 0 && (is_name(next) || *next.chars == '%'))
            break;
    }
    return next;
}

static gsh_status read_references(const char *at, mentions *out) {
    token from = {0};
    int depth = 0;
    for (token next; (next = next_token(&at)).length;) {
        depth += token_is_among(next, "{ (") - token_is_among(next, "} )");
        if (depth == 0 && token_is_among(next, ".entry .func .global .const")) {
            from = next_name(&at);
            const mention_kind kind = token_is(next, ".entry")  ? MENTION_IS_KERNEL
                                      : token_is(next, ".func") ? MENTION_IS_FUNCTION
                                                                : MENTION_IS_VARIABLE;
            TRY(mentions_add(out, from, kind, (token){0}));
        } else if (depth == 0 && token_is(next, ".section")) {
            from = (token){0};
        } else if (depth > 0 && token_is_among(next, "call call.uni")) {
            const token to = next_name(&at);
            TRY(mentions_add(out, from, is_name(to) ? MENTION_CALL : MENTION_CALLS_POINTER, to));
        } else if (is_name(next) && !memchr(next.chars, '.', (size_t)next.length)) {
            TRY(mentions_add(out, from, MENTION_ADDRESS, next));
        }
    }
    mentions_sort(out);
    return GSH_OK;
}

/* The compiler numbers its literals afresh each time, and a table of virtual functions holds only
 * for its own code. */
static bool is_compilers(const char *symbol) {
    return *symbol == '$' || strncmp(symbol, "_ZT", 3) == 0 ||
           strncmp(symbol, "__unnamed", 9) == 0 || strncmp(symbol, "__const", 7) == 0 ||
           (strncmp(symbol, "__T", 3) == 0 && isdigit((unsigned char)symbol[3]));
}

static gsh_status add_uses(mentions *all, token kernel, bool is_own, program *out) {
    mentions_forget(all);
    mentions_follow(all, kernel);
    OWNED char *user = NULL;
    TRY(host_copy_text(kernel.chars, kernel.length, &user));
    for (const mention *each = all->items; each < all->items + all->count; each++) {
        if (!each->reached || each->kind != MENTION_IS_VARIABLE)
            continue;
        OWNED char *symbol = NULL;
        TRY(host_copy_text(each->from.chars, each->from.length, &symbol));
        if (is_own ? !is_compilers(symbol) : strncmp(symbol, "_ZZ", 3) == 0)
            TRY(program_add_entry(out, is_own ? ENTRY_USE : ENTRY_OTHERS_USE, user, symbol, ""));
    }
    return GSH_OK;
}

gsh_status compilation_add_uses(const char *ptx, const char *instance, program *out) {
    __attribute__((cleanup(mentions_clear))) mentions all = {0};
    TRY(read_references(ptx, &all));
    const mention *end = all.items + all.count;
    for (const mention *each = all.items; each < end; each++) {
        if (!instance)
            mentions_follow(&all, each->from);
        else if (each->kind == MENTION_IS_KERNEL && !token_is(each->from, instance))
            TRY(add_uses(&all, each->from, false, out));
    }
    if (instance)
        TRY(add_uses(&all, (token){instance, (int)strlen(instance)}, true, out));
    /* A function's address is an offset in a kernel, or in a table that each cubin makes anew. */
    for (const mention *each = all.items; each < end; each++)
        out->gives_functions |= mention_gives_function(&all, each);
    out->takes_functions = out->gives_functions || mentions_reach(&all, MENTION_CALLS_POINTER);
    return references_add_uses(&all, false, out);
}
