/* Splits C++ source into tokens, well enough to tell code from comments and literals. */
#ifndef COMPILER_TOKENS_H
#define COMPILER_TOKENS_H

#include <gpushim.h>
#include <stdbool.h>

/* A word, a literal with its quotes, or one other character. Its length is 0 at the end. */
typedef struct token {
    const char *chars;
    int length;
} token;

/* Copies source to memory from malloc, joining the lines that a backslash continues. */
gsh_status tokens_prepare(const char *source, char **code);

/* Gives the token after `*at` in prepared code, and moves past it. */
token token_next(const char **at);

/* Likewise for a "name" or <name> as #include takes it, which is given without its marks.
 * If there is none, gives an empty token and stays. */
token token_next_header(const char **at, bool *quoted);

bool token_is(token self, const char *text);
bool token_is_word(token self);

/* For a list that has a space between each two words. */
token token_next_listed(const char **words);
bool token_is_among(token self, const char *words);

#endif
