#include "toolkit_places.h"

#include "embedded_headers.h"
#include <base/error.h>
#include <base/host.h>
#include <base/text.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

/* Adds the folder that is `levels` above `path`. */
static gsh_status add_above(text_list *places, const char *path, int levels) {
    char place[PATH_MAX];
    if (!path || text_copy(path, place, sizeof place) >= PATH_MAX)
        return GSH_OK;
    for (; levels > 0; levels--) {
        char *slash = strrchr(place, '/');
        *(slash ? slash : place) = '\0';
    }
    /* The folder above a program may be /tmp, where anyone can put a library. */
    struct stat facts;
    if (stat(place, &facts) == 0 && (facts.st_mode & S_IWOTH) && (facts.st_mode & S_ISVTX))
        return GSH_OK;
    return !*place || text_list_has(places, place) ? GSH_OK : text_list_add(places, "%s", place);
}

static gsh_status add_above_real(text_list *places, const char *path, int levels) {
    OWNED char *real = path ? realpath(path, NULL) : NULL;
    return add_above(places, real, levels);
}

/* Adds each absolute folder of a variable such as PATH, or, given a program, its prefix. */
static gsh_status add_listed(text_list *places, const char *variable, const char *program) {
    for (const char *at = secure_getenv(variable); at && *at; at += *at == ':') {
        const int length = (int)strcspn(at, ":");
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s/%s", length, at, program ? program : "");
        if (*at == '/' && !program)
            TRY(add_above(places, path, 1));
        else if (*at == '/' && access(path, X_OK) == 0)
            TRY(add_above_real(places, path, 2));
        at += length;
    }
    return GSH_OK;
}

static gsh_status add_environments(text_list *places) {
    /* This library is in PREFIX/lib, or in a folder of site-packages. */
    Dl_info self = {0};
    dladdr(embedded_headers, &self);
    TRY(add_above_real(places, self.dli_fname, 2));
    TRY(add_above(places, secure_getenv("VIRTUAL_ENV"), 0));
    /* A virtual environment's python is a link, which only the name as it was run tells. */
    const char *run_as = getauxval(AT_SECURE) ? NULL : (const char *)getauxval(AT_EXECFN);
    if (run_as && strstr(run_as, "/bin/"))
        TRY(add_above(places, run_as, 2));
    TRY(add_above(places, secure_getenv("CONDA_PREFIX"), 0));
    return add_above_real(places, "/proc/self/exe", 2);
}

static gsh_status add_system(text_list *places) {
    TRY(add_above(places, "/usr/local/cuda", 0));
    glob_t found = {0};
    gsh_status status = GSH_OK;
    if (glob("/usr/local/cuda-[1-9]*", 0, NULL, &found) == 0)
        for (size_t i = found.gl_pathc; i > 0 && status == GSH_OK; i--)
            status = add_above(places, found.gl_pathv[i - 1], 0);
    globfree(&found);
    TRY(status);
    TRY(add_above(places, "/opt/cuda", 0));
    TRY(add_above(places, "/usr/local", 0));
    return add_above(places, "/usr", 0);
}

gsh_status toolkit_list_places(text_list *out) {
    TRY(add_above(out, secure_getenv("CUDA_HOME"), 0));
    TRY(add_above(out, secure_getenv("CUDA_PATH"), 0));
    TRY(add_environments(out));
    TRY(add_listed(out, "PATH", "nvcc"));
    TRY(add_listed(out, "LD_LIBRARY_PATH", NULL));
    TRY(add_listed(out, "PYTHONPATH", NULL));
    const char *home = secure_getenv("HOME");
    if (home && *home == '/')
        TRY(text_list_add(out, "%s/.local", home));
    return add_system(out);
}

gsh_status toolkit_match(const char *folder, const char *pattern, const char *name, glob_t *found) {
    writer text = {0};
    for (const char *at = folder; *at; at++)
        writer_add(&text, "%s%c", strchr("\\*?[]{},", *at) ? "\\" : "", *at);
    writer_add(&text, "/%s%s", pattern, name);
    OWNED char *whole = text.chars;
    if (text.failed || glob(whole, GLOB_BRACE, NULL, found) == GLOB_NOSPACE)
        return fail_host_memory(text.length);
    return GSH_OK;
}

gsh_status toolkit_find_folder(const char *start, const char *pattern, const char *sample,
                               char folder[PATH_MAX]) {
    char name[64];
    snprintf(name, sizeof name, "/%s", sample);
    OWNED_GLOB glob_t found = {0};
    TRY(toolkit_match(start, pattern, name, &found));
    if (found.gl_pathc)
        found.gl_pathv[0][strlen(found.gl_pathv[0]) - strlen(name)] = '\0';
    if (!found.gl_pathc || !realpath(found.gl_pathv[0], folder))
        *folder = '\0';
    return GSH_OK;
}
