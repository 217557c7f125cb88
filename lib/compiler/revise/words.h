/* The words of some sources, each once, with what is known of it. Scopes are not told apart. */
#ifndef REVISE_WORDS_H
#define REVISE_WORDS_H

#include "sources.h"

typedef struct word {
    token token;
    unsigned traits; /* those of a macro's text, or TRAIT_REFERENCE for a typedef of one */
    bool is_macro, is_namespace, is_declared;
    bool is_class, is_primary; /* the second unless it is only specialized */
    bool is_device_function, is_launched;
    bool is_in_host_code; /* or in a macro, which host code may use */
    bool is_more_than_launched;
    bool is_used, is_called; /* by what a selection keeps */
} word;

/* Start from zero, and free `items`. */
typedef struct words {
    word *items;
    int64_t count;
    word none; /* stands for any other token; what is noted in it means nothing */
} words;

/* Also fills what macros show. */
gsh_status words_collect(const sources *from, words *out);

word *words_find(words *self, token name);

/* What a token shows, itself or as a macro. */
unsigned words_traits(words *self, token name);

#endif
