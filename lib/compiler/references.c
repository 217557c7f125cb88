#include "references.h"

#include "binary.h"
#include "elf_reader.h"
#include <base/error.h>
#include <base/host.h>
#include <base/text_list.h>

#include <ctype.h>
#include <elf.h>
#include <gpushim/kernel/reference_state.h>
#include <stdio.h>
#include <string.h>

#define SPELL(name) #name
#define SPELL_EXPANDED(name) SPELL(name)
const char references_marker[] = SPELL_EXPANDED(GSH_REFERENCE_MARKER);

#define PYCUDA_HEADER(name)                                                                        \
    { name, "#include <gpushim/kernel/pycuda/" name ">\n" }
static const struct {
    const char *name, *text;
} supplied[] = {PYCUDA_HEADER("pycuda-complex.hpp"), PYCUDA_HEADER("pycuda-helpers.hpp")};
enum { SUPPLIED_COUNT = sizeof supplied / sizeof *supplied };

bool references_are_missed(const char *log) {
    /* As NVRTC, GCC and Clang say it. */
    static const char *const complaints[] = {
        ": %s is not a template", "identifier \"%s\" is undef", "'%s' does not name a type",
        "'%s' was not declared",  "'%s' has not been declared", "'%s' is not a template",
        "no template named '%s'", "undeclared identifier '%s'"};
    static const char *const names[] = {"texture", "surface"};
    for (size_t i = 0; log && i < sizeof complaints / sizeof *complaints; i++)
        for (size_t j = 0; j < sizeof names / sizeof *names; j++) {
            const char *gap = strchr(complaints[i], '%');
            char text[64];
            snprintf(text, sizeof text, "%.*s%s%s", (int)(gap - complaints[i]), complaints[i],
                     names[j], gap + strlen("%s"));
            if (strstr(log, text))
                return true;
        }
    for (int i = 0; log && i < SUPPLIED_COUNT; i++)
        if (strstr(log, supplied[i].name))
            return true;
    return false;
}

/* PyCUDA's own copies are replaced, since they have no fp_tex functions from CUDA 12 on. */
gsh_status references_supply(const compile_request *request, compile_request *out, void **lists) {
    const int64_t most = request->header_names.count + SUPPLIED_COUNT;
    TRY(host_allocate(2 * most * (int64_t)sizeof(char *), lists));
    const char **names = *lists, **texts = names + most;
    int64_t count = 0;
    for (; count < SUPPLIED_COUNT; count++) {
        names[count] = supplied[count].name;
        texts[count] = supplied[count].text;
    }
    for (int64_t i = 0; i < request->header_names.count; i++) {
        names[count] = request->header_names.items[i];
        texts[count] = request->header_texts.items[i];
        bool is_replaced = false;
        for (int j = 0; j < SUPPLIED_COUNT; j++)
            is_replaced |= strcmp(names[count], supplied[j].name) == 0;
        count += !is_replaced;
    }
    *out = *request;
    out->header_names = (string_list){names, count};
    out->header_texts = (string_list){texts, count};
    out->with_references = true;
    return GSH_OK;
}

void references_include(const compile_request *request, writer *out) {
    if (request->with_references)
        writer_add(out, "#include <gpushim/references.cuh>\n");
}

static bool is_listed(const program *self, token symbol) {
    for (int64_t i = 0; i < self->entry_count; i++)
        if (self->entries[i].kind == ENTRY_REFERENCE && token_is(symbol, self->entries[i].symbol))
            return true;
    return false;
}

static gsh_status add_once(program *self, token symbol) {
    OWNED char *text = NULL;
    TRY(host_copy_text(symbol.chars, symbol.length, &text));
    return is_listed(self, symbol) ? GSH_OK
                                   : program_add_entry(self, ENTRY_REFERENCE, "", text, "");
}

static gsh_status add_symbol(void *context, const elf_symbol *symbol) {
    if (!symbol->defined || symbol->type == STT_FUNC || symbol->size != sizeof(gsh_reference_state))
        return GSH_OK;
    return add_once(context, (token){symbol->name, (int)strlen(symbol->name)});
}

/* PTX declares a struct as its bytes: ".b8 name[56]". */
static gsh_status add_declared(program *self, const char *ptx, int64_t nbytes) {
    char extent[16];
    const size_t length =
        (size_t)snprintf(extent, sizeof extent, "[%zu]", sizeof(gsh_reference_state));
    for (const char *at = ptx, *end = ptx + nbytes;
         (at = memmem(at, (size_t)(end - at), extent, length)); at += length) {
        const char *name = at;
        while (name > ptx && !isspace((unsigned char)name[-1]))
            name--;
        TRY(add_once(self, (token){name, (int)(at - name)}));
    }
    return GSH_OK;
}

typedef struct listing {
    program *out;
    bool *has_marker;
} listing;

static gsh_status list_part(void *context, const char *code, int64_t nbytes, bool is_elf) {
    const listing *self = context;
    if (!memmem(code, (size_t)nbytes, references_marker, strlen(references_marker)))
        return GSH_OK;
    *self->has_marker = true;
    return is_elf ? elf_visit_symbols(code, nbytes, add_symbol, self->out)
                  : add_declared(self->out, code, nbytes);
}

gsh_status references_list(program *self, bool *has_marker) {
    *has_marker = false;
    return binary_visit_parts(self->binary, self->binary_bytes, list_part,
                              &(listing){self, has_marker});
}

static gsh_status add_reached(const mentions *all, token user, const char *type, program *out) {
    for (const mention *each = all->items; each < all->items + all->count; each++) {
        if (!each->reached || each->kind != MENTION_IS_VARIABLE || !is_listed(out, each->from))
            continue;
        OWNED char *name = NULL;
        OWNED char *symbol = NULL;
        TRY(host_copy_text(user.chars, user.length, &name));
        TRY(host_copy_text(each->from.chars, each->from.length, &symbol));
        TRY(program_add_entry(out, ENTRY_REFERENCE_USE, name, symbol, type));
    }
    return GSH_OK;
}

/* A call through a pointer may be of any function whose address is taken. On the CPU each fetch is
 * such a call too, so there it proves nothing, and the fetch itself checks. */
static gsh_status add_uses(mentions *all, token user, const text_list *pointed_to, bool for_host,
                           program *out) {
    mentions_forget(all);
    mentions_follow(all, user);
    TRY(add_reached(all, user, "", out));
    if (pointed_to->count == 0 || !mentions_reach(all, MENTION_CALLS_POINTER))
        return GSH_OK;
    for (int64_t i = 0; i < pointed_to->count; i++)
        mentions_follow(all, (token){pointed_to->items[i], (int)strlen(pointed_to->items[i])});
    return add_reached(all, user, for_host ? "perhaps" : "", out);
}

gsh_status references_add_uses(mentions *all, bool for_host, program *out) {
    bool has_marker = false;
    TRY(references_list(out, &has_marker));
    if (!has_marker)
        return GSH_OK;
    OWNED_LIST text_list pointed_to = {0};
    const mention *end = all->items + all->count;
    for (const mention *each = all->items; each < end; each++)
        if (mention_gives_function(all, each))
            TRY(text_list_add(&pointed_to, "%.*s", each->to.length, each->to.chars));
    for (const mention *each = all->items; each < end; each++)
        if (each->kind == (for_host ? MENTION_IS_FUNCTION : MENTION_IS_KERNEL))
            TRY(add_uses(all, each->from, &pointed_to, for_host, out));
    return GSH_OK;
}
