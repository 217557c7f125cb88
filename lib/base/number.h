/* Converting one number to an element type, without silent loss. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include "text.h"

typedef struct number {
    char kind; /* i, f or c */
    bool negative;
    uint64_t magnitude; /* of an integer */
    double real, imaginary;
} number;

number number_from_signed(int64_t value);
number number_from_unsigned(uint64_t value);
number number_load(int32_t dtype, const void *element);

/* Rounds to a floating type. Fails with GSH_TYPE_MISMATCH for a float that is to be an integer, or
 * a complex number that is to be real, and with GSH_OUT_OF_RANGE if the type cannot hold the value.
 */
gsh_status number_store(const number *value, int32_t dtype, void *element);

/* Rounds to a real floating type, where too large a value becomes infinite. */
void number_round(double value, int32_t dtype, void *element);

phrase number_text(const number *value);

enum { HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00 };

float half_to_float(uint16_t half);
uint16_t half_from_double(double value);

#endif
