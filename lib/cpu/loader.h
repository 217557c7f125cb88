/* Loads a module's shared object from memory, apart from every other. */
#ifndef CPU_LOADER_H
#define CPU_LOADER_H

#include <gpushim.h>

typedef struct loaded_binary {
    void *library;
    int file;       /* through which a debugger reads the symbols; -1 if descriptors are short */
    uintptr_t base; /* what the values of its symbols count from */
} loaded_binary;

gsh_status binary_load(const void *binary, int64_t nbytes, loaded_binary *out);
void binary_unload(loaded_binary *self);

#endif
