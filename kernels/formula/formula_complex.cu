/* The machine for formulas with complex numbers. */
#include "reduce.cuh"

DEFINE_MACHINE(formula_complex, 8, 8, int64_t, double, 2)
