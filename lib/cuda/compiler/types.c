/* Learns the types that a cubin does not tell. A second pass names a template over decltype(x) for
 * each such x, and the symbol of that instance spells the type. */
#include "compiler.h"

#include <base/host.h>
#include <compiler/elf_reader.h>
#include <compiler/symbol.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define PROBE "gsh_type_probe"

/* In st_other. */
enum { CUBIN_KERNEL = 0x10 };

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The compiler's own, the statics of functions, and the constants of NVIDIA's headers and ours. */
static bool is_foreign(const char *symbol, const char *name) {
    static const char *const symbols[] = {"$", ".", "__", "_ZZ", "_ZG", "_ZT"};
    static const char *const names[] = {
        "__",    "cuda::", "cub::", "thrust::", "nv::", "nvcuda::", "cooperative_groups::",
        "std::", "gsh::"};
    bool found = false;
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
        found |= starts_with(symbol, symbols[i]);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        found |= starts_with(name, names[i]);
    return found;
}

static gsh_status add_symbol(void *context, const elf_symbol *symbol) {
    if (symbol->type == STT_FUNC && (symbol->other & CUBIN_KERNEL) && symbol->defined &&
        !starts_with(symbol->name, "_Z"))
        return program_add_entry(context, ENTRY_KERNEL, symbol->name, symbol->name, "");
    /* Relocatable cubins give their variables a type of NVIDIA's own. */
    if ((symbol->type != STT_OBJECT && symbol->type != STT_LOPROC) ||
        !(starts_with(symbol->section, ".nv.global") ||
          strcmp(symbol->section, ".nv.constant3") == 0))
        return GSH_OK;
    OWNED char *name = NULL;
    OWNED char *parameters = NULL;
    TRY(symbol_split(symbol->name, &name, &parameters));
    return is_foreign(symbol->name, name)
               ? GSH_OK
               : program_add_entry(context, ENTRY_VARIABLE, name, symbol->name, "");
}

static gsh_status add_instance(program *out, const char *instance, const char *symbol) {
    OWNED char *name = NULL;
    OWNED char *parameters = NULL;
    TRY(symbol_split(symbol, &name, &parameters));
    return program_add_entry(out, ENTRY_KERNEL, instance, symbol, parameters ? parameters : "");
}

/* A template's symbol spells a parameter such as `typename traits<T>::type` unresolved. */
static bool needs_probe(const program_entry *entry) {
    return entry->kind == ENTRY_VARIABLE ||
           (entry->kind == ENTRY_KERNEL &&
            (!starts_with(entry->symbol, "_Z") || strstr(entry->type, "::")));
}

/* The symbol is that of PROBE<float [4]> or of PROBE<void (float*, int)>. */
static gsh_status set_type(program_entry *entry, const char *symbol) {
    OWNED char *name = NULL;
    OWNED char *parameters = NULL;
    TRY(symbol_split(symbol, &name, &parameters));
    const char *start = strchr(name, entry->kind == ENTRY_VARIABLE ? '<' : '(');
    const char *end = strrchr(name, entry->kind == ENTRY_VARIABLE ? '>' : ')');
    if (!start || !end || end < start)
        return GSH_OK;
    while (end[-1] == ' ')
        end--;
    char *type = NULL;
    TRY(host_copy_text(start + 1, end - start - 1, &type));
    free(entry->type);
    entry->type = type;
    return GSH_OK;
}

/* The log quotes each name expression that NVRTC refuses. */
static void drop_refused(const char *log, const text_list *expressions, int64_t count,
                         bool *wanted) {
    for (int64_t i = 0, next = 0; i < count; i++)
        if (wanted[i])
            wanted[i] = !strstr(log, expressions->items[next++]);
}

static gsh_status probe(const compilation *self, const char *source, bool *wanted, program *out) {
    OWNED_LIST text_list expressions = {0};
    for (int64_t i = 0; i < out->entry_count; i++)
        if (wanted[i])
            TRY(text_list_add(&expressions, "&" PROBE "<decltype(%s)>", out->entries[i].name));
    if (expressions.count == 0)
        return GSH_OK;
    OWNED_LIST text_list symbols = {0};
    OWNED char *log = NULL;
    const string_list list = {(const char *const *)expressions.items, expressions.count};
    const gsh_status status = compilation_run(self, source, list, &symbols, &log, NULL);
    if (status != GSH_OK && log)
        drop_refused(log, &expressions, out->entry_count, wanted);
    TRY(status);
    for (int64_t i = 0, next = 0; i < out->entry_count; i++)
        if (wanted[i])
            TRY(set_type(&out->entries[i], symbols.items[next++]));
    return GSH_OK;
}

static gsh_status add_types(compilation *self, program *out) {
    OWNED bool *wanted = NULL;
    TRY(host_allocate(out->entry_count, &wanted));
    for (int64_t i = 0; i < out->entry_count; i++)
        wanted[i] = needs_probe(&out->entries[i]);
    OWNED_LIST text_list source = {0};
    /* C++11 has no variable templates. */
    TRY(text_list_add(&source,
                      "%s\n\n#if __cplusplus < 201402L\n"
                      "template <typename> __global__ void " PROBE "() {}\n#else\n"
                      "template <typename> __device__ char " PROBE ";\n#endif\n",
                      self->request->source));
    if (self->version >= 13000)
        TRY(text_list_add(&self->input.options, "--fdevice-syntax-only"));
    /* Some cannot be named, such as an extern "C" kernel in a namespace. The others still can. */
    error_mute();
    gsh_status status = probe(self, source.items[0], wanted, out);
    if (status == GSH_COMPILE_ERROR)
        status = probe(self, source.items[0], wanted, out);
    error_unmute();
    return status == GSH_OUT_OF_MEMORY ? error_raise(status) : GSH_OK;
}

gsh_status compilation_add_entries(compilation *self, const text_list *instances, program *out) {
    for (int64_t i = 0; i < instances->count; i++)
        TRY(add_instance(out, self->request->instances.items[i], instances->items[i]));
    TRY(elf_visit_symbols(out->binary, out->binary_bytes, add_symbol, out));
    return add_types(self, out);
}
