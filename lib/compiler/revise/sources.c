#include "sources.h"

#include "vocabulary.h"
#include <base/error.h>
#include <base/file.h>
#include <base/host.h>
#include <compiler/macros.h>
#include <compiler/search_path.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_DEPTH = 200 };

typedef struct reader {
    const compile_request *request;
    search_path search;
    sources *out;
    int depth;
} reader;

/* An #if whose #endif is still to come. */
typedef struct chain {
    int64_t first_directive, branch_start;
    bool is_skipped; /* the branch at hand */
    bool is_settled; /* a branch so far is always taken, or the whole chain never is */
    bool is_uneven;  /* a branch so far did not balance its brackets */
} chain;

typedef struct chains {
    chain *items;
    int64_t count, most;
} chains;

const char *option_forced_header(const string_list *options, int64_t *index) {
    const char *name = option_value(options->items[*index], "-include --pre-include");
    return name && !*name && *index + 1 < options->count ? options->items[++*index] : name;
}

int64_t source_line(const source_file *file, const char *place) {
    int64_t line = 1;
    for (int64_t i = 0; i < place - file->code; i++)
        line += file->text[i] == '\n';
    return line;
}

token directive_next(const directive *self, const char **at) {
    const token next = token_next(at);
    return next.chars < self->end ? next : (token){"", 0};
}

static gsh_status add_file(sources *self, const char *name, const char *identity,
                           const char *text) {
    TRY(host_grow(&self->files, self->file_count, sizeof(source_file)));
    source_file *file = &self->files[self->file_count++];
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0) {
        self->has_byte_order_mark = true;
        text += 3;
    }
    TRY(host_copy_text(name, -1, &file->name));
    TRY(host_copy_text(identity, -1, &file->identity));
    TRY(host_copy_text(text, -1, &file->text));
    TRY(host_copy_text(text, -1, &file->code));
    for (char *slash = file->code; (slash = strchr(slash, '\\')); slash++) {
        const size_t gap = 1 + strspn(slash + 1, " \t\r");
        if (slash[gap] == '\n')
            memset(slash, ' ', gap + 1);
    }
    return GSH_OK;
}

static bool is_file(const char *folder, const char *name) {
    char path[PATH_MAX];
    struct stat facts;
    return snprintf(path, sizeof path, "%s%s", folder, name) < PATH_MAX &&
           stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

/* Makefiles name the folders of CUDA's headers and the system's too. */
static bool is_library_folder(const char *folder) {
    return is_file(folder, "/cuda_runtime_api.h") || is_file(folder, "/features.h") ||
           is_file(folder, "/cub/version.cuh");
}

/* Leaves `*found` as it is if `folder` has no such header, in memory or on disk as asked. */
static gsh_status look_in(reader *self, token folder, token name, bool in_memory, int64_t *found) {
    char path[PATH_MAX], identity[PATH_MAX];
    const bool parted = folder.length == 0 || after(folder)[-1] == '/';
    if (*found >= 0 || snprintf(path, sizeof path, "%.*s%s%.*s", folder.length, folder.chars,
                                parted ? "" : "/", name.length, name.chars) >= PATH_MAX)
        return GSH_OK;
    const char *text = NULL;
    for (int64_t i = 0; in_memory && !text && i < self->request->header_names.count; i++)
        if (strcmp(self->request->header_names.items[i], path) == 0)
            text = self->request->header_texts.items[i];
    if (in_memory ? !text : !is_file(path, "") || !realpath(path, identity))
        return GSH_OK;
    sources *out = self->out;
    for (*found = FILE_OF_SOURCE + 1; *found < out->file_count; ++*found)
        if (strcmp(out->files[*found].identity, in_memory ? path : identity) == 0)
            return GSH_OK;
    OWNED char *content = NULL;
    if (!in_memory)
        TRY(file_read(path, &content, &(int64_t){0}));
    return add_file(out, path, in_memory ? path : identity, in_memory ? text : content);
}

static token folder_of(const char *path) {
    return (token){path, path_folder_length(path)};
}

static gsh_status find_header(reader *self, directive *line) {
    const token name = line->subject, none = {"", 0};
    const token beside = folder_of(self->out->files[line->file].name);
    TRY(look_in(self, none, name, true, &line->header));
    if (*name.chars == '/')
        return look_in(self, none, name, false, &line->header);
    if (name.chars[-1] == '"') {
        TRY(look_in(self, beside, name, true, &line->header));
        TRY(look_in(self, beside, name, false, &line->header));
        TRY(look_in(self, folder_of(self->request->file_name), name, false, &line->header));
    }
    for (int64_t i = 0; i < self->search.folders.count; i++) {
        const char *folder = self->search.folders.items[i];
        if (line->header < 0 && !is_library_folder(folder))
            TRY(look_in(self, (token){folder, (int)strlen(folder)}, name, false, &line->header));
    }
    return GSH_OK;
}

/* Whether a line ends between two tokens. One that ends within a comment does not count. */
static bool breaks_line(const char *gap, const char *end) {
    for (; gap < end && *gap != '\n'; gap++) {
        if (strncmp(gap, "//", 2) == 0)
            return true;
        const char *close = strncmp(gap, "/*", 2) == 0 ? strstr(gap + 2, "*/") : NULL;
        gap = close ? close + 1 : gap;
    }
    return gap < end;
}

static directive read_directive(token hash, int64_t file) {
    directive line = {.keyword = {"", 0},
                      .subject = {"", 0},
                      .start = hash.chars,
                      .end = after(hash),
                      .file = file,
                      .header = -1};
    const char *place = line.end;
    for (token next; (next = token_next(&place)).length && !breaks_line(line.end, next.chars);) {
        if (!line.keyword.length) {
            line.keyword = next;
        } else if (!line.subject.length) {
            line.subject = next;
            if (token_is(line.keyword, "include") && strchr("\"<", *next.chars)) {
                place = next.chars;
                line.subject = token_next_header(&place, &(bool){false});
                place -= place[-1] == '\n';
                line.kind = line.subject.length ? DIRECTIVE_INCLUDE : DIRECTIVE_OTHER;
            }
        }
        line.end = place;
    }
    if (token_is_among(line.keyword, "define undef"))
        line.kind = DIRECTIVE_MACRO;
    else if (token_is_among(line.keyword, "if ifdef ifndef elif"))
        line.kind = DIRECTIVE_TEST;
    return line;
}

/* Only a test of one number or one macro is worked out. */
static truth evaluate(const directive *test) {
    bool negated = token_is(test->keyword, "ifndef");
    token only = {"", 0};
    const char *place = after(test->keyword);
    for (token next; (next = directive_next(test, &place)).length;) {
        if (token_is(next, "!"))
            negated = !negated;
        else if (token_is_among(next, "defined ( )"))
            continue;
        else if (only.length)
            return TRUTH_UNKNOWN;
        else
            only = next;
    }
    const truth value = truth_on_devices(only);
    return value == TRUTH_UNKNOWN || !negated ? value : value == TRUTH_NO ? TRUTH_YES : TRUTH_NO;
}

static gsh_status close_branch(sources *self, chain *open) {
    int64_t depth = 0;
    for (int64_t i = open->branch_start; i < self->count; i++)
        depth += nesting(at(self, i));
    if (depth != 0 && open->is_uneven) {
        for (int64_t i = open->branch_start; i < self->count; i++) {
            TRY(host_grow(&self->alternatives, self->alternative_count, sizeof(lexeme)));
            self->alternatives[self->alternative_count++] = self->row[i];
        }
        self->count = open->branch_start;
        for (int64_t i = 0; i < self->alternative_count; i++)
            if (self->alternatives[i].position > self->count)
                self->alternatives[i].position = self->count;
        for (int64_t i = open->first_directive; i < self->directive_count; i++)
            if (self->directives[i].position > self->count)
                self->directives[i].position = self->count;
    }
    open->is_uneven |= depth != 0;
    open->branch_start = self->count;
    return GSH_OK;
}

static bool is_skipping(const chains *open) {
    return open->count > 0 && open->items[open->count - 1].is_skipped;
}

static gsh_status follow_conditional(sources *self, const directive *line, chains *open) {
    if (token_is_among(line->keyword, "if ifdef ifndef")) {
        const bool is_settled = is_skipping(open);
        if (open->count == open->most)
            TRY(host_grow(&open->items, open->most++, sizeof(chain)));
        open->items[open->count++] =
            (chain){self->directive_count, self->count, .is_settled = is_settled};
    }
    if (open->count == 0)
        return GSH_OK;
    chain *last = &open->items[open->count - 1];
    TRY(close_branch(self, last));
    const truth value = line->kind == DIRECTIVE_TEST ? evaluate(line) : TRUTH_YES;
    last->is_skipped = last->is_settled || value == TRUTH_NO;
    last->is_settled |= value == TRUTH_YES;
    if (token_is(line->keyword, "endif")) {
        for (int64_t i = last->first_directive; i < self->directive_count; i++)
            if (self->directives[i].closer == i)
                self->directives[i].closer = self->directive_count;
        open->count--;
    }
    return GSH_OK;
}

static gsh_status read_file(reader *self, int64_t file);

static gsh_status add_directive(reader *self, directive line, chains *open) {
    sources *out = self->out;
    if (line.kind == DIRECTIVE_TEST || token_is_among(line.keyword, "else endif"))
        TRY(follow_conditional(out, &line, open));
    if (is_skipping(open) && !token_is(line.keyword, "endif"))
        return GSH_OK;
    if (line.kind == DIRECTIVE_INCLUDE)
        TRY(find_header(self, &line));
    line.position = out->count;
    line.closer = out->directive_count;
    TRY(host_grow(&out->directives, out->directive_count, sizeof line));
    out->directives[out->directive_count++] = line;
    return line.header >= 0 && out->files[line.header].inclusions++ == 0
               ? read_file(self, line.header)
               : GSH_OK;
}

static void clear_chains(chains *self) {
    free(self->items);
}

static gsh_status add_lexeme(sources *self, token next, int64_t file) {
    if (self->count == self->most)
        TRY(host_grow(&self->row, self->most++, sizeof(lexeme)));
    self->row[self->count] = (lexeme){next, file, self->count};
    self->count++;
    return GSH_OK;
}

static gsh_status read_file(reader *self, int64_t file) {
    if (++self->depth > MAX_DEPTH)
        return fail(GSH_NOT_SUPPORTED, "headers nest too deeply");
    __attribute__((cleanup(clear_chains))) chains open = {0};
    const char *place = self->out->files[file].code;
    for (token next; (next = token_next(&place)).length;) {
        if (*next.chars == '#') {
            const directive line = read_directive(next, file);
            place = line.end;
            TRY(add_directive(self, line, &open));
        } else if (!is_skipping(&open)) {
            TRY(add_lexeme(self->out, next, file));
        }
    }
    self->depth--;
    return GSH_OK;
}

static gsh_status add_options(const string_list *options, sources *out) {
    writer text = {0};
    for (int64_t i = 0; i < options->count; i++)
        macros_take(options, &i, &text);
    for (int64_t i = 0; i < options->count; i++) {
        const char *name = option_forced_header(options, &i);
        if (name)
            writer_add(&text, "#include \"%s\"\n", name);
    }
    OWNED char *lines = text.chars;
    return text.failed ? fail_host_memory(text.length)
                       : add_file(out, "<options>", "", lines ? lines : "");
}

static gsh_status read_all(reader *self) {
    TRY(search_path_read(self->request, &self->search));
    TRY(add_options(&self->request->options, self->out));
    TRY(add_file(self->out, self->request->file_name, "", self->request->source));
    TRY(read_file(self, FILE_OF_OPTIONS));
    return read_file(self, FILE_OF_SOURCE);
}

gsh_status sources_read(const compile_request *request, sources *out) {
    reader self = {.request = request, .out = out};
    const gsh_status status = read_all(&self);
    search_path_clear(&self.search);
    return status;
}

void sources_clear(sources *self) {
    for (int64_t i = 0; i < self->file_count; i++) {
        source_file *each = &self->files[i];
        free(each->name);
        free(each->identity);
        free(each->text);
        free(each->code);
    }
    free(self->files);
    free(self->row);
    free(self->alternatives);
    free(self->directives);
}
