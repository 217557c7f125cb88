/* A surface only describes its array: kernels read and write the memory themselves. */
#include "cpu.h"

#include <backend/live.h>
#include <base/error.h>
#include <gpushim/cpu/abi.h>
#include <stdlib.h>

typedef struct writable_image {
    gsh_cpu_surface base;
    live_range live, texels;
} writable_image;

gsh_status cpu_surface_create(backend_device *device, native_array array,
                              const array_format *format, native_surface *surface) {
    writable_image *self = malloc(sizeof *self);
    if (!self)
        return fail_host_memory(sizeof *self);
    self->base = (gsh_cpu_surface){.tag = GSH_CPU_SURFACE_TAG,
                                   .data = (char *)array,
                                   .row_bytes = format->texel_bytes * format->extent[0],
                                   .rows = format->extent[1],
                                   .planes = format->extent[2]};
    self->live =
        (live_range){.data = (char *)self, .nbytes = sizeof self->base, .kind = LIVE_INTERNAL};
    self->texels =
        (live_range){.data = (char *)array,
                     .nbytes = self->base.row_bytes * self->base.rows * self->base.planes,
                     .kind = LIVE_TEXELS};
    live_add(&self->live);
    live_add(&self->texels);
    *surface = (uintptr_t)self;
    return GSH_OK;
}

gsh_status cpu_surface_destroy(backend_device *device, native_surface surface) {
    writable_image *self = (writable_image *)(uintptr_t)surface;
    live_remove(&self->live);
    live_remove(&self->texels);
    free(self);
    return GSH_OK;
}
