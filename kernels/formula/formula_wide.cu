/* The machine for formulas with a type of 64 bits. */
#include "reduce.cuh"

DEFINE_MACHINE(formula_wide, 8, 8, int64_t, double, 1)
