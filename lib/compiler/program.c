#include "program.h"

#include <base/error.h>
#include <base/host.h>

#include <stdlib.h>

gsh_status program_add_entry(program *self, entry_kind kind, const char *name, const char *symbol,
                             const char *type) {
    TRY(host_grow(&self->entries, self->entry_count, sizeof(program_entry)));
    program_entry *entry = &self->entries[self->entry_count++];
    entry->kind = kind;
    TRY(host_copy_text(name, -1, &entry->name));
    TRY(host_copy_text(symbol, -1, &entry->symbol));
    return host_copy_text(type, -1, &entry->type);
}

void program_clear(program *self) {
    for (int64_t i = 0; i < self->entry_count; i++) {
        free(self->entries[i].name);
        free(self->entries[i].symbol);
        free(self->entries[i].type);
    }
    free(self->entries);
    free(self->binary);
    free(self->log);
    free(self->inputs.chars);
    *self = (program){0};
}
