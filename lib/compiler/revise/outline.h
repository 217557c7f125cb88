/* The declarations of some sources, told apart by their brackets and keywords alone. */
#ifndef REVISE_OUTLINE_H
#define REVISE_OUTLINE_H

#include "words.h"

typedef enum declaration_kind {
    DECLARES_VARIABLE,
    DECLARES_FUNCTION,
    DECLARES_TYPE,      /* a class, an enum, or another name for something */
    DECLARES_INSTANCE,  /* an explicit instantiation */
    DECLARES_USING,     /* using namespace */
    DECLARES_ASSERTION, /* static_assert */
    DECLARES_BY_MACRO,
    DECLARES_NONSENSE /* its brackets never close */
} declaration_kind;

/* One at namespace scope, or a member function. Places are indices in the sources' row. */
typedef struct declaration {
    declaration_kind kind;
    int64_t first, end;
    int64_t name;       /* of a function or a class, or -1 */
    int64_t parameters; /* a function's "(", or -1 */
    int64_t body;       /* where a function's or a class's definition starts, or else `end` */
    int64_t parent;     /* the declaration of a member's outermost class, or -1 */
    bool is_implicit;   /* called without its name: an operator, a constructor, and so on */
    bool is_specialization;
    unsigned traits;      /* of all its own tokens */
    unsigned head_traits; /* of those before its body or initializer */
    unsigned qualifiers;  /* of those of the head that are outside brackets */
} declaration;

typedef struct role {
    int64_t owner; /* the innermost declaration, or -1 for the likes of a namespace's braces */
    bool declares; /* it is the name of what its owner declares */
} role;

/* Start from zero. */
typedef struct outline {
    sources sources;
    words words;
    declaration *declarations;
    int64_t count;
    role *roles; /* for each token of the row */
} outline;

gsh_status outline_make(const compile_request *request, outline *out);
void outline_clear(outline *self);

/* The token after the one at `i`, or after the whole group if that is an opening bracket. */
int64_t outline_skip(const outline *self, int64_t i);

/* Likewise, but "<" is a bracket too if something closes it. */
int64_t outline_skip_angles(const outline *self, int64_t i);

/* The A of A::name or A<T>::name, or -1. */
int64_t outline_qualifier(const outline *self, int64_t name);

/* The declaration that a directive or an alternative lies within or ends, or -1. */
static inline int64_t outline_owner_before(const outline *self, int64_t position) {
    return position > 0 ? self->roles[position - 1].owner : -1;
}

static inline word *word_at(outline *self, int64_t i) {
    return words_find(&self->words, at(&self->sources, i));
}

#endif
