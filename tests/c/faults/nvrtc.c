/* Stands between the library and NVRTC, as the linker's --wrap hands dlsym over. Each call is a
 * point, and each input is compiled once, for the reason that compiler.c gives. */
#include "inject.h"

#include <base/sha256.h>
#include <cuda/compiler/compiler.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

__typeof__(dlsym) __real_dlsym, __wrap_dlsym;

static nvrtc_table real;

typedef struct unit {
    void *program; /* NVRTC's */
    sha256 input;
    bool kept; /* the program is one of `runs` */
} unit;

typedef struct run {
    digest input;
    void *program;
} run;

static run runs[16];
static size_t run_count;

#define PASS_POINT()                                                                               \
    if (point_fails(BACKEND_CALL, __func__))                                                       \
    return NVRTC_OUT_OF_MEMORY

static void add_texts(sha256 *sum, int count, char *const *texts) {
    for (int i = 0; i < count; i++)
        sha256_add_text(sum, texts[i]);
}

static int CreateProgram(void **out, const char *source, const char *name, int count,
                         char *const *texts, char *const *names) {
    PASS_POINT();
    calls_in_driver++;
    unit *self = calloc(1, sizeof *self);
    calls_in_driver--;
    if (!self || real.CreateProgram(&self->program, source, name, count, texts, names) != 0)
        abort();
    sha256_add_text(&self->input, source);
    sha256_add_text(&self->input, name);
    add_texts(&self->input, count, texts);
    add_texts(&self->input, count, names);
    held_objects++;
    *out = self;
    return 0;
}

static int DestroyProgram(void **given) {
    unit *self = *given;
    if (!self->kept)
        real.DestroyProgram(&self->program);
    free(self);
    held_objects--;
    return 0;
}

static int AddNameExpression(void *given, const char *expression) {
    PASS_POINT();
    unit *self = given;
    sha256_add_text(&self->input, expression);
    return real.AddNameExpression(self->program, expression);
}

static int CompileProgram(void *given, int count, char *const *options) {
    PASS_POINT();
    unit *self = given;
    add_texts(&self->input, count, options);
    const digest input = sha256_finish(self->input);
    for (const run *each = runs; each < runs + run_count; each++) {
        if (strcmp(each->input.hex, input.hex) != 0)
            continue;
        real.DestroyProgram(&self->program);
        *self = (unit){each->program, .kept = true};
        return 0;
    }
    const int code = real.CompileProgram(self->program, count, options);
    self->kept = code == 0 && run_count < sizeof runs / sizeof *runs;
    if (self->kept)
        runs[run_count++] = (run){input, self->program};
    return code;
}

#define DEFINE_GETTER(name, type)                                                                  \
    static int name(void *given, type out) {                                                       \
        PASS_POINT();                                                                              \
        return real.name(((unit *)given)->program, out);                                           \
    }
DEFINE_GETTER(GetProgramLogSize, size_t *)
DEFINE_GETTER(GetProgramLog, char *)
DEFINE_GETTER(GetCUBINSize, size_t *)
DEFINE_GETTER(GetCUBIN, char *)
DEFINE_GETTER(GetPTXSize, size_t *)
DEFINE_GETTER(GetPTX, char *)

static int GetLoweredName(void *given, const char *expression, const char **symbol) {
    PASS_POINT();
    return real.GetLoweredName(((unit *)given)->program, expression, symbol);
}

static const char *GetErrorString(int code) {
    return real.GetErrorString(code);
}

static int GetNumSupportedArchs(int *count) {
    return real.GetNumSupportedArchs(count);
}

static int GetSupportedArchs(int *architectures) {
    return real.GetSupportedArchs(architectures);
}

void *__wrap_dlsym(void *library, const char *symbol) {
    void *found = __real_dlsym(library, symbol);
#define INTERPOSE(name)                                                                            \
    if (found && strcmp(symbol, "nvrtc" #name) == 0) {                                             \
        real.name = (__typeof__(real.name))found;                                                  \
        return (void *)name;                                                                       \
    }
    NVRTC_TABLE(INTERPOSE)
    return found;
}
