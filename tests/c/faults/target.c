#include "target.h"

#include <core/device/device.h>
#include <cuda/gpu.h>

/* Only a GPU's compute capability reaches the compiler. */
gsh_status obtain_for(int architecture, image_facts *image, bool *compiled) {
    gpu imagined = {{.backend = &cuda_backend, .state = &imagined, .id = "cuda:0"},
                    .properties = {.major = architecture / 10, .minor = architecture % 10}};
    device target = {.native = &imagined.base, .backend = &cuda_backend, .id = imagined.base.id};
    const compile_request request = {.source = "__global__ void idle() {}", .file_name = "idle.cu"};
    __attribute__((cleanup(program_clear))) program code = {0};
    TRY(program_obtain(&target, &request, &code, compiled));
    return image_inspect(code.image, code.image_bytes, image);
}
