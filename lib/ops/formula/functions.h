/* The functions that a formula can call. An operator is one of them under another spelling. */
#ifndef FORMULA_FUNCTIONS_H
#define FORMULA_FUNCTIONS_H

#include "tree.h"

/* How a function's types follow from its arguments'. rules.c has each. */
typedef enum type_rule {
    RULE_ARITHMETIC, /* their common type */
    RULE_NUMERIC,    /* the same, but int8 for bools */
    RULE_EXACT,      /* the same, with nothing to round or wrap */
    RULE_INEXACT,    /* the narrowest floating type that holds them */
    RULE_WHOLE,      /* an integer is left as it is */
    RULE_PREDICATE,  /* bool, of a float */
    RULE_LOGICAL,    /* bool, of bools */
    RULE_COMPARISON, /* bool, of their exact values */
    RULE_REVERSED,   /* the same, of its arguments the other way round */
    RULE_PART,       /* real, of a complex number */
    RULE_DIVISION,
    RULE_POWER,
    RULE_SIGN,
    RULE_SAME,
    RULE_WHERE,
    RULE_CLIP
} type_rule;

typedef struct formula_function {
    const char *name;
    int32_t arity;
    type_rule rule;
    formula_operation operation;
    const char *kinds; /* of the types in which it works, by NumPy's letters */
} formula_function;

/* Null if there is none. */
const formula_function *function_find(const char *name, int64_t length);

/* The element type of that name, or 0. */
int32_t function_find_cast(const char *name, int64_t length);

/* Adds the names of all of these. */
void function_list(writer *out);

/* Adds the call to the tree. `symbol` is the operator's, or null for a call by name, whose result
 * is never weak. */
gsh_status function_apply(tree *nodes, const formula_function *called, const char *symbol,
                          const node *arguments[3], const node **out);

bool name_is(const char *known, const char *name, int64_t length);

#endif
