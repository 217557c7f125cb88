/* What each kernel in a program's assembly text needs. */
#ifndef CPU_COMPILER_NEEDS_H
#define CPU_COMPILER_NEEDS_H

#include <base/text.h>
#include <compiler/tokens.h>

typedef struct kernel_needs {
    token symbol;
    int64_t shared_bytes; /* static */
    bool needs_lockstep;  /* it uses shared memory, and calls a hook for a volatile access */
    bool may_signal;      /* as in cpu_kernel */
} kernel_needs;

/* Start from zero. */
typedef struct module_needs {
    kernel_needs *kernels;
    int64_t count, lockstep_count;
    bool has_function_pointers;
} module_needs;

gsh_status needs_read(const char *assembly, bool has_branch_hooks, module_needs *out);
void needs_clear(module_needs *self);

/* Adds assembly text that notes it in the binary. A kernel that asks for more than a GPU has is an
 * error in `log`, and GSH_COMPILE_ERROR. */
gsh_status needs_add_notes(const module_needs *self, const char *file_name, writer *log,
                           writer *out);

#endif
