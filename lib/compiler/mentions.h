/* Which of a program's functions and variables name which others, as its assembly text shows. */
#ifndef COMPILER_MENTIONS_H
#define COMPILER_MENTIONS_H

#include "tokens.h"

typedef enum mention_kind {
    MENTION_CALL,
    MENTION_ADDRESS,         /* any use but a call */
    MENTION_THREAD_VARIABLE, /* on the CPU; it is not followed */
    /* These say something of `from`, and have no `to`. */
    MENTION_IS_FUNCTION,
    MENTION_IS_VARIABLE,
    MENTION_IS_KERNEL,
    MENTION_CALLS_POINTER,
    MENTION_USES_THREAD /* the state that a CPU's module keeps for each host thread */
} mention_kind;

typedef struct mention {
    token from, to;
    mention_kind kind;
    bool reached;
} mention;

/* Start from zero, add, and sort. The tokens point into the text. */
typedef struct mentions {
    mention *items;
    int64_t count;
} mentions;

gsh_status mentions_add(mentions *self, token from, mention_kind kind, token to);
void mentions_sort(mentions *self);
void mentions_clear(mentions *self);

bool mentions_say(const mentions *self, token name, mention_kind kind);

/* Marks the mentions of `name` as reached, and those of all that it leads to. */
void mentions_follow(mentions *self, token name);
void mentions_forget(mentions *self);
bool mentions_reach(const mentions *self, mention_kind kind);

/* Whether it is reached, and takes a function's address. */
bool mention_gives_function(const mentions *self, const mention *each);

#endif
