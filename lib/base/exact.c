#include "exact.h"

#include "dtype.h"
#include "error.h"
#include "float_modes.h"
#include "number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef __int128 wide;

static wide clamp(wide value, wide least, wide most) {
    return value < least ? least : value > most ? most : value;
}

/* Far beyond 64 bits it saturates, where `rest` can no longer bring it back. */
static wide whole_part(const gsh_number *value) {
    return (wide)fmax(fmin(value->real, 0x1p100), -0x1p100) +
           (wide)fmax(fmin(value->rest, 0x1p50), -0x1p50);
}

gsh_number exact_load(int32_t dtype, const void *element) {
    const number typed = number_load(dtype, element);
    gsh_number value = {.real = typed.real, .imaginary = typed.imaginary};
    if (typed.kind == 'i' && fabs(typed.real) >= 0x1p53) {
        const wide whole = typed.negative ? -(wide)typed.magnitude : typed.magnitude;
        value.rest = (double)(whole - (wide)typed.real);
    }
    return value;
}

bool exact_get_magnitude(const gsh_number *value, uint64_t *magnitude) {
    const wide whole = whole_part(value), size = whole < 0 ? -whole : whole;
    *magnitude = (uint64_t)size;
    return value->real == floor(value->real) && value->rest == floor(value->rest) &&
           size <= UINT64_MAX;
}

static bool is_beyond_doubles(const gsh_number *value) {
    return isinf(value->real) && value->rest != 0;
}

phrase exact_text(const gsh_number *value) {
    phrase out;
    uint64_t magnitude;
    if (value->imaginary != 0) {
        snprintf(out.chars, sizeof out.chars, "%.15g%+.15gj", value->real, value->imaginary);
    } else if (exact_get_magnitude(value, &magnitude)) {
        snprintf(out.chars, sizeof out.chars, "%s%" PRIu64, value->real < 0 ? "-" : "", magnitude);
    } else if (is_beyond_doubles(value)) {
        snprintf(out.chars, sizeof out.chars, "beyond %s1.8e308", value->real < 0 ? "-" : "");
    } else {
        snprintf(out.chars, sizeof out.chars, "%.15g", value->real);
        if (strtod(out.chars, NULL) != value->real)
            snprintf(out.chars, sizeof out.chars, "%.17g", value->real);
    }
    return out;
}

gsh_status exact_store(const gsh_number *value, int32_t dtype, void *element) {
    const dtype_row *type = dtype_of(dtype);
    if (value->imaginary != 0 && type->kind != 'c')
        return fail(GSH_TYPE_MISMATCH, "cannot store the complex number %s as %s",
                    exact_text(value).chars, type->name);
    number typed = {type->kind == 'c' ? 'c' : 'f', value->real < 0, 0, value->real,
                    value->imaginary};
    const bool rounds = type->kind == 'f' || type->kind == 'c';
    if (!rounds && exact_get_magnitude(value, &typed.magnitude))
        typed.kind = 'i';
    char stored[MAX_ITEM_BYTES];
    if (is_beyond_doubles(value) || number_store(&typed, dtype, stored) != GSH_OK)
        return fail(GSH_OUT_OF_RANGE, "%s cannot hold the value %s", type->name,
                    exact_text(value).chars);
    memcpy(element, stored, (size_t)type->size);
    return GSH_OK;
}

int exact_store_adjacent(const gsh_number *value, int32_t dtype, void *element) {
    const dtype_row *type = dtype_of(dtype);
    if (type->kind == 'f') {
        number_round(value->real, dtype, element);
    } else {
        const int bits = type->kind == 'b' ? 1 : 8 * type->size - (type->kind == 'i');
        const wide end = (wide)1 << bits;
        const wide whole = clamp(whole_part(value), type->kind == 'i' ? -end : 0, end - 1);
        memcpy(element, &(uint64_t){(uint64_t)whole}, (size_t)type->size);
    }
    /* Rounding keeps order, so the rests count only where the doubles are equal. */
    const gsh_number stored = exact_load(dtype, element);
    if (value->real != stored.real)
        return (value->real > stored.real) - (value->real < stored.real);
    return (value->rest > stored.rest) - (value->rest < stored.rest);
}

gsh_status gsh_number_convert(const gsh_number *value, int32_t dtype, void *element) {
    DEFAULT_FLOAT_MODES;
    REQUIRE(value);
    REQUIRE(element);
    TRY(dtype_check(dtype));
    return exact_store(value, dtype, element);
}
