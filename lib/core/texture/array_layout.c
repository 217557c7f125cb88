/* Turns a caller's type, shape and kind into the hardware's format, within the device's limits. */
#include "array.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/integers.h>
#include <kernels/covers.h>

#include <inttypes.h>

enum { WORD_BYTES = 4 };

static const struct {
    const char *name, *shapes;
    int32_t leading, least_ndim, most_ndim;
} kinds[] = {
    [GSH_ARRAY_PLAIN] = {"plain", "1, 2 or 3 axes", 0, 1, 3},
    [GSH_ARRAY_LAYERED] = {"layered",
                           "the shape " BY_ORDER("(layers, x) or (layers, y, x)",
                                                 "(x, layers) or (x, y, layers)"),
                           1, 1, 2},
    [GSH_ARRAY_CUBEMAP] = {"cubemap", "the shape " BY_ORDER("(6, n, n)", "(n, n, 6)"), 1, 2, 2},
    [GSH_ARRAY_LAYERED_CUBEMAP] = {"layered cubemap",
                                   "the shape " BY_ORDER("(layers, 6, n, n)", "(n, n, 6, layers)"),
                                   2, 2, 2}};

const char *array_kind_name(int32_t kind) {
    return kinds[kind].name;
}

int32_t array_leading_axes(int32_t kind) {
    return kinds[kind].leading;
}

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static gsh_status describe_texel(int32_t dtype, int32_t channels, array_format *format) {
    TRY(dtype_check(dtype));
    const dtype_row *type = dtype_of(dtype);
    if (dtype == GSH_BOOL)
        return fail(GSH_TYPE_MISMATCH, "an image cannot hold bool; view the data as uint8");
    if (channels < 1 || channels > 4)
        return fail(GSH_INVALID_ARGUMENT, "an image has 1 to 4 channels, not %d", channels);
    format->dtype = dtype;
    format->texel_bytes = (int64_t)type->size * (channels == 3 ? 4 : channels);
    if (format->texel_bytes > MAX_ITEM_BYTES)
        return fail(
            GSH_TYPE_MISMATCH,
            "%d channels of %s do not fit a texel's %d bytes; use an array for each channel",
            channels, type->name, MAX_ITEM_BYTES);
    format->word_dtype = dtype == GSH_COMPLEX64    ? GSH_FLOAT32
                         : type->size > WORD_BYTES ? GSH_INT32
                                                   : dtype;
    format->words = (int32_t)format->texel_bytes / dtype_of(format->word_dtype)->size;
    return GSH_OK;
}

static gsh_status check_axes(const gsh_array_desc *settings, int32_t ndim, const int64_t *shape,
                             int32_t image_ndim) {
    const int32_t leading = kinds[settings->kind].leading;
    const int64_t *image = shape + leading;
    const bool fits = image_ndim >= kinds[settings->kind].least_ndim &&
                      image_ndim <= kinds[settings->kind].most_ndim &&
                      (settings->channels == 1 || shape[ndim - 1] == settings->channels) &&
                      (settings->kind < GSH_ARRAY_CUBEMAP ||
                       (image[-1] == ARRAY_CUBE_FACES && image[0] == image[1]));
    if (!fits && settings->channels > 1)
        return fail(
            GSH_SHAPE_MISMATCH,
            "a %s array has %s, " BY_ORDER("and then", "after") " its %d channels, not shape %s",
            kinds[settings->kind].name, kinds[settings->kind].shapes, settings->channels,
            text_shape(ndim, shape).chars);
    if (!fits)
        return fail(
            GSH_SHAPE_MISMATCH, "a %s array has %s, not shape %s%s", kinds[settings->kind].name,
            kinds[settings->kind].shapes, text_shape(ndim, shape).chars,
            image_ndim == kinds[settings->kind].most_ndim + 1 && shape[ndim - 1] >= 2 &&
                    shape[ndim - 1] <= 4
                ? "; if the " BY_ORDER("last", "first") " axis is channels, give their number"
                : "");
    for (int32_t axis = 0; axis < ndim; axis++)
        if (shape[axis] <= 0)
            return fail(shape[axis] < 0 ? GSH_INVALID_ARGUMENT : GSH_SHAPE_MISMATCH,
                        "an array cannot have shape %s, which is %s", text_shape(ndim, shape).chars,
                        shape[axis] < 0 ? "negative" : "empty");
    return GSH_OK;
}

#define LIMIT(name)                                                                                \
    { PROPERTY_max_texture_##name, PROPERTY_max_surface_##name }

/* `axis` counts the layers and faces too. No limit is given for the faces, which are always 6. */
static int64_t limit_of(device *owner, const array_format *format, int32_t axis) {
    static const property keys[][3][4][2] = {
        [GSH_ARRAY_PLAIN] = {{LIMIT(1d)},
                             {LIMIT(2d_y), LIMIT(2d_x)},
                             {LIMIT(3d_z), LIMIT(3d_y), LIMIT(3d_x)}},
        [GSH_ARRAY_LAYERED] = {{LIMIT(1d_layers), LIMIT(1d_layered_x)},
                               {LIMIT(2d_layers), LIMIT(2d_layered_y), LIMIT(2d_layered_x)}},
        [GSH_ARRAY_CUBEMAP][1] = {[1] = LIMIT(cubemap), LIMIT(cubemap)},
        [GSH_ARRAY_LAYERED_CUBEMAP][1] = {LIMIT(cubemap_layers), [2] = LIMIT(cubemap_layered),
                                          LIMIT(cubemap_layered)}};
    if (format->kind >= GSH_ARRAY_CUBEMAP && axis == kinds[format->kind].leading - 1)
        return ARRAY_CUBE_FACES;
    const property *key = keys[format->kind][format->ndim - 1][axis];
    const int64_t to_read = device_limit(owner, key[0]);
    const int64_t to_write = format->writable ? device_limit(owner, key[1]) : to_read;
    return to_write < to_read ? to_write : to_read;
}

gsh_status array_describe(device *owner, int32_t dtype, int32_t ndim, const int64_t *shape,
                          gsh_array_desc *settings, array_format *format) {
    TRY(check_reserved("gsh_array_desc", settings->reserved));
    TRY(check_choice("GSH_ARRAY_", settings->kind, GSH_ARRAY_LAYERED_CUBEMAP));
    if (settings->writable != 0 && settings->writable != 1)
        return fail(GSH_INVALID_ARGUMENT, "writable is %d; it must be 0 or 1", settings->writable);
    settings->channels += settings->channels == 0;
    *format =
        (array_format){.extent = {1, 1, 1}, .kind = settings->kind, .writable = settings->writable};
    TRY(describe_texel(dtype, settings->channels, format));
    if (ndim < 0 || ndim > GSH_MAX_NDIM)
        return fail(GSH_SHAPE_MISMATCH, "an array cannot have %d axes", ndim);
    const int32_t leading = kinds[format->kind].leading;
    format->ndim = ndim - leading - (settings->channels > 1);
    TRY(check_axes(settings, ndim, shape, format->ndim));
    for (int32_t axis = 0; axis < leading + format->ndim; axis++) {
        const int64_t limit = limit_of(owner, format, axis);
        if (shape[axis] > limit)
            return fail(GSH_OUT_OF_RANGE,
                        "an array of shape %s is too large for %s: the limit along axis %s of a "
                        "%s%s %dD array is %" PRId64,
                        text_shape(ndim, shape).chars, owner->id, text_axis(ndim, axis).chars,
                        format->writable ? "writable " : "", kinds[format->kind].name, format->ndim,
                        limit);
        format->extent[axis < leading ? 2 : leading + format->ndim - 1 - axis] *= shape[axis];
    }
    return GSH_OK;
}

static gsh_status check_limit(device *owner, const char *what, int64_t amount, property key) {
    if (amount > device_limit(owner, key))
        return fail(GSH_OUT_OF_RANGE,
                    "a texture over a buffer on %s has a limit of %" PRId64 " %s, not %" PRId64,
                    owner->id, device_limit(owner, key), what, amount);
    return GSH_OK;
}

static gsh_status describe_rows(const span *data, const array_format *format, int64_t *out) {
    device *owner = data->buffer->device;
    const int64_t step = device_limit(owner, PROPERTY_texture_pitch_alignment);
    const int64_t row_bytes = format->extent[0] * format->texel_bytes;
    /* A single row has no stride of its own, and any pitch serves. */
    const int64_t pitch = *out =
        format->extent[1] > 1 ? data->strides[0] : divide_up(row_bytes, step) * step;
    if (pitch < row_bytes || pitch % step != 0)
        return fail(GSH_INVALID_ARGUMENT,
                    "the rows are %" PRId64 " bytes apart, but a texture needs a pitch that is a "
                    "multiple of %" PRId64 " and holds a row; allocate pitched memory, or use an "
                    "array",
                    pitch, step);
    TRY(check_limit(owner, "columns", format->extent[0], PROPERTY_max_texture_2d_linear_x));
    TRY(check_limit(owner, "rows", format->extent[1], PROPERTY_max_texture_2d_linear_y));
    return check_limit(owner, "bytes of pitch", pitch, PROPERTY_max_texture_2d_linear_pitch);
}

gsh_status array_describe_memory(const span *data, int32_t channels, array_format *format,
                                 texture_source *source) {
    *format = (array_format){.ndim = data->ndim - (channels > 1), .extent = {1, 1, 1}};
    TRY(describe_texel(data->dtype, channels, format));
    if (channels == 3)
        return fail(GSH_INVALID_ARGUMENT, "3 channels need padding, which only an array can add");
    if (format->ndim < 1 || format->ndim > 2 || span_count(data) == 0 ||
        (channels > 1 && data->shape[format->ndim] != channels))
        return fail(GSH_SHAPE_MISMATCH,
                    "a texture over a buffer has 1 or 2 axes%s and is not empty, unlike shape %s",
                    channels > 1 ? BY_ORDER(", then its channels,", " after its channels,") : "",
                    text_shape(data->ndim, data->shape).chars);
    span row = *data;
    row.shape[0] = format->ndim == 2 ? 1 : row.shape[0];
    if (!span_is_plain(&row))
        return fail(GSH_INVALID_ARGUMENT,
                    "a texture over a buffer needs contiguous rows in the host's byte order; copy "
                    "the data, or use an array");
    device *owner = data->buffer->device;
    TRY(CALL(owner, check));
    const int64_t alignment = device_limit(owner, PROPERTY_texture_alignment);
    const int64_t excess = (int64_t)((uintptr_t)data->data % (uintptr_t)alignment);
    if (excess != 0)
        return fail(GSH_INVALID_ARGUMENT,
                    "a texture over a buffer needs an alignment of %" PRId64 " bytes, but the view "
                    "starts %" PRId64 " past that; copy the data, or use an array",
                    alignment, excess);
    format->extent[0] = data->shape[format->ndim - 1];
    *source = (texture_source){.memory = data->data};
    if (format->ndim == 1)
        return check_limit(owner, "texels", format->extent[0], PROPERTY_max_texture_1d_linear);
    format->extent[1] = data->shape[0];
    return describe_rows(data, format, &source->pitch);
}
