#include "target.h"

#include <core/kernel/compile.h>
#include <cuda/gpu.h>

/* Only a GPU's compute capability reaches the compiler. */
static gsh_status compile(int architecture, const char *source, program *out, bool *compiled) {
    gpu imagined = {{.backend = &cuda_backend, .state = &imagined, .id = "cuda:0"},
                    .properties = {.major = architecture / 10, .minor = architecture % 10}};
    device target = {.native = &imagined.base, .backend = &cuda_backend, .id = imagined.base.id};
    const compile_request request = {.source = source, .file_name = "imagined.cu"};
    return program_fetch_or_compile(&target, &request, out, compiled);
}

gsh_status compile_for(int architecture, binary_facts *binary, bool *compiled) {
    __attribute__((cleanup(program_clear))) program code = {0};
    TRY(compile(architecture, "__global__ void idle() {}", &code, compiled));
    return binary_inspect(code.binary, code.binary_bytes, binary);
}

gsh_status list_reference_uses(const char *source, writer *out) {
    __attribute__((cleanup(program_clear))) program code = {0};
    TRY(compile(90, source, &code, &(bool){false}));
    for (int64_t i = 0; i < code.entry_count; i++)
        if (code.entries[i].kind == ENTRY_REFERENCE_USE)
            writer_add(out, "%s %s\n", code.entries[i].name, code.entries[i].symbol);
    return GSH_OK;
}
