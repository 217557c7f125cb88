#include "search_path.h"

#include "tokens.h"
#include <base/error.h>

#include <string.h>

const char *option_value(const char *option, const char *names) {
    option += strspn(option, " ");
    for (token name; (name = token_next_listed(&names)).length;)
        if (strncmp(option, name.chars, (size_t)name.length) == 0 &&
            (name.length == 2 || strchr("= ", option[name.length])))
            return option + name.length + strspn(option + name.length, "= ");
    return NULL;
}

int path_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* A comma may be part of a name, or, to nvcc, may part two names. */
static gsh_status add_names(text_list *list, const char *names) {
    TRY(text_list_add(list, "%s", names));
    for (const char *at = strchr(names, ',') ? names : ""; *at; at += *at == ',') {
        const int length = (int)strcspn(at, ",");
        TRY(text_list_add(list, "%.*s", length, at));
        at += length;
    }
    return GSH_OK;
}

/* A file of options, or a search option in a spelling or a place that is not read here. */
static bool may_name_files(const char *option) {
    static const char *const signs[] = {"@",        "-optf",      "-options-file", "-I",
                                        "-include", "-imacros",   "-isystem",      "-iquote",
                                        "-iwith",   "-idirafter", "sysroot"};
    if (option_value(option, "-D -U"))
        return false;
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (strstr(option, signs[i]))
            return true;
    return false;
}

gsh_status search_path_read(const compile_request *request, search_path *out) {
    for (int64_t i = 0; i < request->include_dirs.count; i++)
        TRY(text_list_add(&out->folders, "%s", request->include_dirs.items[i]));
    const string_list *options = &request->options;
    for (int64_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        const char *folder =
            option_value(option, "-I --include-path -isystem --system-include -iquote -idirafter");
        const char *value =
            folder ? folder : option_value(option, "-include --pre-include -imacros");
        if (value && !*value && i + 1 < options->count)
            value = options->items[++i];
        if (value)
            TRY(add_names(folder ? &out->folders : &out->forced, value));
        else
            out->incomplete |= may_name_files(option);
    }
    return GSH_OK;
}

void search_path_clear(search_path *self) {
    text_list_clear(&self->folders);
    text_list_clear(&self->forced);
}
