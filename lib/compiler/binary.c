#include "binary.h"

#include "elf_reader.h"
#include <base/error.h>

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const uint32_t FATBIN_MAGIC = 0xba55ed50;

typedef struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t body_bytes;
} fatbin_header;

typedef struct fatbin_entry {
    uint16_t kind, version; /* kind 1 is PTX */
    uint32_t header_bytes;
    uint64_t body_bytes;
    uint32_t compressed_bytes; /* 0 if it is not */
    uint32_t unread[2];
    uint32_t architecture;
} fatbin_entry;

static bool fits(uint64_t header_bytes, uint64_t body_bytes, uint64_t least, uint64_t room) {
    return header_bytes >= least && header_bytes <= room && body_bytes <= room - header_bytes;
}

static gsh_status inspect_fatbin(const char *binary, uint64_t nbytes, phrase *description) {
    fatbin_header header = {0};
    memcpy(&header, binary, nbytes < sizeof header ? nbytes : sizeof header);
    if (!fits(header.header_bytes, header.body_bytes, sizeof header, nbytes))
        return fail(GSH_INVALID_IMAGE,
                    "the fatbin is truncated: it has %" PRIu64 " bytes of %" PRIu64, nbytes,
                    header.body_bytes + sizeof header);
    const uint64_t end = header.header_bytes + header.body_bytes;
    *description = (phrase){"a fatbin"};
    for (uint64_t at = header.header_bytes; at < end;) {
        fatbin_entry entry = {0};
        memcpy(&entry, binary + at, end - at < sizeof entry ? end - at : sizeof entry);
        if (!fits(entry.header_bytes, entry.body_bytes, sizeof entry, end - at))
            return fail(GSH_INVALID_IMAGE, "the fatbin is damaged at byte %" PRIu64, at);
        const size_t used = strlen(description->chars);
        snprintf(description->chars + used, sizeof description->chars - used, "%s %s_%u",
                 at == header.header_bytes ? " for" : ",", entry.kind == 1 ? "compute" : "sm",
                 entry.architecture);
        at += entry.header_bytes + entry.body_bytes;
    }
    return GSH_OK;
}

static gsh_status inspect_elf(const char *binary, int64_t nbytes, binary_facts *out) {
    int32_t machine = 0;
    TRY(elf_check(binary, nbytes, &machine));
    out->for_host = machine != EM_CUDA;
    if (out->for_host) {
        out->description = (phrase){"code for a CPU"};
        return GSH_OK;
    }
    Elf64_Ehdr header;
    memcpy(&header, binary, sizeof header);
    /* Version 8 of the cubin format moved the architecture up by a byte. */
    const unsigned flags = header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0);
    snprintf(out->description.chars, sizeof out->description.chars, "a cubin for sm_%u",
             flags & 0xff);
    return GSH_OK;
}

gsh_status binary_inspect(const char *binary, int64_t nbytes, binary_facts *out) {
    *out = (binary_facts){0};
    if (nbytes >= 4 && memcmp(binary, &FATBIN_MAGIC, 4) == 0)
        return inspect_fatbin(binary, (uint64_t)nbytes, &out->description);
    if (nbytes >= SELFMAG && memcmp(binary, ELFMAG, SELFMAG) == 0)
        return inspect_elf(binary, nbytes, out);
    const char *target = strstr(binary, ".target sm_");
    if (!target)
        target = strstr(binary, ".target\tsm_");
    if (target && strstr(binary, ".version")) {
        target += strlen(".target ");
        snprintf(out->description.chars, sizeof out->description.chars, "PTX for %.*s",
                 (int)strspn(target, "sm_0123456789af"), target);
        return GSH_OK;
    }
    return fail(GSH_INVALID_IMAGE, "the image %s",
                nbytes == 0 ? "is empty"
                : strstr(binary, "__global__")
                    ? "is CUDA source; compile it instead of loading it"
                    : "is not a fatbin, a cubin, PTX or a shared object");
}

gsh_status binary_visit_parts(const char *binary, int64_t nbytes,
                              gsh_status (*visit)(void *context, const char *code, int64_t nbytes,
                                                  bool is_elf),
                              void *context) {
    if (nbytes < 4 || memcmp(binary, &FATBIN_MAGIC, 4) != 0)
        return visit(context, binary, nbytes, strncmp(binary, ELFMAG, SELFMAG) == 0);
    fatbin_header header;
    memcpy(&header, binary, sizeof header);
    for (uint64_t at = header.header_bytes; at < header.header_bytes + header.body_bytes;) {
        fatbin_entry entry;
        memcpy(&entry, binary + at, sizeof entry);
        const char *body = binary + at + entry.header_bytes;
        const bool is_elf = entry.body_bytes >= SELFMAG && memcmp(body, ELFMAG, SELFMAG) == 0;
        if (entry.compressed_bytes == 0 && (is_elf || entry.kind == 1))
            TRY(visit(context, body, (int64_t)entry.body_bytes, is_elf));
        at += entry.header_bytes + entry.body_bytes;
    }
    return GSH_OK;
}
