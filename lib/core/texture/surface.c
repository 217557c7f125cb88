#include "texture.h"
#include <base/error.h>

#include <stdlib.h>

static void free_surface(void *context) {
    surface *self = context;
    CALL(self->array->device, surface_destroy, self->argument.object);
    array_let_go(self->array);
    free(self);
}

static void destroy(void *context) {
    surface *self = context;
    array *image = self->array;
    usage_retire(&image->usage, &self->retiree, free_surface, self);
    object_drop(image);
}

gsh_status gsh_surface_create(gsh_array array, gsh_surface *out) {
    REQUIRE_OUT(out);
    HELD struct array *image = NULL;
    TRY(array_resolve(array, &image));
    if (!image->format.writable)
        return fail(GSH_READ_ONLY, "a surface needs an array that was made writable");
    OWNED surface *unfinished = NULL;
    native_surface native = 0;
    TRY(host_allocate(sizeof *unfinished, &unfinished));
    TRY(CALL(image->device, surface_create, image->native, &image->format, &native));

    HELD surface *self = unfinished;
    unfinished = NULL;
    object_init(&self->base, destroy);
    self->array = object_hold(image);
    array_keep(image);
    self->argument = image_describe(&image->format, image->channels);
    self->argument.object = native;
    return handle_create(KIND_SURFACE, self, &out->id);
}

gsh_status gsh_surface_get_array(gsh_surface surface, gsh_array *out) {
    REQUIRE_OUT(out);
    HELD struct surface *self = NULL;
    TRY(handle_resolve(KIND_SURFACE, surface.id, &self));
    return handle_create(KIND_ARRAY, self->array, &out->id);
}

gsh_status gsh_surface_get_native(gsh_surface surface, uint64_t *native) {
    REQUIRE(native);
    *native = 0;
    HELD struct surface *self = NULL;
    TRY(handle_resolve(KIND_SURFACE, surface.id, &self));
    self->array->usage.exposed = true;
    *native = self->argument.object;
    return GSH_OK;
}

gsh_status gsh_surface_get_device(gsh_surface surface, gsh_device *out) {
    REQUIRE_OUT(out);
    HELD struct surface *self = NULL;
    TRY(handle_resolve(KIND_SURFACE, surface.id, &self));
    *out = device_handle(self->array->device);
    return GSH_OK;
}

gsh_status gsh_surface_release(gsh_surface surface) {
    return handle_release(KIND_SURFACE, surface.id);
}
