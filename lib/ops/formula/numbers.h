/* Numbers that have a kind but no width, as Python's have. Operators between two of them are worked
 * out at once, as Python would, so that the result has no width either. */
#ifndef FORMULA_NUMBERS_H
#define FORMULA_NUMBERS_H

#include <base/text.h>
#include <kernels/formula/formula.h>

__extension__ typedef __int128 whole_number;

/* An integer is exact up to about 10^30. Past that, only `real` holds it. */
typedef struct constant {
    double real, imaginary;
    whole_number whole;
} constant;

constant constant_from_whole(whole_number value);
constant constant_from_real(double value);
constant constant_from_public(const gsh_number *value);

bool constant_is_true(const constant *self);

/* -1, 0 or 1, as an integer lies below, within or above an integer type's range. */
int constant_compare_range(const constant *self, int32_t dtype);

/* Gives the value the type, as a cast would, but fails with GSH_OUT_OF_RANGE for a number that an
 * integer type cannot hold. */
gsh_status constant_convert(constant *self, int32_t dtype);

/* Sets *a to the result, and *dtype, the widest type of the operands' common kind, to that of the
 * result's. `b` may be `a`. False if this cannot be done here, and then nothing has changed. */
bool constant_operate(formula_operation operation, int32_t *dtype, constant *a, const constant *b);

#endif
