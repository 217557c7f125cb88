/* The machine for formulas whose types have at most 32 bits. */
#include "reduce.cuh"

DEFINE_MACHINE(formula_narrow, machine<int32_t, float, 1>)
DEFINE_ARRAY_FOLD(formula_fold_float32, machine<int32_t, float, 1>)
