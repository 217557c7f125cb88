/* A border colour, from numbers as a user gives them. */
#include <base/dtype.h>
#include <base/error.h>
#include <base/exact.h>
#include <base/float_modes.h>
#include <inttypes.h>
#include <stddef.h>
#include <string.h>

enum { MAX_PARTS = 4 };

static gsh_status check_number(const gsh_number *value, const dtype_row *type) {
    if (type->kind != 'c' && value->imaginary != 0)
        return fail(GSH_TYPE_MISMATCH, "the border of %s data must be real, not %s", type->name,
                    exact_text(value).chars);
    if ((type->kind == 'i' || type->kind == 'u') && value->rest != 0)
        return fail(GSH_OUT_OF_RANGE,
                    "border %s has more than the 53 significant bits that a border keeps",
                    exact_text(value).chars);
    double pair[2];
    return exact_store(value, GSH_COMPLEX128, pair);
}

gsh_status gsh_texture_set_border(gsh_texture_desc *desc, int32_t dtype, int32_t channels,
                                  const gsh_number *values, int64_t count) {
    DEFAULT_FLOAT_MODES;
    REQUIRE(desc);
    TRY(dtype_check(dtype));
    if (desc->struct_size < (int64_t)(offsetof(gsh_texture_desc, border) + sizeof desc->border))
        return fail(GSH_INVALID_ARGUMENT, "`desc` is too small; set its struct_size to its sizeof");
    channels = channels > 1 ? channels : 1;
    if (count != 1 && channels == 1)
        return fail(GSH_SHAPE_MISMATCH, "border needs one number for one channel, not %" PRId64,
                    count);
    if (count != 1 && count != channels)
        return fail(GSH_SHAPE_MISMATCH,
                    "border needs one number, or one for each of %d channels, not %" PRId64,
                    channels, count);
    REQUIRE(values);
    const int64_t parts = dtype_of(dtype)->kind == 'c' ? 2 : 1;
    double border[MAX_PARTS] = {0};
    /* What does not fit belongs to a texel that is refused by name when the texture is made. */
    for (int64_t i = 0; i < channels * parts && i < MAX_PARTS; i++) {
        const gsh_number *value = &values[i / parts % count];
        TRY(check_number(value, dtype_of(dtype)));
        border[i] = i % parts ? value->imaginary : value->real;
    }
    memcpy(desc->border, border, sizeof border);
    return GSH_OK;
}
