/* Compiles a file for a GPU that need not be there, so that NVRTC is tested on every machine:
 *
 *   compile_for ARCHITECTURE FILE [OPTION | +INSTANCE]...
 *
 * Prints the binary's kind, a line for each of the program's entries, and the log or the error. */
#include <base/error.h>
#include <base/file.h>
#include <base/host.h>
#include <compiler/binary.h>
#include <core/kernel/compile.h>
#include <cuda/gpu.h>

#include <stdio.h>
#include <stdlib.h>

enum { MOST_WORDS = 64 };

static gsh_status compile(int architecture, const char *source, const gsh_compile_desc *desc) {
    gpu imagined = {{.backend = &cuda_backend, .state = &imagined, .id = "cuda:0"},
                    .properties = {.major = architecture / 10, .minor = architecture % 10}};
    device target = {.native = &imagined.base, .backend = &cuda_backend, .id = imagined.base.id};
    OWNED compile_request *request = NULL;
    TRY(compile_request_copy(source, desc, &request));
    __attribute__((cleanup(program_clear))) program code = {0};
    TRY(program_fetch_or_compile(&target, request, &code, &(bool){false}));
    binary_facts binary;
    TRY(binary_inspect(code.binary, code.binary_bytes, &binary));
    puts(binary.description.chars);
    for (const program_entry *each = code.entries; each < code.entries + code.entry_count; each++)
        printf("%s: %s\n", each->name, each->type);
    fputs(code.log, stderr);
    return GSH_OK;
}

int main(int count, char **words) {
    if (count < 3 || count > MOST_WORDS)
        return 2;
    const char *options[MOST_WORDS], *instances[MOST_WORDS];
    gsh_compile_desc desc = {sizeof desc, words[2], options, .instances = instances};
    for (int i = 3; i < count; i++)
        if (*words[i] == '+')
            instances[desc.instance_count++] = words[i] + 1;
        else
            options[desc.option_count++] = words[i];
    OWNED char *source = NULL;
    if (file_read(words[2], &source, &(int64_t){0}) == GSH_OK &&
        compile((int)strtol(words[1], NULL, 10), source, &desc) == GSH_OK)
        return 0;
    fputs(error_message(), stderr);
    return 1;
}
