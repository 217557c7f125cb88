/* Loads a module's shared object from memory, apart from every other. */
#ifndef CPU_LOADER_H
#define CPU_LOADER_H

#include <gpushim.h>
#include <stddef.h>

typedef struct loaded_binary {
    void *library;
    int file;       /* through which a debugger reads the symbols; -1 if descriptors are short */
    uintptr_t base; /* what the values of its symbols count from */
    uint64_t image_bytes;    /* from there to its end */
    uint64_t thread_bytes;   /* of its thread-local segment */
    uint64_t dynamic_offset; /* of its dynamic shared memory there, or 0 */
    size_t thread_module;    /* the system's number for that segment, or 0 */
    void *(*find_thread_address)(const size_t module_and_offset[2]);
} loaded_binary;

/* Gives the address that an undefined symbol is to have, or 0 to leave it to the system. */
typedef uintptr_t (*symbol_finder)(const char *symbol);

/* `find` may be null. */
gsh_status binary_load(const void *binary, int64_t nbytes, symbol_finder find, loaded_binary *out);
void binary_unload(loaded_binary *self);

/* A host thread calls this before it runs the binary's code. Where a binary has taken the number of
 * one that was unloaded, the glibc of RHEL 8 and others up to 2.38 can give its TLS descriptors a
 * null address (bug 29039). This way in sets that right. */
static inline void binary_enter(const loaded_binary *self) {
    if (self->thread_module)
        self->find_thread_address((const size_t[]){self->thread_module, 0});
}

#endif
