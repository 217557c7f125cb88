#include "module.h"

#include "compile.h"
#include <base/descriptor.h>
#include <base/error.h>
#include <base/file.h>
#include <base/profile.h>
#include <base/reply.h>
#include <compiler/binary.h>
#include <compiler/symbol.h>
#include <core/memory/guard.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

gsh_status module_resolve(gsh_module handle, module **out) {
    return handle_resolve(KIND_MODULE, handle.id, out);
}

const char *name_skip(const char *name, const char *start) {
    for (;; name++, start++) {
        name += strspn(name, " \t\r\n");
        start += strspn(start, " \t\r\n");
        if (!*start)
            return name;
        if (*name != *start)
            return NULL;
    }
}

bool names_match(const char *a, const char *b) {
    const char *rest = name_skip(a, b);
    return rest && !*rest;
}

const program_entry *unit_find_entry(const unit *self, entry_kind kind, const char *name) {
    for (int64_t i = 0; i < self->program.entry_count; i++) {
        const program_entry *entry = &self->program.entries[i];
        if (entry->kind == kind &&
            (names_match(entry->name, name) || strcmp(entry->symbol, name) == 0))
            return entry;
    }
    return NULL;
}

void unit_free(device *owner, unit *self) {
    if (self->native)
        CALL(owner, module_unload, self->native);
    for (int64_t i = 0; i < self->kernel_count; i++) {
        free(self->kernels[i].symbol);
        free(self->kernels[i].name);
        free(self->kernels[i].parameters);
        free(self->kernels[i].title);
    }
    free(self->kernels);
    free(self->instance);
    program_clear(&self->program);
    free(self);
}

static gsh_status list_kernel(void *context, const char *symbol) {
    unit *self = context;
    TRY(host_grow(&self->kernels, self->kernel_count, sizeof(listed_kernel)));
    listed_kernel *added = &self->kernels[self->kernel_count++];
    TRY(host_copy_text(symbol, -1, &added->symbol));
    return symbol_split(symbol, &added->name, &added->parameters);
}

static int by_name(const void *left, const void *right) {
    const listed_kernel *a = left, *b = right;
    const int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->symbol, b->symbol);
}

gsh_status unit_list_kernels(device *owner, unit *self) {
    TRY(CALL(owner, module_visit_kernels, self->native, list_kernel, self));
    if (self->kernel_count > 1)
        qsort(self->kernels, (size_t)self->kernel_count, sizeof(listed_kernel), by_name);
    for (int64_t i = 0; i < self->kernel_count; i++) {
        listed_kernel *each = &self->kernels[i];
        const bool overloaded = (i > 0 && strcmp(each[-1].name, each->name) == 0) ||
                                (i + 1 < self->kernel_count && !strcmp(each[1].name, each->name));
        writer title = {0};
        writer_add(&title, "%s", each->name);
        if (overloaded && each->parameters)
            writer_add(&title, "(%s)", each->parameters);
        each->title = title.chars;
        if (title.failed)
            return fail_host_memory(title.length);
    }
    return GSH_OK;
}

static gsh_status load_first(module *self) {
    device *owner = self->root.device;
    unit *first = self->first;
    program *code = &first->program;
    TRY(CALL(owner, module_load, code->binary, code->binary_bytes, &first->native));
    TRY(unit_list_kernels(owner, first));
    return reference_table_create(owner, code, first->native, self->request, &self->references);
}

static void unload(void *context) {
    module *self = context;
    for (unit *each = self->newest, *earlier; each; each = earlier) {
        earlier = each->earlier;
        unit_free(self->root.device, each);
    }
    usage_clear(&self->root.usage);
    free(self->request);
    free(self);
}

static void destroy(void *context) {
    module *self = context;
    object_drop(self->references);
    self->root.device->checked_modules -= self->is_checked;
    usage_retire(&self->root.usage, &self->root.retiree, unload, self);
}

static gsh_status create(gsh_device handle, module **out) {
    device *owner;
    TRY(device_resolve(handle, &owner));
    TRY(CALL(owner, check));
    TRY(host_allocate(sizeof **out, out));
    buffer *root = &(*out)->root;
    object_init(&root->base, destroy);
    root->root = root;
    root->device = owner;
    root->record = (record){.label = "", .site = "", .memory = GSH_MEMORY_IMPORTED};
    usage_init(&root->usage, &owner->default_stream);
    TRY(host_allocate(sizeof(unit), &(*out)->first));
    (*out)->newest = (*out)->first;
    return GSH_OK;
}

static gsh_status load_binary(module *self) {
    device *owner = self->root.device;
    const program *code = &self->first->program;
    binary_facts binary;
    TRY(binary_inspect(code->binary, code->binary_bytes, &binary));
    if (binary.for_host != owner->backend->runs_host_code)
        return fail(GSH_WRONG_ARCHITECTURE, "%s cannot run %s; compile the source for it, or %s",
                    owner->id, binary.description.chars,
                    binary.for_host ? "build a fatbin with nvcc"
                                    : "build a shared object with the host compiler");
    const gsh_status status = load_first(self);
    if (status == GSH_WRONG_ARCHITECTURE)
        return fail(status, "the image is %s: %s", binary.description.chars, error_message());
    return status;
}

gsh_status gsh_module_load(gsh_device device, const void *image, int64_t nbytes, gsh_module *out) {
    PROFILED_CALL;
    REQUIRE_OUT(out);
    REQUIRE(image);
    if (nbytes < 0 || nbytes == INT64_MAX)
        return fail(GSH_INVALID_ARGUMENT, "an image cannot have %" PRId64 " bytes", nbytes);
    HELD module *self = NULL;
    TRY(create(device, &self));
    program *code = &self->first->program;
    TRY(host_allocate(nbytes + 1, &code->binary));
    memcpy(code->binary, image, (size_t)nbytes);
    code->binary_bytes = nbytes;
    TRY(load_binary(self));
    return handle_create(KIND_MODULE, self, &out->id);
}

gsh_status gsh_module_load_file(gsh_device device, const char *path, gsh_module *out) {
    PROFILED_CALL;
    REQUIRE_OUT(out);
    REQUIRE(path);
    HELD module *self = NULL;
    TRY(create(device, &self));
    TRY(file_read(path, &self->first->program.binary, &self->first->program.binary_bytes));
    const gsh_status status = load_binary(self);
    if (status != GSH_OK)
        return fail(status, "\"%s\": %s", path, error_message());
    return handle_create(KIND_MODULE, self, &out->id);
}

static bool may_have_variables(const program *code) {
    for (int64_t i = 0; i < code->entry_count; i++)
        if (code->entries[i].kind == ENTRY_VARIABLE)
            return true;
    return code->may_have_statics;
}

gsh_status module_compile_unit(module *self, const compile_request *request, unit *out) {
    bool compiled = false;
    TRY(program_fetch_or_compile(self->root.device, request, &out->program, &compiled));
    self->compilations += compiled;
    if (may_have_variables(&out->program))
        usage_expect_changes(&self->root.usage);
    return GSH_OK;
}

gsh_status gsh_module_compile(gsh_device device, const char *source, const gsh_compile_desc *desc,
                              gsh_module *out) {
    PROFILED_CALL;
    REQUIRE_OUT(out);
    REQUIRE(source);
    HELD module *self = NULL;
    TRY(create(device, &self));
    TRY(compile_request_copy(source, desc, &self->request));
    self->is_checked = self->request->is_checked || checks_requested();
    self->root.device->checked_modules += self->is_checked;
    self->request->is_checked = self->is_checked && self->root.device->backend->is_host;
    /* Its variables are operands of each of its kernels. A binary does not tell if it has any. */
    self->root.usage.unchanging = true;
    TRY(module_compile_unit(self, self->request, self->first));
    TRY(load_first(self));
    return handle_create(KIND_MODULE, self, &out->id);
}

gsh_status gsh_module_get_info(gsh_module module, gsh_module_info *info) {
    HELD struct module *self = NULL;
    TRY(module_resolve(module, &self));
    const gsh_module_info value = {.device = device_handle(self->root.device),
                                   .kernel_count = self->first->kernel_count,
                                   .compilations = self->compilations};
    return WRITE_DESCRIPTOR(gsh_module_info, info, &value);
}

gsh_status gsh_module_get_kernel_name(gsh_module module, int64_t index, char *text,
                                      int64_t capacity, int64_t *length) {
    HELD struct module *self = NULL;
    TRY(module_resolve(module, &self));
    if (index < 0 || index >= self->first->kernel_count)
        return fail(GSH_OUT_OF_RANGE, "there is no kernel %" PRId64 " in a module of %" PRId64,
                    index, self->first->kernel_count);
    return text_return(self->first->kernels[index].title, text, capacity, length);
}

gsh_status gsh_module_get_log(gsh_module module, char *text, int64_t capacity, int64_t *length) {
    HELD struct module *self = NULL;
    TRY(module_resolve(module, &self));
    const char *log = self->first->program.log;
    return text_return(log ? log : "", text, capacity, length);
}

gsh_status gsh_module_get_native(gsh_module module, void **native) {
    REQUIRE(native);
    *native = NULL;
    HELD struct module *self = NULL;
    TRY(module_resolve(module, &self));
    self->root.usage.exposed = true;
    *native = self->root.device->backend->runs_host_code ? NULL : self->first->native;
    return GSH_OK;
}

gsh_status gsh_module_release(gsh_module module) {
    return handle_release(KIND_MODULE, module.id);
}
