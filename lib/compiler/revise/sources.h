/* A request's source and the user's own headers, as one row of tokens and one of directives.
 *
 * No macro is expanded, since NVRTC does not give out its preprocessor's work. Every branch of an
 * #if is read, but for those that no compilation of device code takes. */
#ifndef REVISE_SOURCES_H
#define REVISE_SOURCES_H

#include <compiler/program.h>
#include <compiler/tokens.h>

/* The first holds the options' macros and forced headers, and the second is the source. */
enum { FILE_OF_OPTIONS, FILE_OF_SOURCE };

typedef struct source_file {
    char *name;     /* as errors give it */
    char *identity; /* its real path, or its name if it is in memory */
    char *text;     /* without a byte order mark */
    char *code;     /* the same, with blanks for each backslash and line break that join lines */
    int inclusions;
} source_file;

typedef struct lexeme {
    token token; /* in its file's code */
    int64_t file;
    int64_t position; /* of an alternative: the index in the row of the token that follows it */
} lexeme;

typedef enum directive_kind {
    DIRECTIVE_OTHER,
    DIRECTIVE_MACRO, /* #define or #undef */
    DIRECTIVE_INCLUDE,
    DIRECTIVE_TEST /* #if, #elif or their like */
} directive_kind;

typedef struct directive {
    directive_kind kind;
    token keyword;
    token subject; /* the first token after the keyword, or a header's name */
    const char *start, *end;
    int64_t file, position;
    int64_t header; /* the file that an #include names, or -1 if it is none of the user's */
    int64_t closer; /* the directive that is a test's #endif, or the test itself if none is */
} directive;

/* Start from zero. */
typedef struct sources {
    source_file *files;
    lexeme *row;
    lexeme *alternatives; /* from branches that open or close what an earlier branch did too */
    directive *directives;
    int64_t file_count, count, alternative_count, directive_count;
    int64_t most; /* that the row has held */
    bool has_byte_order_mark;
} sources;

gsh_status sources_read(const compile_request *request, sources *out);
void sources_clear(sources *self);

/* Whether the option at `*index` forces a header. If so, gives its name and steps to that. */
const char *option_forced_header(const string_list *options, int64_t *index);

/* The line, from 1, of a place in a file's code. */
int64_t source_line(const source_file *file, const char *place);

/* The directive's next token from `*at` on, or an empty one. */
token directive_next(const directive *self, const char **at);

static inline const char *after(token self) {
    return self.chars + self.length;
}

static inline token token_after(token self) {
    return token_next(&(const char *){after(self)});
}

static inline token at(const sources *self, int64_t i) {
    return i >= 0 && i < self->count ? self->row[i].token : (token){"", 0};
}

static inline bool is(const sources *self, int64_t i, const char *words) {
    return token_is_among(at(self, i), words);
}

/* 1 for an opening bracket, -1 for a closing one. */
static inline int nesting(token self) {
    const char c = *self.chars;
    return (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
}

#endif
