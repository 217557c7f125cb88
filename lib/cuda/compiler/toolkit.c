/* Chooses an NVRTC and its headers by their files' names, so that a cache hit need not load it. */
#include "compiler.h"
#include <cuda/gpu.h>

#include <backend/discover.h>
#include <base/host.h>
#include <base/sha256.h>
#include <compiler/search_path.h>
#include <compiler/toolkit_places.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Below a place: toolkits and conda, Debian, and pip's nvidia/cu13 and nvidia/cuda_nvrtc. */
static const char library_folders[] =
    "{,lib64/,lib/,targets/*/lib/,lib/*-linux-gnu/,{,lib/python3*/*-packages/}nvidia/cu*/lib/}";
/* From the library's folder. */
static const char header_folders[] =
    "{../include,../targets/*/include,../../cuda_runtime/include,../../include}";
/* From the headers' folder. */
static const char cccl_folders[] = "{cccl,.,../../cuda_cccl/include}";
/* What mma.h includes, where pip keeps it apart from the other headers. */
static const char crt_folder[] = "../../cuda_nvcc/include";

static const char builtins_name[] = "libnvrtc-builtins.so.";
static const char header_sample[] = "cuda_fp16.h", cccl_sample[] = "cub/version.cuh";

/* Leaves the version 0 if NVRTC itself is not beside its builtins. */
static gsh_status describe(const char *builtins, toolkit *out) {
    const int length = path_folder_length(builtins);
    char *end = NULL, folder[PATH_MAX];
    const int major = (int)(strtol(builtins + length + strlen(builtins_name), &end, 10) % 100);
    const int minor = *end == '.' ? (int)(strtol(end + 1, NULL, 10) % 100) : 0;
    OWNED char *given = NULL;
    TRY(host_copy_text(builtins, length, &given));
    if (!realpath(given, folder) ||
        snprintf(out->builtins, PATH_MAX, "%s/%s", folder, builtins + length) >= PATH_MAX ||
        snprintf(out->library, PATH_MAX, "%s/libnvrtc.so.%d", folder, major) >= PATH_MAX ||
        access(out->library, R_OK) != 0)
        return GSH_OK;
    out->version = major * 1000 + minor * 10;
    TRY(toolkit_find_folder(folder, header_folders, header_sample, out->headers));
    if (!*out->headers)
        return GSH_OK;
    TRY(toolkit_find_folder(out->headers, cccl_folders, cccl_sample, out->cccl));
    return major == 12 ? toolkit_find_folder(out->headers, crt_folder, "crt/mma.h", out->crt)
                       : GSH_OK;
}

typedef struct search {
    int architecture;
    int32_t driver;
    toolkit *best;
    int best_rank;
    writer tried;
    int refused; /* the last unusable version at this place */
    bool passed_over;
} search;

enum { RANK_COMPLETE = 3 };

/* A driver runs the cubins of every toolkit up to its own major version. */
static gsh_status consider(search *self, const toolkit *kit) {
    const int rank = 1 + (*kit->headers != '\0') + (*kit->cccl != '\0');
    if (rank <= self->best_rank)
        return GSH_OK;
    const bool is_too_new = self->driver && kit->version / 1000 > self->driver / 1000;
    bool knows = true;
    if (!is_too_new && self->architecture)
        TRY(nvrtc_knows(kit, self->architecture, &knows));
    self->passed_over |= !knows;
    if (!is_too_new && knows) {
        *self->best = *kit;
        self->best->is_first_choice = !self->passed_over;
        self->best_rank = rank;
        return GSH_OK;
    }
    /* Links give one installation several folders. */
    if (kit->version == self->refused)
        return GSH_OK;
    self->refused = kit->version;
    const phrase version = gpu_version_text(kit->version);
    if (is_too_new)
        writer_add(&self->tried, " (NVRTC %s is newer than the driver)", version.chars);
    else
        writer_add(&self->tried, " (NVRTC %s does not know sm_%d)", version.chars,
                   self->architecture);
    return GSH_OK;
}

static gsh_status try_place(search *self, const char *place, const char *folders) {
    writer_add(&self->tried, "%s%s", self->tried.length ? ", " : "", place);
    self->refused = 0;
    char name[64];
    snprintf(name, sizeof name, "%s[1-9][0-9].[0-9]{,[0-9]}", builtins_name);
    OWNED_GLOB glob_t found = {0};
    TRY(toolkit_match(place, folders, name, &found));
    for (size_t i = 0; i < found.gl_pathc && self->best_rank < RANK_COMPLETE; i++) {
        toolkit kit = {0};
        TRY(describe(found.gl_pathv[i], &kit));
        if (kit.version)
            TRY(consider(self, &kit));
    }
    return GSH_OK;
}

/* The override is the library, its folder, or a place. */
static gsh_status try_override(search *self, const char *given) {
    struct stat facts;
    if (stat(given, &facts) != 0 || S_ISDIR(facts.st_mode))
        return try_place(self, given, library_folders);
    char folder[PATH_MAX];
    if (!realpath(given, folder))
        return try_place(self, given, "");
    folder[path_folder_length(folder)] = '\0';
    return try_place(self, folder, "");
}

static gsh_status try_all(search *self) {
    OWNED_LIST text_list places = {0};
    TRY(toolkit_list_places(&places));
    for (int64_t i = 0; i < places.count && self->best_rank < RANK_COMPLETE; i++)
        TRY(try_place(self, places.items[i], library_folders));
    return GSH_OK;
}

static const char *packages_for(int version) {
    return version / 1000 == 12
               ? "nvidia-cuda-nvrtc-cu12 nvidia-cuda-runtime-cu12 nvidia-cuda-cccl-cu12 "
                 "nvidia-cuda-nvcc-cu12"
               : "nvidia-cuda-nvrtc nvidia-cuda-runtime nvidia-cuda-cccl nvidia-cuda-crt";
}

gsh_status toolkit_find(int architecture, toolkit *out) {
    search self = {.architecture = architecture, .best = out};
    int32_t built = 0;
    gpu_get_versions(&built, &self.driver);
    const char *given = secure_getenv("GPUSHIM_NVRTC");
    const bool overridden = given && *given;
    const gsh_status status = overridden ? try_override(&self, given) : try_all(&self);
    OWNED char *tried = self.tried.chars;
    if (status != GSH_OK || self.best_rank > 0)
        return status;
    const int wanted = self.driver ? self.driver : built;
    return fail(GSH_NO_COMPILER,
                "no usable NVRTC (libnvrtc.so and libnvrtc-builtins.so) was found%s. Install the "
                "CUDA %d toolkit, or run `pip install %s` or `conda install cuda-nvrtc "
                "cuda-cudart-dev cuda-cccl`, or set GPUSHIM_NVRTC to its folder. Tried: %s",
                overridden ? " where GPUSHIM_NVRTC points" : "", wanted / 1000,
                packages_for(wanted), tried ? tried : "");
}

static void add_stamp(sha256 *sum, const char *path, const char *below) {
    char whole[PATH_MAX + 64];
    snprintf(whole, sizeof whole, "%s%s%s", path, *below ? "/" : "", below);
    struct stat facts = {0};
    if (*path)
        stat(whole, &facts);
    sha256_add_text(sum, whole);
    sha256_add_number(sum, facts.st_size);
    sha256_add(sum, &facts.st_mtim, sizeof facts.st_mtim);
}

gsh_status gpu_compiler_find(backend_device *device, compiler_facts *facts) {
    toolkit kit;
    TRY(toolkit_find(facts->is_for_people ? gpu_architecture(device) : 0, &kit));
    char lacking[176] = "";
    if (!*kit.cccl)
        snprintf(lacking, sizeof lacking, "; for %sCUB, run `pip install %s`",
                 *kit.headers ? "" : "cuda_fp16.h and ", packages_for(kit.version));
    const phrase version = gpu_version_text(kit.version);
    snprintf(facts->description, sizeof facts->description, "NVRTC %.8s (%.300s)%s", version.chars,
             kit.library, lacking);
    sha256 sum = {0};
    add_stamp(&sum, kit.library, "");
    add_stamp(&sum, kit.builtins, "");
    add_stamp(&sum, kit.headers, header_sample);
    add_stamp(&sum, kit.cccl, cccl_sample);
    sha256_add_text(&sum, compiler_prelude);
    snprintf(facts->identity, sizeof facts->identity, "NVRTC %s sm_%d %s", version.chars,
             gpu_architecture(device), sha256_finish(sum).hex);
    return GSH_OK;
}
