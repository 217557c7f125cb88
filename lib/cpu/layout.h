/* Where a loaded module's code and variables lie, and what the compiler has noted of its kernels.
 */
#ifndef CPU_LAYOUT_H
#define CPU_LAYOUT_H

#include "loader.h"

#include <backend/live.h>
#include <compiler/tokens.h>
#include <gpushim/cpu/abi.h>

/* Symbols whose values are notes. Those that end in a dot go before a kernel's symbol. */
#define NOTE_COMPILED "gsh.compiled"
#define NOTE_CHECKED "gsh.checked"
#define NOTE_SIGNALS "gsh.signals."
#define NOTE_LOCKSTEP "gsh.lockstep."
#define NOTE_SHARED_BYTES "gsh.shared."

/* Ends the symbols of a watched copy of the code, in a module that has a plain one too. */
#define TWIN_SUFFIX ".twin"

/* Begins the name of a pointer to each __constant__ variable. */
#define CONSTANT_POINTER "gsh_found_constant_"

/* The compiler is told that it runs here, which is true wherever its cached binary is used. */
#define COMPILATION_FOLDER "/proc/self/cwd"

/* In a checked module, the unused bytes on each side of a user's variable. */
enum { VARIABLE_MARGIN = 8192 };

typedef enum variable_kind {
    VARIABLE_GLOBAL,
    VARIABLE_CONSTANT,
    VARIABLE_SHARED,
    VARIABLE_PRIVATE /* thread-local, for the bookkeeping of kernel.cuh */
} variable_kind;

typedef struct placed_variable {
    char *symbol;
    uint64_t offset, nbytes; /* in the module, or in its thread-local segment */
    variable_kind kind;
    live_range live; /* listed for a user's variable that is not thread-local */
} placed_variable;

typedef struct module_layout {
    uintptr_t base;        /* what the values of its symbols count from */
    uint64_t thread_bytes; /* of its thread-local segment, which ends in dynamic shared memory */
    uint64_t image_bytes, dynamic_offset; /* as in loaded_binary */
    char *binary;                         /* a copy, if the module is checked */
    int64_t binary_bytes;
    uint64_t index_offset;       /* of the watched code's threadIdx there */
    uint64_t own_start, own_end; /* private variables around it, with no shared memory between */
    placed_variable *variables;  /* the private ones first */
    int64_t variable_count, private_count;
    live_range *literals; /* of a checked module */
    int64_t literal_count;
} module_layout;

/* A native_kernel that is not built in. */
typedef struct cpu_kernel {
    gsh_cpu_kernel code;
    const loaded_binary *binary;
    const module_layout *layout;
    bool needs_lockstep, is_checked;
    bool may_signal; /* it has a fence, or a loop that may wait for another thread */
} cpu_kernel;

/* Whether a symbol of data is a user's variable, and not the compiler's or kernel.cuh's. */
bool layout_names_variable(token symbol);

/* Fills in what the symbols tell, once `base` is known and the module is loaded. */
gsh_status layout_read(module_layout *self, const void *binary, int64_t nbytes, bool has_twin);
/* Lets checked kernels read what lies between the variables of a checked module. */
gsh_status layout_list_literals(module_layout *self);
void layout_clear(module_layout *self);

static inline bool layout_is_private(const module_layout *self, uint64_t offset) {
    for (int64_t i = 0; i < self->private_count; i++)
        if (offset - self->variables[i].offset < self->variables[i].nbytes)
            return true;
    return false;
}

#endif
