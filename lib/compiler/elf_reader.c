#include "elf_reader.h"

#include <base/error.h>

#include <elf.h>
#include <inttypes.h>
#include <string.h>

/* Newer cubins have a second set of relocations, with addends. */
enum { SHT_CUDA_SECOND_RELA = SHT_LOPROC + 0x82 };

/* A binary may lie at any address, so its records are copied out, never pointed to. */
typedef struct reader {
    const char *bytes;
    uint64_t size;
    Elf64_Ehdr header;
} reader;

static gsh_status check_range(const reader *self, uint64_t offset, uint64_t size) {
    if (offset > self->size || size > self->size - offset)
        return fail(GSH_INVALID_IMAGE,
                    "the image is truncated or damaged: it has %" PRIu64
                    " bytes, but lists %" PRIu64 " at offset %" PRIu64,
                    self->size, size, offset);
    return GSH_OK;
}

static Elf64_Shdr section_at(const reader *self, uint64_t index) {
    Elf64_Shdr section = {0};
    if (index < self->header.e_shnum)
        memcpy(&section, self->bytes + self->header.e_shoff + index * sizeof section,
               sizeof section);
    return section;
}

static gsh_status open_binary(const void *binary, int64_t nbytes, reader *self) {
    *self = (reader){.bytes = binary, .size = (uint64_t)nbytes};
    const Elf64_Ehdr *header = &self->header;
    TRY(check_range(self, 0, sizeof *header));
    memcpy(&self->header, binary, sizeof *header);
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_ident[EI_DATA] != ELFDATA2LSB ||
        (header->e_shnum && header->e_shentsize != sizeof(Elf64_Shdr)) ||
        (header->e_phnum && header->e_phentsize != sizeof(Elf64_Phdr)))
        return fail(GSH_INVALID_IMAGE, "the image is damaged, or not 64-bit little-endian ELF");
    TRY(check_range(self, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)));
    TRY(check_range(self, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr)));
    for (uint64_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, self->bytes + header->e_phoff + i * sizeof segment, sizeof segment);
        TRY(check_range(self, segment.p_offset, segment.p_filesz));
    }
    for (uint64_t i = 0; i < header->e_shnum; i++) {
        /* A processor's own kinds of section may, like SHT_NOBITS, have a size but no bytes. */
        const Elf64_Shdr section = section_at(self, i);
        if (section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC)
            TRY(check_range(self, section.sh_offset, section.sh_size));
    }
    return GSH_OK;
}

gsh_status elf_check(const void *binary, int64_t nbytes, int32_t *machine) {
    reader self;
    TRY(open_binary(binary, nbytes, &self));
    *machine = self.header.e_machine;
    return GSH_OK;
}

static const char *string_at(const reader *self, uint64_t table_index, uint64_t offset) {
    const Elf64_Shdr table = section_at(self, table_index);
    if (table.sh_type != SHT_STRTAB || offset >= table.sh_size)
        return "";
    const char *text = self->bytes + table.sh_offset + offset;
    return memchr(text, 0, table.sh_size - offset) ? text : "";
}

gsh_status elf_visit_symbols(const void *binary, int64_t nbytes,
                             gsh_status (*visit)(void *context, const elf_symbol *symbol),
                             void *context) {
    reader self;
    TRY(open_binary(binary, nbytes, &self));
    Elf64_Shdr table = {0};
    for (uint64_t i = 0; i < self.header.e_shnum && table.sh_type != SHT_SYMTAB; i++)
        if (section_at(&self, i).sh_type == SHT_SYMTAB ||
            section_at(&self, i).sh_type == SHT_DYNSYM)
            table = section_at(&self, i);
    for (uint64_t i = 0; i < table.sh_size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym entry;
        memcpy(&entry, self.bytes + table.sh_offset + i * sizeof entry, sizeof entry);
        const Elf64_Shdr home = section_at(&self, entry.st_shndx);
        const elf_symbol symbol = {.name = string_at(&self, table.sh_link, entry.st_name),
                                   .section =
                                       string_at(&self, self.header.e_shstrndx, home.sh_name),
                                   .value = entry.st_value,
                                   .size = entry.st_size,
                                   .type = ELF64_ST_TYPE(entry.st_info),
                                   .other = entry.st_other,
                                   .defined = entry.st_shndx != SHN_UNDEF,
                                   .global = ELF64_ST_BIND(entry.st_info) != STB_LOCAL,
                                   .writable = home.sh_flags & SHF_WRITE};
        if (symbol.name[0])
            TRY(visit(context, &symbol));
    }
    return GSH_OK;
}

static gsh_status visit_section(const reader *self, char *binary, uint64_t index,
                                gsh_status (*visit)(void *context, elf_relocation *relocation),
                                void *context) {
    Elf64_Shdr table = section_at(self, index);
    const Elf64_Shdr symbols = section_at(self, table.sh_link);
    const Elf64_Shdr target = section_at(self, table.sh_info);
    const uint64_t entry_bytes = table.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
    TRY(check_range(self, table.sh_offset, table.sh_size));
    TRY(check_range(self, symbols.sh_offset, symbols.sh_size));
    TRY(check_range(self, target.sh_offset, target.sh_size));
    uint64_t kept = 0;
    for (uint64_t at = 0; at + entry_bytes <= table.sh_size; at += entry_bytes) {
        Elf64_Rela entry = {0};
        Elf64_Sym symbol = {0};
        memcpy(&entry, binary + table.sh_offset + at, entry_bytes);
        if (ELF64_R_SYM(entry.r_info) < symbols.sh_size / sizeof symbol)
            memcpy(&symbol, binary + symbols.sh_offset + ELF64_R_SYM(entry.r_info) * sizeof symbol,
                   sizeof symbol);
        const bool inside = target.sh_size >= 8 && entry.r_offset <= target.sh_size - 8;
        elf_relocation each = {.symbol = string_at(self, symbols.sh_link, symbol.st_name),
                               .type = ELF64_R_TYPE(entry.r_info),
                               .offset = entry.r_offset,
                               .addend = entry.r_addend,
                               .place = inside ? binary + target.sh_offset + entry.r_offset : NULL};
        TRY(visit(context, &each));
        if (!each.done) {
            memcpy(binary + table.sh_offset + kept, &entry, entry_bytes);
            kept += entry_bytes;
        }
    }
    table.sh_size = kept;
    memcpy(binary + self->header.e_shoff + index * sizeof table, &table, sizeof table);
    return GSH_OK;
}

gsh_status elf_visit_relocations(void *binary, int64_t nbytes,
                                 gsh_status (*visit)(void *context, elf_relocation *relocation),
                                 void *context) {
    reader self;
    TRY(open_binary(binary, nbytes, &self));
    for (uint64_t i = 0; i < self.header.e_shnum; i++) {
        const uint32_t type = section_at(&self, i).sh_type;
        if (type == SHT_REL || type == SHT_RELA ||
            (self.header.e_machine == EM_CUDA && type == SHT_CUDA_SECOND_RELA))
            TRY(visit_section(&self, binary, i, visit, context));
    }
    return GSH_OK;
}
