/* Finds the driver and its GPUs, or says why there are none. */
#include "gpu.h"

#include <backend/discover.h>
#include <base/locks.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A driver runs every toolkit of its major version; 12.4 brought cuFuncGetParamInfo. */
enum { TOOLKIT_MAJOR = CUDART_VERSION / 1000 * 1000 };
enum { NEEDED_DRIVER = TOOLKIT_MAJOR > 12040 ? TOOLKIT_MAJOR : 12040 };

struct driver_table driver;

#define GPU_INITIALIZER(entry) .entry = gpu_##entry,
const backend cuda_backend = {GPU_ENTRIES(GPU_INITIALIZER)};

phrase gpu_version_text(int version) {
    phrase out;
    snprintf(out.chars, sizeof out.chars, "%d.%d", version / 1000, version % 1000 / 10);
    return out;
}

/* Never closed, as the runtime keeps it too. */
static void *open_driver(void) {
    return dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
}

static bool find_entry(void *library, const char *name, void *variable) {
    void *address = dlsym(library, name);
    memcpy(variable, &address, sizeof address);
    return address;
}

static CUresult read_version(void *library, int *version) {
    __typeof__(&cuDriverGetVersion) get = NULL;
    return find_entry(library, "cuDriverGetVersion", &get) ? get(version) : CUDA_ERROR_STUB_LIBRARY;
}

void gpu_get_versions(int32_t *toolkit, int32_t *driver) {
    void *library = open_driver();
    *toolkit = CUDART_VERSION;
    if (!library || read_version(library, driver) != CUDA_SUCCESS)
        *driver = 0;
}

static gsh_status refuse_start(int code) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (code == CUDA_ERROR_STUB_LIBRARY)
        return fail(GSH_NO_DRIVER,
                    "no NVIDIA driver: the libcuda.so.1 that was found is the toolkit's stub; "
                    "install the driver, and take the stubs folder off LD_LIBRARY_PATH");
    if (code == CUDA_ERROR_NO_DEVICE && visible)
        return fail(GSH_NO_DEVICE,
                    "no GPU is visible: CUDA_VISIBLE_DEVICES is \"%.200s\"; unset it, or name a "
                    "GPU that nvidia-smi lists",
                    visible);
    if (code == CUDA_ERROR_NO_DEVICE)
        return fail(GSH_NO_DEVICE, "no GPU is visible to the NVIDIA driver; check nvidia-smi, and "
                                   "that the container or job was given a GPU");
    if (code == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)
        return fail(GSH_DEVICE_UNUSABLE,
                    "the NVIDIA driver's library and kernel module mismatch (CUDA error %d); "
                    "reboot after a driver update",
                    code);
    if (code == CUDA_ERROR_NOT_INITIALIZED && forks_count() > 0)
        return gpu_refuse_forked();
    return fail(GSH_DEVICE_UNUSABLE, "CUDA cannot start: %s (CUDA error %d); check nvidia-smi",
                cudaGetErrorString((cudaError_t)code), code);
}

static gsh_status start_driver(void) {
    void *library = open_driver();
    if (!library)
        return fail(
            GSH_NO_DRIVER,
            "no NVIDIA driver was found (%s); to use a GPU, install one for CUDA %s or later",
            dlerror(), gpu_version_text(NEEDED_DRIVER).chars);
    int version = 0;
    __typeof__(&cuInit) init = NULL;
    CUresult code = read_version(library, &version);
    if (code == CUDA_SUCCESS)
        code = find_entry(library, "cuInit", &init) ? init(0) : CUDA_ERROR_STUB_LIBRARY;
    /* The driver's age does not matter where it has no GPU to offer. */
    if (code != CUDA_ERROR_STUB_LIBRARY && code != CUDA_ERROR_NO_DEVICE && version < NEEDED_DRIVER)
        return fail(GSH_DRIVER_TOO_OLD,
                    "the NVIDIA driver is too old: it runs CUDA up to %s, and this gpushim was "
                    "built with CUDA %s; update it to one for CUDA %s or later",
                    gpu_version_text(version).chars, gpu_version_text(CUDART_VERSION).chars,
                    gpu_version_text(NEEDED_DRIVER).chars);
    if (code != CUDA_SUCCESS)
        return refuse_start(code);
#define DRIVER_FIND(name)                                                                          \
    if (!find_entry(library, GSH_QUOTE(name), &driver.name))                                       \
        return fail(GSH_DEVICE_UNUSABLE, "the NVIDIA driver lacks %s; reinstall it", #name);
    DRIVER_TABLE(DRIVER_FIND)
    return GSH_OK;
}

static cudaError_t describe(int ordinal, gpu *self) {
    self->base = (backend_device){.backend = &cuda_backend, .state = self};
    snprintf(self->base.id, sizeof self->base.id, "cuda:%d", ordinal % MAX_GPUS);
    self->ordinal = ordinal;
    const cudaError_t code = cudaGetDeviceProperties(&self->properties, ordinal);
    return code ? code
                : cudaDeviceGetAttribute(&self->compute_mode, cudaDevAttrComputeMode, ordinal);
}

gsh_status gpu_discover(backend_device *found[MAX_GPUS], int32_t *count) {
    static gpu gpus[MAX_GPUS];
    TRY(start_driver());
    int visible = 0;
    cudaError_t code = cudaGetDeviceCount(&visible);
    gpu_mark_started();
    if (code == cudaSuccess && visible == 0)
        code = cudaErrorNoDevice;
    for (*count = 0; code == cudaSuccess && *count < visible && *count < MAX_GPUS; ++*count) {
        code = describe(*count, &gpus[*count]);
        found[*count] = &gpus[*count].base;
    }
    return code == cudaSuccess ? GSH_OK : refuse_start(code);
}
