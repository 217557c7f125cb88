/* Which of a program's functions and variables name which others, as its assembly text shows. */
#ifndef COMPILER_MENTIONS_H
#define COMPILER_MENTIONS_H

#include "tokens.h"

typedef enum reference_kind {
    REFERENCE_CALL,
    REFERENCE_ADDRESS, /* any use but a call */
    /* These say something of `from`, and have no `to`. */
    REFERENCE_IS_FUNCTION,
    REFERENCE_IS_VARIABLE,
    REFERENCE_IS_KERNEL,
    REFERENCE_CALLS_POINTER,
    REFERENCE_USES_THREAD /* the state that a CPU's module keeps for each host thread */
} reference_kind;

typedef struct reference {
    token from, to;
    reference_kind kind;
    bool reached;
} reference;

/* Start from zero, add, and sort. The tokens point into the text. */
typedef struct references {
    reference *items;
    int64_t count;
} references;

gsh_status references_add(references *self, token from, reference_kind kind, token to);
void references_sort(references *self);
void references_clear(references *self);

bool references_say(const references *self, token name, reference_kind kind);

/* Marks the references of `name` as reached, and those of all that it leads to. */
void references_follow(references *self, token name);
void references_forget(references *self);
bool references_reach(const references *self, reference_kind kind);

/* Whether it is reached, and takes a function's address. */
bool reference_gives_function(const references *self, const reference *each);

#endif
