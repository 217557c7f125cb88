/* The names that a compiler's assembly text defines. */
#ifndef CPU_COMPILER_ASSEMBLY_H
#define CPU_COMPILER_ASSEMBLY_H

#include <base/text.h>
#include <compiler/tokens.h>

typedef enum storage { STORAGE_FIXED, STORAGE_WRITABLE, STORAGE_THREAD } storage;

typedef struct label {
    token name;
    storage storage;
    int64_t nbytes;
} label;

/* Start from zero. The names point into the text. */
typedef struct labels {
    label *items;
    int64_t count;
} labels;

/* The line's next name or number, or an empty token at its end or its comment. */
token assembly_next_name(const char **at);

gsh_status labels_read(const char *assembly, labels *out);
label *labels_find(const labels *self, token name);
void labels_clear(labels *self);

/* Copies the text, with VARIABLE_MARGIN unused bytes on each side of a user's variables. */
void assembly_space_out(const char *assembly, writer *out);

/* Adds `twin`, another compilation of the source of `plain`, so that it can follow that in one
 * file. What it defines gets TWIN_SUFFIX, and its code uses the variables of `plain`. Adds nothing
 * if the two disagree about those. */
gsh_status assembly_add_twin(const char *plain, const char *twin, writer *out);

#endif
