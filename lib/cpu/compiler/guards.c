/* Work may be under a test such as `#if __CUDA_ARCH__ >= 800`, with no #else. A GPU does it, and
 * the CPU would leave it undone. So where the preprocessor left a gap between two statements, the
 * source is read to see what was there. */
#include "token_row.h"

#include <base/error.h>
#include <base/file.h>
#include <base/host.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CPU_ARCHITECTURE = 600 };

/* The file whose gaps are being read. */
typedef struct reader {
    const compile_request *request;
    token file;
    char *content;
    const char *text; /* null unless it names __CUDA_ARCH__ */
} reader;

/* What the gap's code for newer GPUs amounts to. */
typedef struct loss {
    const char *test; /* the first, or null if there is no such code */
    bool does_work, syncs, ends_in_return, is_fragment;
} loss;

static gsh_status open_file(reader *self, token file) {
    if (file.length == self->file.length &&
        memcmp(file.chars, self->file.chars, (size_t)file.length) == 0)
        return GSH_OK;
    const compile_request *request = self->request;
    writer path = {0};
    source_write_path(file, &path);
    OWNED char *name = path.chars;
    if (path.failed)
        return fail_host_memory(file.length);
    free(self->content);
    *self = (reader){request, file, NULL, NULL};
    const char *text = name && strcmp(name, request->file_name) == 0 ? request->source : NULL;
    for (int64_t i = 0; name && !text && i < request->header_names.count; i++)
        if (strcmp(name, request->header_names.items[i]) == 0)
            text = request->header_texts.items[i];
    if (name && !text) {
        /* A #line directive may name a file that is not there. */
        error_mute();
        const gsh_status status = file_read(name, &self->content, &(int64_t){0});
        error_unmute();
        TRY(status == GSH_OUT_OF_MEMORY ? error_raise(status) : GSH_OK);
        text = self->content;
    }
    self->text = text && strstr(text, "__CUDA_ARCH__") ? text : NULL;
    return GSH_OK;
}

static const char *skip_lines(const char *text, int64_t count) {
    for (; count > 0 && *text; text++)
        count -= *text == '\n';
    return text;
}

static const char *end_of_directive(const char *text) {
    for (bool is_joined = false; *text && (*text != '\n' || is_joined); text++)
        is_joined = *text == '\\' || (is_joined && *text == '\r');
    return text;
}

/* The least architecture that passes, or -1 unless that alone settles the test. */
static long least_architecture(const char *text, const char *end) {
    long least = 0;
    for (token last = {"", 0}, next; (next = token_next(&text)).length && text <= end;
         last = next) {
        if (*next.chars >= '0' && *next.chars <= '9' && token_is_among(last, "> ="))
            least = strtol(next.chars, NULL, 10) + token_is(last, ">");
        else if (!token_is_among(next, "defined __CUDA_ARCH__ __CUDACC__ ( ) & | ! > \\") &&
                 !(token_is(next, "=") && token_is(last, ">")))
            return -1;
    }
    return least;
}

/* Gives the end of the statement that `first` begins, or of its part up to a brace. */
static const char *read_statement(token first, const char *end, loss *out) {
    const char *text = first.chars + first.length;
    int groups = 0;
    bool returns = token_is(first, "return");
    token last = first, second = {"", 0};
    for (const char *ahead = text; !token_is_among(last, "; { }"); text = ahead) {
        const token next = token_next(&ahead);
        if (!next.length || ahead > end || *next.chars == '#')
            break;
        second = second.length || token_is_among(next, "* &") ? second : next;
        groups += token_is(next, "(");
        returns |= token_is(next, "return");
        last = next;
    }
    out->is_fragment |= !token_is_among(last, "; { }");
    if (token_is_among(first, "; { }"))
        return text;
    const bool is_hint =
        token_is_among(first, "asm __asm __asm__")
            ? groups <= 1 || memmem(first.chars, (size_t)(text - first.chars), "prefetch", 8) ||
                  memmem(first.chars, (size_t)(text - first.chars), "nanosleep", 9)
            : token_is_among(first, "__syncwarp __nanosleep __builtin_assume assert static_assert "
                                    "cudaGridDependencySynchronize "
                                    "cudaTriggerProgrammaticLaunchCompletion");
    const bool declares =
        token_is_word(first) && token_is_word(second) && !token_is_among(first, "return else do");
    out->does_work |= !is_hint && !declares;
    out->syncs |= token_is(first, "__syncwarp");
    out->ends_in_return = returns;
    return text;
}

/* Finds nothing where a branch beside the gap is the CPU's own way. */
static loss read_gap(const char *text, const char *end) {
    loss found = {0};
    const char *test = NULL;
    /* The depths at which the outermost test for newer GPUs began, and that of any other branch. */
    int depth = 0, newer = 0, other = 0, of_architecture = 0;
    for (token next; (next = token_next(&text)).length && text <= end;) {
        if (*next.chars != '#') {
            if (!newer || other)
                continue;
            found.is_fragment |= !found.test && token_is_among(next, "else case default");
            found.test = found.test ? found.test : test;
            text = read_statement(next, end, &found);
            continue;
        }
        const char *stop = end_of_directive(text);
        const token keyword = token_next(&text);
        if (token_is_among(keyword, "elif else endif")) {
            if (depth == 0)
                return (loss){0};
            other = other == depth ? 0 : other;
            newer = newer == depth ? 0 : newer;
        }
        depth += token_is_among(keyword, "if ifdef ifndef");
        if (token_is_among(keyword, "if ifdef ifndef elif else")) {
            const long least =
                token_is_among(keyword, "if ifdef elif") ? least_architecture(text, stop) : -1;
            if (least < 0 && !other)
                other = depth;
            if (least > CPU_ARCHITECTURE && !newer) {
                newer = depth;
                test = next.chars;
            }
            if (!of_architecture && memmem(text, (size_t)(stop - text), "__CUDA_ARCH__", 13))
                of_architecture = depth;
        } else if (token_is(keyword, "endif")) {
            of_architecture = of_architecture == depth ? 0 : of_architecture;
            depth--;
        }
        text = stop;
    }
    return of_architecture ? (loss){0} : found;
}

static gsh_status guard_gap(source *self, reader *from, int64_t i, range body, bool is_kernel) {
    edited_token *before = &self->tokens[i];
    const edited_token *after = before + 1;
    if (after->line - before->line < 4 || after->file.length != before->file.length ||
        !is(self, i, "; { }") || is(self, i + 1, "else"))
        return GSH_OK;
    TRY(open_file(from, before->file));
    if (!from->text)
        return GSH_OK;
    const char *start = skip_lines(from->text, before->line - 1);
    const loss lost = read_gap(start, skip_lines(start, after->line - before->line));
    const bool is_all = body.end - body.first == 2;
    if (!lost.test || (lost.is_fragment && !is_all))
        return GSH_OK;
    int64_t line = before->line;
    for (; start < lost.test; start++)
        line += *start == '\n';
    if (is_all ? is_kernel || lost.does_work : lost.does_work && !lost.ends_in_return)
        writer_add(&before->addition,
                   " ::gsh::cpu::stop(\"the code at %.*s:%" PRId64 " is under a test of "
                   "__CUDA_ARCH__, which is %d on the CPU device; add `|| defined(GSH_CPU)` to the "
                   "test, or an #else\");",
                   before->file.length, before->file.chars, line, CPU_ARCHITECTURE);
    /* The lanes of an older GPU are together there without it. */
    else if (lost.syncs)
        writer_add(&before->addition, " __syncwarp(__activemask());");
    return GSH_OK;
}

static gsh_status guard_functions(source *self, reader *from) {
    for (function each = {0}; next_function(self, &each);) {
        const bool is_kernel =
            find(self, each.first, each.parameters, "__global__") < each.parameters;
        for (int64_t i = each.body.first; i < each.body.end - 1; i++)
            TRY(guard_gap(self, from, i, each.body, is_kernel));
    }
    return GSH_OK;
}

gsh_status source_guard_gaps(source *self, const compile_request *request) {
    reader from = {request, {"", 0}, NULL, NULL};
    const gsh_status status = guard_functions(self, &from);
    free(from.content);
    return status;
}
