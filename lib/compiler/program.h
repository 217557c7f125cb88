/* What goes into a compiler, and what comes out. */
#ifndef COMPILER_PROGRAM_H
#define COMPILER_PROGRAM_H

#include <base/sha256.h>
#include <base/text.h>

typedef struct string_list {
    const char *const *items; /* none is null */
    int64_t count;
} string_list;

/* As gsh_compile_desc, checked. `file_name` is not null. */
typedef struct compile_request {
    const char *source, *file_name;
    string_list options, include_dirs, header_names, header_texts, instances;
    bool on_demand; /* only the first instance will run, linked to a module of the same source */
    bool with_references; /* gpushim/references.cuh comes first; see references.h */
    bool is_checked;      /* by the CPU device's checker */
} compile_request;

/* Gives a checked copy, in one block from malloc. */
gsh_status compile_request_copy(const char *source, const gsh_compile_desc *desc,
                                compile_request **out);

typedef enum entry_kind {
    ENTRY_KERNEL,
    ENTRY_VARIABLE,
    /* Only on demand. `name` is the symbol of a kernel, which uses `symbol`. */
    ENTRY_USE,        /* by the instance, of what it must share if an earlier binary has it */
    ENTRY_OTHERS_USE, /* by another, of a variable that a compiler may reshape or drop */
    /* Only over references.cuh. */
    ENTRY_REFERENCE,     /* `symbol` may be a texture or surface reference */
    ENTRY_REFERENCE_USE, /* `name` is the symbol of a kernel, which uses that `symbol` */
    ENTRY_KIND_COUNT
} entry_kind;

/* What the binary does not tell. A kernel needs an entry if it is one of the request's instances,
 * or if neither its symbol nor the backend's kernel_facts spell its types. So does each variable
 * that the source declares outside functions. */
typedef struct program_entry {
    entry_kind kind;
    char *name;   /* as in the source, or exactly as in the request's instances */
    char *symbol; /* what the backend's kernel_find or variable_find takes */
    char *type;   /* in C, as any compiler spells it: "float*, int", or "float [4][3]"; or "" */
} program_entry;

/* Start from zero. Everything in it is from malloc. */
typedef struct program {
    char *binary; /* for the backend's module_load */
    int64_t binary_bytes;
    char *log; /* warnings; may be null */
    program_entry *entries;
    int64_t entry_count;
    /* Whether its code can come by function addresses that are of no use to another binary's, and
     * whether it would be harmed by another's. */
    bool gives_functions, takes_functions;
    writer inputs;  /* paths that the compiler says it read, each ending in a newline; optional */
    digest headers; /* core's: of the included files' content, or empty if that cannot be known */
    bool may_have_statics; /* core's: as in a fingerprint */
} program;

gsh_status program_add_entry(program *self, entry_kind kind, const char *name, const char *symbol,
                             const char *type);
void program_clear(program *self);

/* A backend's compiler, found without running it. */
typedef struct compiler_facts {
    bool is_for_people; /* set by the caller; otherwise nothing is loaded, so that a hit is quick */
    char description[512]; /* for people: what it is, and where */
    char identity[1024]; /* for the cache: differs if the compiler, its headers or the target do */
} compiler_facts;

#endif
