/* The CPU device's memory, streams and events. Work is done by the time its call returns. */
#include "cpu.h"
#include "memory.h"
#include "stacks.h"

#include <base/error.h>
#include <base/host.h>
#include <base/workers.h>
#include <stdlib.h>
#include <string.h>

struct native_event_s {
    _Atomic double seconds;
};

static gsh_status succeed(backend_device *device) {
    return GSH_OK;
}

static gsh_status allocate(backend_device *device, native_stream stream, int32_t memory,
                           int64_t nbytes, void **pointer) {
    return memory_allocate(nbytes, pointer);
}

static gsh_status deallocate(backend_device *device, native_stream stream, int32_t memory,
                             void *pointer, int64_t nbytes) {
    memory_free(pointer, nbytes);
    return GSH_OK;
}

static gsh_status pool_trim(backend_device *device) {
    memory_trim();
    return stacks_trim(device);
}

static gsh_status pool_count_idle(backend_device *device, int64_t *nbytes) {
    *nbytes = 0;
    return GSH_OK;
}

static bool is_pinned(backend_device *device, const void *host, int64_t nbytes) {
    return false;
}

static bool owns(backend_device *device, const void *pointer, bool to_use, pointer_place *place) {
    *place = (pointer_place){.address = (char *)pointer, .host_visible = true};
    return true;
}

static gsh_status pin(backend_device *device, void *host, int64_t nbytes, bool read_only) {
    return GSH_OK;
}

static gsh_status unpin(backend_device *device, void *host) {
    return GSH_OK;
}

static gsh_status copy(backend_device *device, native_stream stream, void *target,
                       const void *source, int64_t nbytes) {
    memcpy(target, source, (size_t)nbytes);
    return GSH_OK;
}

static gsh_status copy_host(backend_device *device, native_stream stream, direction way,
                            void *target, const void *source, int64_t nbytes) {
    return copy(device, stream, target, source, nbytes);
}

static gsh_status stream_create(backend_device *device, bool blocking, native_stream *stream) {
    *stream = NULL;
    return GSH_OK;
}

static gsh_status stream_inspect(backend_device *device, native_stream stream, bool *blocking) {
    return fail(GSH_WRONG_DEVICE, "the CPU device cannot adopt the CUDA stream %p", (void *)stream);
}

static gsh_status stream_succeed(backend_device *device, native_stream stream) {
    return GSH_OK;
}

static gsh_status stream_query(backend_device *device, native_stream stream, bool *done) {
    *done = true;
    return GSH_OK;
}

static gsh_status stream_wait(backend_device *device, native_stream stream, native_event event) {
    return GSH_OK;
}

static gsh_status event_create(backend_device *device, bool timed, native_event *event) {
    *event = calloc(1, sizeof **event);
    return *event ? GSH_OK : fail_host_memory(sizeof **event);
}

static gsh_status event_destroy(backend_device *device, native_event event) {
    free(event);
    return GSH_OK;
}

static gsh_status event_record(backend_device *device, native_stream stream, native_event event) {
    event->seconds = clock_seconds();
    return GSH_OK;
}

static gsh_status event_synchronize(backend_device *device, native_event event) {
    return GSH_OK;
}

static gsh_status event_query(backend_device *device, native_event event, bool *done) {
    *done = true;
    return GSH_OK;
}

static gsh_status event_measure(backend_device *device, native_event start, native_event end,
                                double *seconds) {
    *seconds = end->seconds - start->seconds;
    return GSH_OK;
}

/* The size of an array's block lies before its texels. */
static gsh_status array_create(backend_device *device, const array_format *format,
                               native_array *array) {
    const int64_t texels = format->extent[0] * format->extent[1] * format->extent[2];
    const int64_t nbytes = BACKEND_ALIGNMENT + texels * format->texel_bytes;
    int64_t *block = NULL;
    TRY(memory_allocate(nbytes, (void **)&block));
    *block = nbytes;
    *array = (native_array)((char *)block + BACKEND_ALIGNMENT);
    return GSH_OK;
}

static gsh_status array_destroy(backend_device *device, native_array array) {
    int64_t *block = (int64_t *)((char *)array - BACKEND_ALIGNMENT);
    memory_free(block, *block);
    return GSH_OK;
}

static gsh_status array_copy(backend_device *device, native_stream stream, native_array array,
                             const array_format *format, const array_region *region, void *texels,
                             bool into_array) {
    const int64_t row_bytes = region->extent[0] * format->texel_bytes;
    char *dense = texels;
    for (int64_t z = 0; z < region->extent[2]; z++)
        for (int64_t y = 0; y < region->extent[1]; y++, dense += row_bytes) {
            const int64_t row = (region->origin[2] + z) * format->extent[1] + region->origin[1] + y;
            char *stored =
                (char *)array + (row * format->extent[0] + region->origin[0]) * format->texel_bytes;
            memcpy(into_array ? stored : dense, into_array ? dense : stored, (size_t)row_bytes);
        }
    return GSH_OK;
}

const backend cpu_backend = {
    .is_host = true,
    .runs_host_code = true,
    .check = succeed,
    .get_property = cpu_get_property,
    .reserve = succeed,
    .synchronize = succeed,
    .drain = succeed,
    .make_current = succeed,
    .allocate = allocate,
    .deallocate = deallocate,
    .pool_share = succeed,
    .pool_trim = pool_trim,
    .pool_count_idle = pool_count_idle,
    .is_pinned = is_pinned,
    .owns = owns,
    .pin = pin,
    .unpin = unpin,
    .copy = copy,
    .copy_host = copy_host,
    .stream_create = stream_create,
    .stream_inspect = stream_inspect,
    .stream_destroy = stream_succeed,
    .stream_synchronize = stream_succeed,
    .stream_query = stream_query,
    .stream_wait = stream_wait,
    .event_create = event_create,
    .event_destroy = event_destroy,
    .event_record = event_record,
    .event_synchronize = event_synchronize,
    .event_query = event_query,
    .event_measure = event_measure,
    .array_create = array_create,
    .array_destroy = array_destroy,
    .array_copy = array_copy,
    .texture_create = cpu_texture_create,
    .texture_destroy = cpu_texture_destroy,
    .surface_create = cpu_surface_create,
    .surface_destroy = cpu_surface_destroy,
    .sort = cpu_sort,
    .scan = cpu_scan,
    .builtin_find = cpu_builtin_find,
    .launch = cpu_launch,
    .compiler_find = cpu_compiler_find,
    .compile = cpu_compile,
    .module_load = cpu_module_load,
    .module_link = cpu_module_link,
    .module_unload = cpu_module_unload,
    .module_visit_kernels = cpu_module_visit_kernels,
    .kernel_find = cpu_kernel_find,
    .variable_find = cpu_variable_find,
};
