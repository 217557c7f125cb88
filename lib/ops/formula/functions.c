#include "functions.h"

#include <string.h>

/* The operators come first, since they are looked for most. */
static const formula_function functions[] = {
    {"add", 2, RULE_ARITHMETIC, OP_ADD, "biufc"},
    {"subtract", 2, RULE_ARITHMETIC, OP_SUBTRACT, "iufc"},
    {"multiply", 2, RULE_ARITHMETIC, OP_MULTIPLY, "biufc"},
    {"divide", 2, RULE_DIVISION, OP_DIVIDE, "fc"},
    {"floor_divide", 2, RULE_NUMERIC, OP_FLOOR_DIVIDE, "iuf"},
    {"remainder", 2, RULE_NUMERIC, OP_REMAINDER, "iuf"},
    {"power", 2, RULE_POWER, OP_POWER, "iufc"},
    {"negative", 1, RULE_ARITHMETIC, OP_NEGATIVE, "iufc"},
    {"positive", 1, RULE_SAME, OP_LOAD, "iufc"},
    {"equal", 2, RULE_COMPARISON, OP_EQUAL, "biufc"},
    {"not_equal", 2, RULE_COMPARISON, OP_NOT_EQUAL, "biufc"},
    {"less", 2, RULE_COMPARISON, OP_LESS, "biufc"},
    {"less_equal", 2, RULE_COMPARISON, OP_LESS_EQUAL, "biufc"},
    {"greater", 2, RULE_REVERSED, OP_LESS, "biufc"},
    {"greater_equal", 2, RULE_REVERSED, OP_LESS_EQUAL, "biufc"},
    {"bitwise_and", 2, RULE_EXACT, OP_AND, "biu"},
    {"bitwise_or", 2, RULE_EXACT, OP_OR, "biu"},
    {"bitwise_xor", 2, RULE_EXACT, OP_XOR, "biu"},
    {"invert", 1, RULE_ARITHMETIC, OP_INVERT, "biu"},
    {"left_shift", 2, RULE_NUMERIC, OP_LEFT_SHIFT, "iu"},
    {"right_shift", 2, RULE_NUMERIC, OP_RIGHT_SHIFT, "iu"},
    {"logical_and", 2, RULE_LOGICAL, OP_AND, "b"},
    {"logical_or", 2, RULE_LOGICAL, OP_OR, "b"},
    {"logical_xor", 2, RULE_LOGICAL, OP_XOR, "b"},
    {"logical_not", 1, RULE_LOGICAL, OP_INVERT, "b"},
    {"where", 3, RULE_WHERE, OP_SELECT, "biufc"},
    {"clip", 3, RULE_CLIP, OP_MAXIMUM, "biufc"},
    {"minimum", 2, RULE_EXACT, OP_MINIMUM, "biufc"},
    {"maximum", 2, RULE_EXACT, OP_MAXIMUM, "biufc"},
    {"fmin", 2, RULE_EXACT, OP_FMIN, "biufc"},
    {"fmax", 2, RULE_EXACT, OP_FMAX, "biufc"},
    {"absolute", 1, RULE_PART, OP_ABSOLUTE, "biufc"},
    {"fabs", 1, RULE_INEXACT, OP_ABSOLUTE, "f"},
    {"sign", 1, RULE_SIGN, OP_SIGN, "iufc"},
    {"fmod", 2, RULE_NUMERIC, OP_FMOD, "iuf"},
    {"square", 1, RULE_NUMERIC, OP_SQUARE, "iufc"},
    {"reciprocal", 1, RULE_ARITHMETIC, OP_RECIPROCAL, "fc"},
    {"sqrt", 1, RULE_INEXACT, OP_SQRT, "fc"},
    {"cbrt", 1, RULE_INEXACT, OP_CBRT, "f"},
    {"exp", 1, RULE_INEXACT, OP_EXP, "fc"},
    {"exp2", 1, RULE_INEXACT, OP_EXP2, "fc"},
    {"expm1", 1, RULE_INEXACT, OP_EXPM1, "fc"},
    {"log", 1, RULE_INEXACT, OP_LOG, "fc"},
    {"log2", 1, RULE_INEXACT, OP_LOG2, "fc"},
    {"log10", 1, RULE_INEXACT, OP_LOG10, "fc"},
    {"log1p", 1, RULE_INEXACT, OP_LOG1P, "fc"},
    {"logaddexp", 2, RULE_INEXACT, OP_LOGADDEXP, "f"},
    {"sin", 1, RULE_INEXACT, OP_SIN, "fc"},
    {"cos", 1, RULE_INEXACT, OP_COS, "fc"},
    {"tan", 1, RULE_INEXACT, OP_TAN, "fc"},
    {"arcsin", 1, RULE_INEXACT, OP_ARCSIN, "f"},
    {"arccos", 1, RULE_INEXACT, OP_ARCCOS, "f"},
    {"arctan", 1, RULE_INEXACT, OP_ARCTAN, "f"},
    {"arctan2", 2, RULE_INEXACT, OP_ARCTAN2, "f"},
    {"sinh", 1, RULE_INEXACT, OP_SINH, "fc"},
    {"cosh", 1, RULE_INEXACT, OP_COSH, "fc"},
    {"tanh", 1, RULE_INEXACT, OP_TANH, "fc"},
    {"arcsinh", 1, RULE_INEXACT, OP_ARCSINH, "f"},
    {"arccosh", 1, RULE_INEXACT, OP_ARCCOSH, "f"},
    {"arctanh", 1, RULE_INEXACT, OP_ARCTANH, "f"},
    {"hypot", 2, RULE_INEXACT, OP_HYPOT, "f"},
    {"copysign", 2, RULE_INEXACT, OP_COPYSIGN, "f"},
    {"heaviside", 2, RULE_INEXACT, OP_HEAVISIDE, "f"},
    {"radians", 1, RULE_INEXACT, OP_RADIANS, "f"},
    {"degrees", 1, RULE_INEXACT, OP_DEGREES, "f"},
    {"erf", 1, RULE_INEXACT, OP_ERF, "f"},
    {"erfc", 1, RULE_INEXACT, OP_ERFC, "f"},
    {"floor", 1, RULE_WHOLE, OP_FLOOR, "biuf"},
    {"ceil", 1, RULE_WHOLE, OP_CEIL, "biuf"},
    {"trunc", 1, RULE_WHOLE, OP_TRUNC, "biuf"},
    {"round", 1, RULE_WHOLE, OP_RINT, "iufc"},
    {"rint", 1, RULE_INEXACT, OP_RINT, "fc"},
    {"isnan", 1, RULE_PREDICATE, OP_ISNAN, "fc"},
    {"isinf", 1, RULE_PREDICATE, OP_ISINF, "fc"},
    {"isfinite", 1, RULE_PREDICATE, OP_ISFINITE, "fc"},
    {"signbit", 1, RULE_PREDICATE, OP_SIGNBIT, "f"},
    {"real", 1, RULE_PART, OP_REAL, "biufc"},
    {"imag", 1, RULE_PART, OP_IMAG, "biufc"},
    {"angle", 1, RULE_PART, OP_ANGLE, "biufc"},
    {"conjugate", 1, RULE_NUMERIC, OP_CONJUGATE, "iufc"},
};

static const char *const aliases[][2] = {
    {"abs", "absolute"},    {"conj", "conjugate"},     {"pow", "power"},     {"mod", "remainder"},
    {"asin", "arcsin"},     {"acos", "arccos"},        {"atan", "arctan"},   {"atan2", "arctan2"},
    {"asinh", "arcsinh"},   {"acosh", "arccosh"},      {"atanh", "arctanh"}, {"deg2rad", "radians"},
    {"rad2deg", "degrees"}, {"true_divide", "divide"},
};

enum {
    FUNCTION_COUNT = sizeof functions / sizeof *functions,
    ALIAS_COUNT = sizeof aliases / sizeof *aliases
};

bool name_is(const char *known, const char *name, int64_t length) {
    return known[0] == name[0] && strncmp(known, name, (size_t)length) == 0 && !known[length];
}

const formula_function *function_find(const char *name, int64_t length) {
    for (int i = 0; i < FUNCTION_COUNT; i++)
        if (name_is(functions[i].name, name, length))
            return &functions[i];
    for (int i = 0; i < ALIAS_COUNT; i++)
        if (name_is(aliases[i][0], name, length))
            return function_find(aliases[i][1], (int64_t)strlen(aliases[i][1]));
    return NULL;
}

int32_t function_find_cast(const char *name, int64_t length) {
    for (int32_t dtype = 1; dtype <= dtype_count(); dtype++)
        if (name_is(dtype_of(dtype)->name, name, length))
            return dtype;
    return name_is("int", name, length)       ? GSH_INT64
           : name_is("float", name, length)   ? GSH_FLOAT64
           : name_is("complex", name, length) ? GSH_COMPLEX128
                                              : 0;
}

void function_list(writer *out) {
    for (int i = 0; i < FUNCTION_COUNT; i++)
        writer_add(out, "%s, ", functions[i].name);
    for (int i = 0; i < ALIAS_COUNT; i++)
        writer_add(out, "%s, ", aliases[i][0]);
    for (int32_t dtype = 1; dtype <= dtype_count(); dtype++)
        writer_add(out, "%s, ", dtype_of(dtype)->name);
}
