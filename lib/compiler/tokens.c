#include "tokens.h"

#include <base/error.h>
#include <base/host.h>

#include <string.h>

gsh_status tokens_prepare(const char *source, char **code) {
    TRY(host_allocate((int64_t)strlen(source) + 1, code));
    char *out = *code;
    for (const char *at = source; *at; at++) {
        const char *after = *at == '\\' ? at + 1 + strspn(at + 1, " \t\r") : NULL;
        if (after && *after == '\n')
            at = after;
        else
            *out++ = *at;
    }
    return GSH_OK;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_in_word(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_';
}

static const char *skip_blanks(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r\n\f\v");
        if (at[0] != '/' || (at[1] != '/' && at[1] != '*'))
            return at;
        const char *close = at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        at = close ? close + 2 : at + strcspn(at, "\r\n");
    }
}

/* A lone apostrophe, as #error may have, reaches no further than its line. */
static const char *skip_literal(const char *at) {
    const char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static const char *skip_raw_literal(const char *quote) {
    const char *mark = quote + 1;
    const size_t length = strcspn(mark, "(\n");
    for (const char *at = mark + length; (at = strchr(at, ')')); at++)
        if (strncmp(at + 1, mark, length) == 0 && at[1 + length] == '"')
            return at + length + 2;
    return skip_literal(quote);
}

static const char *skip_word(const char *start) {
    const char *at = start;
    while (is_in_word(*at) || (*at == '\'' && is_digit(*start) && is_in_word(at[1])))
        at++;
    const token word = {start, (int)(at - start)};
    return *at == '"' && token_is_among(word, "R LR uR UR u8R") ? skip_raw_literal(at) : at;
}

token token_next(const char **at) {
    const char *start = skip_blanks(*at);
    if (is_in_word(*start))
        *at = skip_word(start);
    else if (*start == '"' || *start == '\'')
        *at = skip_literal(start);
    else
        *at = start + (*start != '\0');
    return (token){start, (int)(*at - start)};
}

token token_next_header(const char **at, bool *quoted) {
    const char *open = skip_blanks(*at);
    *quoted = *open == '"';
    if (!*quoted && *open != '<')
        return (token){open, 0};
    const char *close = open + 1 + strcspn(open + 1, *quoted ? "\"\n" : ">\n");
    *at = close + (*close != '\0');
    return (token){open + 1, (int)(close - open - 1)};
}

bool token_is(token self, const char *text) {
    return strncmp(self.chars, text, (size_t)self.length) == 0 && text[self.length] == '\0';
}

bool token_is_word(token self) {
    return self.length > 0 && is_in_word(*self.chars);
}

token token_next_listed(const char **words) {
    const token word = {*words, (int)strcspn(*words, " ")};
    *words += word.length + (word.chars[word.length] == ' ');
    return word;
}

bool token_is_among(token self, const char *words) {
    if (self.length == 0 || !strchr(words, *self.chars))
        return false;
    for (token word; (word = token_next_listed(&words)).length;)
        if (word.length == self.length && memcmp(word.chars, self.chars, (size_t)self.length) == 0)
            return true;
    return false;
}
