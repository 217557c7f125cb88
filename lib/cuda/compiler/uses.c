/* Reads from a program's PTX what its kernels use. A cubin does not tell one kernel's from
 * another's. */
#include "compiler.h"

#include <base/host.h>
#include <compiler/mentions.h>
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

static gsh_status read_references(const char *at, references *out) {
    token from = {0};
    int depth = 0;
    for (token next; (next = next_token(&at)).length;) {
        depth += token_is_among(next, "{ (") - token_is_among(next, "} )");
        if (depth == 0 && token_is_among(next, ".entry .func .global .const")) {
            from = next_name(&at);
            const reference_kind kind = token_is(next, ".entry")  ? REFERENCE_IS_KERNEL
                                        : token_is(next, ".func") ? REFERENCE_IS_FUNCTION
                                                                  : REFERENCE_IS_VARIABLE;
            TRY(references_add(out, from, kind, (token){0}));
        } else if (depth == 0 && token_is(next, ".section")) {
            from = (token){0};
        } else if (depth > 0 && token_is_among(next, "call call.uni")) {
            const token to = next_name(&at);
            TRY(references_add(out, from, is_name(to) ? REFERENCE_CALL : REFERENCE_CALLS_POINTER,
                               to));
        } else if (is_name(next) && !memchr(next.chars, '.', (size_t)next.length)) {
            TRY(references_add(out, from, REFERENCE_ADDRESS, next));
        }
    }
    references_sort(out);
    return GSH_OK;
}

/* The compiler numbers its literals afresh each time, and a table of virtual functions holds only
 * for its own code. */
static bool is_compilers(const char *symbol) {
    return *symbol == '$' || strncmp(symbol, "_ZT", 3) == 0 ||
           strncmp(symbol, "__unnamed", 9) == 0 || strncmp(symbol, "__const", 7) == 0 ||
           (strncmp(symbol, "__T", 3) == 0 && isdigit((unsigned char)symbol[3]));
}

static gsh_status add_uses(references *all, token kernel, bool is_own, program *out) {
    references_forget(all);
    references_follow(all, kernel);
    OWNED char *user = NULL;
    TRY(host_copy_text(kernel.chars, kernel.length, &user));
    for (const reference *each = all->items; each < all->items + all->count; each++) {
        if (!each->reached || each->kind != REFERENCE_IS_VARIABLE)
            continue;
        OWNED char *symbol = NULL;
        TRY(host_copy_text(each->from.chars, each->from.length, &symbol));
        if (is_own ? !is_compilers(symbol) : strncmp(symbol, "_ZZ", 3) == 0)
            TRY(program_add_entry(out, is_own ? ENTRY_USE : ENTRY_OTHERS_USE, user, symbol, ""));
    }
    return GSH_OK;
}

gsh_status compilation_add_uses(const char *ptx, const char *instance, program *out) {
    __attribute__((cleanup(references_clear))) references all = {0};
    TRY(read_references(ptx, &all));
    const reference *end = all.items + all.count;
    for (const reference *each = all.items; each < end; each++) {
        if (!instance)
            references_follow(&all, each->from);
        else if (each->kind == REFERENCE_IS_KERNEL && !token_is(each->from, instance))
            TRY(add_uses(&all, each->from, false, out));
    }
    if (instance)
        TRY(add_uses(&all, (token){instance, (int)strlen(instance)}, true, out));
    /* A function's address is an offset in a kernel, or in a table that each cubin makes anew. */
    for (const reference *each = all.items; each < end; each++)
        out->gives_functions |= reference_gives_function(&all, each);
    out->takes_functions = out->gives_functions || references_reach(&all, REFERENCE_CALLS_POINTER);
    return GSH_OK;
}
