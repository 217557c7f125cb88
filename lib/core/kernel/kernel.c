/* Finds a kernel by name, and works out its parameters. */
#include "module.h"
#include <base/descriptor.h>
#include <base/dtype.h>
#include <base/error.h>
#include <base/reply.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { VALUE_ALIGNMENT = 16, MAX_PARAMETER_BYTES = 32764 };

gsh_status kernel_resolve(gsh_kernel handle, kernel **out) {
    return handle_resolve(KIND_KERNEL, handle.id, out);
}

static gsh_status refuse_name(const unit *code, const char *name, bool ambiguous) {
    writer known = {0};
    for (int64_t i = 0; i < code->kernel_count; i++)
        if (!ambiguous || names_match(code->kernels[i].name, name))
            writer_add(&known, "%s%s", known.length ? ", " : "", code->kernels[i].title);
    OWNED char *text = known.chars;
    if (known.failed)
        return fail_host_memory(known.length);
    if (ambiguous)
        return fail(GSH_NOT_FOUND, "kernel \"%.200s\" is overloaded; name one of %s", name, text);
    return fail(
        GSH_NOT_FOUND,
        "the module has no kernel \"%.200s\"; it has %s. A kernel is declared __global__, and a "
        "template is named with its arguments, as in \"scale<float>\"",
        name, text ? text : "none");
}

static bool is_named(const listed_kernel *each, const char *name) {
    if (strcmp(each->symbol, name) == 0 || names_match(each->name, name))
        return true;
    const char *const parts[] = {each->name, "(", each->parameters, ")"};
    for (int i = 0; name && i < 4; i++)
        name = parts[i] ? name_skip(name, parts[i]) : NULL;
    return name && !*name;
}

/* Gives how many of the unit's kernels have the name, and one of them. */
static int64_t search(const unit *code, const char *name, const listed_kernel **found) {
    const program_entry *entry = unit_find_entry(code, ENTRY_KERNEL, name);
    int64_t count = 0;
    for (int64_t i = 0; i < code->kernel_count; i++) {
        const listed_kernel *each = &code->kernels[i];
        if ((entry && strcmp(each->symbol, entry->symbol) == 0) || is_named(each, name)) {
            *found = each;
            count++;
        }
    }
    return count;
}

static gsh_status locate(module *owner, const char *name, const unit **code,
                         const listed_kernel **found) {
    *code = owner->first;
    int64_t count = search(*code, name, found);
    if (count == 0 && owner->request && strchr(name, '<')) {
        TRY(module_instantiate(owner, name, code));
        count = search(*code, name, found);
    }
    if (count == 1)
        return GSH_OK;
    return refuse_name(*code, name, count > 1) == GSH_NOT_FOUND ? GSH_NOT_FOUND : GSH_OUT_OF_MEMORY;
}

static bool fits_size(const c_type *type, int64_t size) {
    if (type->kind == TYPE_NUMBER)
        return size == (int64_t)dtype_of(type->dtype)->size * type->components;
    return type->kind != TYPE_POINTER || size == sizeof(void *);
}

/* A list that a compiler wrote and that cannot be read leaves the types unknown. */
static gsh_status learn_types(kernel *self, const char *text) {
    OWNED c_type *types = NULL;
    int64_t count = 0;
    error_mute();
    const gsh_status status = signature_parse(text, &types, &count);
    error_unmute();
    for (int64_t i = 0; status == GSH_OK && count == self->info.parameter_count && i < count; i++)
        if (fits_size(&types[i], self->parameters[i].size))
            self->parameters[i].type = types[i];
    return status == GSH_OUT_OF_MEMORY ? error_raise(status) : GSH_OK;
}

/* A declaration may name what the compiler saw as a struct or an enum; it cannot overrule the rest.
 */
static bool agrees(const c_type *known, const c_type *declared) {
    if (known->kind == TYPE_UNKNOWN || known->kind == TYPE_OTHER)
        return true;
    if (known->kind != declared->kind || (declared->is_const && !known->is_const))
        return false;
    const int32_t bytes = known->dtype ? dtype_of(known->dtype)->size * known->components : 0;
    return !known->dtype || !declared->dtype || known->dtype == declared->dtype ||
           (dtype_of(declared->dtype)->kind == 'c' && dtype_of(declared->dtype)->size == bytes);
}

static gsh_status declare_types(kernel *self, const char *text) {
    OWNED c_type *types = NULL;
    int64_t count = 0;
    TRY(signature_parse(text, &types, &count));
    if (count != self->info.parameter_count)
        return fail(GSH_TYPE_MISMATCH,
                    "kernel \"%s\" has %" PRId64 " parameters, but %" PRId64 " were declared",
                    self->name, self->info.parameter_count, count);
    for (int64_t i = 0; i < count; i++) {
        parameter *each = &self->parameters[i];
        if (!fits_size(&types[i], each->size) || !agrees(&each->type, &types[i]))
            return fail(GSH_TYPE_MISMATCH,
                        "kernel \"%s\", parameter %" PRId64
                        ": declared as %s, but it is %s%s%" PRId64 " bytes",
                        self->name, i + 1, types[i].text, each->type.text,
                        each->type.text[0] ? ", of " : "", each->size);
        if (each->type.kind == TYPE_UNKNOWN || each->type.kind == TYPE_OTHER)
            each->type = types[i];
    }
    return GSH_OK;
}

/* CUDA's compilers refuse more, and the host's does not. */
static gsh_status check_parameter_bytes(const kernel *self, const kernel_facts *facts) {
    int64_t nbytes = 0;
    for (int64_t i = 0; i < facts->parameter_count; i++)
        nbytes += facts->parameter_sizes[i];
    if (nbytes > MAX_PARAMETER_BYTES)
        return fail(GSH_OUT_OF_RANGE,
                    "kernel \"%s\" has %" PRId64 " bytes of parameters, but the most is %d; pass "
                    "a large struct in a buffer",
                    self->name, nbytes, MAX_PARAMETER_BYTES);
    return GSH_OK;
}

static gsh_status take_facts(kernel *self, const kernel_facts *facts) {
    self->info = (gsh_kernel_info){.device = device_handle(self->device),
                                   .parameter_count = facts->parameter_count,
                                   .registers = facts->registers,
                                   .local_bytes = facts->local_bytes,
                                   .shared_bytes = facts->shared_bytes,
                                   .max_block_threads = facts->max_block_threads,
                                   .best_block_threads = facts->best_block_threads};
    self->max_dynamic_shared_bytes = facts->max_dynamic_shared_bytes;
    for (int axis = 0; axis < 3; axis++) {
        self->max_grid[axis] = device_limit(self->device, PROPERTY_max_grid_x + axis);
        self->max_block[axis] = device_limit(self->device, PROPERTY_max_block_x + axis);
    }
    TRY(check_parameter_bytes(self, facts));
    TRY(host_allocate(facts->parameter_count * (int64_t)sizeof(parameter), &self->parameters));
    for (int64_t i = 0; i < facts->parameter_count; i++) {
        const int64_t size = self->parameters[i].size = facts->parameter_sizes[i];
        const int64_t offset = facts->has_offsets ? facts->parameter_offsets[i] : self->value_bytes;
        self->parameters[i].offset = offset;
        self->value_bytes =
            (offset + size + VALUE_ALIGNMENT - 1) / VALUE_ALIGNMENT * VALUE_ALIGNMENT;
        self->packed_bytes = facts->has_offsets ? (uint32_t)(offset + size) : 0;
    }
    return GSH_OK;
}

static void destroy(void *context) {
    kernel *self = context;
    object_drop(self->module);
    free(self->name);
    free(self->parameters);
    free(self->references.items);
    free(self);
}

gsh_status gsh_kernel_find(gsh_module module, const char *name, const char *types,
                           gsh_kernel *out) {
    REQUIRE_OUT(out);
    REQUIRE(name);
    HELD kernel *self = NULL;
    TRY(host_allocate(sizeof *self, &self));
    object_init(&self->base, destroy);
    TRY(module_resolve(module, &self->module));
    self->device = self->module->root.device;
    const unit *code = NULL;
    const listed_kernel *found = NULL;
    TRY(locate(self->module, name, &code, &found));
    TRY(host_copy_text(found->title, -1, &self->name));

    kernel_facts facts = {0};
    TRY(CALL(self->device, kernel_find, code->native, found->symbol, &self->native, &facts));
    TRY(take_facts(self, &facts));
    TRY(reference_list_make(self->module->references, &code->program, found->symbol,
                            &self->references));
    const program_entry *entry = unit_find_entry(code, ENTRY_KERNEL, found->symbol);
    const char *known = facts.types               ? facts.types
                        : entry && entry->type[0] ? entry->type
                                                  : found->parameters;
    if (known)
        TRY(learn_types(self, known));
    if (types)
        TRY(declare_types(self, types));
    return handle_create(KIND_KERNEL, self, &out->id);
}

gsh_status gsh_kernel_get_info(gsh_kernel kernel, gsh_kernel_info *info) {
    HELD struct kernel *self = NULL;
    TRY(kernel_resolve(kernel, &self));
    return WRITE_DESCRIPTOR(gsh_kernel_info, info, &self->info);
}

gsh_status gsh_kernel_get_name(gsh_kernel kernel, char *text, int64_t capacity, int64_t *length) {
    HELD struct kernel *self = NULL;
    TRY(kernel_resolve(kernel, &self));
    return text_return(self->name, text, capacity, length);
}

gsh_status gsh_kernel_get_parameter(gsh_kernel kernel, int64_t index, char *text, int64_t capacity,
                                    int64_t *length) {
    HELD struct kernel *self = NULL;
    TRY(kernel_resolve(kernel, &self));
    TRY(kernel_check_index(self, index));
    return text_return(self->parameters[index].type.text, text, capacity, length);
}

gsh_status kernel_check_index(const kernel *self, int64_t index) {
    if (index < 0 || index >= self->info.parameter_count)
        return fail(GSH_OUT_OF_RANGE,
                    "kernel \"%s\" has %" PRId64 " parameters, so none has index %" PRId64,
                    self->name, self->info.parameter_count, index);
    return GSH_OK;
}

gsh_status gsh_kernel_get_native(gsh_kernel kernel, void **native) {
    REQUIRE(native);
    *native = NULL;
    HELD struct kernel *self = NULL;
    TRY(kernel_resolve(kernel, &self));
    self->module->root.usage.exposed = true;
    *native = self->device->backend->runs_host_code ? NULL : self->native;
    return GSH_OK;
}

gsh_status gsh_kernel_release(gsh_kernel kernel) {
    return handle_release(KIND_KERNEL, kernel.id);
}
