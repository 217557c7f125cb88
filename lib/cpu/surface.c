/* A surface only describes its array: kernels read and write the memory themselves. */
#include "cpu.h"

#include <base/error.h>
#include <gpushim/cpu/abi.h>
#include <stdlib.h>

gsh_status cpu_surface_create(backend_device *device, native_array array,
                              const array_format *format, native_surface *surface) {
    gsh_cpu_surface *self = malloc(sizeof *self);
    if (!self)
        return fail_host_memory(sizeof *self);
    *self = (gsh_cpu_surface){.tag = GSH_CPU_SURFACE_TAG,
                              .data = (char *)array,
                              .row_bytes = format->texel_bytes * format->extent[0],
                              .rows = format->extent[1],
                              .planes = format->extent[2]};
    *surface = (uintptr_t)self;
    return GSH_OK;
}

gsh_status cpu_surface_destroy(backend_device *device, native_surface surface) {
    free((gsh_cpu_surface *)(uintptr_t)surface);
    return GSH_OK;
}
