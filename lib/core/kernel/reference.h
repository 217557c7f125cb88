/* A module's texture and surface references, and what is bound to them. Binding changes only this
 * table. Each launch takes what is bound at that moment; see reference_order.h. */
#ifndef KERNEL_REFERENCE_H
#define KERNEL_REFERENCE_H

#include <core/device/recording.h>
#include <core/device/usage.h>

#include <gpushim/image_argument.h>
#include <gpushim/kernel/reference_state.h>

typedef struct binding {
    claim claim; /* of a texture or a surface; empty if there is none */
    uint64_t native;
} binding;

typedef struct reference {
    char *name;
    char *address; /* of its variable */
    gsh_reference_state declared;
    binding bound;    /* guarded by LOCK_LAUNCHES */
    uint64_t written; /* guarded by LOCK_REFERENCES: what the variable has after the queued work */
} reference;

typedef struct reference_table {
    object base;
    device *device;
    bool knows_uses; /* false for a loaded binary, any of whose kernels may use any of them */
    reference *items;
    int64_t count;
    usage usage;             /* of the variables */
    native_event last_write; /* guarded by LOCK_REFERENCES; null until there is one */
} reference_table;

/* Which of its module's references a kernel uses. */
typedef struct reference_list {
    reference **items; /* from malloc */
    int64_t count;
    int64_t certain; /* it is known to use so many of the first, and may use the rest */
} reference_list;

/* Reads the references of a program that has been loaded as `native`. Gives null if it has none. */
gsh_status reference_table_create(device *owner, program *code, native_module native,
                                  bool was_compiled, reference_table **out);

bool is_reference_table(const void *object);

/* Takes a null table too. Gives null if there is none of that name. */
reference *reference_find(const reference_table *self, const char *name);

/* `code` has the kernel, and is the module's own program or an instance's. */
gsh_status reference_list_make(const reference_table *table, const program *code,
                               const char *kernel_symbol, reference_list *out);

/* "texture" or "surface". */
const char *reference_noun(const reference *self);

#endif
