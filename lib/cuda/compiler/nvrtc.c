/* Opens NVRTC, and asks what it can do. */
#include "compiler.h"

#include <base/host.h>
#include <dlfcn.h>

/* Never closed. NVRTC asks for its builtins by their bare name, which finds them once open. */
gsh_status nvrtc_open(const toolkit *kit, nvrtc_table *out) {
    void *builtins = dlopen(kit->builtins, RTLD_NOW | RTLD_LOCAL);
    void *library = builtins ? dlopen(kit->library, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library)
        return fail(GSH_NO_COMPILER,
                    "NVRTC cannot be loaded (%s); reinstall it, or set GPUSHIM_NVRTC to another",
                    dlerror());
#define NVRTC_FIND(name)                                                                           \
    if (!(out->name = (__typeof__(out->name))dlsym(library, "nvrtc" #name)))                       \
        return fail(GSH_NO_COMPILER, "%s lacks nvrtc%s; reinstall it", kit->library, #name);
    NVRTC_TABLE(NVRTC_FIND)
    return GSH_OK;
}

gsh_status nvrtc_knows(const toolkit *kit, int architecture, bool *knows) {
    nvrtc_table nvrtc;
    TRY(nvrtc_open(kit, &nvrtc));
    int count = 0;
    OWNED int *known = NULL;
    const bool counted = nvrtc.GetNumSupportedArchs(&count) == 0;
    TRY(host_allocate((count + 1) * (int64_t)sizeof(int), &known));
    if (!counted || nvrtc.GetSupportedArchs(known) != 0)
        return fail(GSH_NO_COMPILER, "%s does not list its architectures; reinstall it",
                    kit->library);
    *knows = false;
    for (int i = 0; i < count; i++)
        *knows |= known[i] == architecture;
    return GSH_OK;
}
