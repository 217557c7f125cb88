/* A preprocessed source as a row of tokens, after each of which text may be added. */
#ifndef CPU_COMPILER_TOKEN_ROW_H
#define CPU_COMPILER_TOKEN_ROW_H

#include <base/text.h>
#include <base/text_list.h>
#include <compiler/program.h>
#include <compiler/tokens.h>

typedef struct edited_token {
    token token;
    token file; /* as its line marker spells it */
    int64_t line;
    bool is_users;                   /* neither the system's nor kernel.cuh's */
    bool is_nvidias;                 /* of the libraries that nvidia.h brings */
    bool is_dropped, becomes_inline; /* "inline" then goes before it */
    writer addition;                 /* goes after it */
} edited_token;

typedef struct source {
    edited_token *tokens;
    int64_t count, exports;
    text_list templates; /* the names of template kernels */
} source;

typedef struct range {
    int64_t first, end;
} range;

static inline token at(const source *self, int64_t i) {
    return i >= 0 && i < self->count ? self->tokens[i].token : (token){"", 0};
}

static inline bool is(const source *self, int64_t i, const char *words) {
    return token_is_among(at(self, i), words);
}

/* The token after the one at `i`, or after the whole group if that is an opening bracket. */
static inline int64_t skip(const source *self, int64_t i) {
    int64_t depth = 0;
    do {
        const char c = *at(self, i++).chars;
        depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    } while (depth > 0 && i < self->count);
    return i;
}

/* The first of `words` outside brackets from `i` on, or else `end`. */
static inline int64_t find(const source *self, int64_t i, int64_t end, const char *words) {
    while (i < end && !is(self, i, words))
        i = skip(self, i);
    return i < end ? i : end;
}

/* Words that may take parentheses, and are no part of a declarator. */
static const char attributes[] =
    "__attribute__ __attribute alignas decltype __typeof__ __launch_bounds__";

/* As skip, but takes an attribute whole, and "<" as a bracket if something closes it. */
static inline int64_t skip_in_head(const source *self, int64_t i) {
    if (is(self, i, attributes))
        return skip(self, i + 1);
    int64_t depth = is(self, i, "<"), after = i + 1;
    for (; depth > 0 && after < self->count && !is(self, after, ";"); after = skip(self, after))
        depth += is(self, after, "<") - is(self, after, ">");
    return is(self, i, "<") && depth == 0 ? after : skip(self, i);
}

/* Whether the declaration from `first` to its brace at `end` is a namespace or extern "C". */
static inline bool opens_scope(const source *self, int64_t first, int64_t end) {
    return find(self, first, end, "namespace") < end ||
           (is(self, first, "extern") && end == first + 2);
}

typedef struct function {
    int64_t first, parameters;
    range body;
} function;

/* Steps to the next function that the user defines, in a class or not. Start from zero. */
static inline bool next_function(const source *self, function *each) {
    for (int64_t first = each->body.end, end = 0; first < self->count; first = end + 1) {
        end = find(self, first, self->count, "{ } ;");
        if (!is(self, end, "{") || !self->tokens[end].is_users || self->tokens[end].is_nvidias)
            continue;
        int64_t open = first;
        while (open < end && !is(self, open, "("))
            open = skip_in_head(self, open);
        *each = (function){first, open, {end, skip(self, end)}};
        if (open < end)
            return true;
    }
    return false;
}

static inline void quote(const source *self, range text, writer *out) {
    for (int64_t i = text.first; i < text.end; i++) {
        const token last = at(self, i - 1), next = at(self, i);
        const bool apart = i > text.first && last.chars + last.length != next.chars;
        writer_add(out, "%s", apart ? " " : "");
        /* A raw string's line breaks would move the lines that follow. */
        for (int c = 0; c < next.length; c++)
            writer_add(out, "%c", next.chars[c] == '\n' ? ' ' : next.chars[c]);
    }
}

/* Of exports.c. Adds, after each kernel and variable, what puts it in the module's tables. */
gsh_status source_add_exports(source *self);

/* Writes the path that a line marker spells. */
static inline void source_write_path(token file, writer *out) {
    for (const char *c = file.chars; c < file.chars + file.length; c++) {
        c += *c == '\\';
        const bool octal = c[-1] == '\\' && *c >= '0' && *c <= '3';
        writer_add(out, "%c", octal ? (c[0] & 7) << 6 | (c[1] & 7) << 3 | (c[2] & 7) : *c);
        c += octal ? 2 : 0;
    }
}

/* Of guards.c. Stops a kernel where it would pass by work that is for newer GPUs alone. */
gsh_status source_guard_gaps(source *self, const compile_request *request);

/* Of call_sites.c. Lets __activemask() tell apart the calls that lead to it. */
gsh_status source_number_calls(source *self);

/* Of array_indices.c. It must come before other edits within functions. */
void source_test_indices(source *self);

/* Of lockstep.c. Says whether a kernel may count on a warp's lockstep. */
bool source_prepare_lockstep(source *self);

/* Of linkage.c. Gives external linkage to the user's variables, and to their functions' statics. */
void source_widen_linkage(source *self);

/* Of ptx.c. Writes C++ for the asm statement whose parenthesis is at `open`, or gives false. */
bool source_translate_ptx(const source *self, int64_t open, writer *out);

#endif
