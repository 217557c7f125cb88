/* What a formula's names stand for, and the shape to which its arrays broadcast. */
#ifndef FORMULA_OPERANDS_H
#define FORMULA_OPERANDS_H

#include "tree.h"
#include <core/memory/span.h>

typedef struct operands {
    /* The caller's: the public operands, or else spans that are named a, b, c and so on. */
    const gsh_operand *given;
    const span *const *spans;
    int64_t given_count;
    bool is_fortran;

    const node *leaves[GSH_FORMULA_MAX_OPERANDS]; /* by the caller's numbers, once named */
    int32_t count;                                /* of the arrays, each of which is held */
    span arrays[GSH_FORMULA_MAX_OPERANDS];
    const char *names[GSH_FORMULA_MAX_OPERANDS];
    int32_t ndim;
    int64_t shape[GSH_MAX_NDIM];
} operands;

/* One of `given` and `spans` is null. Only the first of these can fail, and it holds nothing. */
gsh_status operands_check(const gsh_operand *given, int64_t count);
void operands_open(operands *self, const gsh_operand *given, const span *const *spans,
                   int64_t count, bool is_fortran);
void operands_close(operands *self);

/* Gives the leaf for an operand or a constant such as pi. */
gsh_status operands_find(operands *self, tree *nodes, const char *name, int64_t length,
                         const node **out);

/* A shape as the caller's language writes it. */
phrase operands_shape_text(const operands *self, int32_t ndim, const int64_t *shape);

#endif
