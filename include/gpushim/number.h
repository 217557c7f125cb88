/* Single numbers of any type, such as a value to fill with, a border colour or a query. A binding
 * only says which number it was given, and every language then has the same rules for it. */
#ifndef GPUSHIM_NUMBER_H
#define GPUSHIM_NUMBER_H

#include "view.h"

/* `real` is the double nearest to the real part, or an infinity beyond their range. `rest` is what
 * that rounding left out: 0 for a double, and exact for a 64-bit integer. For other numbers any
 * value between the same two integers will do, and past 2^64 any of the same sign.
 * Passed in arrays, so it never grows. */
typedef struct gsh_number {
    double real;
    double imaginary;
    double rest;
} gsh_number;

/* Writes `value` as one element of `dtype`, as gsh_view_fill takes it. A floating type rounds, and
 * no other change of value is allowed, so 2.0 is an integer and 2.5 is not.
 * Fails with GSH_TYPE_MISMATCH for an imaginary part that would be lost, and with GSH_OUT_OF_RANGE
 * if the type cannot hold the value. That includes a finite one that would become infinite. */
GSH_API gsh_status gsh_number_convert(const gsh_number *value, int32_t dtype, void *element);

/* Reads the elements of a view of host memory, in C order. Fails with GSH_SHAPE_MISMATCH unless
 * there are `count` of them, and with GSH_TYPE_MISMATCH for a buffer. */
GSH_API gsh_status gsh_view_get_numbers(const gsh_view *view, int64_t count, gsh_number *numbers);

#endif
