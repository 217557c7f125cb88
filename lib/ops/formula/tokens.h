/* The words of a formula, one at a time. */
#ifndef FORMULA_TOKENS_H
#define FORMULA_TOKENS_H

#include "numbers.h"

typedef enum word_kind { WORD_END, WORD_NAME, WORD_NUMBER, WORD_SYMBOL } word_kind;

typedef struct formula_word {
    const char *text; /* the whole formula */
    const char *start;
    int64_t length;
    word_kind kind;
    int32_t dtype; /* of a number: the widest of its kind */
    constant value;
} formula_word;

/* Moves to the next word. Start with `start` at the text, and a length of 0. */
gsh_status word_next(formula_word *self);

bool word_is(const formula_word *self, const char *spelling);

/* Adds the place, and the text around it, to the thread's message. Gives `status`. */
gsh_status word_blame(const formula_word *self, gsh_status status);

/* A syntax error at the word, in whose place `expected` should be. */
gsh_status word_refuse(const formula_word *self, const char *expected);

#endif
