/* Reads 64-bit, little-endian ELF binaries, which cubins and the CPU's modules both are. */
#ifndef COMPILER_ELF_READER_H
#define COMPILER_ELF_READER_H

#include <gpushim.h>
#include <stdbool.h>

typedef struct elf_symbol {
    const char *name;    /* within the binary */
    const char *section; /* its section's name, or "" */
    uint64_t value, size;
    uint8_t type;  /* an STT_ constant */
    uint8_t other; /* st_other */
    bool defined, global, writable;
} elf_symbol;

/* Checks that the headers, sections and segments lie within the binary, or fails with
 * GSH_INVALID_IMAGE. Gives e_machine. */
gsh_status elf_check(const void *binary, int64_t nbytes, int32_t *machine);

/* Checks the binary, and calls `visit` for each named symbol of its .symtab, or else its .dynsym,
 * until one fails. */
gsh_status elf_visit_symbols(const void *binary, int64_t nbytes,
                             gsh_status (*visit)(void *context, const elf_symbol *symbol),
                             void *context);

typedef struct elf_relocation {
    const char *symbol; /* within the binary */
    uint32_t type;
    uint64_t offset;
    int64_t addend;
    char *place; /* the 8 bytes at `offset` in the section that it is for; null if there are none */
    bool done;   /* set this to take it out of the binary */
} elf_relocation;

/* Checks the binary, and calls `visit` for each relocation, until one fails. */
gsh_status elf_visit_relocations(void *binary, int64_t nbytes,
                                 gsh_status (*visit)(void *context, elf_relocation *relocation),
                                 void *context);

#endif
