/* Puts NVIDIA's libraries of headers, and nothing else of a toolkit, in the compiler's reach. */
#ifndef CPU_COMPILER_NVIDIA_H
#define CPU_COMPILER_NVIDIA_H

#include "host_compiler.h"
#include <compiler/program.h>

/* In the compiler's folder. A path that has it is NVIDIA's. */
#define NVIDIA_FOLDER "gpushim/cpu/nvidia"

/* Fills that folder with links to those that are installed. */
gsh_status nvidia_link(const host_compiler *shop, const compile_request *request);

/* Replaces the paths that go through the links, which will not last, with the files' own. */
gsh_status nvidia_resolve(writer *inputs);

#endif
