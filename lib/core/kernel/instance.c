/* A template instance on demand is a unit of its own: the module's source, compiled again and
 * linked to the variables of the earlier units. Each variable belongs to the first that has it. */
#include "module.h"
#include <base/error.h>
#include <base/text_list.h>
#include <compiler/elf_reader.h>
#include <compiler/symbol.h>

#include <elf.h>
#include <stdlib.h>
#include <string.h>

/* Where a unit defines a symbol of another. */
typedef struct definition {
    const unit *home; /* null if none does */
    elf_symbol symbol;
} definition;

typedef struct search {
    const char *symbol, *identity;
    const unit *within;
    definition *found;
} search;

static gsh_status match_symbol(void *context, const elf_symbol *symbol) {
    const search *self = context;
    OWNED char *identity = NULL;
    if (self->identity)
        TRY(symbol_identify(symbol->name, &identity));
    const bool same =
        identity ? strcmp(identity, self->identity) == 0 : strcmp(symbol->name, self->symbol) == 0;
    if (same && symbol->defined && symbol->type != STT_SECTION)
        *self->found = (definition){self->within, *symbol};
    return GSH_OK;
}

/* Looks in the units from `newest` back to the one before `end`, and gives the earliest. */
static gsh_status find_definition(const unit *newest, const unit *end, const char *symbol,
                                  definition *out) {
    *out = (definition){0};
    OWNED char *identity = NULL;
    TRY(symbol_identify(symbol, &identity));
    for (const unit *each = newest; each != end; each = each->earlier)
        TRY(elf_visit_symbols(each->program.binary, each->program.binary_bytes, match_symbol,
                              &(search){symbol, identity, each, out}));
    return GSH_OK;
}

/* A GPU's compiler shapes a function's static variable by the kernels that it sees. It drops one
 * that they only read or only write, and packs one that has two values into a byte. */
static gsh_status check_other_users(const unit *self, const elf_symbol *variable) {
    for (int64_t i = 0; i < self->program.entry_count; i++) {
        const program_entry *entry = &self->program.entries[i];
        if (entry->kind != ENTRY_OTHERS_USE || strcmp(entry->symbol, variable->name) != 0)
            continue;
        definition user, theirs = {0};
        TRY(find_definition(self->earlier, NULL, entry->name, &user));
        if (user.home)
            TRY(find_definition(user.home, user.home->earlier, variable->name, &theirs));
        if (theirs.symbol.size != variable->size || variable->size == 1)
            return symbol_refuse_sharing(variable->name);
    }
    return GSH_OK;
}

static gsh_status add_link(const unit *self, const char *symbol, link_list *out) {
    definition own, first;
    TRY(find_definition(self, self->earlier, symbol, &own));
    TRY(find_definition(self->earlier, NULL, symbol, &first));
    if (!own.home)
        return GSH_OK;
    TRY(check_other_users(self, &own.symbol));
    if (!first.home)
        return GSH_OK;
    if (own.symbol.type != STT_FUNC && own.symbol.size != first.symbol.size)
        return symbol_refuse_sharing(symbol);
    TRY(host_grow(&out->items, out->count, sizeof(symbol_link)));
    out->items[out->count++] = (symbol_link){symbol, first.home->native, first.symbol.name};
    return GSH_OK;
}

static gsh_status check_function_pointers(const unit *self) {
    const program *own = &self->program;
    for (const unit *each = self->earlier; each; each = each->earlier)
        if ((own->gives_functions && each->program.takes_functions) ||
            (own->takes_functions && each->program.gives_functions))
            return fail(GSH_NOT_SUPPORTED,
                        "it and the rest of the module could pass each other function pointers or "
                        "objects with virtual functions, which hold only for the code that they "
                        "were compiled with");
    return GSH_OK;
}

static gsh_status link_unit(device *owner, unit *self) {
    TRY(check_function_pointers(self));
    program *code = &self->program;
    link_list links = {0};
    gsh_status status = GSH_OK;
    for (int64_t i = 0; status == GSH_OK && i < code->entry_count; i++)
        if (code->entries[i].kind == ENTRY_USE)
            status = add_link(self, code->entries[i].symbol, &links);
    if (status == GSH_OK)
        status = CALL(owner, module_link, code->binary, code->binary_bytes, &links, &self->native);
    free(links.items);
    return status;
}

/* Which kernels use a function's static variable shows only if they are compiled together. */
static gsh_status list_instances(const module *self, const unit *added, text_list *out) {
    TRY(text_list_add(out, "%s", added->instance));
    if (self->root.device->backend->runs_host_code || !self->first->program.may_have_statics)
        return GSH_OK;
    for (int64_t i = 0; i < self->request->instances.count; i++)
        TRY(text_list_add(out, "%s", self->request->instances.items[i]));
    for (const unit *each = added->earlier; each->instance; each = each->earlier)
        TRY(text_list_add(out, "%s", each->instance));
    return GSH_OK;
}

static gsh_status make_unit(module *self, const char *name, unit *out) {
    TRY(host_copy_text(name, -1, &out->instance));
    OWNED_LIST text_list instances = {0};
    TRY(list_instances(self, out, &instances));
    compile_request request = *self->request;
    request.instances = (string_list){(const char *const *)instances.items, instances.count};
    request.on_demand = true;
    TRY(module_compile_unit(self, &request, out));
    /* An instance of other headers could disagree with its module, about a struct's layout say. */
    const char *now = out->program.headers.hex, *then = self->first->program.headers.hex;
    if (*now && *then && strcmp(now, then) != 0)
        return fail(
            GSH_COMPILE_ERROR,
            "a file that \"%s\" includes has changed since the module was compiled; compile "
            "the module again to have \"%.200s\"",
            request.file_name, name);
    const gsh_status status = link_unit(self->root.device, out);
    if (status == GSH_NOT_SUPPORTED)
        return fail(status,
                    "kernel \"%.200s\" cannot be compiled on demand: %s. Compile it with its "
                    "module, by instances=[\"%.200s\"]",
                    name, error_message(), name);
    TRY(status);
    return unit_list_kernels(self->root.device, out);
}

/* If another thread adds a unit meanwhile, that may own variables, so the work is done again. */
gsh_status module_instantiate(module *self, const char *name, const unit **out) {
    for (;;) {
        unit *newest = self->newest, *added = NULL;
        for (*out = newest; (*out)->instance; *out = (*out)->earlier)
            if (names_match((*out)->instance, name))
                return GSH_OK;
        TRY(host_allocate(sizeof *added, &added));
        added->earlier = newest;
        const gsh_status status = make_unit(self, name, added);
        if (status == GSH_OK && atomic_compare_exchange_strong(&self->newest, &newest, added)) {
            *out = added;
            return GSH_OK;
        }
        error_mute();
        unit_free(self->root.device, added);
        error_unmute();
        TRY(status);
    }
}
