/* The public gsh_number, which has a value but no type. number.h has the typed ones of launches. */
#ifndef BASE_EXACT_H
#define BASE_EXACT_H

#include "text.h"

gsh_number exact_load(int32_t dtype, const void *element);

/* As gsh_number_convert. `dtype` has been checked. */
gsh_status exact_store(const gsh_number *value, int32_t dtype, void *element);

/* Stores an element of a real type such that no other lies between it and `value`, and gives the
 * sign of `value` minus it. NaN gives 0, and must be for a floating type. */
int exact_store_adjacent(const gsh_number *value, int32_t dtype, void *element);

/* False unless it is an integer whose magnitude fits. */
bool exact_get_magnitude(const gsh_number *value, uint64_t *magnitude);

phrase exact_text(const gsh_number *value);

#endif
