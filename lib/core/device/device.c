#include "device.h"

#include <backend/discover.h>
#include <base/error.h>
#include <base/locks.h>
#include <base/text.h>
#include <base/workers.h>

static device devices[1 + MAX_GPUS];
static _Atomic int32_t device_count;

static struct {
    _Atomic bool done;
    gsh_status status;
    char message[MESSAGE_CAPACITY];
} discovery;

static bool is_limit(property key) {
    return key == PROPERTY_compute_capability_major || key == PROPERTY_compute_capability_minor ||
           key == PROPERTY_multiprocessors ||
           (key >= PROPERTY_max_threads_per_multiprocessor && key <= PROPERTY_surface_alignment);
}

static gsh_status read_limits(device *self) {
    for (property key = 0; key < PROPERTY_COUNT; key++) {
        property_value found = {0};
        if (is_limit(key))
            TRY(CALL(self, get_property, key, &found));
        self->limits[key] = found.known ? found.number : 0;
    }
    return GSH_OK;
}

int64_t device_limit(const device *self, property key) {
    return self->limits[key];
}

static gsh_status add_device(backend_device *native) {
    const int32_t index = device_count;
    device *self = &devices[index];
    *self = (device){.native = native, .backend = native->backend, .id = native->id};
    self->index = index;
    self->default_timeline = (timeline){.device = self, .blocking = true};
    self->default_stream = (stream){.device = self, .timeline = &self->default_timeline};
    TRY(read_limits(self));
    property_value pools = {0};
    TRY(CALL(self, get_property, PROPERTY_memory_pools, &pools));
    self->has_pool = !pools.known || pools.number;
    device_count = index + 1;
    return GSH_OK;
}

__attribute__((constructor)) static void add_cpu(void) {
    static backend_device cpu = {.backend = &cpu_backend, .id = "cpu"};
    add_device(&cpu);
}

static void discover(void) {
    backend_device *found[MAX_GPUS];
    int32_t count = 0;
    error_mute();
    discovery.status = gpu_discover(found, &count);
    for (int32_t i = 0; discovery.status == GSH_OK && i < count; i++)
        discovery.status = add_device(found[i]);
    error_unmute();
    if (discovery.status != GSH_OK)
        text_copy(error_message(), discovery.message, sizeof discovery.message);
    discovery.done = true;
}

gsh_status device_count_gpus(int32_t *count) {
    if (!discovery.done) {
        lock(LOCK_DISCOVERY);
        if (!discovery.done)
            discover();
        unlock(LOCK_DISCOVERY);
    }
    *count = device_count - 1;
    return discovery.status == GSH_OK ? GSH_OK : fail(discovery.status, "%s", discovery.message);
}

device *device_at(int32_t index) {
    return index < device_count ? &devices[index] : NULL;
}

gsh_status device_resolve(gsh_device handle, device **out) {
    int32_t index;
    *out = handle_is_fixed(KIND_DEVICE, handle.id, &index) ? device_at(index) : NULL;
    if (*out)
        return GSH_OK;
    handle_refuse(KIND_DEVICE, handle.id);
    return GSH_INVALID_HANDLE;
}

gsh_device device_handle(const device *self) {
    return (gsh_device){handle_fixed(KIND_DEVICE, self->index)};
}

gsh_status gsh_device_get_count(int32_t *count) {
    REQUIRE(count);
    error_mute();
    device_count_gpus(count);
    error_unmute();
    ++*count;
    return GSH_OK;
}

gsh_status gsh_device_get(int32_t index, gsh_device *out) {
    REQUIRE_OUT(out);
    TRY(workers_check_setting());
    int32_t count = 0;
    TRY(gsh_device_get_count(&count));
    if (index < 0 || index >= count)
        return fail(GSH_OUT_OF_RANGE, "there is no device %d: they are numbered 0 to %d", index,
                    count - 1);
    *out = device_handle(&devices[(index + 1) % count]);
    return GSH_OK;
}

gsh_status gsh_device_check(gsh_device device) {
    struct device *self;
    TRY(device_resolve(device, &self));
    return CALL(self, check);
}

gsh_status gsh_device_make_current(gsh_device device) {
    struct device *self;
    TRY(device_resolve(device, &self));
    return CALL(self, make_current);
}
