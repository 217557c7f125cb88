#include "target.h"

#include <core/kernel/compile.h>
#include <cuda/gpu.h>

/* Only a GPU's compute capability reaches the compiler. */
gsh_status compile_for(int architecture, binary_facts *binary, bool *compiled) {
    gpu imagined = {{.backend = &cuda_backend, .state = &imagined, .id = "cuda:0"},
                    .properties = {.major = architecture / 10, .minor = architecture % 10}};
    device target = {.native = &imagined.base, .backend = &cuda_backend, .id = imagined.base.id};
    const compile_request request = {.source = "__global__ void idle() {}", .file_name = "idle.cu"};
    __attribute__((cleanup(program_clear))) program code = {0};
    TRY(program_fetch_or_compile(&target, &request, &code, compiled));
    return binary_inspect(code.binary, code.binary_bytes, binary);
}
