#include "numbers.h"

#include "promote.h"
#include <base/error.h>
#include <base/exact.h>
#include <base/number.h>

#include <complex.h>
#include <math.h>

static const double EXACT_BELOW = 0x1p100;

constant constant_from_whole(whole_number value) {
    return (constant){.real = (double)value, .whole = value};
}

constant constant_from_real(double value) {
    return (constant){.real = value,
                      .whole = (whole_number)fmax(fmin(value, EXACT_BELOW), -EXACT_BELOW)};
}

constant constant_from_public(const gsh_number *value) {
    constant self = constant_from_real(value->real);
    self.imaginary = value->imaginary;
    self.whole += fabs(value->rest) < 0x1p50 ? (int64_t)value->rest : 0;
    return self;
}

bool constant_is_true(const constant *self) {
    return self->real != 0 || self->imaginary != 0;
}

int constant_compare_range(const constant *self, int32_t dtype) {
    const bool has_sign = kind_of(dtype) == 'i';
    const whole_number end = (whole_number)1 << (8 * dtype_of(dtype)->size - has_sign);
    return (self->whole >= end) - (self->whole < (has_sign ? -end : 0));
}

static double round_to(double value, int32_t dtype) {
    if (dtype != GSH_FLOAT16)
        return dtype == GSH_FLOAT32 ? (float)value : value;
    uint16_t bits = 0;
    number_round(value, dtype, &bits);
    return half_to_float(bits);
}

gsh_status constant_convert(constant *self, int32_t dtype) {
    if (dtype == GSH_BOOL) {
        *self = constant_from_whole(constant_is_true(self));
    } else if (is_inexact(dtype)) {
        self->real = round_to(self->real, real_part_type(dtype));
        self->imaginary =
            kind_of(dtype) == 'c' ? round_to(self->imaginary, real_part_type(dtype)) : 0;
    } else if (isnan(self->real) || self->imaginary != 0 ||
               constant_compare_range(self, dtype) != 0) {
        const bool is_large = fabs(self->real) >= 0x1p53 && fabs(self->real) < EXACT_BELOW;
        const gsh_number given = {
            .real = self->real,
            .imaginary = self->imaginary,
            .rest = is_large ? (double)(self->whole - (whole_number)self->real) : 0};
        return fail(GSH_OUT_OF_RANGE,
                    "%s cannot hold the number %s; convert the array to a wider type first",
                    dtype_of(dtype)->name, exact_text(&given).chars);
    } else {
        *self = constant_from_whole(self->whole);
    }
    return GSH_OK;
}

static bool operate_on_reals(formula_operation operation, double a, double b, double *out) {
    const double rest = operation == OP_REMAINDER || operation == OP_FLOOR_DIVIDE ? fmod(a, b) : 0;
    const bool is_past = rest != 0 && (rest < 0) != (b < 0);
    switch (operation) {
    case OP_ADD:
        return *out = a + b, true;
    case OP_SUBTRACT:
        return *out = a - b, true;
    case OP_MULTIPLY:
        return *out = a * b, true;
    case OP_DIVIDE:
        return *out = a / b, true;
    case OP_FLOOR_DIVIDE:
        return *out = b == 0 ? a / b : rint((a - rest) / b) - is_past, true;
    case OP_REMAINDER:
        return *out = rest == 0 ? copysign(0, b) : is_past ? rest + b : rest, true;
    case OP_POWER:
        return *out = pow(a, b), true;
    case OP_NEGATIVE:
        return *out = -a, true;
    default:
        return false;
    }
}

static bool operate_on_complex(formula_operation operation, constant *left, const constant *right) {
    double complex a = __builtin_complex(left->real, left->imaginary);
    const double complex b = __builtin_complex(right->real, right->imaginary);
    if (operation == OP_ADD || operation == OP_SUBTRACT)
        a = operation == OP_ADD ? a + b : a - b;
    else if (operation == OP_MULTIPLY || operation == OP_DIVIDE)
        a = operation == OP_MULTIPLY ? a * b : a / b;
    else if (operation == OP_POWER)
        a = b == 2 ? a * a : cpow(a, b);
    else if (operation == OP_NEGATIVE)
        a = -a;
    else
        return false;
    *left = constant_from_real(creal(a));
    left->imaginary = cimag(a);
    return true;
}

/* The operands and the result are below EXACT_BELOW. Division by zero gives 0, as in NumPy. */
static bool operate_on_integers(formula_operation operation, whole_number a, whole_number b,
                                whole_number *out) {
    const whole_number rest = b ? a % b : 0;
    const bool is_past = rest != 0 && (rest < 0) != (b < 0);
    switch (operation) {
    case OP_ADD:
        return *out = a + b, true;
    case OP_SUBTRACT:
        return *out = a - b, true;
    case OP_MULTIPLY:
        return *out = a * b, true;
    case OP_FLOOR_DIVIDE:
        return *out = b ? a / b - is_past : 0, true;
    case OP_REMAINDER:
        return *out = is_past ? rest + b : rest, true;
    case OP_POWER:
        /* A base of 0 or 1 in size may have any exponent, of which only the parity counts. */
        *out = 1;
        for (whole_number left = b > 128 ? 2 + b % 2 : b; left > 0; left--)
            *out *= a;
        return true;
    case OP_NEGATIVE:
        return *out = -a, true;
    case OP_INVERT:
        return *out = ~a, true;
    case OP_AND:
        return *out = a & b, true;
    case OP_OR:
        return *out = a | b, true;
    case OP_XOR:
        return *out = a ^ b, true;
    case OP_LEFT_SHIFT:
        return *out = a && b >= 0 ? a * ((whole_number)1 << b) : 0, b >= 0;
    case OP_RIGHT_SHIFT:
        return *out = a >> (b >= 0 && b < 127 ? b : 127), b >= 0;
    default:
        return false;
    }
}

static bool operate_on_whole(formula_operation operation, constant *a, const constant *b) {
    double rough = ldexp(a->real, (int)fmax(fmin(b->real, 2000), 0));
    const bool is_known =
        operation == OP_LEFT_SHIFT || operate_on_reals(operation, a->real, b->real, &rough);
    const bool grows = is_known && operation != OP_FLOOR_DIVIDE && fabs(rough) >= EXACT_BELOW;
    if (grows || fabs(a->real) >= EXACT_BELOW || fabs(b->real) >= EXACT_BELOW) {
        /* The digits that a remainder depends on are gone. */
        if (!is_known || operation == OP_REMAINDER)
            return false;
        *a = constant_from_real(rough);
        return true;
    }
    whole_number exact = 0;
    if (!operate_on_integers(operation, a->whole, b->whole, &exact))
        return false;
    *a = constant_from_whole(exact);
    return true;
}

static bool compare(formula_operation operation, int32_t dtype, const constant *a,
                    const constant *b) {
    const bool by_wholes = !is_inexact(dtype) && a->real == b->real;
    const bool is_equal =
        by_wholes ? a->whole == b->whole : a->real == b->real && a->imaginary == b->imaginary;
    const bool is_less = by_wholes ? a->whole < b->whole : a->real < b->real;
    return operation == OP_EQUAL       ? is_equal
           : operation == OP_NOT_EQUAL ? !is_equal
                                       : is_less || (operation == OP_LESS_EQUAL && is_equal);
}

bool constant_operate(formula_operation operation, int32_t *dtype, constant *a, const constant *b) {
    const bool is_order = operation == OP_LESS || operation == OP_LESS_EQUAL;
    if (operation == OP_EQUAL || operation == OP_NOT_EQUAL ||
        (is_order && *dtype != GSH_COMPLEX128)) {
        *a = constant_from_whole(compare(operation, *dtype, a, b));
        *dtype = GSH_BOOL;
        return true;
    }
    if (*dtype == GSH_COMPLEX128)
        return operate_on_complex(operation, a, b);
    if (*dtype == GSH_FLOAT64 || operation == OP_DIVIDE || (operation == OP_POWER && b->real < 0)) {
        double result = 0;
        if (!operate_on_reals(operation, a->real, b->real, &result))
            return false;
        *a = constant_from_real(result);
        *dtype = GSH_FLOAT64;
        return true;
    }
    if (!operate_on_whole(operation, a, b))
        return false;
    if (operation != OP_AND && operation != OP_OR && operation != OP_XOR)
        *dtype = GSH_INT64;
    return true;
}
