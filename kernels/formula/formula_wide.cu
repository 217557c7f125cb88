/* The machine for formulas with a type of 64 bits. */
#include "reduce.cuh"

DEFINE_MACHINE(formula_wide, machine<int64_t, double, 1>)
DEFINE_ARRAY_FOLD(formula_fold_float64, machine<int64_t, double, 1>)
