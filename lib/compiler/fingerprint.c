/* No preprocessor runs here. Every #include counts, whatever #if it is under, and so does its file
 * in every folder that has one, whichever comes first. That can only add misses, and it holds for
 * any compiler's order of search. */
#include "fingerprint.h"

#include "embedded_headers.h"
#include "nvidia_headers.h"
#include "search_path.h"
#include "tokens.h"
#include <base/error.h>
#include <base/file.h>
#include <base/host.h>

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_DEPTH = 200 };

typedef struct walk {
    const char *file_name;
    search_path search;
    sha256 key, headers, stamps;
    text_list *files;
    text_list visits; /* a file with its folder, since a link's own includes start from the link */
    text_list contents; /* digests */
    int depth;
    bool may_have_statics, names_nvidias;
} walk;

static gsh_status refuse(const char *reason) {
    return fail(GSH_NOT_SUPPORTED, "the compilation cannot be cached: %s", reason);
}

static phrase name_inode(const struct stat *facts) {
    phrase out;
    snprintf(out.chars, sizeof out.chars, "%jx:%jx", (uintmax_t)facts->st_dev,
             (uintmax_t)facts->st_ino);
    return out;
}

static gsh_status scan(walk *self, const char *source, const char *path, bool in_memory);

/* Gives the file's number among those visited, which is their count if it is new. */
static gsh_status number_visit(walk *self, const char *path, const struct stat *facts,
                               int64_t *number) {
    OWNED char *folder = NULL;
    TRY(host_copy_text(path, path_folder_length(path), &folder));
    struct stat home;
    if (stat(*folder ? folder : ".", &home) != 0)
        return refuse("a folder has gone");
    char visit[2 * sizeof(phrase)];
    snprintf(visit, sizeof visit, "%s/%s", name_inode(&home).chars, name_inode(facts).chars);
    for (*number = 0; *number < self->visits.count; ++*number)
        if (strcmp(self->visits.items[*number], visit) == 0)
            return GSH_OK;
    return text_list_add(&self->visits, "%s", visit);
}

static gsh_status add_file(walk *self, const char *path) {
    struct stat facts;
    const int64_t known = self->visits.count;
    int64_t number = -1;
    if (stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode))
        TRY(number_visit(self, path, &facts, &number));
    sha256_add_number(&self->key, number);
    if (number < known)
        return GSH_OK;
    const phrase inode = name_inode(&facts);
    TRY(text_list_add(self->files, "%s", inode.chars));
    sha256_add_text(&self->stamps, inode.chars);
    sha256_add(&self->stamps, &facts.st_ctim, sizeof facts.st_ctim);
    OWNED char *text = NULL;
    int64_t nbytes = 0;
    TRY(file_read(path, &text, &nbytes));
    if ((int64_t)strlen(text) != nbytes)
        return refuse("a header holds a zero byte");
    sha256 sum = {0};
    sha256_add(&sum, text, nbytes);
    const digest content = sha256_finish(sum);
    sha256_add_text(&self->key, content.hex);
    if (!text_list_has(&self->contents, content.hex)) {
        TRY(text_list_add(&self->contents, "%s", content.hex));
        sha256_add_text(&self->headers, content.hex);
    }
    return scan(self, text, path, false);
}

static gsh_status add_file_in(walk *self, const char *folder, int length, token name) {
    OWNED char *path = NULL;
    const int64_t capacity = length + name.length + 2;
    TRY(host_allocate(capacity, &path));
    const bool parted = length == 0 || folder[length - 1] == '/';
    snprintf(path, (size_t)capacity, "%.*s%s%.*s", length, folder, parted ? "" : "/", name.length,
             name.chars);
    return add_file(self, path);
}

static gsh_status add_header(walk *self, token name, bool quoted, const char *includer,
                             bool in_memory) {
    if (*name.chars == '/')
        return add_file_in(self, "", 0, name);
    self->names_nvidias |= nvidia_headers_have(name);
    if (quoted)
        TRY(add_file_in(self, includer, path_folder_length(includer), name));
    /* Text in memory has no folder, so a compiler may take the source's or the working one. */
    if (quoted && in_memory) {
        TRY(add_file_in(self, self->file_name, path_folder_length(self->file_name), name));
        TRY(add_file_in(self, "", 0, name));
    }
    const text_list *folders = &self->search.folders;
    for (int64_t i = 0; i < folders->count; i++)
        TRY(add_file_in(self, folders->items[i], (int)strlen(folders->items[i]), name));
    return GSH_OK;
}

/* Whether a header's name comes after `word`. Moves up to it. */
static bool leads_to_header(token last, token word, const char **at) {
    if (*last.chars == '#')
        return token_is_among(word, "include include_next import embed");
    if (*word.chars != '_' || !token_is_among(word, "__has_include __has_include_next"))
        return false;
    const char *after = *at;
    if (!token_is(token_next(&after), "("))
        return false;
    *at = after;
    return true;
}

/* After the word "static": whether a function's definition, a constant or shared memory follows. */
static bool is_stateless(const char *at) {
    bool is_const = false;
    token last = {"", 0}, word;
    for (; (word = token_next(&at)).length && !token_is_among(word, "= ; { #"); last = word) {
        if (token_is_among(word, "constexpr __shared__"))
            return true;
        is_const = token_is(word, "const") || (is_const && !token_is_among(word, "* >"));
    }
    return is_const || (token_is(word, "{") && token_is(last, ")"));
}

static gsh_status scan(walk *self, const char *source, const char *path, bool in_memory) {
    if (++self->depth > MAX_DEPTH)
        return refuse("headers nest too deeply");
    OWNED char *code = NULL;
    TRY(tokens_prepare(source, &code));
    const char *at = code;
    for (token last = {"", 0}, word; (word = token_next(&at)).length; last = word) {
        if (*word.chars == '_' && token_is_among(word, "__DATE__ __TIME__ __TIMESTAMP__"))
            return refuse("it uses the time");
        self->may_have_statics |= token_is(word, "static") && !is_stateless(at);
        /* The digraph for #. */
        if (*word.chars == '%' && *at == ':')
            word = (token){"#", 1}, at++;
        if (!leads_to_header(last, word, &at))
            continue;
        bool quoted = false;
        const token name = token_next_header(&at, &quoted);
        if (!name.length)
            return refuse("a macro names a header");
        TRY(add_header(self, name, quoted, path, in_memory));
    }
    self->depth--;
    return GSH_OK;
}

static void add_request(sha256 *key, const compile_request *request) {
    const string_list lists[] = {request->options, request->include_dirs, request->header_names,
                                 request->header_texts, request->instances};
    sha256_add_text(key, request->source);
    sha256_add_text(key, request->file_name);
    sha256_add_number(key, request->on_demand + 2 * request->is_checked);
    for (size_t list = 0; list < sizeof lists / sizeof *lists; list++) {
        sha256_add_number(key, lists[list].count);
        for (int64_t i = 0; i < lists[list].count; i++)
            sha256_add_text(key, lists[list].items[i]);
    }
}

static gsh_status add_includes(walk *self, const compile_request *request) {
    TRY(search_path_read(request, &self->search));
    if (self->search.incomplete)
        return refuse("an option may name other files");
    sha256_add_text(&self->key, embedded_headers_digest);
    for (int64_t i = 0; i < self->search.forced.count; i++) {
        const char *name = self->search.forced.items[i];
        TRY(add_header(self, (token){name, (int)strlen(name)}, true, "", true));
    }
    for (int64_t i = 0; i < request->header_texts.count; i++)
        TRY(scan(self, request->header_texts.items[i], request->header_names.items[i], true));
    TRY(scan(self, request->source, request->file_name, true));
    if (!self->names_nvidias)
        return GSH_OK;
    /* The files in these are among the program's inputs. */
    nvidia_headers found;
    TRY(nvidia_headers_find(request, &found, NULL));
    sha256_add_text(&self->key, found.cccl);
    sha256_add_text(&self->key, found.curand);
    return GSH_OK;
}

gsh_status fingerprint_take(const compile_request *request, const char *identity,
                            fingerprint *out) {
    walk self = {.file_name = request->file_name, .files = &out->files};
    /* Another release may drive the same compiler differently. */
    const int32_t release[] = {GSH_VERSION_MAJOR, GSH_VERSION_MINOR, GSH_VERSION_PATCH};
    sha256_add(&self.key, release, sizeof release);
    sha256_add_text(&self.key, identity);
    add_request(&self.key, request);
    const gsh_status status = add_includes(&self, request);
    out->key = sha256_finish(self.key);
    out->headers = sha256_finish(self.headers);
    out->stamps = sha256_finish(self.stamps);
    out->may_have_statics = self.may_have_statics;
    search_path_clear(&self.search);
    text_list_clear(&self.visits);
    text_list_clear(&self.contents);
    return status;
}

void fingerprint_clear(fingerprint *self) {
    text_list_clear(&self->files);
}

bool fingerprint_covers(const fingerprint *self, const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && text_list_has(&self->files, name_inode(&facts).chars);
}
