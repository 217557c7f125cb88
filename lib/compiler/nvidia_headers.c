#include "nvidia_headers.h"

#include "search_path.h"
#include "toolkit_places.h"
#include <base/error.h>
#include <base/file.h>
#include <base/host.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Below a place: a folder of headers, toolkits and conda, and pip's packages. */
static const char folders[] =
    "{.,include,targets/*/include,{,lib/python3*/*-packages/}nvidia/cu*/include}{/cccl,}";

/* Older ones need more of nvcc. */
enum { OLDEST_CCCL = 200800 };

bool nvidia_headers_have(token name) {
    const char *slash = memchr(name.chars, '/', (size_t)name.length);
    return slash ? token_is_among((token){name.chars, (int)(slash - name.chars)},
                                  "cub cuda nv thrust")
                 : token_is(name, "curand_kernel.h");
}

static gsh_status find_cccl(const char *place, char folder[PATH_MAX], writer *searched) {
    static const char sample[] = "cub/version.cuh", macro[] = "#define CUB_VERSION ";
    TRY(toolkit_find_folder(place, folders, sample, folder));
    if (!*folder)
        return GSH_OK;
    char path[PATH_MAX + sizeof sample];
    snprintf(path, sizeof path, "%s/%s", folder, sample);
    OWNED char *text = NULL;
    const char *line = file_read(path, &text, &(int64_t){0}) == GSH_OK ? strstr(text, macro) : NULL;
    if (line && strtol(line + strlen(macro), NULL, 10) >= OLDEST_CCCL)
        return GSH_OK;
    *folder = '\0';
    if (searched)
        writer_add(searched, " (its CCCL is too old)");
    return GSH_OK;
}

static gsh_status list_places(const compile_request *request, text_list *out) {
    __attribute__((cleanup(search_path_clear))) search_path search = {0};
    TRY(search_path_read(request, &search));
    for (int64_t i = 0; i < search.folders.count; i++)
        TRY(text_list_add(out, "%s", *search.folders.items[i] ? search.folders.items[i] : "."));
    const char *given = secure_getenv("GPUSHIM_CUDA_HEADERS");
    return given && *given ? text_list_add(out, "%s", given) : toolkit_list_places(out);
}

gsh_status nvidia_headers_find(const compile_request *request, nvidia_headers *out,
                               writer *searched) {
    OWNED_LIST text_list places = {0};
    TRY(list_places(request, &places));
    *out->cccl = *out->curand = '\0';
    for (int64_t i = 0; i < places.count; i++) {
        if (searched)
            writer_add(searched, "%s%s", i ? ", " : "", places.items[i]);
        if (!*out->cccl)
            TRY(find_cccl(places.items[i], out->cccl, searched));
        if (!*out->curand)
            TRY(toolkit_find_folder(places.items[i], folders, "curand_kernel.h", out->curand));
    }
    return GSH_OK;
}

gsh_status nvidia_headers_advise(const compile_request *request, const char *log, writer *out) {
    static const char *const signs[] = {"cub/",   "thrust/", "cuda/std/",
                                        " cuda/", "'cuda/",  "nv/target"};
    const bool names_curand = strstr(log, "curand_kernel.h");
    bool names_cccl = names_curand;
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        names_cccl |= strstr(log, signs[i]) != NULL;
    if (!names_cccl)
        return GSH_OK;
    nvidia_headers found;
    writer places = {0};
    const gsh_status status = nvidia_headers_find(request, &found, &places);
    OWNED char *searched = places.chars;
    TRY(status);
    if (!*found.cccl || (names_curand && !*found.curand))
        writer_add(
            out,
            "The source needs NVIDIA's headers of %s, which were not found. Run `pip install "
            "nvidia-cuda-cccl%s` or `conda install cuda-cccl%s`, or install the CUDA toolkit, "
            "12.9 or later, or set GPUSHIM_CUDA_HEADERS to their folder. Tried: %s\n",
            names_curand ? "cuRAND and libcu++" : "libcu++, CUB and Thrust",
            names_curand ? " nvidia-curand" : "", names_curand ? " libcurand-dev" : "",
            searched ? searched : "");
    return GSH_OK;
}
