/* A module's variables, as buffers. */
#include "module.h"
#include <base/descriptor.h>
#include <base/error.h>
#include <core/memory/span.h>

#include <string.h>

/* "ns::table" is the symbol _ZN2ns5tableE. */
static void mangle(const char *name, writer *out) {
    if (!strstr(name, "::")) {
        writer_add(out, "%s", name);
        return;
    }
    writer_add(out, "_ZN");
    for (const char *at = name + strspn(name, ":"); *at; at += strspn(at, ":")) {
        const int length = (int)strcspn(at, ":");
        writer_add(out, "%d%.*s", length, length, at);
        at += length;
    }
    writer_add(out, "E");
}

static gsh_status refuse(const module *self, const char *name) {
    writer known = {0};
    const program *code = &self->first->program;
    for (int64_t i = 0; i < code->entry_count; i++)
        if (code->entries[i].kind == ENTRY_VARIABLE)
            writer_add(&known, "%s%s", known.length ? ", " : "; it has ", code->entries[i].name);
    OWNED char *text = known.chars;
    return fail(GSH_NOT_FOUND, "the module has no variable \"%.200s\"%s", name, text ? text : "");
}

/* The variable's own type and shape if they are numbers that fill it, and otherwise its bytes. */
static span describe(const program_entry *entry, void *pointer, int64_t nbytes) {
    c_type type = {0};
    error_mute();
    bool typed = entry && type_parse(entry->type, (int64_t)strlen(entry->type), &type) == GSH_OK &&
                 type.kind == TYPE_NUMBER && type.ndim < GSH_MAX_NDIM;
    if (typed && type.components > 1)
        type.shape[type.ndim++] = type.components;
    int64_t measured = 0;
    typed =
        typed && !shape_measure("", type.ndim, type.shape, dtype_of(type.dtype)->size, &measured);
    error_unmute();
    return typed && measured == nbytes ? span_dense(pointer, type.dtype, type.ndim, type.shape)
                                       : span_dense(pointer, GSH_UINT8, 1, &nbytes);
}

gsh_status gsh_module_get_variable(gsh_module module, const char *name, gsh_view *out) {
    TRY(view_clear_output(out));
    REQUIRE(name);
    HELD struct module *self = NULL;
    TRY(module_resolve(module, &self));
    const reference *taken = reference_find(self->references, name);
    if (taken)
        return fail(GSH_TYPE_MISMATCH, "\"%s\" is a %s reference, not a variable; bind a %s to it",
                    taken->name, reference_noun(taken), reference_noun(taken));
    /* An instance of a variable template belongs to the first unit that has it. */
    const unit *home = self->first;
    for (const unit *each = self->newest; each; each = each->earlier)
        if (unit_find_entry(each, ENTRY_VARIABLE, name))
            home = each;
    const program_entry *entry = unit_find_entry(home, ENTRY_VARIABLE, name);
    writer mangled = {0};
    mangle(name, &mangled);
    OWNED char *symbol = mangled.chars;
    if (mangled.failed)
        return fail_host_memory(mangled.length);

    device *owner = self->root.device;
    void *pointer = NULL;
    int64_t nbytes = 0;
    bool writable = false;
    const gsh_status status = CALL(owner, variable_find, home->native,
                                   entry ? entry->symbol : symbol, &pointer, &nbytes, &writable);
    if (status != GSH_OK)
        return status == GSH_NOT_FOUND ? refuse(self, name) : status;
    usage_expect_changes(&self->root.usage);
    const span data = describe(entry, pointer, nbytes);
    gsh_view view = span_view(&data, !writable);
    const int32_t flags = (writable ? 0 : GSH_BUFFER_READ_ONLY) |
                          (owner->backend->is_host ? GSH_BUFFER_HOST_VISIBLE : 0);
    TRY(buffer_share(&self->root, pointer, nbytes, flags, &view.buffer));
    return WRITE_DESCRIPTOR(gsh_view, out, &view);
}
