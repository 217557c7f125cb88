/* NVIDIA's libraries of headers, which the CPU device compiles too. */
#ifndef COMPILER_NVIDIA_HEADERS_H
#define COMPILER_NVIDIA_HEADERS_H

#include "program.h"
#include "tokens.h"

#include <limits.h>

/* Folders, or "" where there is none. CCCL is libcu++, CUB and Thrust. */
typedef struct nvidia_headers {
    char cccl[PATH_MAX], curand[PATH_MAX];
} nvidia_headers;

/* Whether a header of this name would be one of them. */
bool nvidia_headers_have(token name);

/* Looks in the request's folders, and then where NVRTC is looked for. Adds the places to
 * `searched`, unless that is null. */
gsh_status nvidia_headers_find(const compile_request *request, nvidia_headers *out,
                               writer *searched);

/* If a failed compilation's log speaks of headers that were not found, says what to install. */
gsh_status nvidia_headers_advise(const compile_request *request, const char *log, writer *out);

#endif
