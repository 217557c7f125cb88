/* Checks and keeps a caller's gsh_compile_desc, for template instances that are compiled later. */
#include "program.h"
#include <base/descriptor.h>
#include <base/error.h>
#include <base/host.h>
#include <base/text_list.h>

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { LIST_COUNT = 5, MAX_ITEMS = 1 << 16 };

static const char blanks[] = " \t\r\n";

static gsh_status measure(const char *name, string_list list, int64_t *nbytes) {
    if (list.count < 0 || list.count > MAX_ITEMS || (list.count > 0 && !list.items))
        return fail(GSH_INVALID_ARGUMENT,
                    "%s has a count of %" PRId64 "%s; it takes 0 to %d strings", name, list.count,
                    list.items ? "" : " and is null", MAX_ITEMS);
    for (int64_t i = 0; i < list.count; i++) {
        if (!list.items[i])
            return fail(GSH_INVALID_ARGUMENT, "%s[%" PRId64 "] is null", name, i);
        *nbytes += (int64_t)strlen(list.items[i]) + 1;
    }
    return GSH_OK;
}

/* Finds the blank before the next option, as in "-DN=4 -DM=3", or the end. A value may hold blanks
 * too, as in "-DT=long long" and "-DF(a)=(1 -a)". */
static const char *option_end(const char *at) {
    for (int depth = 0, quoted = 0; *at; at++) {
        quoted ^= *at == '"';
        depth += quoted ? 0 : (*at == '(') - (*at == ')');
        const char *next = at + strspn(at, blanks);
        if (next > at && !quoted && depth <= 0 &&
            (!*next || (*next == '-' && (next[1] == '-' || isalpha((unsigned char)next[1])))))
            break;
    }
    return at;
}

static gsh_status split_options(string_list given, text_list *out) {
    TRY(measure("options", given, &(int64_t){0}));
    for (int64_t i = 0; i < given.count; i++) {
        for (const char *at = given.items[i], *end; *(at += strspn(at, blanks)); at = end) {
            end = *at == '-' ? option_end(at) : at + strlen(at);
            TRY(text_list_add(out, "%.*s", (int)(end - at), at));
        }
    }
    return GSH_OK;
}

/* Editors on Windows put a byte order mark first, which a compiler skips only in a file. */
static const char *keep(char **space, const char *text) {
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    const char *copy = *space;
    *space = stpcpy(*space, text) + 1;
    return copy;
}

gsh_status compile_request_copy(const char *source, const gsh_compile_desc *desc,
                                compile_request **out) {
    static const char *const names[LIST_COUNT] = {"options", "include_dirs", "header_names",
                                                  "header_texts", "instances"};
    gsh_compile_desc given;
    TRY(READ_DESCRIPTOR(gsh_compile_desc, desc, &given));
    TRY(check_reserved("gsh_compile_desc", given.reserved));
    TRY(check_flags("gsh_compile_desc", given.flags, GSH_COMPILE_CHECK));
    OWNED_LIST text_list options = {0};
    TRY(split_options((string_list){given.options, given.option_count}, &options));
    compile_request request = {source,
                               given.file_name && given.file_name[0] ? given.file_name
                                                                     : "kernel.cu",
                               {(const char *const *)options.items, options.count},
                               {given.include_dirs, given.include_dir_count},
                               {given.header_names, given.header_count},
                               {given.header_texts, given.header_count},
                               {given.instances, given.instance_count},
                               false,
                               false,
                               given.flags & GSH_COMPILE_CHECK};
    string_list *lists[LIST_COUNT] = {&request.options, &request.include_dirs,
                                      &request.header_names, &request.header_texts,
                                      &request.instances};
    int64_t items = 0, text_bytes = (int64_t)(strlen(source) + strlen(request.file_name)) + 2;
    for (int i = 0; i < LIST_COUNT; i++) {
        TRY(measure(names[i], *lists[i], &text_bytes));
        items += lists[i]->count;
    }
    TRY(host_allocate((int64_t)sizeof request + items * (int64_t)sizeof(char *) + text_bytes, out));
    const char **pointers = (const char **)(*out + 1);
    char *space = (char *)(pointers + items);
    request.source = keep(&space, request.source);
    request.file_name = keep(&space, request.file_name);
    for (int i = 0; i < LIST_COUNT; i++) {
        for (int64_t item = 0; item < lists[i]->count; item++)
            pointers[item] = keep(&space, lists[i]->items[item]);
        lists[i]->items = pointers;
        pointers += lists[i]->count;
    }
    **out = request;
    return GSH_OK;
}
