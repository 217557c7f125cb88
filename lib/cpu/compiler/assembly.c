#include "assembly.h"

#include <cpu/layout.h>

#include <base/error.h>
#include <base/host.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_in_name(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '.' || c < 0 || c > '~';
}

token assembly_next_name(const char **at) {
    while (!is_in_name(**at) && !strchr("\n#", **at))
        ++*at;
    const char *start = *at;
    while (is_in_name(**at))
        ++*at;
    return (token){start, (int)(*at - start)};
}

static const char *next_line(const char *at) {
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

static bool begins(token text, const char *start) {
    return strncmp(text.chars, start, strlen(start)) == 0;
}

static storage storage_of(token section) {
    if (begins(section, ".tbss") || begins(section, ".tdata"))
        return STORAGE_THREAD;
    const bool is_data = begins(section, ".data") && !begins(section, ".data.rel.ro");
    return is_data || begins(section, ".bss") ? STORAGE_WRITABLE : STORAGE_FIXED;
}

static int by_name(const void *left, const void *right) {
    const token a = ((const label *)left)->name, b = ((const label *)right)->name;
    return a.length != b.length ? a.length - b.length : memcmp(a.chars, b.chars, (size_t)a.length);
}

label *labels_find(const labels *self, token name) {
    return self->count ? bsearch(&(label){.name = name}, self->items, (size_t)self->count,
                                 sizeof(label), by_name)
                       : NULL;
}

static gsh_status add_label(labels *out, token name, storage where) {
    if (isdigit((unsigned char)*name.chars))
        return GSH_OK;
    TRY(host_grow(&out->items, out->count, sizeof(label)));
    out->items[out->count++] = (label){.name = name, .storage = where};
    return GSH_OK;
}

gsh_status labels_read(const char *assembly, labels *out) {
    storage current = STORAGE_FIXED;
    for (const char *at = assembly; *at; at = next_line(at)) {
        const token first = assembly_next_name(&at);
        if (first.length && *at == ':')
            TRY(add_label(out, first, current));
        else if (token_is_among(first, ".text .data .bss"))
            current = storage_of(first);
        else if (token_is(first, ".section"))
            current = storage_of(assembly_next_name(&at));
        else if (token_is_among(first, ".comm .set"))
            TRY(add_label(out, assembly_next_name(&at),
                          token_is(first, ".comm") ? STORAGE_WRITABLE : STORAGE_FIXED));
    }
    if (out->count > 1)
        qsort(out->items, (size_t)out->count, sizeof(label), by_name);
    for (const char *at = assembly; *at; at = next_line(at)) {
        const bool has_size = token_is_among(assembly_next_name(&at), ".size .comm");
        label *sized = has_size ? labels_find(out, assembly_next_name(&at)) : NULL;
        if (sized)
            sized->nbytes = strtoll(assembly_next_name(&at).chars, NULL, 10);
    }
    return GSH_OK;
}

void labels_clear(labels *self) {
    free(self->items);
}

/* The compiler's own have a dot, and kernel.cuh's never change. */
static bool is_users_variable(const label *each) {
    const size_t length = (size_t)each->name.length;
    return each->storage == STORAGE_WRITABLE && !memchr(each->name.chars, '.', length) &&
           !memmem(each->name.chars, length, "gsh_", 4) && !begins(each->name, "_ZN3gsh3cpu");
}

static void add_twin_line(const labels *own, const char *line, writer *out) {
    const char *at = line, *end = next_line(line);
    const token first = assembly_next_name(&at);
    if (token_is_among(first, ".file .ident .addrsig .addrsig_sym"))
        return;
    const bool defines =
        *at == ':' ||
        token_is_among(first, ".type .size .globl .weak .local .hidden .comm .section .set");
    if (*at == ':')
        at = line;
    for (token name; !token_is_among(first, ".string .ascii .asciz .base64") &&
                     (name = assembly_next_name(&at)).length;) {
        const label *found = labels_find(own, name);
        const bool is_renamed =
            found ? !strchr("@%", name.chars[-1]) && (defines || !is_users_variable(found))
                  : token_is(first, ".section") && token_is(name, "gsh_variables");
        if (is_renamed) {
            writer_add(out, "%.*s" TWIN_SUFFIX, (int)(at - line), line);
            line = at;
        }
    }
    writer_add(out, "%.*s", (int)(end - line), line);
}

gsh_status assembly_add_twin(const char *plain, const char *twin, writer *out) {
    __attribute__((cleanup(labels_clear))) labels first = {0};
    __attribute__((cleanup(labels_clear))) labels own = {0};
    TRY(labels_read(plain, &first));
    TRY(labels_read(twin, &own));
    for (const label *each = own.items; each < own.items + own.count; each++) {
        const label *same = labels_find(&first, each->name);
        if (is_users_variable(each) &&
            (!same || same->storage != each->storage || same->nbytes != each->nbytes))
            return GSH_OK;
    }
    writer_add(out, ".text\n");
    for (const char *line = twin; *line; line = next_line(line))
        add_twin_line(&own, line, out);
    return out->failed ? fail_host_memory(out->length) : GSH_OK;
}

/* GCC may align an array in shared memory to its elements alone, where a GPU's is fit for vectors.
 */
static void add_margin(writer *out) {
    writer_add(out, ".balign 16\n.zero %d\n", VARIABLE_MARGIN);
}

static void add_spaced_common(token name, const char *at, writer *out) {
    const token size = assembly_next_name(&at), alignment = assembly_next_name(&at);
    writer_add(out, ".pushsection .bss\n.balign %.*s\n", alignment.length, alignment.chars);
    add_margin(out);
    writer_add(out, ".type %.*s, %%object\n", name.length, name.chars);
    writer_add(out, ".size %.*s, %.*s\n", name.length, name.chars, size.length, size.chars);
    writer_add(out, "%.*s:\n.zero %.*s\n", name.length, name.chars, size.length, size.chars);
    add_margin(out);
    writer_add(out, ".popsection\n");
}

void assembly_space_out(const char *assembly, writer *out) {
    static const char data[] =
        ".zero .byte .value .short .hword .long .word .quad .xword .string .ascii .base64";
    token object = {"", 0};
    bool in_variable = false;
    for (const char *line = assembly; *line; line = next_line(line)) {
        const char *at = line;
        const token first = assembly_next_name(&at);
        const bool is_label = *at == ':';
        const token name = assembly_next_name(&at);
        if (in_variable && !token_is_among(first, data)) {
            add_margin(out);
            in_variable = false;
        }
        if (token_is(first, ".comm") && layout_names_variable(name)) {
            add_spaced_common(name, at, out);
            continue;
        }
        if (token_is(first, ".type") && !token_is(assembly_next_name(&at), "function"))
            object = name;
        if (is_label && !by_name(&(label){.name = first}, &(label){.name = object}) &&
            layout_names_variable(first)) {
            add_margin(out);
            in_variable = true;
        }
        writer_add(out, "%.*s", (int)(next_line(line) - line), line);
    }
}
