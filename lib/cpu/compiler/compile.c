/* Compiles a user's source for the CPU: preprocess, rewrite, compile, and read the result. */
#include "host_compiler.h"
#include "nvidia.h"
#include "options.h"
#include "rewrite.h"
#include "translate.h"
#include "uses.h"
#include <cpu/cpu.h>

#include <base/error.h>
#include <base/host.h>
#include <compiler/embedded_headers.h>
#include <compiler/macros.h>
#include <compiler/nvidia_headers.h>
#include <compiler/references.h>
#include <compiler/search_path.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct compilation {
    const compile_request *request;
    host_compiler shop;
    text_list preprocessor, both;
    writer log, head, macros, main, rewritten;
    char *assembly;
} compilation;

/* CUDA's sources read shared memory through any type, and narrow freely in braces. */
static const char *const common_options[] = {"-std=c++17",
                                             "-O2",
                                             "-fPIC",
                                             "-fno-strict-aliasing",
                                             "-fno-math-errno",
                                             "-falign-loops=32",
                                             "-fno-exceptions",
                                             "-fstack-clash-protection",
                                             "-Wno-narrowing",
                                             "-fdiagnostics-color=never",
                                             NULL};

static gsh_status add_all(text_list *list, const char *const *words) {
    while (*words)
        TRY(text_list_add(list, "%s", *words++));
    return GSH_OK;
}

static gsh_status add_list(text_list *list, const text_list *words) {
    for (int64_t i = 0; i < words->count; i++)
        TRY(text_list_add(list, "%s", words->items[i]));
    return GSH_OK;
}

/* A byte order mark is allowed only at the start of a file. */
static const char *without_mark(const char *text) {
    return text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
}

static gsh_status write_header(compilation *self, const char *name, const char *text) {
    if (*name == '/' || strncmp(name, "../", 3) == 0 || strstr(name, "/../"))
        return fail(GSH_INVALID_ARGUMENT,
                    "on the CPU, a header in memory cannot be named \"%s\"; give a relative name "
                    "without \"..\"",
                    name);
    self->head.length = 0;
    macros_write_line(&self->head, 1, name);
    if (self->head.failed)
        return fail_host_memory((int64_t)strlen(text));
    return host_compiler_write(&self->shop, "headers", name, self->head.chars, without_mark(text));
}

static gsh_status write_sources(compilation *self) {
    const compile_request *request = self->request;
    for (const embedded_header *header = embedded_headers; header->name; header++)
        TRY(host_compiler_write(&self->shop, "include", header->name, "", header->text));
    TRY(host_compiler_write(&self->shop, "include", MACROS_HEADER, "",
                            self->macros.length ? self->macros.chars : ""));
    for (int64_t i = 0; i < request->header_names.count; i++)
        TRY(write_header(self, request->header_names.items[i], request->header_texts.items[i]));
    writer_add(&self->main, "#ifdef __clang__\n#pragma gsh_clang\n"
                            "#elif __GNUC__ < 11\n#pragma gsh_old_gcc\n#endif\n");
    macros_write_line(&self->main, 1, request->file_name);
    writer_add(&self->main, "%s\n\n", without_mark(request->source));
    /* An instance is exported under its number. */
    for (int64_t i = 0; i < request->instances.count; i++) {
        macros_write_line(&self->main, 1, request->instances.items[i]);
        writer_add(&self->main, "GSH_EXPORT_KERNEL_NAMED(__COUNTER__, \"%" PRId64 "\", %s)\n", i,
                   request->instances.items[i]);
    }
    if (self->main.failed)
        return fail_host_memory((int64_t)strlen(request->source));
    return host_compiler_write(&self->shop, "source", "<source>", "", self->main.chars);
}

/* The stand-ins for CUDA's headers come before the user's folders, which may hold the real ones. */
static gsh_status preprocess(compilation *self, char **code) {
    const compile_request *request = self->request;
    const char *folder = self->shop.folder, *name = request->file_name;
    OWNED_LIST text_list words = {0};
    TRY(add_all(&words, (const char *[]){"-E", "-DGSH_CPU_SCANNED", "-xc++", NULL}));
    TRY(add_list(&words, &self->both));
    TRY(text_list_add(&words, "-iquote%s/headers", folder));
    TRY(text_list_add(&words, "-iquote%.*s.", path_folder_length(name), name));
    TRY(text_list_add(&words, "-I%s/headers", folder));
    TRY(text_list_add(&words, "-I%s/include", folder));
    TRY(text_list_add(&words, "-I%s/include/gpushim/cpu/cuda", folder));
    TRY(text_list_add(&words, "-I%s/" NVIDIA_FOLDER, folder));
    TRY(text_list_add(&words, "-include%s/include/gpushim/kernel.cuh", folder));
    TRY(text_list_add(&words, "-include%s/include/" MACROS_HEADER, folder));
    for (int64_t i = 0; i < request->include_dirs.count; i++)
        TRY(text_list_add(&words, "-I%s%s", *request->include_dirs.items[i] == '/' ? "" : "./",
                          request->include_dirs.items[i]));
    TRY(add_list(&words, &self->preprocessor));
    TRY(text_list_add(&words, "%s/source/<source>", folder));
    int64_t nbytes = 0;
    return host_compiler_run(&self->shop, &words, &self->log, code, &nbytes);
}

/* A function or a variable that is declared but never defined shows only here. */
static gsh_status list_entries(compilation *self, program *out) {
    native_module module = NULL;
    gsh_status status = cpu_module_load(NULL, out->binary, out->binary_bytes, &module);
    if (status == GSH_INVALID_IMAGE) {
        writer_add(&self->log, "%s: error: %s\n", self->request->file_name, error_message());
        return GSH_COMPILE_ERROR;
    }
    TRY(status);
    status = cpu_module_list_entries(module, &self->request->instances, out);
    cpu_module_unload(NULL, module);
    return status;
}

static gsh_status compile(compilation *self, program *out) {
    TRY(add_all(&self->both, common_options));
    references_include(self->request, &self->macros);
    TRY(options_translate(&self->request->options, &self->preprocessor, &self->both,
                          &self->macros));
    TRY(host_compiler_open(&self->shop));
    TRY(write_sources(self));
    TRY(nvidia_link(&self->shop, self->request));
    OWNED char *code = NULL;
    TRY(preprocess(self, &code));
    translation job = {.request = self->request,
                       .compiler = &self->shop,
                       .options = &self->both,
                       .log = &self->log,
                       .is_clang = strstr(code, "\n#pragma gsh_clang\n") != NULL,
                       .is_old_gcc = strstr(code, "\n#pragma gsh_old_gcc\n") != NULL};
    TRY(rewrite_source(self->request, code, &self->rewritten, &out->inputs, &job.facts));
    TRY(nvidia_resolve(&out->inputs));
    /* CUB gives members the names of the templates that they instantiate, which GCC refuses. */
    if (strstr(code, NVIDIA_FOLDER "/cub/"))
        TRY(text_list_add(&self->both, "-fpermissive"));
    const bool has_references = strstr(code, references_marker);
    /* On AArch64 GCC would reach a static reference by its offset, and not name it. */
    if (has_references && !job.is_clang)
        TRY(text_list_add(&self->both, "-fno-section-anchors"));
    job.code = self->rewritten.chars;
    TRY(translate(&job, out, &self->assembly));
    TRY(list_entries(self, out));
    /* On demand there is one instance, and its entry comes first. */
    const char *instance = self->request->on_demand ? out->entries[0].symbol : NULL;
    return job.facts.has_templates || instance || has_references
               ? uses_add(self->assembly, instance, out)
               : GSH_OK;
}

/* If a line of the log begins with a place in the source, adds the source's line. */
static void quote_source(const compile_request *request, const char *line, writer *out) {
    const size_t length = strlen(request->file_name);
    if (strncmp(line, request->file_name, length) != 0 || line[length] != ':')
        return;
    long number = strtol(line + length + 1, NULL, 10);
    const char *text = request->source;
    for (; number > 1 && (text = strchr(text, '\n')); number--)
        text++;
    if (number == 1)
        writer_add(out, "    %.*s\n", (int)strcspn(text, "\r\n"), text);
}

/* Also takes the folder, which differs by run, out of the paths of kernel.cuh's headers. */
static char *finish_log(const compilation *self, bool failed) {
    writer out = {0};
    if (failed && self->log.length)
        nvidia_headers_advise(self->request, self->log.chars, &out);
    const size_t hidden = self->shop.folder ? strlen(self->shop.folder) : 0;
    for (const char *line = self->log.length ? self->log.chars : "", *at = line; *at; at++) {
        if (hidden && strncmp(at, self->shop.folder, hidden) == 0 && at[hidden] == '/') {
            at += hidden;
            continue;
        }
        writer_add(&out, "%c", *at);
        if (*at == '\n') {
            quote_source(self->request, line, &out);
            line = at + 1;
        }
    }
    return out.chars;
}

gsh_status cpu_compile(backend_device *device, const compile_request *request, program *out) {
    compilation self = {.request = request};
    const gsh_status status = compile(&self, out);
    out->log = finish_log(&self, status == GSH_COMPILE_ERROR);
    host_compiler_close(&self.shop);
    text_list_clear(&self.preprocessor);
    text_list_clear(&self.both);
    free(self.log.chars);
    free(self.head.chars);
    free(self.macros.chars);
    free(self.main.chars);
    free(self.rewritten.chars);
    free(self.assembly);
    return status;
}
