/* Loads a module's shared object from memory, apart from every other. */
#ifndef CPU_LOADER_H
#define CPU_LOADER_H

#include <gpushim.h>

typedef struct loaded_image {
    void *library;
    int file;       /* through which a debugger reads the symbols; -1 if descriptors are short */
    uintptr_t base; /* what the values of its symbols count from */
} loaded_image;

gsh_status image_load(const void *image, int64_t nbytes, loaded_image *out);
void image_unload(loaded_image *self);

#endif
