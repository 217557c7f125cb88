/* A formula that has been read, and given its operands and types. */
#ifndef FORMULA_PARSE_H
#define FORMULA_PARSE_H

#include "reduction.h"

typedef struct formula {
    tree nodes;
    const node *root; /* under the reduction, if there is one */
    reduction reduces;
    operands arrays;
} formula;

/* `FORMULA(name, given, spans, count, is_fortran);` declares one with those operands, as
 * operands_open takes them. It is closed on every way out of the scope. */
#define FORMULA(name, ...)                                                                         \
    __attribute__((cleanup(formula_close))) formula name;                                          \
    name.nodes = (tree){0};                                                                        \
    operands_open(&name.arrays, __VA_ARGS__)

void formula_close(formula *self);

gsh_status formula_parse(formula *self, const char *text);

/* The result's type and shape, as a dense span with no memory. */
gsh_status formula_get_result(const formula *self, span *out);

#endif
