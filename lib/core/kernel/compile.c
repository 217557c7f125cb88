#include "compile.h"

#include <base/error.h>
#include <base/float_modes.h>
#include <base/host.h>
#include <base/profile.h>
#include <base/reply.h>
#include <compiler/program_cache.h>
#include <compiler/references.h>
#include <compiler/revise/revise.h>

#include <string.h>

/* It runs again, with texture references, if the source turns out to need them. */
static gsh_status run_compiler(void *context, const compile_request *request, program *out) {
    device *target = context;
    const gsh_status status = CALL(target, compile, request, out);
    if (status != GSH_COMPILE_ERROR || !references_are_missed(out->log))
        return status;
    program_clear(out);
    compile_request supplied;
    OWNED void *lists = NULL;
    TRY(references_supply(request, &supplied, &lists));
    return CALL(target, compile, &supplied, out);
}

static gsh_status compile(device *target, const compile_request *request, program *out) {
    PROFILED("compile %s", request->file_name);
    DEFAULT_FLOAT_MODES; /* NVRTC folds constants on this thread */
    const gsh_status status = compile_or_revise(&(compiler){run_compiler, target}, request, out);
    if (status == GSH_COMPILE_ERROR)
        return fail(status, "\"%s\" does not compile for %s:\n%s", request->file_name, target->id,
                    out->log);
    return status;
}

/* A header that was written while the compiler ran may have been read in either state. */
static bool is_unchanged(const compile_request *request, const char *identity,
                         const fingerprint *before) {
    __attribute__((cleanup(fingerprint_clear))) fingerprint after = {0};
    return fingerprint_take(request, identity, &after) == GSH_OK &&
           strcmp(before->key.hex, after.key.hex) == 0 &&
           strcmp(before->stamps.hex, after.stamps.hex) == 0;
}

static gsh_status fetch_or_compile(device *target, const compile_request *request, program *out,
                                   bool *compiled) {
    compiler_facts facts = {0};
    TRY(CALL(target, compiler_find, &facts));
    __attribute__((cleanup(cache_close))) cache store = {.folder = -1};
    TRY(cache_open(&store));
    __attribute__((cleanup(fingerprint_clear))) fingerprint print = {0};
    const bool known = fingerprint_take(request, facts.identity, &print) == GSH_OK;
    const bool cached = known && store.folder >= 0;
    const bool found = cached && program_fetch(&store, &print, out);
    const time_t start = time(NULL);
    if (!found)
        TRY(compile(target, request, out));
    if (known)
        out->headers = print.headers;
    out->may_have_statics = !known || print.may_have_statics;
    if (found)
        return GSH_OK;
    *compiled = true;
    if (cached && is_unchanged(request, facts.identity, &print))
        program_keep(&store, &print, out, start);
    return GSH_OK;
}

gsh_status program_fetch_or_compile(device *target, const compile_request *request, program *out,
                                    bool *compiled) {
    *compiled = false;
    error_mute();
    const gsh_status status = fetch_or_compile(target, request, out, compiled);
    error_unmute();
    return error_raise(status);
}

gsh_status gsh_device_get_compiler(gsh_device device, char *text, int64_t capacity,
                                   int64_t *length) {
    struct device *self;
    TRY(device_resolve(device, &self));
    compiler_facts facts = {.is_for_people = true};
    TRY(CALL(self, compiler_find, &facts));
    return text_return(facts.description, text, capacity, length);
}
