/* Turns a tree into the steps and words of a kernel's argument. */
#ifndef FORMULA_PROGRAM_H
#define FORMULA_PROGRAM_H

#include "space.h"

typedef struct program_shape {
    int64_t pack;        /* its elements, if each pack starts at a multiple of that, or else 0 */
    int64_t line_stride; /* takes a reduction's target from each line to the next, or is 0 */
    bool stores;         /* a store follows, and does the last rounding */
} program_shape;

/* Fills in all of `job` that does not depend on how the work is shared out. */
gsh_status program_write(formula_arguments *job, const node *root, const operands *arrays,
                         const space *axes, const span *target, program_shape shape);

formula_source source_of(const space *axes, int32_t number, const span *array, int64_t pack);

formula_class class_of(int32_t dtype);

#endif
