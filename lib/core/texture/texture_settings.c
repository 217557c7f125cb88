/* Checks a texture's settings, and translates them for the hardware and for kernels. */
#include "texture.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/float_modes.h>
#include <base/number.h>
#include <kernels/covers.h>

#include <math.h>
#include <string.h>

gsh_image_argument image_describe(const array_format *format, int32_t channels) {
    const bool plain = format->kind == GSH_ARRAY_PLAIN;
    const int64_t faces = format->kind >= GSH_ARRAY_CUBEMAP ? ARRAY_CUBE_FACES : 1;
    return (gsh_image_argument){.extent = {(int)format->extent[0], (int)format->extent[1],
                                           plain ? (int)format->extent[2] : 1},
                                .layers = plain ? 1 : (int)(format->extent[2] / faces),
                                .dtype = format->dtype,
                                .channels = channels,
                                .kind = format->kind,
                                .ndim = format->ndim,
                                .scale = 1};
}

COVERS(gsh_address_constant, GSH_ADDRESS_CLAMP, GSH_ADDRESS_MIRROR)

/* One mode throughout suits any image. Anything else in a spare entry was meant for another axis.
 */
static gsh_status check_modes(const int32_t address[3], int32_t ndim) {
    const bool uniform = address[0] == address[1] && address[1] == address[2];
    for (int32_t axis = 0; axis < 3; axis++) {
        TRY(check_choice("GSH_ADDRESS_", address[axis], GSH_ADDRESS_MIRROR));
        if (axis >= ndim && !uniform && address[axis] != GSH_ADDRESS_CLAMP)
            return fail(GSH_INVALID_ARGUMENT,
                        "address[%d] would be ignored, since the image is %dD; its axes come "
                        "first, and layers and channels take no mode",
                        axis, ndim);
    }
    return GSH_OK;
}

static gsh_status check_addressing(const gsh_texture_desc *settings, const array_format *format,
                                   bool linear_memory) {
    TRY(check_modes(settings->address, format->ndim));
    bool addressed = settings->coords != GSH_COORDS_TEXEL, bordered = false, coloured = false;
    for (int32_t axis = 0; axis < format->ndim; axis++) {
        addressed |= settings->address[axis] != GSH_ADDRESS_CLAMP;
        bordered |= settings->address[axis] == GSH_ADDRESS_BORDER;
    }
    if (linear_memory && (addressed || settings->filter != GSH_FILTER_POINT))
        return fail(GSH_INVALID_ARGUMENT,
                    "a texture over linear memory would ignore a filter, an address mode or "
                    "normalized coordinates; copy the data to an array, or view it as one row");
    if (format->kind >= GSH_ARRAY_CUBEMAP && addressed)
        return fail(GSH_INVALID_ARGUMENT, "a cubemap is read by direction, so it takes no address "
                                          "mode and no normalized coordinates");
    for (int32_t axis = 0; axis < format->ndim; axis++)
        if (settings->address[axis] >= GSH_ADDRESS_WRAP && settings->coords == GSH_COORDS_TEXEL)
            return fail(GSH_INVALID_ARGUMENT,
                        "address mode %s needs normalized coordinates: with texel coordinates "
                        "CUDA would silently clamp",
                        settings->address[axis] == GSH_ADDRESS_WRAP ? "wrap" : "mirror");
    for (int part = 0; part < 4; part++)
        coloured |= settings->border[part] != 0;
    if (coloured && !bordered)
        return fail(GSH_INVALID_ARGUMENT, "a border colour needs the address mode border");
    return GSH_OK;
}

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static gsh_status check_reading(const gsh_texture_desc *settings, const dtype_row *type,
                                bool narrow_integer) {
    if (!narrow_integer && settings->read == GSH_READ_NORMALIZED)
        return fail(GSH_INVALID_ARGUMENT,
                    "%s cannot be read as normalized values; only 8- and 16-bit integers can",
                    type->name);
    if (narrow_integer && settings->read == GSH_READ_ELEMENT &&
        settings->filter == GSH_FILTER_LINEAR)
        return fail(GSH_INVALID_ARGUMENT,
                    "a linear filter cannot read %s as elements; the hardware filters integers "
                    "only as normalized values",
                    type->name);
    return GSH_OK;
}

/* Makes the texel that the border colour is, and rounds the colour to it. */
static gsh_status store_border(int32_t dtype, int32_t channels, double border[4], char *texel) {
    const int32_t part = dtype == GSH_COMPLEX64    ? GSH_FLOAT32
                         : dtype == GSH_COMPLEX128 ? GSH_FLOAT64
                                                   : dtype;
    const int32_t parts = part == dtype ? channels : 2 * channels;
    for (int32_t i = 0; i < 4; i++) {
        const double given = border[i];
        if (i >= parts && given != 0)
            return fail(GSH_INVALID_ARGUMENT,
                        "border[" BY_ORDER("%d", "%d") "] is %g, but a texel has only %d value%s",
                        i, i + 1, given, parts, parts == 1 ? "" : "s");
        if (i >= parts)
            continue;
        number value = {.kind = 'f', .real = given};
        if (given == floor(given) && fabs(given) < 0x1p64)
            value = (number){'i', given < 0, (uint64_t)fabs(given), given, 0};
        char *element = texel + i * dtype_of(part)->size;
        if (number_store(&value, part, element) != GSH_OK)
            return fail(GSH_OUT_OF_RANGE, "%s cannot hold the border colour %g",
                        dtype_of(dtype)->name, given);
        border[i] = number_load(part, element).real;
    }
    return GSH_OK;
}

static void split_border(const array_format *format, const char *texel, double scale,
                         texture_format *sampling) {
    const dtype_row *word = dtype_of(format->word_dtype);
    for (int32_t i = 0; i < format->words; i++, texel += word->size) {
        const double value = number_load(format->word_dtype, texel).real;
        /* As in the data, a signed type's lowest value reads as the one above it. */
        const float real = (float)(sampling->normalized_values ? fmax(value / scale, -1) : value);
        if (word->size == sizeof(uint32_t))
            memcpy(&sampling->border[i], texel, sizeof(uint32_t));
        else if (word->kind == 'f' || sampling->normalized_values)
            memcpy(&sampling->border[i], &real, sizeof real);
        else
            sampling->border[i] = (uint32_t)(int32_t)value;
    }
}

static void publish(texture *self, const array_format *format, const gsh_texture_desc *settings,
                    const texture_format *sampling) {
    gsh_texture_info *info = &self->info;
    const bool layered =
        format->kind == GSH_ARRAY_LAYERED || format->kind == GSH_ARRAY_LAYERED_CUBEMAP;
    info->ndim = (format->kind >= GSH_ARRAY_CUBEMAP ? 3 : format->ndim) + layered;
    info->sample_dtype = dtype_of(format->dtype)->kind == 'c' ? format->dtype
                         : self->wide                         ? GSH_FLOAT64
                                                              : GSH_FLOAT32;
    info->filter = self->argument.filter = settings->filter;
    info->coords = self->argument.coords = settings->coords;
    info->read = settings->read;
    memcpy(info->address, settings->address, sizeof info->address);
    memcpy(info->border, settings->border, sizeof info->border);
    memcpy(self->argument.address, sampling->address, sizeof self->argument.address);
    memcpy(self->argument.border, settings->border, sizeof self->argument.border);
    self->argument.normalized_values = sampling->normalized_values;
    self->argument.scale = (float)info->scale;
}

gsh_status texture_configure(texture *self, const array_format *format, bool linear_memory,
                             const gsh_texture_desc *desc, texture_format *sampling) {
    DEFAULT_FLOAT_MODES;
    gsh_texture_desc settings;
    TRY(READ_DESCRIPTOR(gsh_texture_desc, desc, &settings));
    TRY(check_choice("GSH_FILTER_", settings.filter, GSH_FILTER_LINEAR));
    TRY(check_choice("GSH_COORDS_", settings.coords, GSH_COORDS_NORMALIZED));
    TRY(check_choice("GSH_READ_", settings.read, GSH_READ_NORMALIZED));
    const dtype_row *type = dtype_of(format->dtype);
    const bool narrow_integer = type->size <= 2 && type->kind != 'f';
    TRY(check_addressing(&settings, format, linear_memory));
    TRY(check_reading(&settings, type, narrow_integer));
    char border[MAX_ITEM_BYTES] = {0};
    TRY(store_border(format->dtype, self->info.channels, settings.border, border));

    self->wide = type->size > 2 && format->dtype != GSH_FLOAT32;
    *sampling = (texture_format){.linear = settings.filter == GSH_FILTER_LINEAR && !self->wide,
                                 .normalized_coords = settings.coords == GSH_COORDS_NORMALIZED};
    sampling->normalized_values =
        narrow_integer && (sampling->linear || settings.read == GSH_READ_NORMALIZED);
    for (int32_t axis = 0; axis < format->ndim; axis++)
        sampling->address[format->ndim - 1 - axis] = settings.address[axis];
    self->info.scale =
        sampling->normalized_values ? (1 << (8 * type->size - (type->kind == 'i'))) - 1 : 1;
    split_border(format, border, self->info.scale, sampling);
    self->argument = image_describe(format, self->info.channels);
    self->argument.linear_memory = linear_memory;
    /* The hardware rounds these types' results to 16 bits, and reads a signed type's lowest value
     * as the next. */
    self->argument.coarse = sampling->linear && format->dtype != GSH_FLOAT32;
    publish(self, format, &settings, sampling);
    return GSH_OK;
}
