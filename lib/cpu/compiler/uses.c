#include "uses.h"

#include "assembly.h"

#include <base/error.h>
#include <base/host.h>
#include <base/text_list.h>
#include <compiler/mentions.h>
#include <compiler/references.h>
#include <ctype.h>
#include <string.h>

typedef struct reader {
    mentions *out;
    token from;       /* whose code or data the lines are */
    token function;   /* the latest that was declared */
    bool in_function; /* labels are then its own */
} reader;

static bool has(token text, const char *part) {
    return memmem(text.chars, (size_t)text.length, part, strlen(part)) != NULL;
}

static gsh_status add_operands(reader *self, const char *at, mention_kind kind) {
    for (token to; (to = assembly_next_name(&at)).length;) {
        /* Clang's alias for a name is .Lname$local. */
        if (to.length > 2 && strncmp(at, "$local", strlen("$local")) == 0)
            to = (token){to.chars + 2, to.length - 2}, at += strlen("$local");
        if (to.chars[-1] != '%' && !isdigit((unsigned char)*to.chars))
            TRY(mentions_add(self->out, self->from, kind, to));
    }
    return GSH_OK;
}

/* It is spelled `name@modifier` or `:modifier:name`. */
static gsh_status add_thread_variable(reader *self, token operands) {
    const char *at = operands.chars;
    for (token name; (name = assembly_next_name(&at)).length;)
        if (*at == '@' || (name.chars[-1] == ':' && *at != ':' && !has(operands, "@")))
            return mentions_add(self->out, self->from, MENTION_THREAD_VARIABLE, name);
    return GSH_OK;
}

/* As x86-64 and AArch64 spell them. */
static gsh_status read_instruction(reader *self, token operation, token operands) {
    const bool jumps =
        strchr("jb", *operation.chars) || has(operation, "call") || token_is(operation, "notrack");
    if (has(operands, "@tls") || has(operands, "@TLS") || has(operands, "@dtpoff") ||
        has(operands, "@DTPOFF") || has(operands, ":tls")) {
        TRY(add_thread_variable(self, operands));
        return mentions_add(self->out, self->from, MENTION_USES_THREAD, (token){0});
    }
    if ((jumps && has(operands, "*") && !has(operands, "@GOTPCREL")) ||
        token_is_among(operation, "br blr"))
        return mentions_add(self->out, self->from, MENTION_CALLS_POINTER, (token){0});
    return add_operands(self, operands.chars, jumps ? MENTION_CALL : MENTION_ADDRESS);
}

static gsh_status read_directive(reader *self, token directive, token operands) {
    if (token_is_among(directive, ".quad .xword"))
        return add_operands(self, operands.chars, MENTION_ADDRESS);
    const token name = assembly_next_name(&(const char *){operands.chars});
    const char *rest = name.chars + name.length;
    const token value = assembly_next_name(&rest);
    if (token_is(directive, ".size"))
        self->in_function = false;
    if (token_is_among(directive, ".section .text .data") && !self->in_function)
        self->from = (token){0};
    if (token_is(directive, ".set")) {
        TRY(mentions_add(self->out, name, MENTION_CALL, value));
        return mentions_add(self->out, name, MENTION_IS_FUNCTION, (token){0});
    }
    if (!token_is_among(directive, ".type .comm"))
        return GSH_OK;
    const bool is_function = token_is(value, "function");
    if (is_function)
        self->function = name;
    return mentions_add(self->out, name, is_function ? MENTION_IS_FUNCTION : MENTION_IS_VARIABLE,
                        (token){0});
}

gsh_status uses_read(const char *assembly, mentions *out) {
    const char *at = assembly;
    for (reader self = {.out = out, .function = {"", 0}}; *at; at += *at == '\n') {
        const token first = assembly_next_name(&at), rest = {at, (int)strcspn(at, "#\n")};
        if (*at == ':' && !self.in_function) {
            self.from = first;
            self.in_function = first.length == self.function.length &&
                               memcmp(first.chars, self.function.chars, (size_t)first.length) == 0;
        } else if (first.length && *at != ':') {
            TRY((*first.chars == '.' ? read_directive : read_instruction)(&self, first, rest));
        }
        at += strcspn(at, "\n");
    }
    mentions_sort(out);
    return GSH_OK;
}

bool uses_is_ours(token symbol) {
    return has(symbol, "3gsh3cpu") || has(symbol, "gsh_found_") || has(symbol, "gsh_kernel_") ||
           has(symbol, "gsh_entry_");
}

/* The compiler's own copies and literals have a dot, and each unit keeps its own tables of virtual
 * functions. */
static bool is_compilers(token symbol) {
    return has(symbol, ".") || strncmp(symbol.chars, "_ZT", 3) == 0;
}

static gsh_status list_name(token name, text_list *list) {
    OWNED char *text = NULL;
    TRY(host_copy_text(name.chars, name.length, &text));
    return text_list_has(list, text) ? GSH_OK : text_list_add(list, "%s", text);
}

gsh_status uses_add(const char *assembly, const char *instance, program *out) {
    __attribute__((cleanup(mentions_clear))) mentions all = {0};
    TRY(uses_read(assembly, &all));
    const mention *end = all.items + all.count;
    if (instance)
        mentions_follow(&all, (token){instance, (int)strlen(instance)});
    for (const mention *each = all.items; !instance && each < end; each++)
        if (!uses_is_ours(each->from) && !is_compilers(each->from))
            mentions_follow(&all, each->from);
    OWNED_LIST text_list functions = {0};
    OWNED_LIST text_list used = {0};
    for (const mention *each = all.items; each < end; each++) {
        if (mention_gives_function(&all, each))
            TRY(list_name(each->to, &functions));
        else if (each->reached && each->kind == MENTION_IS_VARIABLE && !is_compilers(each->from))
            TRY(list_name(each->from, &used));
    }
    const bool calls_pointer = mentions_reach(&all, MENTION_CALLS_POINTER);
    TRY(references_add_uses(&all, true, out));
    /* Any unit can call a function that has no need of threadIdx, shared memory or the like. The
     * instance takes the first one's address for it, so that pointers to it compare equal. */
    for (int64_t i = 0; i < functions.count; i++) {
        const token name = {functions.items[i], (int)strlen(functions.items[i])};
        mentions_forget(&all);
        mentions_follow(&all, name);
        if (mentions_reach(&all, MENTION_USES_THREAD))
            out->gives_functions = true;
        else if (!is_compilers(name))
            TRY(list_name(name, &used));
    }
    out->takes_functions = out->gives_functions || calls_pointer;
    for (int64_t i = 0; instance && i < used.count; i++)
        TRY(program_add_entry(out, ENTRY_USE, instance, used.items[i], ""));
    return GSH_OK;
}
