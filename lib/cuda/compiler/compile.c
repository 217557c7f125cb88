/* Runs NVRTC. */
#include "compiler.h"
#include <cuda/gpu.h>

#include <base/host.h>
#include <stdlib.h>
#include <string.h>

static gsh_status result(const nvrtc_table *nvrtc, int code) {
    if (code == 0)
        return GSH_OK;
    const bool users_fault = code == NVRTC_INVALID_OPTION || code == NVRTC_COMPILATION;
    const gsh_status other = code == NVRTC_OUT_OF_MEMORY ? GSH_OUT_OF_MEMORY : GSH_BACKEND_ERROR;
    return fail(users_fault ? GSH_COMPILE_ERROR : other, "NVRTC failed: %s",
                nvrtc->GetErrorString(code));
}

static gsh_status read_log(const nvrtc_table *nvrtc, void *unit, char **log) {
    size_t size = 0;
    TRY(result(nvrtc, nvrtc->GetProgramLogSize(unit, &size)));
    free(*log);
    TRY(host_allocate((int64_t)size + 1, log));
    return result(nvrtc, nvrtc->GetProgramLog(unit, *log));
}

static gsh_status read_cubin(const nvrtc_table *nvrtc, void *unit, program *out) {
    size_t size = 0;
    TRY(result(nvrtc, nvrtc->GetCUBINSize(unit, &size)));
    if (size == 0)
        return fail(GSH_INVALID_ARGUMENT,
                    "the options make NVRTC give no machine code; leave out any such as -dlto");
    TRY(host_allocate((int64_t)size + 1, &out->binary));
    out->binary_bytes = (int64_t)size;
    return result(nvrtc, nvrtc->GetCUBIN(unit, out->binary));
}

static gsh_status read_uses(const nvrtc_table *nvrtc, void *unit, const char *instance,
                            program *out) {
    size_t size = 0;
    OWNED char *ptx = NULL;
    TRY(result(nvrtc, nvrtc->GetPTXSize(unit, &size)));
    TRY(host_allocate((int64_t)size + 1, &ptx));
    TRY(result(nvrtc, nvrtc->GetPTX(unit, ptx)));
    /* Relocatable code may have it, and would then not load. */
    if (strstr(ptx, " __cudaCDP2LaunchDevice") || strstr(ptx, " cudaLaunchDevice")) {
        *out->log = '\0';
        return fail(GSH_COMPILE_ERROR, "error: cudaLaunchDevice is not available to kernels");
    }
    return compilation_add_uses(ptx, instance, out);
}

static gsh_status run_unit(const compilation *self, void *unit, string_list expressions,
                           text_list *symbols, char **log, program *out) {
    const nvrtc_table *nvrtc = &self->nvrtc;
    for (int64_t i = 0; i < expressions.count; i++)
        TRY(result(nvrtc, nvrtc->AddNameExpression(unit, expressions.items[i])));
    const text_list *options = &self->input.options;
    const int code = nvrtc->CompileProgram(unit, (int)options->count, options->items);
    TRY(read_log(nvrtc, unit, log));
    const gsh_status status = result(nvrtc, code);
    if (status != GSH_OK)
        return fail(status, "%s\n%s", error_message(), *log);
    for (int64_t i = 0; i < expressions.count; i++) {
        const char *symbol = NULL;
        TRY(result(nvrtc, nvrtc->GetLoweredName(unit, expressions.items[i], &symbol)));
        TRY(text_list_add(symbols, "%s", symbol));
    }
    if (!out)
        return GSH_OK;
    TRY(read_cubin(nvrtc, unit, out));
    return read_uses(nvrtc, unit,
                     self->request->on_demand && symbols->items ? symbols->items[0] : NULL, out);
}

gsh_status compilation_run(const compilation *self, const char *source, string_list expressions,
                           text_list *symbols, char **log, program *out) {
    const compiler_input *input = &self->input;
    void *unit = NULL;
    TRY(result(&self->nvrtc,
               self->nvrtc.CreateProgram(&unit, source, self->request->file_name,
                                         (int)input->header_names.count, input->header_texts.items,
                                         input->header_names.items)));
    const gsh_status status = run_unit(self, unit, expressions, symbols, log, out);
    self->nvrtc.DestroyProgram(&unit);
    return status;
}

static gsh_status compile(compilation *self, int architecture, program *out) {
    toolkit kit;
    TRY(toolkit_find(architecture, &kit));
    TRY(nvrtc_open(&kit, &self->nvrtc));
    /* The cache's key has the first choice, which may not know this GPU. */
    writer_add(&out->inputs, "%s\n", kit.is_first_choice ? "" : kit.library);
    self->version = kit.version;
    const compile_request *request = self->request;
    TRY(compiler_input_make(&kit, architecture, request, &self->input));
    OWNED_LIST text_list instances = {0};
    TRY(compilation_run(self, request->source, request->instances, &instances, &out->log, out));
    return compilation_add_entries(self, &instances, out);
}

gsh_status gpu_compile(backend_device *device, const compile_request *request, program *out) {
    compilation self = {.request = request};
    const gsh_status status = compile(&self, gpu_architecture(device), out);
    compiler_input_clear(&self.input);
    return status;
}
