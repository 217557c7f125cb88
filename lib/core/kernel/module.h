/* Modules, and the kernels found in them. */
#ifndef KERNEL_MODULE_H
#define KERNEL_MODULE_H

#include "reference.h"
#include <compiler/signature.h>
#include <core/memory/buffer.h>

typedef struct listed_kernel {
    char *symbol, *name;
    char *parameters; /* null if the symbol does not spell them */
    char *title;      /* the name, with the parameters if it is overloaded */
} listed_kernel;

/* One loaded binary. It never changes once it is in a module. */
typedef struct unit {
    struct unit *earlier;
    char *instance; /* the template instance that it was compiled for; null in a module's first */
    program program;
    native_module native;
    listed_kernel *kernels; /* by title */
    int64_t kernel_count;
} unit;

typedef struct module {
    /* The module's count and usage. Its variables are slices of this, so they share both. */
    buffer root;
    unit *first;
    unit *_Atomic newest; /* one is added for each template instance that is compiled on demand */
    compile_request *request; /* one block from malloc; null unless compiled */
    _Atomic int64_t compilations;
    bool is_checked;             /* by GSH_COMPILE_CHECK or GPUSHIM_CHECK */
    reference_table *references; /* held; null if it has none */
} module;

/* Gives a reference. */
gsh_status module_resolve(gsh_module handle, module **out);

/* The steps that make a unit, around its loading. */
gsh_status module_compile_unit(module *self, const compile_request *request, unit *out);
gsh_status unit_list_kernels(device *owner, unit *self);
void unit_free(device *owner, unit *self);

/* Gives the unit of a template instance, which is compiled the first time. */
gsh_status module_instantiate(module *self, const char *name, const unit **out);

/* Compares two names of C++, whose blanks do not count. */
bool names_match(const char *a, const char *b);

/* What follows `start` in `name`, blanks apart, or null if the name begins otherwise. */
const char *name_skip(const char *name, const char *start);

/* Finds an entry by its name or symbol, or gives null. */
const program_entry *unit_find_entry(const unit *self, entry_kind kind, const char *name);

typedef struct parameter {
    c_type type;
    int64_t size, offset; /* in a call's values */
} parameter;

typedef struct kernel {
    object base;
    module *module;
    device *device;
    native_kernel native;
    char *name;
    gsh_kernel_info info;
    int64_t max_grid[3], max_block[3], max_dynamic_shared_bytes;
    parameter *parameters;
    int64_t value_bytes;
    uint32_t packed_bytes; /* as in launch_shape */
    reference_list references;
} kernel;

/* Gives a reference. */
gsh_status kernel_resolve(gsh_kernel handle, kernel **out);

gsh_status kernel_check_index(const kernel *self, int64_t index);

#endif
