/* Textures and surfaces: the two ways in which kernels reach an image. */
#ifndef TEXTURE_TEXTURE_H
#define TEXTURE_TEXTURE_H

#include "array.h"

#include <gpushim/image_argument.h>

typedef struct texture {
    object base;
    device *device;
    array *array;   /* held, or null */
    buffer *buffer; /* held, where there is no array */
    usage *uses;    /* theirs */
    gsh_texture_info info;
    gsh_image_argument argument;
    bool wide; /* the hardware cannot filter this type, so `argument.object` is unfiltered */
    retiree retiree;
} texture;

/* Gives a reference. */
gsh_status texture_resolve(gsh_texture handle, texture **out);

/* As gsh_texture_wrap. `out` gets a reference, which the caller drops even after a failure. */
gsh_status texture_wrap(const span *data, int32_t channels, const gsh_texture_desc *desc,
                        texture **out);

/* Checks that the stream's device has the texture, and notes the stream's use of it. */
gsh_status texture_use(texture *self, stream *queue);

/* Checks the settings against the data, and works out the hardware's and the kernels' views of
 * them. `self` has its info's description of the data. */
gsh_status texture_configure(texture *self, const array_format *format, bool linear_memory,
                             const gsh_texture_desc *desc, texture_format *sampling);

typedef struct surface {
    object base;
    array *array; /* held */
    gsh_image_argument argument;
    retiree retiree;
} surface;

/* The part of a kernel's argument that describes the data. */
gsh_image_argument image_describe(const array_format *format, int32_t channels);

#endif
