/* The machine for formulas with complex numbers. */
#include "reduce.cuh"

DEFINE_MACHINE(formula_complex, machine<int64_t, double, 2>)
