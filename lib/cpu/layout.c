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

bool layout_names_shared(token symbol) {
    static const char *const ours[] = {thread_index,   "_ZL8blockIdx", "_ZL8blockDim",
                                       "_ZL7gridDim",  "_ZN3gsh3cpu",  "_ZN18cooperative_groups",
                                       "_ZZN3gsh3cpu", "_ZGV",         "_TLS_MODULE_BASE_",
                                       "__tls_"};
    for (size_t i = 0; i < sizeof ours / sizeof *ours; i++)
        if (strncmp(symbol.chars, ours[i], strlen(ours[i])) == 0)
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
    if (symbol->type == STT_TLS)
        found.kind = layout_names_shared((token){symbol->name, (int)strlen(symbol->name)})
                         ? VARIABLE_SHARED
                         : VARIABLE_PRIVATE;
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

gsh_status layout_read(module_layout *self, const void *binary, int64_t nbytes, bool has_twin) {
    TRY(elf_visit_symbols(binary, nbytes, read_symbol, &(reader){self, has_twin}));
    placed_variable *end = self->variables + self->variable_count;
    for (const placed_variable *pointer = self->variables; pointer < end; pointer++) {
        if (!strstr(pointer->symbol, CONSTANT_POINTER))
            continue;
        const uint64_t offset = *(const uintptr_t *)(self->base + pointer->offset) - self->base;
        for (placed_variable *each = self->variables; each < end; each++)
            if (each->kind == VARIABLE_GLOBAL && each->offset == offset)
                each->kind = VARIABLE_CONSTANT;
    }
    return check_constant_bytes(self);
}

void layout_clear(module_layout *self) {
    for (int64_t i = 0; i < self->variable_count; i++)
        free(self->variables[i].symbol);
    free(self->variables);
}
