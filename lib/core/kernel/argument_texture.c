/* Checks a texture or a surface against a kernel's parameter, plain or typed. */
#include "call.h"

#include <base/error.h>
#include <core/texture/texture.h>
#include <kernels/covers.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The template arguments of a gsh::texture or gsh::surface. */
typedef struct image_type {
    c_type texel;
    int64_t ndim, kind;
} image_type;

/* A compiler spells the kind as a number, or leaves out the default; a user names it. */
static int64_t read_kind(const char *text) {
    const bool layered = strstr(text, "layered"), cubemap = strstr(text, "cubemap");
    if (cubemap)
        return layered ? GSH_ARRAY_LAYERED_CUBEMAP : GSH_ARRAY_CUBEMAP;
    return layered ? GSH_ARRAY_LAYERED : strtol(text + strcspn(text, "0123456789"), NULL, 10);
}

static gsh_status read_image_type(const char *arguments, image_type *out) {
    const size_t length = strcspn(arguments, ",");
    TRY(type_parse(arguments, (int64_t)length, &out->texel));
    char *rest = NULL;
    out->ndim = strtol(arguments + length + (arguments[length] == ','), &rest, 10);
    out->kind = read_kind(rest);
    return GSH_OK;
}

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

/* A fetch widens float16 by itself, but a surface moves bytes. */
static bool holds(const c_type *texel, const gsh_image_argument *image, bool is_texture) {
    const dtype_row *type = dtype_of(image->dtype);
    if (texel->kind != TYPE_NUMBER)
        return false;
    if (texel->dtype == image->dtype ||
        (is_texture && texel->dtype == GSH_FLOAT32 && image->dtype == GSH_FLOAT16))
        return texel->components == image->channels ||
               (texel->components == 4 && image->channels == 3);
    const dtype_row *part = dtype_of(texel->dtype);
    return type->kind == 'c' && part->kind == 'f' && 2 * part->size == type->size &&
           texel->components == 2 * image->channels;
}

/* The declaration that would take the image. */
static phrase spell_parameter(const char *noun, const gsh_image_argument *image, bool is_texture) {
    static const char *const names[][2] = {[GSH_INT8] = {"signed char", "char"},
                                           [GSH_UINT8] = {"unsigned char", "uchar"},
                                           [GSH_INT16] = {"short", "short"},
                                           [GSH_UINT16] = {"unsigned short", "ushort"},
                                           [GSH_INT32] = {"int", "int"},
                                           [GSH_UINT32] = {"unsigned", "uint"},
                                           [GSH_INT64] = {"long long", "longlong"},
                                           [GSH_UINT64] = {"unsigned long long", "ulonglong"},
                                           [GSH_FLOAT16] = {"half", "half"},
                                           [GSH_FLOAT32] = {"float", "float"},
                                           [GSH_FLOAT64] = {"double", "double"},
                                           [GSH_COMPLEX64] = {"", "float"},
                                           [GSH_COMPLEX128] = {"", "double"}};
    static const char *const kinds[] = {"", ", gsh::layered", ", gsh::cubemap",
                                        ", gsh::layered_cubemap"};
    const int count = image->channels * (dtype_of(image->dtype)->kind == 'c' ? 2 : 1);
    const bool nameless = image->dtype == GSH_FLOAT16 && count > 2; /* CUDA has no half4 */
    if (nameless && !is_texture)
        return (phrase){"cudaSurfaceObject_t"};
    phrase out;
    snprintf(out.chars, sizeof out.chars, "gsh::%s<%s%.0d, %d%s>", noun,
             nameless ? "float" : names[image->dtype][count > 1], count > 1 ? count : 0,
             image->ndim, kinds[image->kind]);
    return out;
}

static gsh_status check_typed(const char *noun, const char *arguments,
                              const gsh_image_argument *image) {
    const bool is_texture = strcmp(noun, "texture") == 0;
    image_type wanted;
    TRY(read_image_type(arguments, &wanted));
    const bool same_type = holds(&wanted.texel, image, is_texture);
    if (same_type && wanted.ndim == image->ndim && wanted.kind == image->kind)
        return GSH_OK;
    return fail(same_type ? GSH_SHAPE_MISMATCH : GSH_TYPE_MISMATCH,
                "got a %s %dD %s of %s with %d channel%s, which needs a %s",
                array_kind_name(image->kind), image->ndim, noun, dtype_of(image->dtype)->name,
                image->channels, image->channels == 1 ? "" : "s",
                spell_parameter(noun, image, is_texture).chars);
}

static gsh_status pass(const kernel *target, const parameter *slot, const char *noun,
                       const device *home, const gsh_image_argument *image, bool needs_type,
                       void *value) {
    if (home != target->device)
        return fail(GSH_WRONG_DEVICE, "got a %s on %s, but the kernel is on %s", noun, home->id,
                    target->device->id);
    char prefix[32];
    const size_t length = (size_t)snprintf(prefix, sizeof prefix, "gsh::%s<", noun);
    const c_type *type = &slot->type;
    const bool unknown = type->kind == TYPE_UNKNOWN;
    if (slot->size == sizeof *image && (unknown || strncmp(type->text, prefix, length) == 0)) {
        if (!unknown)
            TRY(check_typed(noun, type->text + length, image));
        memcpy(value, image, sizeof *image);
        return GSH_OK;
    }
    if (slot->size != sizeof image->object ||
        !(unknown || (type->kind == TYPE_NUMBER && type->is_handle)))
        return fail(GSH_TYPE_MISMATCH,
                    "got a %s, but the parameter is no cuda%sObject_t or gsh::%s", noun,
                    noun[0] == 't' ? "Texture" : "Surface", noun);
    if (needs_type)
        return fail(GSH_TYPE_MISMATCH,
                    "got a linear filter on %s, which the hardware would ignore; take a "
                    "gsh::texture, or use the point filter",
                    dtype_of(image->dtype)->name);
    memcpy(value, &image->object, sizeof image->object);
    return GSH_OK;
}

gsh_status argument_pass_texture(const kernel *target, const parameter *slot, uint64_t handle,
                                 void *value, claim *held) {
    TRY(handle_resolve(KIND_TEXTURE, handle, &held->object));
    const texture *self = held->object;
    held->uses = self->uses;
    gsh_image_argument image = self->argument;
    image.read = self->info.read;
    return pass(target, slot, "texture", self->device, &image,
                self->wide && self->info.filter == GSH_FILTER_LINEAR, value);
}

gsh_status argument_pass_surface(const kernel *target, const parameter *slot, uint64_t handle,
                                 void *value, claim *held) {
    TRY(handle_resolve(KIND_SURFACE, handle, &held->object));
    const surface *self = held->object;
    held->uses = &self->array->usage;
    return pass(target, slot, "surface", self->array->device, &self->argument, false, value);
}
