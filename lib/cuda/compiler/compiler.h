/* Compiling for a GPU with NVRTC, which is found and opened at run time. */
#ifndef CUDA_COMPILER_H
#define CUDA_COMPILER_H

#include <base/error.h>
#include <base/text_list.h>
#include <compiler/program.h>
#include <limits.h>
#include <stddef.h>

typedef struct toolkit {
    int version; /* 13000 for 13.0 */
    char library[PATH_MAX], builtins[PATH_MAX];
    char headers[PATH_MAX], cccl[PATH_MAX], crt[PATH_MAX]; /* folders; "" if not installed */
    bool is_first_choice; /* no other was passed over for its architectures */
} toolkit;

/* Opens each NVRTC to ask whether it knows the architecture. With 0 for that, it opens nothing and
 * gives the first choice. Fails with GSH_NO_COMPILER. */
gsh_status toolkit_find(int architecture, toolkit *out);

/* What NVRTC is given beside the source. Start from zero. */
typedef struct compiler_input {
    text_list options, header_names, header_texts;
} compiler_input;

gsh_status compiler_input_make(const toolkit *kit, int architecture, const compile_request *request,
                               compiler_input *out);
void compiler_input_clear(compiler_input *self);

/* The text of prelude.cuh. */
extern const char compiler_prelude[];

/* Declared here, since a toolkit that builds gpushim need not have nvrtc.h. 0 is success. */
typedef struct nvrtc_table {
    int (*CreateProgram)(void **program, const char *source, const char *name, int header_count,
                         char *const *texts, char *const *names);
    int (*DestroyProgram)(void **program);
    int (*AddNameExpression)(void *program, const char *expression);
    int (*CompileProgram)(void *program, int option_count, char *const *options);
    int (*GetProgramLogSize)(void *program, size_t *size);
    int (*GetProgramLog)(void *program, char *log);
    int (*GetCUBINSize)(void *program, size_t *size);
    int (*GetCUBIN)(void *program, char *cubin);
    int (*GetPTXSize)(void *program, size_t *size);
    int (*GetPTX)(void *program, char *ptx);
    int (*GetLoweredName)(void *program, const char *expression, const char **symbol);
    const char *(*GetErrorString)(int code);
    int (*GetNumSupportedArchs)(int *count);
    int (*GetSupportedArchs)(int *architectures);
} nvrtc_table;

#define NVRTC_TABLE(X)                                                                             \
    X(CreateProgram)                                                                               \
    X(DestroyProgram)                                                                              \
    X(AddNameExpression)                                                                           \
    X(CompileProgram)                                                                              \
    X(GetProgramLogSize)                                                                           \
    X(GetProgramLog)                                                                               \
    X(GetCUBINSize)                                                                                \
    X(GetCUBIN)                                                                                    \
    X(GetPTXSize)                                                                                  \
    X(GetPTX)                                                                                      \
    X(GetLoweredName)                                                                              \
    X(GetErrorString)                                                                              \
    X(GetNumSupportedArchs)                                                                        \
    X(GetSupportedArchs)

gsh_status nvrtc_open(const toolkit *kit, nvrtc_table *out);
gsh_status nvrtc_knows(const toolkit *kit, int architecture, bool *knows);

enum { NVRTC_OUT_OF_MEMORY = 1, NVRTC_INVALID_OPTION = 5, NVRTC_COMPILATION = 6 };

typedef struct compilation {
    nvrtc_table nvrtc;
    int version;
    const compile_request *request;
    compiler_input input;
} compilation;

/* Compiles `source`, and adds the symbol of each of the name expressions to `symbols`. Replaces
 * `*log`, also on failure. Gives the cubin and what it uses, unless `out` is null. */
gsh_status compilation_run(const compilation *self, const char *source, string_list expressions,
                           text_list *symbols, char **log, program *out);

/* Fills the entries of a program that has its binary, given the symbols of the instances. */
gsh_status compilation_add_entries(compilation *self, const text_list *instances, program *out);

/* Fills the program's facts about function pointers. `instance` is the symbol of a kernel on
 * demand, for which the uses are then added, or null for a whole module. */
gsh_status compilation_add_uses(const char *ptx, const char *instance, program *out);

#endif
