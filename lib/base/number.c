#include "number.h"

#include "dtype.h"
#include "error.h"

#include <inttypes.h>
#include <kernels/covers.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

float half_to_float(uint16_t half) {
    const uint32_t exponent = half >> 10 & 31, fraction = half & 1023;
    const uint32_t bits = (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
    float magnitude = (float)fraction * 0x1p-24f;
    if (exponent)
        memcpy(&magnitude, &bits, sizeof bits);
    return half >> 15 ? -magnitude : magnitude;
}

uint16_t half_from_double(double value) {
    const int sign = signbit(value) ? 0x8000 : 0;
    if (isnan(value) || fabs(value) >= 65520)
        return (uint16_t)(sign | (isnan(value) ? HALF_NAN : HALF_INFINITY));
    /* Beside a number whose last place is the result's, the addition rounds, and leaves a count of
     * such steps in the low bits. A carry out of the fraction raises the exponent. */
    union {
        double value;
        uint64_t bits;
    } sum = {fabs(value)};
    const int exponent = sum.value < 0x1p-14 ? -14 : (int)(sum.bits >> 52) - 1023;
    sum.bits = (uint64_t)(exponent + 42 + 1023) << 52;
    sum.value += fabs(value);
    return (uint16_t)(sign | (((exponent + 14) << 10) + (int)(sum.bits & 0xfff)));
}

number number_from_signed(int64_t value) {
    const uint64_t bits = (uint64_t)value;
    return (number){'i', value < 0, value < 0 ? 0 - bits : bits, (double)value, 0};
}

number number_from_unsigned(uint64_t value) {
    return (number){'i', false, value, (double)value, 0};
}

/* A type's class and size tell its format. */
COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static double load_real(int32_t size, const void *element) {
    uint16_t half;
    float single;
    double wide;
    memcpy(size == 2   ? (void *)&half
           : size == 4 ? (void *)&single
                       : (void *)&wide,
           element, (size_t)size);
    return size == 2 ? half_to_float(half) : size == 4 ? single : wide;
}

/* Integers are little-endian on every machine that CUDA runs on. */
number number_load(int32_t dtype, const void *element) {
    const dtype_row *type = dtype_of(dtype);
    const int32_t part = type->size / 2;
    if (type->kind == 'f')
        return (number){.kind = 'f', .real = load_real(type->size, element)};
    if (type->kind == 'c')
        return (number){.kind = 'c',
                        .real = load_real(part, element),
                        .imaginary = load_real(part, (const char *)element + part)};
    uint64_t bits = 0;
    memcpy(&bits, element, (size_t)type->size);
    const int spare = 64 - 8 * type->size;
    return type->kind == 'i' ? number_from_signed((int64_t)(bits << spare) >> spare)
                             : number_from_unsigned(bits);
}

phrase number_text(const number *value) {
    phrase out;
    if (value->kind == 'i')
        snprintf(out.chars, sizeof out.chars, "the integer %s%" PRIu64, value->negative ? "-" : "",
                 value->magnitude);
    else if (value->kind == 'f')
        snprintf(out.chars, sizeof out.chars, "the float %.9g", value->real);
    else
        snprintf(out.chars, sizeof out.chars, "the complex number %.9g%+.9gj", value->real,
                 value->imaginary);
    return out;
}

/* False if a finite value became infinite. */
static bool store_real(double value, int32_t size, void *element) {
    if (size == 2)
        memcpy(element, &(uint16_t){half_from_double(value)}, 2);
    else if (size == 4)
        memcpy(element, &(float){(float)value}, 4);
    else
        memcpy(element, &value, 8);
    return size == 8 || !isfinite(value) || isfinite(load_real(size, element));
}

void number_round(double value, int32_t dtype, void *element) {
    store_real(value, dtype_of(dtype)->size, element);
}

static bool store_integer(const number *value, const dtype_row *type, void *element) {
    const uint64_t most =
        type->kind == 'b' ? 1 : UINT64_MAX >> (64 - 8 * type->size + (type->kind == 'i'));
    const uint64_t bits = value->negative ? 0 - value->magnitude : value->magnitude;
    memcpy(element, &bits, (size_t)type->size);
    return value->negative ? type->kind == 'i' && value->magnitude - 1 <= most
                           : value->magnitude <= most;
}

gsh_status number_store(const number *value, int32_t dtype, void *element) {
    const dtype_row *type = dtype_of(dtype);
    const int32_t part = type->size / 2;
    bool fits;
    if (type->kind == 'c')
        fits = store_real(value->real, part, element) &&
               store_real(value->imaginary, part, (char *)element + part);
    else if (type->kind == 'f' && value->kind != 'c')
        fits = store_real(value->real, type->size, element);
    else if (value->kind == 'i')
        fits = store_integer(value, type, element);
    else
        return fail(GSH_TYPE_MISMATCH, "got %s; pass %s", number_text(value).chars,
                    type->kind == 'f' ? "a real number" : "an integer");
    if (!fits)
        return fail(GSH_OUT_OF_RANGE, "got %s, which is out of range for %s",
                    number_text(value).chars, type->name);
    return GSH_OK;
}
