#include "reference.h"

#include <base/error.h>
#include <compiler/references.h>
#include <compiler/symbol.h>

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

static void destroy(void *context) {
    reference_table *self = context;
    for (int64_t i = 0; i < self->count; i++) {
        object_drop(self->items[i].bound.claim.object);
        free(self->items[i].name);
    }
    if (self->last_write)
        CALL(self->device, event_destroy, self->last_write);
    usage_clear(&self->usage);
    free(self->items);
    free(self);
}

bool is_reference_table(const void *object) {
    return ((const struct object *)object)->destroy == destroy;
}

const char *reference_noun(const reference *self) {
    return self->declared.tag == GSH_REFERENCE_TEXTURE ? "texture" : "surface";
}

/* Gives null if the module has no such variable of that size. */
static gsh_status find_variable(device *owner, native_module native, const char *symbol,
                                int64_t size, void **address) {
    int64_t nbytes = 0;
    error_mute();
    const gsh_status status =
        CALL(owner, variable_find, native, symbol, address, &nbytes, &(bool){false});
    error_unmute();
    if (status != GSH_OK || nbytes != size)
        *address = NULL;
    return status == GSH_NOT_FOUND ? GSH_OK : error_raise(status);
}

static gsh_status name_symbol(const char *symbol, char **name) {
    OWNED char *parameters = NULL;
    return symbol_split(symbol, name, &parameters);
}

/* Only its tag tells a reference from another variable of its size. */
static gsh_status add_if_reference(reference_table *self, native_module native,
                                   const char *symbol) {
    gsh_reference_state state;
    void *address = NULL;
    TRY(find_variable(self->device, native, symbol, sizeof state, &address));
    if (!address)
        return GSH_OK;
    TRY(CALL(self->device, copy_host, NULL, TO_HOST, &state, address, sizeof state));
    if (state.tag != GSH_REFERENCE_TEXTURE && state.tag != GSH_REFERENCE_SURFACE)
        return GSH_OK;
    TRY(host_grow(&self->items, self->count, sizeof(reference)));
    reference *added = &self->items[self->count++];
    *added = (reference){.address = address, .declared = state};
    TRY(name_symbol(symbol, &added->name));
    if (self->knows_uses)
        return GSH_OK;
    state.report = (int *)(added->address + offsetof(gsh_reference_state, missed));
    TRY(CALL(self->device, copy_host, NULL, TO_DEVICE, address, &state, sizeof state));
    return CALL(self->device, stream_synchronize, NULL);
}

static gsh_status list_loaded(device *owner, program *code, native_module native) {
    bool has_marker = false;
    TRY(references_list(code, &has_marker));
    void *marker = NULL;
    if (!has_marker && !owner->backend->runs_host_code)
        TRY(find_variable(owner, native, references_marker, 1, &marker));
    if (marker)
        return fail(GSH_NOT_SUPPORTED,
                    "the fatbin is compressed, so its texture and surface references cannot be "
                    "found; build it with -Xfatbin -compress=false");
    return GSH_OK;
}

gsh_status reference_table_create(device *owner, program *code, native_module native,
                                  bool was_compiled, reference_table **out) {
    if (!was_compiled)
        TRY(list_loaded(owner, code, native));
    HELD reference_table *self = NULL;
    for (int64_t i = 0; i < code->entry_count; i++) {
        if (code->entries[i].kind != ENTRY_REFERENCE)
            continue;
        if (!self) {
            TRY(host_allocate(sizeof *self, &self));
            object_init(&self->base, destroy);
            self->device = owner;
            self->knows_uses = was_compiled;
            usage_init(&self->usage, &owner->default_stream);
        }
        TRY(add_if_reference(self, native, code->entries[i].symbol));
    }
    *out = self && self->count > 0 ? object_hold(self) : NULL;
    return GSH_OK;
}

reference *reference_find(const reference_table *self, const char *name) {
    for (int64_t i = 0; self && i < self->count; i++)
        if (strcmp(self->items[i].name, name + strspn(name, ":")) == 0)
            return &self->items[i];
    return NULL;
}

static gsh_status list_add(reference_list *self, reference *item) {
    for (int64_t i = 0; i < self->count; i++)
        if (self->items[i] == item)
            return GSH_OK;
    TRY(host_grow(&self->items, self->count, sizeof(reference *)));
    self->items[self->count++] = item;
    return GSH_OK;
}

/* By name, since an instance's symbol for a static reference may differ from its module's. */
gsh_status reference_list_make(const reference_table *table, const program *code,
                               const char *kernel_symbol, reference_list *out) {
    for (int64_t i = 0; table && !table->knows_uses && i < table->count; i++)
        TRY(list_add(out, &table->items[i]));
    for (int64_t i = 0; table && i < code->entry_count; i++) {
        const program_entry *entry = &code->entries[i];
        if (entry->kind != ENTRY_REFERENCE_USE || strcmp(entry->name, kernel_symbol) != 0)
            continue;
        OWNED char *name = NULL;
        TRY(name_symbol(entry->symbol, &name));
        reference *used = reference_find(table, name);
        if (used)
            TRY(list_add(out, used));
        if (!entry->type[0])
            out->certain = out->count;
    }
    return GSH_OK;
}
