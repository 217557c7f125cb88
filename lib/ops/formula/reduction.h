/* The reduction that a formula may have outermost, its options and its types. */
#ifndef FORMULA_REDUCTION_H
#define FORMULA_REDUCTION_H

#include "operands.h"

typedef struct reduction_row {
    const char *name;
    fold_operation operation;
    fold_ending ending;
    bool is_logical;
} reduction_row;

typedef struct reduction {
    const reduction_row *row; /* null if the formula has none */
    uint32_t axes;            /* bit i for axis i of the operands' common shape */
    bool names_axes, keeps_dims;
    double ddof;
    int32_t dtype; /* the option, or 0; once typed, the result's */
} reduction;

/* Null if there is none. */
const reduction_row *reduction_find(const char *name, int64_t length);

/* Adds the names of all of them. */
void reduction_list(writer *out);

bool reduction_takes_dtype(const reduction *self);

/* Adds an axis, as the caller's language counts them. */
gsh_status reduction_add_axis(reduction *self, const operands *arrays, const node *axis);

/* Call after the options. Casts *value to what is folded. */
gsh_status reduction_finish(reduction *self, const operands *arrays, tree *nodes,
                            const node **value);

#endif
