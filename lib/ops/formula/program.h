/* Turns a tree into the steps and words of a kernel's argument. */
#ifndef FORMULA_PROGRAM_H
#define FORMULA_PROGRAM_H

#include "space.h"

/* Fills in all of `job` that does not depend on how the work is shared out. Unless it is 0,
 * `line_stride` takes a reduction's target from each line to the next. Otherwise a store follows,
 * if `stores`, and does the last rounding. */
gsh_status program_write(formula_arguments *job, const node *root, const operands *arrays,
                         const space *axes, const span *target, bool stores, int64_t line_stride);

formula_class class_of(int32_t dtype);

#endif
