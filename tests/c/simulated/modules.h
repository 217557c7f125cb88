/* The simulated GPUs' modules: the CPU's, held to a GPU's rules. Variables are device memory until
 * their module is unloaded, which no queued launch may outlast. As with C linkage in a GPU's
 * binary, the types of a kernel whose name starts with "untyped" are not known. */
#ifndef SIMULATED_MODULES_H
#define SIMULATED_MODULES_H

#include <backend/backend.h>

/* Adds to the number of a kernel's launches that are queued. */
void count_launches(native_kernel kernel, int64_t change);

void install_modules(backend *table);

#endif
