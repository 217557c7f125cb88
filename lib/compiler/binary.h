/* Tells what kind of code a binary holds, and that it is whole, before a loader trusts it. */
#ifndef COMPILER_BINARY_H
#define COMPILER_BINARY_H

#include <base/text.h>

typedef struct binary_facts {
    bool for_host;
    phrase description; /* such as "a fatbin for sm_75, sm_90" */
} binary_facts;

/* The binary has a zero after its last byte. Fails with GSH_INVALID_IMAGE. */
gsh_status binary_inspect(const char *binary, int64_t nbytes, binary_facts *out);

/* Calls `visit` with the ELF code or PTX text of a binary that has been inspected, or with each
 * such part of a fatbin that is not compressed, until one fails. */
gsh_status binary_visit_parts(const char *binary, int64_t nbytes,
                              gsh_status (*visit)(void *context, const char *code, int64_t nbytes,
                                                  bool is_elf),
                              void *context);

#endif
