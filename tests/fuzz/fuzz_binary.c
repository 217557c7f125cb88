/* The headers of fatbins, cubins, PTX and shared objects. Nothing is loaded, since a binary is
 * code.
 */
#include "fuzz.h"

#include <compiler/binary.h>
#include <compiler/elf_reader.h>
#include <cpu/loader.c> /* NOLINT(bugprone-suspicious-include): for `prepare`, without dlopen */

int64_t cpu_max_shared_bytes(void) {
    return 1 << 16;
}

static uintptr_t find_hook(const char *symbol) {
    return strlen(symbol) % 2;
}

static gsh_status check_symbol(void *nbytes, const elf_symbol *symbol) {
    EXPECT((int64_t)strlen(symbol->name) < *(int64_t *)nbytes);
    EXPECT((int64_t)strlen(symbol->section) < *(int64_t *)nbytes);
    return GSH_OK;
}

void fuzz(char *input, int64_t nbytes) {
    accepted(elf_visit_symbols(input, nbytes, check_symbol, &nbytes), GSH_INVALID_IMAGE);
    binary_facts facts;
    if (!accepted(binary_inspect(input, nbytes, &facts), GSH_INVALID_IMAGE))
        return;
    EXPECT(*facts.description.chars);
    if (facts.for_host)
        accepted(prepare(input, find_hook, &(loaded_binary){0}), GSH_INVALID_IMAGE);
}
