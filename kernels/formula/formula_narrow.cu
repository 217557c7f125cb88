/* The machine for formulas whose types have at most 32 bits. */
#include "reduce.cuh"

DEFINE_MACHINE(formula_narrow, 8, 8, int32_t, float, 1)
