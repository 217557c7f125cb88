/* The user's headers go to the compiler as headers in memory, each under its number. So does a
 * stand-in for each header that may be missing, in which the compiler itself finds out. */
#include "revision.h"

#include "vocabulary.h"
#include <base/error.h>
#include <base/host.h>
#include <compiler/macros.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define FILE_HEADER "gpushim/revised/file_%" PRId64 ".h"
#define STAND_IN_HEADER "gpushim/revised/include_%" PRId64 ".h"
/* As long as "const", which it replaces. */
#define SHORT_CONSTEXPR "GSH_C"

/* nvcc includes cuda_runtime.h unasked, and programs choose their device code by its version. */
static const char versions[] =
    "#ifndef __CUDACC_VER_MAJOR__\n"
    "#define __CUDACC_VER_MAJOR__ 13\n#define __CUDACC_VER_MINOR__ 0\n"
    "#define GSH_CUDA_VERSION 13000\n#define CUDART_VERSION 13000\n#else\n"
    "#define GSH_CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)\n#endif\n"
    "#include <cuda_runtime.h>\n"
    "#ifndef CUDART_VERSION\n#define CUDART_VERSION GSH_CUDA_VERSION\n#endif\n";

typedef struct reviser {
    outline *from;
    const selection *chosen;
    const mends *needed;
    revision *out;
    bool has_host_code;
} reviser;

static gsh_status add_text(text_list *list, writer *text) {
    OWNED char *chars = text->chars;
    return text->failed ? fail_host_memory(text->length)
                        : text_list_add(list, "%s", chars ? chars : "");
}

static bool is_guard(const sources *row, int64_t test) {
    const directive *line = &row->directives[test], *next = line + 1;
    if (line->closer <= test + 1 || !token_is(next->keyword, "define") ||
        next->position != line->position ||
        !memmem(line->start, (size_t)(line->end - line->start), next->subject.chars,
                (size_t)next->subject.length))
        return false;
    return after(next->subject) == next->end ||
           (token_next(&(const char *){row->files[line->file].code}).chars == line->start &&
            !token_next(&(const char *){row->directives[line->closer].end}).length &&
            line->position < row->directives[line->closer].position);
}

static bool is_settled_before(reviser *self, token name, int64_t test) {
    const word *macro = words_find(&self->from->words, name);
    for (int64_t i = 0; i < test; i++) {
        const directive *line = &self->from->sources.directives[i];
        if (line->kind == DIRECTIVE_MACRO && words_find(&self->from->words, line->subject) == macro)
            return true;
    }
    return false;
}

/* Says what device code tests after the #include at `index` that only that header could define. A
 * library's macros begin with its name. */
static bool write_tested_macro(reviser *self, int64_t index, bool is_library, writer *out) {
    const sources *row = &self->from->sources;
    const token header = row->directives[index].subject;
    for (int64_t i = index + 1; i < row->directive_count; i++) {
        const directive *test = &row->directives[i];
        if (test->kind != DIRECTIVE_TEST || !self->chosen->counts[i] || is_guard(row, i))
            continue;
        const char *place = after(test->keyword);
        for (token name; (name = directive_next(test, &place)).length;) {
            if (token_is(name, "__has_include"))
                break;
            if (!words_find(&self->from->words, name)->token.length || is_standard_macro(name) ||
                (is_library && strncasecmp(name.chars, header.chars, 3) != 0) ||
                is_settled_before(self, name, i))
                continue;
            writer_add(
                out,
                "it may define %.*s, which device code tests at line %" PRId64
                ". Add its folder to include_dirs, or settle the macro with -D%.*s or -U%.*s",
                name.length, name.chars, source_line(&row->files[test->file], test->start),
                name.length, name.chars, name.length, name.chars);
            return true;
        }
    }
    return false;
}

static bool write_absent_kernel(const reviser *self, writer *out) {
    const words *all = &self->from->words;
    for (int64_t i = 0; i < all->count; i++) {
        const word *each = &all->items[i];
        if (each->is_launched && !each->is_more_than_launched && !each->is_macro) {
            writer_add(out,
                       "it may hold the kernel %.*s, which the program launches. Add its folder to "
                       "include_dirs",
                       each->token.length, each->token.chars);
            return true;
        }
    }
    return false;
}

/* Thrust's headers are named after what they declare, and some of that is for kernels. */
static bool is_thrust_for_kernels(const reviser *self, token header) {
    if (strncmp(header.chars, "thrust/", strlen("thrust/")) != 0 ||
        !words_find(&self->from->words, (token){header.chars, strlen("thrust")})->is_used)
        return false;
    const char *rest = header.chars + strlen("thrust/");
    const token name = token_next(&rest);
    return token_is_among(name, "extrema functional pair tuple random execution_policy") ||
           words_find(&self->from->words, name)->is_called;
}

/* Writes what takes the place of an #include that is not of the user's own, or nothing. */
static void write_stand_in(reviser *self, int64_t index, writer *out) {
    const directive *line = &self->from->sources.directives[index];
    const source_file *file = &self->from->sources.files[line->file];
    const token name = line->subject, marked = {name.chars - 1, name.length + 2};
    const header_kind kind = header_kind_of(name);
    if (self->chosen->policy != POLICY_ALL && token_is(name, "cuda.h"))
        writer_add(out, "#include <cuda.h>\n"
                        "#ifndef CUDA_VERSION\n#define CUDA_VERSION GSH_CUDA_VERSION\n#endif\n");
    if (self->chosen->policy == POLICY_ALL || kind == HEADER_DEVICE ||
        (kind == HEADER_UNKNOWN && !self->has_host_code) || is_thrust_for_kernels(self, name) ||
        !strchr("\">", *after(name)))
        return;
    writer reason = {0};
    const bool is_needed =
        kind != HEADER_SYSTEM && (write_tested_macro(self, index, kind == HEADER_HOST, &reason) ||
                                  (kind == HEADER_UNKNOWN && write_absent_kernel(self, &reason)));
    OWNED char *why = reason.chars;
    out->failed |= reason.failed;
    if (kind == HEADER_HOST && !is_needed) {
        writer_add(out, "%s\n", header_device_part(name));
        return;
    }
    writer_add(out, "#if __has_include(%.*s)\n", marked.length, marked.chars);
    macros_write_line(out, source_line(file, line->start), file->name);
    writer_add(out, "#include %.*s\n#else\n", marked.length, marked.chars);
    macros_write_line(out, source_line(file, line->start), file->name);
    if (why)
        writer_add(out, "#error %.*s was not found, and %s\n", marked.length, marked.chars, why);
    else if (kind == HEADER_UNKNOWN)
        writer_add(out, "#warning %.*s was not found, and is left out with the host code\n",
                   marked.length, marked.chars);
    writer_add(out, "#endif\n");
}

static gsh_status write_include(reviser *self, int64_t index, writer *out, bool *replaced) {
    const directive *line = &self->from->sources.directives[index];
    if (line->header >= 0) {
        writer_add(out, "#include \"" FILE_HEADER "\"", line->header);
        *replaced = true;
        return GSH_OK;
    }
    writer text = {0};
    write_stand_in(self, index, &text);
    *replaced = text.length || text.failed;
    if (!*replaced)
        return GSH_OK;
    writer_add(out, "#include \"" STAND_IN_HEADER "\"", index);
    TRY(add_text(&self->out->header_texts, &text));
    return text_list_add(&self->out->header_names, STAND_IN_HEADER, index);
}

static bool is_in_dropped_code(const reviser *self, const directive *line) {
    const int64_t owner = outline_owner_before(self->from, line->position);
    return owner >= 0 && line->position < self->from->declarations[owner].end &&
           !selection_keeps(self->chosen, self->from, line->position - 1);
}

/* A file that is included within declarations, and more than once, goes or stays with each. */
static bool is_fragment(const reviser *self, int64_t file, int64_t position) {
    const sources *row = &self->from->sources;
    const int64_t owner = self->from->roles[position].owner;
    return row->files[file].inclusions > 1 &&
           row->row[self->from->declarations[owner].first].file != file;
}

static void blank(char *text, const source_file *file, token gone) {
    for (char *c = text + (gone.chars - file->code), *end = c + gone.length; c < end; c++)
        *c = *c == '\n' ? '\n' : ' ';
}

static void blank_dropped_code(const reviser *self, int64_t index, char *text) {
    const sources *row = &self->from->sources;
    const source_file *file = &row->files[index];
    for (int64_t i = 0; i < row->count; i++) {
        if (row->row[i].file != index || selection_keeps(self->chosen, self->from, i) ||
            is_fragment(self, index, i))
            continue;
        const int64_t owner = self->from->roles[i].owner;
        const declaration *cut = &self->from->declarations[owner];
        const fate its = self->chosen->fates[owner];
        if (its != FATE_EMPTIED || (i != cut->body && i != cut->end - 1))
            blank(text, file, at(row, i));
        if (its == FATE_DECLARED && i == cut->end - 1)
            text[at(row, i).chars - file->code] = ';';
    }
    for (int64_t i = 0; i < row->alternative_count; i++) {
        const lexeme *each = &row->alternatives[i];
        if (each->file == index && each->position > 0 &&
            !selection_keeps(self->chosen, self->from, each->position - 1))
            blank(text, file, each->token);
    }
}

/* The "const" of a number that is worked out with no call, or else -1. */
static int64_t find_foldable(const reviser *self, const declaration *each) {
    const sources *row = &self->from->sources;
    int64_t keyword = -1, i = each->first;
    if (each->kind != DECLARES_VARIABLE || (each->qualifiers & (TRAIT_DEVICE | TRAIT_CONSTEXPR)))
        return -1;
    for (; i < each->end && token_is_word(at(row, i)); i++) {
        if (word_at(self->from, i)->is_class || is(row, i, "extern"))
            return -1;
        keyword = is(row, i, "const") ? i : keyword;
    }
    if (!is(row, i, "="))
        return -1;
    for (; i < each->end; i++)
        if (is(row, i, "{ [") || (is(row, i + 1, "(") && token_is_word(at(row, i)) &&
                                  !is(row, i, "float double int sizeof")))
            return -1;
    return keyword;
}

static void fold_constants(const reviser *self, int64_t index, char *text) {
    const sources *row = &self->from->sources;
    for (int64_t i = 0; self->needed->folds_constants && i < self->from->count; i++) {
        const int64_t keyword = find_foldable(self, &self->from->declarations[i]);
        if (keyword >= 0 && row->row[keyword].file == index)
            memcpy(text + (at(row, keyword).chars - row->files[index].code), SHORT_CONSTEXPR,
                   (size_t)at(row, keyword).length);
    }
}

/* Whether it is an #error about what only host code depends on, such as the operating system. */
static bool is_hosts_error(const reviser *self, int64_t index) {
    const directive *lines = self->from->sources.directives;
    if (self->chosen->policy == POLICY_ALL || !token_is(lines[index].keyword, "error"))
        return false;
    int64_t test = index;
    while (test >= 0 && !(lines[test].kind == DIRECTIVE_TEST && lines[test].closer > index))
        test--;
    if (test < 0 || self->chosen->counts[test])
        return false;
    const char *place = after(lines[test].keyword);
    for (token name; (name = directive_next(&lines[test], &place)).length;)
        if ((words_find(&self->from->words, name)->is_used && !token_is(name, "defined")) ||
            memmem(name.chars, (size_t)name.length, "__CUDA", strlen("__CUDA")))
            return false;
    return true;
}

static gsh_status write_file(reviser *self, int64_t index, writer *out) {
    const sources *row = &self->from->sources;
    const source_file *file = &row->files[index];
    OWNED char *text = NULL;
    TRY(host_copy_text(file->text, -1, &text));
    fold_constants(self, index, text);
    blank_dropped_code(self, index, text);
    const char *written = text;
    for (int64_t i = 0; i < row->directive_count; i++) {
        const directive *line = &row->directives[i];
        const bool is_include = line->kind == DIRECTIVE_INCLUDE;
        if (line->file != index || (!is_include && !token_is_among(line->keyword, "pragma error")))
            continue;
        const char *start = text + (line->start - file->code);
        writer_add(out, "%.*s", (int)(start - written), written);
        written = start;
        bool replaced = is_hosts_error(self, i) ||
                        (is_in_dropped_code(self, line) &&
                         (line->header < 0 || row->files[line->header].inclusions > 1));
        if (!replaced && is_include)
            TRY(write_include(self, i, out, &replaced));
        for (; replaced && written < text + (line->end - file->code); written++)
            if (*written == '\n')
                writer_add(out, " \\\n");
    }
    writer_add(out, "%s", written);
    return GSH_OK;
}

static gsh_status add_file(reviser *self, int64_t index) {
    writer text = {0};
    if (index == FILE_OF_OPTIONS && self->chosen->policy != POLICY_ALL)
        writer_add(&text, "%s", versions);
    for (int64_t i = 0; index == FILE_OF_OPTIONS && i < self->needed->lines.count; i++)
        writer_add(&text, "%s\n", self->needed->lines.items[i]);
    if (index == FILE_OF_OPTIONS && self->needed->folds_constants)
        writer_add(&text, "#define " SHORT_CONSTEXPR " constexpr\n");
    if (index != FILE_OF_SOURCE)
        macros_write_line(&text, 1, self->from->sources.files[index].name);
    const gsh_status status = write_file(self, index, &text);
    TRY(add_text(index == FILE_OF_SOURCE ? &self->out->source : &self->out->header_texts, &text));
    TRY(status);
    return index == FILE_OF_SOURCE ? GSH_OK
                                   : text_list_add(&self->out->header_names, FILE_HEADER, index);
}

static string_list view(const text_list *list) {
    return (string_list){(const char *const *)list->items, list->count};
}

gsh_status revision_make(const compile_request *original, outline *from, const selection *chosen,
                         const mends *needed, revision *out) {
    reviser self = {from, chosen, needed, out, outline_has_host_code(from)};
    for (int64_t i = 0; i < from->sources.file_count; i++)
        TRY(add_file(&self, i));
    /* A macro may name one of these. */
    for (int64_t i = 0; i < original->header_names.count; i++) {
        TRY(text_list_add(&out->header_names, "%s", original->header_names.items[i]));
        TRY(text_list_add(&out->header_texts, "%s", original->header_texts.items[i]));
    }
    for (int64_t i = 0; i < original->options.count; i++)
        if (!option_forced_header(&original->options, &i))
            TRY(text_list_add(&out->options, "%s", original->options.items[i]));
    TRY(text_list_add(&out->options, "--pre-include=" FILE_HEADER, (int64_t)FILE_OF_OPTIONS));
    out->request = *original;
    out->request.source = out->source.items[0];
    out->request.options = view(&out->options);
    out->request.header_names = view(&out->header_names);
    out->request.header_texts = view(&out->header_texts);
    return GSH_OK;
}

void revision_clear(revision *self) {
    text_list_clear(&self->source);
    text_list_clear(&self->options);
    text_list_clear(&self->header_names);
    text_list_clear(&self->header_texts);
}

bool revision_equals(const revision *self, const revision *other) {
    bool same = self->header_texts.count == other->header_texts.count &&
                strcmp(self->request.source, other->request.source) == 0;
    for (int64_t i = 0; same && i < self->header_texts.count; i++)
        same = strcmp(self->header_texts.items[i], other->header_texts.items[i]) == 0;
    return same;
}
