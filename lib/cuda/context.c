/* The gate to CUDA: contexts, lost devices, forks and exit. */
#include "gpu.h"

#include <base/host.h>
#include <base/locks.h>
#include <base/workers.h>
#include <stdlib.h>
#include <unistd.h>

static const double EXIT_WAIT_SECONDS = 2;

static int forks_at_start;
static _Atomic int32_t calls_inside;

/* Other threads must be out of CUDA before its own exit handlers take it apart. */
static void close_gate(void) {
    host_begin_exit();
    const double end = clock_seconds() + EXIT_WAIT_SECONDS;
    while (calls_inside > 0 && forks_count() == forks_at_start && clock_seconds() < end)
        usleep(200);
}

/* Exit handlers run last to first, so ours is added after each step that may add one of CUDA's. */
void gpu_mark_started(void) {
    forks_at_start = forks_count();
    atexit(close_gate);
}

gsh_status gpu_refuse_forked(void) {
    return fail(GSH_FORKED, "this process was forked after CUDA had started, so it cannot use the "
                            "GPU; start processes with spawn, or fork before the first GPU call");
}

static gsh_status refuse_lost(const gpu *self) {
    return fail(GSH_DEVICE_LOST,
                "%s is lost until the process ends: %s (CUDA error %d), probably in an earlier "
                "kernel",
                self->base.id, cudaGetErrorString((cudaError_t)self->lost), self->lost);
}

static gsh_status check_process(void) {
    if (forks_count() != forks_at_start)
        return gpu_refuse_forked();
    return host_is_exiting() ? fail(GSH_EXITING, "the process is exiting") : GSH_OK;
}

gsh_status gpu_check(backend_device *device) {
    const gpu *self = gpu_of(device);
    TRY(check_process());
    if (self->lost)
        return refuse_lost(self);
    if (self->compute_mode == cudaComputeModeProhibited)
        return fail(GSH_DEVICE_UNUSABLE,
                    "%s is in the prohibited compute mode; its administrator can change that",
                    device->id);
    if (gpu_architecture(device) < OLDEST_ARCHITECTURE)
        return fail(GSH_DEVICE_UNUSABLE,
                    "%s has compute capability %d.%d, and this build needs %d.%d or later",
                    device->id, self->properties.major, self->properties.minor,
                    OLDEST_ARCHITECTURE / 10, OLDEST_ARCHITECTURE % 10);
    return GSH_OK;
}

/* The errors after which CUDA's documentation says that the process must be restarted. */
static bool is_sticky(int code) {
    enum { CONTAINED = 226, TENSOR_MEMORY_LEAK = 721 }; /* not named in every toolkit */
    return code == cudaErrorIllegalAddress || code == cudaErrorLaunchTimeout ||
           code == cudaErrorAssert || code == cudaErrorECCUncorrectable ||
           code == cudaErrorExternalDevice || code == cudaErrorMpsClientTerminated ||
           code == CONTAINED || code == TENSOR_MEMORY_LEAK ||
           (code >= cudaErrorHardwareStackError && code <= cudaErrorLaunchFailure);
}

gsh_status gpu_fail(backend_device *device, int code, const char *action) {
    gpu *self = gpu_of(device);
    cudaGetLastError();
    if (is_sticky(code)) {
        self->lost = code;
        return refuse_lost(self);
    }
    if (code == cudaErrorDevicesUnavailable &&
        self->compute_mode == cudaComputeModeExclusiveProcess)
        return fail(GSH_DEVICE_UNUSABLE, "%s serves one process at a time, and another has it",
                    device->id);
    const gsh_status status = code == cudaErrorMemoryAllocation         ? GSH_OUT_OF_MEMORY
                              : code == cudaErrorCudartUnloading        ? GSH_EXITING
                              : code == cudaErrorDevicesUnavailable     ? GSH_DEVICE_UNUSABLE
                              : code == cudaErrorNoKernelImageForDevice ? GSH_NOT_SUPPORTED
                                                                        : GSH_BACKEND_ERROR;
    return fail(status, "cannot %s on %s: %s (CUDA error %d)", action, device->id,
                cudaGetErrorString((cudaError_t)code), code);
}

static int create_context(gpu *self) {
    CUdevice handle = 0;
    CUcontext context = NULL, popped = NULL;
    int code = driver.cuDeviceGet(&handle, self->ordinal);
    code = code ? code : (int)driver.cuDevicePrimaryCtxRetain(&context, handle);
    code = code ? code : (int)driver.cuCtxPushCurrent(context);
    if (code)
        return code;
    code = gpu_create_pool(self);
    driver.cuCtxPopCurrent(&popped);
    if (code)
        return code;
    gpu_mark_started();
    self->context = context;
    return 0;
}

gsh_status gpu_enter(gpu *self, visit_kind kind, visit *out) {
    calls_inside++;
    out->counted = true;
    if (kind == NO_CONTEXT)
        return check_process();
    TRY(gpu_check(&self->base));
    if (kind == RELAXED || !self->context) {
        out->mode = CU_STREAM_CAPTURE_MODE_RELAXED;
        out->relaxed = driver.cuThreadExchangeStreamCaptureMode(&out->mode) == CUDA_SUCCESS;
    }
    if (!self->context) {
        lock(LOCK_BACKEND);
        const int code = self->context ? 0 : create_context(self);
        unlock(LOCK_BACKEND);
        TRY(gpu_result(&self->base, code, "start CUDA"));
    }
    CUcontext current = NULL;
    driver.cuCtxGetCurrent(&current);
    if (current == self->context)
        return GSH_OK;
    TRY(gpu_result(&self->base, driver.cuCtxPushCurrent(self->context), "use the context"));
    out->pushed = true;
    return GSH_OK;
}

void gpu_leave(visit *self) {
    CUcontext popped;
    if (self->pushed)
        driver.cuCtxPopCurrent(&popped);
    if (self->relaxed)
        driver.cuThreadExchangeStreamCaptureMode(&self->mode);
    if (self->counted)
        calls_inside--;
}

gsh_status gpu_reserve(backend_device *device) {
    if (gpu_of(device)->compute_mode != cudaComputeModeExclusiveProcess)
        return GSH_OK;
    ENTER(device);
    return GSH_OK;
}

gsh_status gpu_synchronize(backend_device *device) {
    ENTER_ON(device, NULL);
    return gpu_result(device, cudaDeviceSynchronize(), "wait for the device");
}

/* cudaDeviceSynchronize breaks every capture, and nothing tells whether there is one. cudaFree
 * waits for all streams too, and breaks none. The anchor keeps the driver from mapping a page each
 * time. */
gsh_status gpu_drain(backend_device *device) {
    ENTER(device);
    void *byte = NULL, *none = NULL;
    cudaError_t code = cudaMalloc(&byte, 1);
    if (code == cudaSuccess && atomic_compare_exchange_strong(&gpu_of(device)->anchor, &none, byte))
        code = cudaMalloc(&byte, 1);
    if (code == cudaSuccess)
        return gpu_result(device, cudaFree(byte), "wait for the device");
    if (code != cudaErrorMemoryAllocation)
        return gpu_result(device, code, "wait for the device");
    cudaGetLastError();
    return gpu_result(device, cudaDeviceSynchronize(), "wait for the device");
}

gsh_status gpu_make_current(backend_device *device) {
    ENTER_AS(device, NO_CONTEXT);
    TRY(gpu_check(device));
    return gpu_result(device, cudaSetDevice(gpu_of(device)->ordinal), "set the current device");
}
