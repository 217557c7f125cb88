#include "revise.h"

#include "revision.h"
#include "vocabulary.h"
#include <base/error.h>
#include <base/host.h>
#include <compiler/porting_hints.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define OWNED_REVISION __attribute__((cleanup(revision_clear)))

static gsh_status attempt(const compiler *with, const compile_request *request, program *out) {
    program_clear(out);
    const gsh_status status = with->run(with->context, request, out);
    if (status == GSH_COMPILE_ERROR && !(out->log && *out->log)) {
        free(out->log);
        out->log = NULL;
        TRY(host_copy_text(error_message(), -1, &out->log));
    }
    return status;
}

/* NVRTC writes a place as name(12), and the host's compilers as name:12. */
static bool log_names(const char *log, const source_file *file, token first, token last) {
    const size_t length = strlen(file->name);
    for (const char *place = log; (place = strstr(place, file->name)); place += length) {
        const long line =
            place[length] == '(' || place[length] == ':' ? strtol(place + length + 1, NULL, 10) : 0;
        if (line >= source_line(file, first.chars) && line <= source_line(file, last.chars))
            return true;
    }
    return false;
}

static bool log_quotes(const char *log, token name) {
    for (const char *quote = log; (quote = strpbrk(quote, "'\"")); quote++)
        if (strncmp(quote + 1, name.chars, (size_t)name.length) == 0 &&
            quote[1 + name.length] == *quote)
            return true;
    return false;
}

static bool is_being_declared(const sources *row, int64_t i) {
    return (is(row, i + 1, "=") && !is(row, i + 2, "=")) ||
           is(row, i - 1, "float double int long short unsigned char auto");
}

static gsh_status add_line(text_list *lines, const char *start, token end, bool *is_news) {
    OWNED_LIST text_list line = {0};
    TRY(text_list_add(&line, "%s%.*s", start, end.length, end.chars));
    if (text_list_has(lines, line.items[0]))
        return GSH_OK;
    *is_news = true;
    return text_list_add(lines, "%s", line.items[0]);
}

/* Only where the log finds fault, so that what compiled keeps its meaning. */
static gsh_status find_mends(outline *from, const char *log, mends *out, bool *is_news) {
    const sources *row = &from->sources;
    if (!out->folds_constants && strstr(log, "dynamic initialization is not supported"))
        *is_news = out->folds_constants = true;
    for (int64_t i = 0; i < row->count; i++) {
        const token name = at(row, i);
        const bool is_freed =
            (is_being_declared(row, i) || from->roles[i].declares) && is_library_constant(name);
        const char *supplied = word_at(from, i)->is_declared ? NULL : lacking_definition(name);
        if ((is_freed || (supplied && log_quotes(log, name))) &&
            log_names(log, &row->files[row->row[i].file], name, name))
            TRY(add_line(&out->lines, is_freed ? "#undef " : supplied,
                         is_freed ? name : (token){"", 0}, is_news));
    }
    return GSH_OK;
}

static void clear_mends(mends *self) {
    text_list_clear(&self->lines);
}

/* The log tells whether the compiler met it, or an #if hid it. */
static void write_launches(outline *from, const char *log, writer *out) {
    const sources *row = &from->sources;
    for (int64_t i = 0; i < row->count; i++) {
        const int64_t owner = from->roles[i].owner;
        if (owner < 0 || !(from->declarations[owner].qualifiers & TRAIT_DEVICE) ||
            from->declarations[owner].kind != DECLARES_FUNCTION ||
            i < from->declarations[owner].body ||
            !(words_traits(&from->words, at(row, i)) & TRAIT_LAUNCH))
            continue;
        int64_t last = i;
        while (last + 1 < row->count && row->row[last + 1].file == row->row[i].file &&
               !is(row, last, ";"))
            last++;
        const source_file *file = &row->files[row->row[i].file];
        const token first = row->row[i - 1].file == row->row[i].file ? at(row, i - 1) : at(row, i);
        if (log_names(log, file, first, at(row, last)) || strstr(log, "cudaLaunchDevice is"))
            writer_add(out,
                       "%s:%" PRId64
                       ": error: a launch from a kernel (<<<...>>> in device code, or "
                       "dynamic parallelism) is not supported; launch that kernel from the host\n",
                       file->name, source_line(file, at(row, i).chars));
    }
}

/* The hints come first, since a long log is cut short. */
static gsh_status explain(outline *from, const compile_request *request, program *out) {
    writer text = {0};
    const gsh_status status = porting_hints_write(request, &text);
    if (from)
        write_launches(from, out->log, &text);
    writer_add(&text, "%s", out->log);
    free(out->log);
    out->log = text.chars;
    TRY(status);
    return text.failed ? fail_host_memory(text.length) : GSH_COMPILE_ERROR;
}

static gsh_status revise(const compile_request *request, outline *from, policy chosen,
                         const mends *needed, revision *out) {
    __attribute__((cleanup(selection_clear))) selection kept = {0};
    TRY(selection_make(from, chosen, &request->instances, &kept));
    revision_clear(out);
    return revision_make(request, from, &kept, needed, out);
}

/* Its errors may be of its own making, so where it fails too, `out` stays as it is. */
static gsh_status try_strictly(const compiler *with, const compile_request *request, outline *from,
                               const mends *needed, const revision *latest, program *out) {
    OWNED_REVISION revision strict = {0};
    TRY(revise(request, from, POLICY_STRICT, needed, &strict));
    if (revision_equals(&strict, latest))
        return GSH_COMPILE_ERROR;
    __attribute__((cleanup(program_clear))) program made = {0};
    TRY(attempt(with, &strict.request, &made));
    program_clear(out);
    *out = made;
    made = (program){0};
    return GSH_OK;
}

static gsh_status try_revisions(const compiler *with, const compile_request *request, outline *from,
                                program *out) {
    const policy first = outline_is_program(from) ? POLICY_LENIENT : POLICY_ALL;
    __attribute__((cleanup(clear_mends))) mends needed = {0};
    OWNED_REVISION revision latest = {.request = *request};
    gsh_status status = GSH_COMPILE_ERROR;
    /* A compiler that stops at a missing header shows the other faults only the next time. */
    for (bool is_due = first != POLICY_ALL || from->sources.has_byte_order_mark;
         status == GSH_COMPILE_ERROR; is_due = false) {
        TRY(find_mends(from, out->log, &needed, &is_due));
        if (!is_due)
            break;
        TRY(revise(request, from, first, &needed, &latest));
        status = attempt(with, &latest.request, out);
    }
    if (status == GSH_COMPILE_ERROR && first == POLICY_LENIENT)
        status = try_strictly(with, request, from, &needed, &latest, out);
    return status == GSH_COMPILE_ERROR ? explain(from, &latest.request, out) : status;
}

gsh_status compile_or_revise(const compiler *with, const compile_request *request, program *out) {
    const gsh_status status = attempt(with, request, out);
    if (status != GSH_COMPILE_ERROR)
        return status;
    __attribute__((cleanup(outline_clear))) outline whole = {0};
    const gsh_status read = outline_make(request, &whole);
    if (read == GSH_OK)
        return try_revisions(with, request, &whole, out);
    /* The compiler has said what is wrong with a header that cannot be read. */
    return read == GSH_OUT_OF_MEMORY ? read : explain(NULL, request, out);
}
