/* The driver links no module to another. So the relocations that would give a cubin the addresses
 * of its own variables are made here, with those of the others, and taken out of it. */
#include "gpu.h"

#include <compiler/elf_reader.h>
#include <compiler/symbol.h>
#include <string.h>

/* From compute capability 10 on, a cubin has a second set, over the same data. */
enum {
    RELOCATION_ADDRESS = 2,
    RELOCATION_GENERIC_ADDRESS = 4,
    RELOCATION_LOW_WORD = 56,
    RELOCATION_HIGH_WORD = 57,
    SECOND_GENERIC_ADDRESS = 0x10001,
    SECOND_ADDRESS = 0x10002
};

typedef struct linker {
    backend_device *device;
    const link_list *links;
} linker;

/* Code reads constant memory by offset, with no relocation. */
static gsh_status check_symbol(void *context, const elf_symbol *symbol) {
    const linker *self = context;
    const bool is_constant = strncmp(symbol->section, ".nv.constant", strlen(".nv.constant")) == 0;
    return is_constant && link_list_find(self->links, symbol->name)
               ? symbol_refuse_sharing(symbol->name)
               : GSH_OK;
}

static gsh_status relocate(void *context, elf_relocation *each) {
    const linker *self = context;
    const symbol_link *link = link_list_find(self->links, each->symbol);
    if (!link)
        return GSH_OK;
    void *pointer = NULL;
    const gsh_status status = gpu_variable_find(self->device, link->module, link->target, &pointer,
                                                &(int64_t){0}, &(bool){false});
    TRY(status == GSH_NOT_FOUND ? symbol_refuse_sharing(each->symbol) : status);
    const uint64_t address = (uintptr_t)pointer + (uint64_t)each->addend;
    const uint32_t word = (uint32_t)(each->type == RELOCATION_HIGH_WORD ? address >> 32 : address);
    switch (each->place ? each->type : 0) {
    case RELOCATION_ADDRESS:
    case RELOCATION_GENERIC_ADDRESS:
    case SECOND_ADDRESS:
    case SECOND_GENERIC_ADDRESS:
        memcpy(each->place, &address, sizeof address);
        break;
    case RELOCATION_LOW_WORD:
    case RELOCATION_HIGH_WORD: /* an instruction's second word is its operand */
        memcpy(each->place + sizeof word, &word, sizeof word);
        break;
    default:
        return symbol_refuse_sharing(each->symbol);
    }
    each->done = true;
    return GSH_OK;
}

gsh_status gpu_module_link(backend_device *device, void *binary, int64_t nbytes,
                           const link_list *links, native_module *module) {
    linker self = {device, links};
    TRY(elf_visit_symbols(binary, nbytes, check_symbol, &self));
    TRY(elf_visit_relocations(binary, nbytes, relocate, &self));
    return gpu_module_load(device, binary, nbytes, module);
}
