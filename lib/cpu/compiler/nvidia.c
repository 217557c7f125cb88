#include "nvidia.h"

#include <base/error.h>
#include <base/host.h>
#include <compiler/nvidia_headers.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gsh_status nvidia_link(const host_compiler *shop, const compile_request *request) {
    static const char *const libraries[] = {"cub", "cuda", "nv", "thrust"};
    nvidia_headers found;
    TRY(nvidia_headers_find(request, &found, NULL));
    for (size_t i = 0; *found.cccl && i < sizeof libraries / sizeof *libraries; i++) {
        char target[PATH_MAX + 8];
        snprintf(target, sizeof target, "%s/%s", found.cccl, libraries[i]);
        TRY(host_compiler_link(shop, NVIDIA_FOLDER, libraries[i], target));
    }
    return *found.curand ? host_compiler_link(shop, NVIDIA_FOLDER, "curand", found.curand) : GSH_OK;
}

gsh_status nvidia_resolve(writer *inputs) {
    if (!inputs->length || inputs->failed || !strstr(inputs->chars, NVIDIA_FOLDER))
        return GSH_OK;
    OWNED char *paths = inputs->chars;
    *inputs = (writer){0};
    OWNED_LIST text_list seen = {0};
    char *rest = NULL;
    for (char *path = strtok_r(paths, "\n", &rest); path; path = strtok_r(NULL, "\n", &rest)) {
        if (text_list_has(&seen, path))
            continue;
        TRY(text_list_add(&seen, "%s", path));
        char real[PATH_MAX];
        writer_add(inputs, "%s\n",
                   strstr(path, NVIDIA_FOLDER) && realpath(path, real) ? real : path);
    }
    return GSH_OK;
}
