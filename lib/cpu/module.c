/* A module's kernels and variables. Its own tables give their addresses, and the binary's symbols
 * give those addresses the names that they have on a GPU. */
#include "cpu.h"
#include "layout.h"
#include "loader.h"
#include "watch/hooks.h"

#include <base/error.h>
#include <base/host.h>
#include <compiler/elf_reader.h>
#include <compiler/symbol.h>
#include <elf.h>
#include <gpushim/cpu/abi.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPELL(name) #name
#define SPELL_EXPANDED(name) SPELL(name)

enum { BEST_BLOCK_THREADS = 256 };

typedef struct definition {
    char *symbol;
    uint64_t value, size;
    bool is_function, writable, global;
} definition;

typedef struct module_kernel {
    cpu_kernel kernel;
    const char *symbol;
    char *types;
} module_kernel;

struct native_module_s {
    loaded_binary binary;
    module_layout layout;
    bool has_twin;
    uint64_t tables_value;
    const gsh_cpu_module *tables;
    definition *definitions;
    module_kernel *kernels;
    int64_t definition_count, kernel_count;
};

static gsh_status check_version(native_module self, const elf_symbol *symbol) {
    static const char own[] = SPELL_EXPANDED(GSH_CPU_MODULE);
    const size_t stem = strcspn(own, "0123456789");
    int64_t version = 0, newest = 0;
    if (strncmp(symbol->name, own, stem) != 0 || !text_parse_count(symbol->name + stem, &version))
        return GSH_OK;
    text_parse_count(own + stem, &newest);
    if (version > newest)
        return fail(GSH_INVALID_IMAGE,
                    "the module has version %" PRId64 ", and this library loads up to %" PRId64
                    "; update gpushim, or rebuild the module with this library's kernel.cuh",
                    version, newest);
    self->tables_value = symbol->value;
    return GSH_OK;
}

static bool is_note(const char *symbol) {
    return strncmp(symbol, "gsh.", 4) == 0;
}

static gsh_status add_definition(void *context, const elf_symbol *symbol) {
    native_module self = context;
    /* Any other dot marks the compiler's own copies and aliases. */
    const char *dot = strchr(symbol->name, '.');
    const bool is_twin = dot && strcmp(dot, TWIN_SUFFIX) == 0 && symbol->type == STT_FUNC;
    self->has_twin |= is_twin;
    if (!symbol->defined || (dot ? !is_twin && !is_note(symbol->name)
                                 : symbol->type != STT_FUNC && symbol->type != STT_OBJECT))
        return GSH_OK;
    TRY(check_version(self, symbol));
    TRY(host_grow(&self->definitions, self->definition_count, sizeof(definition)));
    definition *added = &self->definitions[self->definition_count++];
    *added = (definition){.value = symbol->value,
                          .size = symbol->size,
                          .is_function = symbol->type == STT_FUNC,
                          .writable = symbol->writable && !strstr(symbol->section, ".rel.ro"),
                          .global = symbol->global && symbol->other == STV_DEFAULT};
    return host_copy_text(symbol->name, -1, &added->symbol);
}

/* Gives 0 if the compiler left no such note. */
static int64_t read_note(native_module self, const char *note, const char *kernel) {
    for (int64_t i = 0; i < self->definition_count; i++) {
        const char *symbol = self->definitions[i].symbol;
        if (strncmp(symbol, note, strlen(note)) == 0 && strcmp(symbol + strlen(note), kernel) == 0)
            return (int64_t)self->definitions[i].value;
    }
    return 0;
}

static const char *symbol_at(native_module self, const volatile void *address) {
    for (int64_t i = 0; i < self->definition_count; i++)
        if (self->binary.base + self->definitions[i].value == (uintptr_t)address &&
            !is_note(self->definitions[i].symbol))
            return self->definitions[i].symbol;
    return NULL;
}

static const char *kernel_symbol(native_module self, const gsh_cpu_kernel *code) {
    const char *symbol = symbol_at(self, code->address());
    return symbol ? symbol : code->name;
}

static module_kernel *find_kernel(native_module self, const char *symbol) {
    for (int64_t i = 0; i < self->kernel_count; i++)
        if (strcmp(self->kernels[i].symbol, symbol) == 0)
            return &self->kernels[i];
    return NULL;
}

/* Copies what lies between the first `open` after "= " and the last `close`. */
static gsh_status copy_type(const char *spelled, char open, char close, char **type) {
    const char *equals = strstr(spelled, "= ");
    const char *first = equals ? strchr(equals, open) : NULL, *last = strrchr(spelled, close);
    if (!first || !last || last <= first)
        return fail(GSH_INVALID_IMAGE, "the module's compiler spells a type as \"%s\"", spelled);
    return host_copy_text(first + 1, last - first - 1, type);
}

static gsh_status add_kernel(native_module self, const gsh_cpu_kernel *code) {
    const char *symbol = kernel_symbol(self, code);
    if (find_kernel(self, symbol) || strstr(symbol, TWIN_SUFFIX))
        return GSH_OK;
    TRY(host_grow(&self->kernels, self->kernel_count, sizeof(module_kernel)));
    module_kernel *added = &self->kernels[self->kernel_count++];
    *added = (module_kernel){.kernel = {.code = *code,
                                        .binary = &self->binary,
                                        .layout = &self->layout,
                                        .is_checked = read_note(self, NOTE_CHECKED, ""),
                                        .may_signal = read_note(self, NOTE_SIGNALS, symbol),
                                        .needs_lockstep = read_note(self, NOTE_LOCKSTEP, symbol)},
                             .symbol = symbol};
    added->kernel.code.is_builtin = 0;
    return copy_type(code->type(), '(', ')', &added->types);
}

static gsh_status prefer_twin(native_module self, const gsh_cpu_kernel *code) {
    const char *symbol = kernel_symbol(self, code), *suffix = strstr(symbol, TWIN_SUFFIX);
    OWNED char *original = NULL;
    TRY(host_copy_text(symbol, suffix ? suffix - symbol : 0, &original));
    module_kernel *found = find_kernel(self, original);
    if (found && found->kernel.needs_lockstep)
        found->kernel.code = *code;
    return GSH_OK;
}

static gsh_status open_module(native_module self, const void *binary, int64_t nbytes) {
    TRY(elf_visit_symbols(binary, nbytes, add_definition, self));
    if (!self->tables_value)
        return fail(GSH_INVALID_IMAGE, "the image is no gpushim module: its source must include "
                                       "<gpushim/kernel.cuh>, and be built by the host's compiler");
    const bool is_checked = read_note(self, NOTE_CHECKED, "");
    TRY(binary_load(binary, nbytes,
                    is_checked                           ? hooks_find_checked
                    : read_note(self, NOTE_COMPILED, "") ? hooks_find
                                                         : NULL,
                    &self->binary));
    self->layout = (module_layout){.base = self->binary.base,
                                   .thread_bytes = self->binary.thread_bytes,
                                   .image_bytes = self->binary.image_bytes,
                                   .dynamic_offset = self->binary.dynamic_offset};
    TRY(layout_read(&self->layout, binary, nbytes, self->has_twin));
    if (is_checked) {
        TRY(layout_list_literals(&self->layout));
        TRY(host_allocate(nbytes, &self->layout.binary));
        memcpy(self->layout.binary, binary, (size_t)nbytes);
        self->layout.binary_bytes = nbytes;
    }
    self->tables = (const gsh_cpu_module *)(self->binary.base + self->tables_value);
    for (const gsh_cpu_kernel *const *at = self->tables->kernels; at != self->tables->kernels_end;)
        TRY(add_kernel(self, *at++));
    for (const gsh_cpu_kernel *const *at = self->tables->kernels;
         self->has_twin && at != self->tables->kernels_end;)
        TRY(prefer_twin(self, *at++));
    return GSH_OK;
}

gsh_status cpu_module_load(backend_device *device, const void *binary, int64_t nbytes,
                           native_module *module) {
    native_module self = NULL;
    TRY(host_allocate(sizeof *self, &self));
    const gsh_status status = open_module(self, binary, nbytes);
    if (status == GSH_OK)
        *module = self;
    else
        cpu_module_unload(device, self);
    return status;
}

static const definition *find_definition(native_module self, const char *symbol) {
    for (int64_t i = 0; i < self->definition_count; i++)
        if (strcmp(self->definitions[i].symbol, symbol) == 0)
            return &self->definitions[i];
    return NULL;
}

typedef struct linker {
    native_module module;
    const link_list *links;
} linker;

/* Each that names a variable or a function puts its address in a word. */
static gsh_status relocate(void *context, elf_relocation *each) {
    const linker *self = context;
    const symbol_link *link = link_list_find(self->links, each->symbol);
    const definition *target = link ? find_definition(link->module, link->target) : NULL;
    if (target) {
        const uintptr_t address =
            link->module->binary.base + target->value + (uintptr_t)each->addend;
        memcpy((void *)(self->module->binary.base + each->offset), &address, sizeof address);
    }
    return GSH_OK;
}

/* After the load, so that its constructors have run on its own copies. */
gsh_status cpu_module_link(backend_device *device, void *binary, int64_t nbytes,
                           const link_list *links, native_module *module) {
    linker self = {.links = links};
    TRY(cpu_module_load(device, binary, nbytes, &self.module));
    gsh_status status = elf_visit_relocations(binary, nbytes, relocate, &self);
    for (int64_t i = 0; status == GSH_OK && i < links->count; i++) {
        const definition *own = find_definition(self.module, links->items[i].symbol);
        if (own && own->writable && !own->global)
            status = symbol_refuse_sharing(own->symbol);
    }
    if (status == GSH_OK)
        *module = self.module;
    else
        cpu_module_unload(device, self.module);
    return status;
}

gsh_status cpu_module_unload(backend_device *device, native_module module) {
    layout_clear(&module->layout);
    if (module->binary.library)
        binary_unload(&module->binary);
    for (int64_t i = 0; i < module->definition_count; i++)
        free(module->definitions[i].symbol);
    for (int64_t i = 0; i < module->kernel_count; i++)
        free(module->kernels[i].types);
    free(module->definitions);
    free(module->kernels);
    free(module);
    return GSH_OK;
}

gsh_status cpu_module_visit_kernels(backend_device *device, native_module module,
                                    gsh_status (*visit)(void *context, const char *symbol),
                                    void *context) {
    for (int64_t i = 0; i < module->kernel_count; i++)
        TRY(visit(context, module->kernels[i].symbol));
    return GSH_OK;
}

/* The rewritten source gives a kernel with __launch_bounds__ a static array of that many bytes. */
static gsh_status read_bounds(native_module self, const char *symbol, int64_t *threads) {
    writer name = {0};
    if (strncmp(symbol, "_Z", 2) == 0)
        writer_add(&name, "_ZZ%sE", symbol + 2);
    else
        writer_add(&name, "_ZZ%zu%sE", strlen(symbol), symbol);
    writer_add(&name, "%zu%s", strlen(CPU_BOUNDS_ARRAY), CPU_BOUNDS_ARRAY);
    for (int64_t i = 0; !name.failed && i < self->definition_count; i++)
        if (strcmp(self->definitions[i].symbol, name.chars) == 0 &&
            self->definitions[i].size < (uint64_t)*threads)
            *threads = (int64_t)self->definitions[i].size;
    free(name.chars);
    return name.failed ? fail_host_memory((int64_t)strlen(symbol)) : GSH_OK;
}

gsh_status cpu_kernel_find(backend_device *device, native_module module, const char *symbol,
                           native_kernel *kernel, kernel_facts *facts) {
    const module_kernel *found = find_kernel(module, symbol);
    if (!found)
        return fail(GSH_NOT_FOUND, "the module has no kernel \"%s\"", symbol);
    const gsh_cpu_kernel *code = &found->kernel.code;
    if (code->parameter_count > MAX_PARAMETERS)
        return fail(GSH_OUT_OF_RANGE, "kernel \"%s\" has %" PRId64 " parameters; the most is %d",
                    symbol, code->parameter_count, MAX_PARAMETERS);
    int64_t most = CPU_MAX_BLOCK_THREADS;
    TRY(read_bounds(module, symbol, &most));
    const int64_t shared_bytes = read_note(module, NOTE_SHARED_BYTES, symbol);
    *facts =
        (kernel_facts){.shared_bytes = shared_bytes,
                       .max_block_threads = most,
                       .best_block_threads = most < BEST_BLOCK_THREADS ? most : BEST_BLOCK_THREADS,
                       .max_dynamic_shared_bytes = cpu_max_shared_bytes() - shared_bytes,
                       .types = found->types,
                       .parameter_count = code->parameter_count};
    memcpy(facts->parameter_sizes, code->parameter_sizes,
           (size_t)code->parameter_count * sizeof(int64_t));
    *kernel = (native_kernel)&found->kernel;
    return GSH_OK;
}

gsh_status cpu_variable_find(backend_device *device, native_module module, const char *symbol,
                             void **pointer, int64_t *nbytes, bool *writable) {
    for (int64_t i = 0; i < module->definition_count; i++) {
        const definition *each = &module->definitions[i];
        if (each->is_function)
            continue;
        OWNED char *name = NULL;
        OWNED char *parameters = NULL;
        TRY(symbol_split(each->symbol, &name, &parameters));
        if (strcmp(each->symbol, symbol) == 0 || strcmp(name, symbol) == 0) {
            *pointer = (void *)(module->binary.base + each->value);
            *nbytes = (int64_t)each->size;
            *writable = each->writable;
            return GSH_OK;
        }
    }
    return fail(GSH_NOT_FOUND, "the module has no variable \"%s\"", symbol);
}

static gsh_status list_variable(native_module self, const gsh_cpu_variable *variable,
                                program *out) {
    const char *symbol = symbol_at(self, variable->address);
    if (!symbol)
        return GSH_OK;
    OWNED char *name = NULL;
    OWNED char *parameters = NULL;
    OWNED char *type = NULL;
    TRY(symbol_split(symbol, &name, &parameters));
    TRY(copy_type(variable->type(), ' ', ']', &type));
    return program_add_entry(out, ENTRY_VARIABLE, name, symbol, type);
}

static bool is_listed(const program *self, const char *symbol) {
    for (int64_t i = 0; i < self->entry_count; i++)
        if (strcmp(self->entries[i].symbol, symbol) == 0)
            return true;
    return false;
}

/* The rewriting cannot tell `T a(b);` from a function. Such a variable has no known type, nor has
 * a template's. The rest are the toolchain's, ours and statics. */
static gsh_status list_untyped_variable(const definition *each, program *out) {
    if (each->is_function || !each->writable || !each->size || is_listed(out, each->symbol))
        return GSH_OK;
    OWNED char *name = NULL;
    OWNED char *parameters = NULL;
    TRY(symbol_split(each->symbol, &name, &parameters));
    const bool foreign = *name == '_' || strncmp(each->symbol, "_ZG", 3) == 0 ||
                         strncmp(name, "std::", 5) == 0 || strncmp(name, "gsh", 3) == 0 ||
                         strncmp(each->symbol, "_ZZ", 3) == 0;
    return foreign ? GSH_OK : program_add_entry(out, ENTRY_VARIABLE, name, each->symbol, "");
}

gsh_status cpu_module_list_entries(native_module module, const string_list *instances,
                                   program *out) {
    const gsh_cpu_module *tables = module->tables;
    for (const gsh_cpu_kernel *const *at = tables->kernels; at != tables->kernels_end; at++) {
        int64_t index = 0;
        const module_kernel *kernel = find_kernel(module, kernel_symbol(module, *at));
        if (kernel && text_parse_count((*at)->name, &index) && index < instances->count) {
            TRY(program_add_entry(out, ENTRY_KERNEL, instances->items[index], kernel->symbol,
                                  kernel->types));
        }
    }
    for (const gsh_cpu_variable *const *at = tables->variables; at != tables->variables_end; at++)
        TRY(list_variable(module, *at, out));
    for (int64_t i = 0; i < module->definition_count; i++)
        TRY(list_untyped_variable(&module->definitions[i], out));
    return GSH_OK;
}
