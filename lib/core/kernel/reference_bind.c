/* Checks a texture or a surface against a reference's declaration, and binds it. */
#include "module.h"

#include <base/error.h>
#include <base/locks.h>
#include <core/texture/texture.h>
#include <kernels/covers.h>

#include <stdio.h>
#include <string.h>

/* A cudaTextureType constant has the axes in its low half, and all ones above them if layered. */
enum { SHAPE_AXES = 0x0f, SHAPE_CUBEMAP = 0x0c, SHAPE_LAYERED = 0xf0 };

static gsh_status resolve(gsh_module handle, const char *name, module **owner, reference **out) {
    TRY(module_resolve(handle, owner));
    const reference_table *table = (*owner)->references;
    if ((*out = reference_find(table, name)))
        return GSH_OK;
    writer known = {0};
    for (int64_t i = 0; table && i < table->count; i++)
        writer_add(&known, "%s%s", i ? ", " : "; it has ", table->items[i].name);
    OWNED char *text = known.chars;
    if (known.failed)
        return fail_host_memory(known.length);
    return fail(GSH_NOT_FOUND, "the module has no texture or surface reference \"%.200s\"%s", name,
                text ? text : "");
}

static gsh_status check_tag(const reference *target, int tag) {
    if (target->declared.tag == tag)
        return GSH_OK;
    return fail(GSH_TYPE_MISMATCH, "it takes a %s, by bind_%s", reference_noun(target),
                reference_noun(target));
}

static gsh_status check_image(const module *owner, const reference *target, const device *home,
                              const gsh_image_argument *image) {
    const char *noun = reference_noun(target);
    if (home != owner->root.device)
        return fail(GSH_WRONG_DEVICE, "got a %s on %s, but the module is on %s", noun, home->id,
                    owner->root.device->id);
    const int shape = target->declared.shape;
    const bool is_cube = (shape & SHAPE_AXES) == SHAPE_CUBEMAP, layered = shape & SHAPE_LAYERED;
    const int32_t ndim = is_cube ? 2 : shape & SHAPE_AXES;
    const int32_t kind = is_cube ? (layered ? GSH_ARRAY_LAYERED_CUBEMAP : GSH_ARRAY_CUBEMAP)
                                 : (layered ? GSH_ARRAY_LAYERED : GSH_ARRAY_PLAIN);
    if (image->ndim != ndim || image->kind != kind)
        return fail(GSH_TYPE_MISMATCH, "it is declared %s %dD, but got a %s %dD %s",
                    array_kind_name(kind), ndim, array_kind_name(image->kind), image->ndim, noun);
    return GSH_OK;
}

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

static bool is_declared(const gsh_reference_state *declared, char kind, int bytes, int channels) {
    return declared->number_kind == kind && declared->number_bytes == bytes &&
           declared->channels == channels;
}

/* Whether PyCUDA's fp_tex functions, and the like in older code, read such data from the texel. */
static bool carries(const gsh_reference_state *declared, int32_t dtype, int channels) {
    const int parts = dtype_of(dtype)->kind == 'c' ? 2 * channels : channels;
    if (dtype == GSH_FLOAT64 || dtype == GSH_COMPLEX128)
        return is_declared(declared, 'i', 4, 2 * parts);
    return dtype == GSH_COMPLEX64 &&
           (is_declared(declared, 'u', 4, parts) || is_declared(declared, 'f', 4, parts));
}

/* A fetch widens float16 by itself, and gives floats for integers that are read as normalized. */
static gsh_status check_texel(const gsh_reference_state *declared, const texture *given) {
    const gsh_image_argument *image = &given->argument;
    const dtype_row *type = dtype_of(image->dtype);
    const int channels = image->channels == 3 ? 4 : image->channels;
    const bool widens = image->dtype == GSH_FLOAT16 || given->info.read == GSH_READ_NORMALIZED;
    if (!is_declared(declared, type->kind, type->size, channels) &&
        !(widens && is_declared(declared, 'f', 4, channels)) &&
        !carries(declared, image->dtype, channels))
        return fail(GSH_TYPE_MISMATCH,
                    "it is declared with %d channel%s of %s%d, but got %d of %s; convert the data",
                    declared->channels, declared->channels == 1 ? "" : "s",
                    declared->number_kind == 'f'   ? "float"
                    : declared->number_kind == 'u' ? "uint"
                                                   : "int",
                    8 * declared->number_bytes, image->channels, type->name);
    if (given->wide && image->filter == GSH_FILTER_LINEAR)
        return fail(GSH_TYPE_MISMATCH,
                    "got a linear filter on %s, which the hardware would ignore; use the point "
                    "filter, or a gsh::texture parameter",
                    type->name);
    if (declared->number_kind == 'f' || !declared->normalized_values == !image->normalized_values)
        return GSH_OK;
    return fail(GSH_TYPE_MISMATCH, "it is declared with %s",
                declared->normalized_values
                    ? "cudaReadModeNormalizedFloat, but the texture gives integers; make it with "
                      "the read mode normalized"
                    : "cudaReadModeElementType, but the texture gives normalized floats; make it "
                      "with the point filter and the read mode element");
}

COVERS(gsh_address_constant, GSH_ADDRESS_CLAMP, GSH_ADDRESS_MIRROR)

static gsh_status refuse_setting(const char *what, const char *declared, const char *given) {
    return fail(GSH_INVALID_ARGUMENT,
                "its initializer asks for the %s %s, but the texture has %s; make them agree", what,
                declared, given);
}

/* What CUDA would ignore is no conflict: all of it for linear memory, a cubemap's coordinates and
 * address mode, and wrap or mirror with texel coordinates, which clamp. */
static gsh_status check_initializer(const gsh_reference_state *declared,
                                    const gsh_image_argument *image) {
    static const char *const filters[] = {"point", "linear"};
    static const char *const coords[] = {"texel", "normalized"};
    static const char *const modes[] = {"clamp", "border", "wrap", "mirror"};
    static const int from_cuda[] = {GSH_ADDRESS_WRAP, GSH_ADDRESS_CLAMP, GSH_ADDRESS_MIRROR,
                                    GSH_ADDRESS_BORDER};
    if (image->linear_memory)
        return GSH_OK;
    if (declared->filter != GSH_REFERENCE_UNSAID && !declared->filter != !image->filter)
        return refuse_setting("filter", filters[!image->filter], filters[image->filter]);
    if (image->kind >= GSH_ARRAY_CUBEMAP)
        return GSH_OK;
    if (declared->coords != GSH_REFERENCE_UNSAID && !declared->coords != !image->coords)
        return refuse_setting("coordinates", coords[!image->coords], coords[image->coords]);
    if (declared->address == GSH_REFERENCE_UNSAID)
        return GSH_OK;
    int mode = from_cuda[declared->address & 3];
    if (mode >= GSH_ADDRESS_WRAP && image->coords == GSH_COORDS_TEXEL)
        mode = GSH_ADDRESS_CLAMP;
    for (int axis = 0; axis < image->ndim; axis++)
        if (image->address[axis] != mode)
            return refuse_setting("address mode", modes[mode], modes[image->address[axis]]);
    return GSH_OK;
}

static void set_binding(reference *target, binding value) {
    object_hold(value.claim.object);
    lock(LOCK_LAUNCHES);
    void *old = target->bound.claim.object;
    target->bound = value;
    unlock(LOCK_LAUNCHES);
    object_drop(old);
}

static gsh_status name_refusal(const reference *target, gsh_status status) {
    if (status == GSH_OK)
        return GSH_OK;
    return fail(status, "%s reference \"%s\": %s", reference_noun(target), target->name,
                error_message());
}

static gsh_status bind_texture(const module *owner, reference *target, texture *given) {
    TRY(check_tag(target, GSH_REFERENCE_TEXTURE));
    TRY(check_image(owner, target, given->device, &given->argument));
    TRY(check_texel(&target->declared, given));
    TRY(check_initializer(&target->declared, &given->argument));
    /* Each would keep the other alive for ever. */
    if (given->buffer && given->buffer->root == &owner->root)
        return fail(GSH_NOT_SUPPORTED, "got a variable of the same module; bind a copy of it");
    set_binding(target, (binding){{.object = given, .uses = given->uses}, given->argument.object});
    return GSH_OK;
}

gsh_status gsh_module_bind_texture(gsh_module module, const char *name, gsh_texture texture) {
    REQUIRE(name);
    HELD struct module *owner = NULL;
    HELD struct texture *given = NULL;
    reference *target = NULL;
    TRY(resolve(module, name, &owner, &target));
    TRY(texture_resolve(texture, &given));
    return name_refusal(target, bind_texture(owner, target, given));
}

/* Gives the data as the texels of the declaration, which for one axis are all its elements. */
static gsh_status arrange(const gsh_reference_state *declared, span *data, int32_t *channels) {
    const int32_t texel_bytes = declared->number_bytes * declared->channels;
    const int32_t item = dtype_of(data->dtype)->size;
    const bool is_number = item <= declared->number_bytes;
    *channels = is_number ? declared->channels : texel_bytes > item ? texel_bytes / item : 1;
    if (declared->shape != 1 || !span_is_plain(data))
        return GSH_OK;
    if (*channels < 1 || span_count(data) % *channels != 0)
        return fail(GSH_SHAPE_MISMATCH, "got shape %s, which is no whole number of %d channels",
                    text_shape(data->ndim, data->shape).chars, *channels);
    const int64_t shape[] = {span_count(data) / *channels, *channels};
    buffer *memory = data->buffer;
    *data = span_dense(data->data, data->dtype, *channels > 1 ? 2 : 1, shape);
    data->buffer = memory;
    return GSH_OK;
}

static gsh_status bind_view(const module *owner, reference *target, const gsh_view *view) {
    const gsh_reference_state *declared = &target->declared;
    HELD span data = {0};
    HELD texture *made = NULL;
    int32_t channels = 1;
    TRY(check_tag(target, GSH_REFERENCE_TEXTURE));
    TRY(span_resolve(view, SPAN_INPUT, "the view", &data));
    TRY(arrange(declared, &data, &channels));
    const bool normalized = declared->normalized_values && dtype_of(data.dtype)->size <= 2 &&
                            dtype_of(data.dtype)->kind != 'f';
    const gsh_texture_desc desc = {.struct_size = sizeof desc,
                                   .read = normalized ? GSH_READ_NORMALIZED : GSH_READ_AUTO};
    TRY(texture_wrap(&data, channels, &desc, &made));
    return bind_texture(owner, target, made);
}

gsh_status gsh_module_bind_view(gsh_module module, const char *name, const gsh_view *view) {
    REQUIRE(name);
    HELD struct module *owner = NULL;
    reference *target = NULL;
    TRY(resolve(module, name, &owner, &target));
    return name_refusal(target, bind_view(owner, target, view));
}

static gsh_status bind_surface(const module *owner, reference *target, surface *given) {
    TRY(check_tag(target, GSH_REFERENCE_SURFACE));
    TRY(check_image(owner, target, given->array->device, &given->argument));
    set_binding(target,
                (binding){{.object = given, .uses = &given->array->usage}, given->argument.object});
    return GSH_OK;
}

gsh_status gsh_module_bind_surface(gsh_module module, const char *name, gsh_surface surface) {
    REQUIRE(name);
    HELD struct module *owner = NULL;
    HELD struct surface *given = NULL;
    reference *target = NULL;
    TRY(resolve(module, name, &owner, &target));
    TRY(handle_resolve(KIND_SURFACE, surface.id, &given));
    return name_refusal(target, bind_surface(owner, target, given));
}

gsh_status gsh_module_unbind(gsh_module module, const char *name) {
    REQUIRE(name);
    HELD struct module *owner = NULL;
    reference *target = NULL;
    TRY(resolve(module, name, &owner, &target));
    set_binding(target, (binding){0});
    return GSH_OK;
}
