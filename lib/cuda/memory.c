/* Linear memory and copies of it. */
#include "gpu.h"

#include <base/host.h>

static bool is_in_pool(backend_device *device, int32_t memory) {
    return memory == GSH_MEMORY_POOLED && gpu_of(device)->properties.memoryPoolsSupported;
}

gsh_status gpu_allocate(backend_device *device, native_stream stream, int32_t memory,
                        int64_t nbytes, void **pointer) {
    const bool pinned = memory == GSH_MEMORY_PINNED;
    /* CUDA would take seconds to find this out, mapping or locking all that there is. */
    const bool fits = nbytes <= (pinned ? host_total_memory()
                                        : (int64_t)gpu_of(device)->properties.totalGlobalMem);
    if (fits && is_in_pool(device, memory))
        return gpu_pool_take(device, stream, nbytes, pointer);
    ENTER(device);
    const unsigned everywhere = cudaHostAllocPortable | cudaHostAllocMapped;
    const cudaError_t code = !fits    ? cudaErrorMemoryAllocation
                             : pinned ? cudaHostAlloc(pointer, (size_t)nbytes, everywhere)
                                      : cudaMalloc(pointer, (size_t)nbytes);
    return gpu_result(device, code, "allocate memory");
}

gsh_status gpu_deallocate(backend_device *device, native_stream stream, int32_t memory,
                          void *pointer, int64_t nbytes) {
    if (is_in_pool(device, memory))
        return gpu_pool_return(device, stream, pointer, nbytes);
    ENTER(device);
    const cudaError_t code =
        memory == GSH_MEMORY_PINNED ? cudaFreeHost(pointer) : cudaFree(pointer);
    return gpu_result(device, code, "free memory");
}

/* CUDA calls a range invalid if it starts in page-locked memory and runs out of it. */
static gsh_status copy_result(backend_device *device, int code, const char *action) {
    const gsh_status status = gpu_result(device, code, action);
    return code == cudaErrorInvalidValue ? GSH_NOT_SUPPORTED : status;
}

gsh_status gpu_copy(backend_device *device, native_stream stream, void *target, const void *source,
                    int64_t nbytes) {
    ENTER_ON(device, stream);
    const cudaError_t code =
        cudaMemcpyAsync(target, source, (size_t)nbytes, cudaMemcpyDefault, (cudaStream_t)stream);
    return copy_result(device, code, "copy");
}

gsh_status gpu_copy_host(backend_device *device, native_stream stream, direction way, void *target,
                         const void *source, int64_t nbytes) {
    ENTER_ON(device, stream);
    const bool up = way == TO_DEVICE;
    int code;
    if (stream) {
        code = cudaMemcpyAsync(target, source, (size_t)nbytes,
                               up ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost,
                               (cudaStream_t)stream);
        code = code ? code : (int)cudaStreamSynchronize((cudaStream_t)stream);
    } else if (up) {
        code = driver.cuMemcpyHtoD((CUdeviceptr)target, source, (size_t)nbytes);
    } else {
        code = driver.cuMemcpyDtoH(target, (CUdeviceptr)source, (size_t)nbytes);
    }
    return copy_result(device, code, up ? "upload" : "download");
}
