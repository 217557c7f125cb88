#include "layout.h"

#include "cpu.h"

#include <base/error.h>
#include <base/host.h>
#include <compiler/elf_reader.h>
#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char thread_index[] = "_ZL9threadIdx";

bool layout_names_variable(token symbol) {
    static const char *const starts[] = {thread_index,
                                         "_ZL8blockIdx",
                                         "_ZL8blockDim",
                                         "_ZL7gridDim",
                                         "_ZN3gsh3cpu",
                                         "_ZZN3gsh3cpu",
                                         "_ZN18cooperative_groups",
                                         "_ZT",
                                         "_TLS_MODULE_BASE_",
                                         "__tls_",
                                         "gpushim_cpu_",
                                         "."};
    static const char *const parts[] = {"gsh_found_", "gsh_kernel_", "gsh_entry_", CPU_BOUNDS_ARRAY,
                                        "completed."};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(symbol.chars, starts[i], strlen(starts[i])) == 0)
            return false;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (memmem(symbol.chars, (size_t)symbol.length, parts[i], strlen(parts[i])))
            return false;
    return true;
}

typedef struct reader {
    module_layout *out;
    bool has_twin;
} reader;

static gsh_status read_symbol(void *context, const elf_symbol *symbol) {
    const reader *self = context;
    module_layout *out = self->out;
    placed_variable found = {.offset = symbol->value, .nbytes = symbol->size};
    const bool is_twin = strstr(symbol->name, TWIN_SUFFIX) != NULL;
    if (!symbol->defined || (symbol->type == STT_TLS ? is_twin != self->has_twin
                                                     : is_twin || symbol->type != STT_OBJECT))
        return GSH_OK;
    const bool is_users = layout_names_variable((token){symbol->name, (int)strlen(symbol->name)});
    if (symbol->type == STT_TLS)
        found.kind = is_users ? VARIABLE_SHARED : VARIABLE_PRIVATE;
    else if (is_users)
        found.live =
            (live_range){.data = (const char *)(out->base + symbol->value),
                         .nbytes = (int64_t)symbol->size,
                         .kind = LIVE_VARIABLE,
                         .is_read_only = !symbol->writable || strstr(symbol->section, ".rel.ro")};
    if (strncmp(symbol->name, thread_index, strlen(thread_index)) == 0)
        out->index_offset = symbol->value;
    TRY(host_grow(&out->variables, out->variable_count, sizeof found));
    TRY(host_copy_text(symbol->name, -1, &found.symbol));
    placed_variable *place = &out->variables[out->variable_count++];
    if (found.kind == VARIABLE_PRIVATE) {
        *place = out->variables[out->private_count];
        place = &out->variables[out->private_count++];
    }
    *place = found;
    return GSH_OK;
}

static gsh_status check_constant_bytes(const module_layout *layout) {
    property_value most;
    cpu_get_property(NULL, PROPERTY_constant_memory, &most);
    int64_t nbytes = 0;
    for (int64_t i = 0; i < layout->variable_count; i++)
        if (layout->variables[i].kind == VARIABLE_CONSTANT)
            nbytes += (int64_t)layout->variables[i].nbytes;
    if (nbytes > most.number)
        return fail(GSH_INVALID_IMAGE,
                    "its __constant__ variables take %" PRId64 " bytes, and a GPU has %" PRId64
                    "; declare some __device__",
                    nbytes, most.number);
    return GSH_OK;
}

static void find_own_stretch(module_layout *self) {
    uint64_t low = 0, high = UINT64_MAX;
    for (const placed_variable *each = self->variables;
         each < self->variables + self->variable_count; each++) {
        if (each->kind == VARIABLE_SHARED && each->offset < self->index_offset &&
            each->offset > low)
            low = each->offset;
        if (each->kind == VARIABLE_SHARED && each->offset > self->index_offset &&
            each->offset < high)
            high = each->offset;
    }
    self->own_start = self->own_end = self->index_offset;
    for (const placed_variable *each = self->variables;
         each < self->variables + self->private_count; each++) {
        if (each->offset >= low && each->offset < self->own_start)
            self->own_start = each->offset;
        if (each->offset < high && each->offset + each->nbytes > self->own_end)
            self->own_end = each->offset + each->nbytes;
    }
}

gsh_status layout_read(module_layout *self, const void *binary, int64_t nbytes, bool has_twin) {
    TRY(elf_visit_symbols(binary, nbytes, read_symbol, &(reader){self, has_twin}));
    find_own_stretch(self);
    placed_variable *end = self->variables + self->variable_count;
    for (const placed_variable *pointer = self->variables; pointer < end; pointer++) {
        if (!strstr(pointer->symbol, CONSTANT_POINTER))
            continue;
        const uint64_t offset = *(const uintptr_t *)(self->base + pointer->offset) - self->base;
        for (placed_variable *each = self->variables; each < end; each++)
            if (each->kind == VARIABLE_GLOBAL && each->offset == offset)
                each->kind = VARIABLE_CONSTANT;
    }
    for (placed_variable *each = self->variables; each < end; each++) {
        each->live.label = each->symbol;
        if (each->kind == VARIABLE_CONSTANT) {
            each->live.kind = LIVE_CONSTANT;
            each->live.is_read_only = true;
        }
        live_add(&each->live);
    }
    return check_constant_bytes(self);
}

/* Literals and tables have no symbols. They are all that is not near a variable. Another module's
 * kernel may come to them too, as an instance does by a virtual call. */
gsh_status layout_list_literals(module_layout *self) {
    TRY(host_allocate((self->variable_count + 1) * (int64_t)sizeof(live_range), &self->literals));
    for (uint64_t first = 0; first < self->image_bytes;) {
        uint64_t end = self->image_bytes, resume = end;
        for (int64_t i = 0; i < self->variable_count; i++) {
            const placed_variable *each = &self->variables[i];
            if (each->live.is_listed && each->offset >= first &&
                each->offset < end + VARIABLE_MARGIN) {
                end = each->offset - VARIABLE_MARGIN;
                resume = each->offset + each->nbytes + VARIABLE_MARGIN;
            }
        }
        if (end > first) {
            live_range *added = &self->literals[self->literal_count++];
            *added = (live_range){.data = (const char *)(self->base + first),
                                  .nbytes = (int64_t)(end - first),
                                  .kind = LIVE_INTERNAL,
                                  .is_read_only = true};
            live_add(added);
        }
        first = resume;
    }
    return GSH_OK;
}

void layout_clear(module_layout *self) {
    for (int64_t i = 0; i < self->literal_count; i++)
        live_remove(&self->literals[i]);
    free(self->literals);
    for (int64_t i = 0; i < self->variable_count; i++) {
        live_remove(&self->variables[i].live);
        free(self->variables[i].symbol);
    }
    free(self->binary);
    free(self->variables);
}
