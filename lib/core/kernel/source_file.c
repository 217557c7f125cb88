/* Compiles a file, whose #include lines look beside it first. */
#include <base/descriptor.h>
#include <base/error.h>
#include <base/file.h>
#include <base/host.h>
#include <base/text_list.h>
#include <compiler/program.h>

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A template's instance may be compiled much later, from another working directory. */
static gsh_status add_folder_of(const char *path, text_list *folders) {
    char here[PATH_MAX] = "";
    if (path[0] != '/' && !getcwd(here, sizeof here))
        return fail(GSH_NOT_FOUND, "cannot find the folder of \"%s\": %s", path, strerror(errno));
    const char *slash = strrchr(path, '/');
    return text_list_add(folders, "%s%s%.*s", here, here[0] ? "/" : "",
                         slash ? (int)(slash + 1 - path) : 0, path);
}

gsh_status gsh_module_compile_file(gsh_device device, const char *path,
                                   const gsh_compile_desc *desc, gsh_module *out) {
    REQUIRE_OUT(out);
    REQUIRE(path);
    OWNED compile_request *checked = NULL;
    OWNED char *source = NULL;
    OWNED_LIST text_list folders = {0};
    gsh_compile_desc settings;
    int64_t nbytes = 0;
    TRY(compile_request_copy("", desc, &checked));
    TRY(READ_DESCRIPTOR(gsh_compile_desc, desc, &settings));
    TRY(file_read(path, &source, &nbytes));
    if ((int64_t)strlen(source) != nbytes)
        return fail(GSH_INVALID_ARGUMENT,
                    "\"%s\" has a zero byte, so it is not source in ASCII or UTF-8", path);
    TRY(add_folder_of(path, &folders));
    for (int64_t i = 0; i < settings.include_dir_count; i++)
        TRY(text_list_add(&folders, "%s", settings.include_dirs[i]));
    settings.struct_size = sizeof settings;
    settings.include_dirs = (const char *const *)folders.items;
    settings.include_dir_count = folders.count;
    if (!settings.file_name || !settings.file_name[0])
        settings.file_name = path;
    return gsh_module_compile(device, source, &settings, out);
}
