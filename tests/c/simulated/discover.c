/* Two simulated GPUs, in place of lib/cuda, so that the parts of core that only a GPU reaches are
 * tested without one. Their table is the CPU's, with everything that queues work made lazy. A new
 * entry that queues work needs a wrapper like `launch`; any other is inherited. */
#include <backend/discover.h>

#include "algorithms.h"
#include "controls.h"
#include "graphs.h"
#include "memory.h"
#include "modules.h"
#include "queue.h"
#include <base/error.h>
#include <base/locks.h>

#include <gpushim/cpu/abi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GPU_COUNT = 2, CUDA_VERSION = 13000 };

static backend table;
static backend_device gpus[GPU_COUNT];
static int forks_at_discovery;
static bool taken[GPU_COUNT];

backend_device *gpu_at(int ordinal) {
    return &gpus[ordinal];
}

void simulated_set_taken(int gpu, int is_taken) {
    taken[gpu] = is_taken;
}

static gsh_status reserve(backend_device *device) {
    if (taken[device - gpus])
        return fail(GSH_DEVICE_UNUSABLE, "%s serves one process at a time, and another has it",
                    device->id);
    return GSH_OK;
}

static gsh_status check(backend_device *device) {
    if (forks_count() != forks_at_discovery)
        return fail(GSH_FORKED, "%s cannot be used after a fork; start processes with spawn",
                    device->id);
    return GSH_OK;
}

/* What differs from the CPU device. A property that neither has stays unknown. */
static const property_value own_properties[PROPERTY_COUNT] = {
    [PROPERTY_kind] = {true, .text = "cuda"},
    [PROPERTY_name] = {true, .text = "Simulated GPU"},
    [PROPERTY_driver_version] = {true, .text = "13.0"},
    [PROPERTY_toolkit_version] = {true, .text = "13.0"},
    [PROPERTY_compute_mode] = {true, .text = "default"},
    [PROPERTY_compute_capability_major] = {true, .number = 9},
    [PROPERTY_compute_capability_minor] = {true, .number = 0},
    [PROPERTY_multiprocessors] = {true, .number = 2},
    [PROPERTY_max_threads_per_multiprocessor] = {true, .number = 2048},
    [PROPERTY_peak_bandwidth] = {true, .number = 10000000000},
    [PROPERTY_integrated] = {true, .number = 0},
};

static gsh_status get_property(backend_device *device, property key, property_value *value) {
    if (key == PROPERTY_memory_pools) {
        *value = (property_value){true, .number = has_pools()};
        return GSH_OK;
    }
    if (!own_properties[key].known)
        return cpu_backend.get_property(device, key, value);
    *value = own_properties[key];
    return GSH_OK;
}

typedef struct launch_work {
    work base;
    native_kernel kernel;
    launch_shape shape;
    int64_t count;
    void *arguments[];
} launch_work;

static void run_launch(work *self) {
    launch_work *item = (launch_work *)self;
    gsh_status status =
        cpu_backend.launch(self->device, NULL, item->kernel, &item->shape, item->arguments);
    demand(status == GSH_OK, error_message());
    count_launches(item->kernel, -1);
    for (int64_t i = 0; i < item->count; i++)
        free(item->arguments[i]);
}

static gsh_status launch(backend_device *device, native_stream stream, native_kernel kernel,
                         const launch_shape *shape, void **arguments) {
    TRY(check(device));
    if (!stream)
        TRY(check_uncaptured(device, NULL));
    const uint32_t *grid = shape->grid, *block = shape->block;
    demand(grid[0] && grid[1] && grid[2] && block[0] && block[1] && block[2],
           "a launch is not empty");
    demand(grid[0] <= INT32_MAX && grid[1] <= UINT16_MAX && grid[2] <= UINT16_MAX &&
               block[2] <= 64 && (uint64_t)block[0] * block[1] * block[2] <= 1024,
           "a launch is within CUDA's limits");
    const gsh_cpu_kernel *code = (const gsh_cpu_kernel *)kernel;
    launch_work *item =
        checked_calloc(sizeof *item + (size_t)code->parameter_count * sizeof(void *));
    *item = (launch_work){{.run = run_launch}, kernel, *shape, code->parameter_count};
    for (int64_t i = 0; i < item->count; i++) {
        size_t nbytes = (size_t)code->parameter_sizes[i];
        item->arguments[i] = memcpy(checked_calloc(nbytes), arguments[i], nbytes);
    }
    count_launches(kernel, 1);
    enqueue(device, stream, &item->base);
    return GSH_OK;
}

gsh_status gpu_discover(backend_device *found[MAX_GPUS], int32_t *count) {
    table = cpu_backend;
    table.is_host = false;
    table.check = check;
    table.reserve = reserve;
    table.make_current = check;
    table.get_property = get_property;
    table.launch = launch;
    install_algorithms(&table);
    install_graphs(&table);
    install_queues(&table);
    install_memory(&table);
    install_modules(&table);
    forks_at_discovery = forks_count();
    for (int i = 0; i < GPU_COUNT; i++) {
        gpus[i].backend = &table;
        snprintf(gpus[i].id, sizeof gpus[i].id, "cuda:%c", '0' + i);
        found[i] = &gpus[i];
    }
    *count = GPU_COUNT;
    return GSH_OK;
}

void gpu_get_versions(int32_t *toolkit, int32_t *driver) {
    *toolkit = *driver = CUDA_VERSION;
}
