/* The pool of stream-ordered memory. A few small blocks that were freed on the default stream are
 * kept for it, since the driver takes most of a microsecond to take one back and give it again. */
#include "gpu.h"

#include <base/locks.h>

enum { MAX_SPARE_BYTES = 4 << 20, POOL_GRAIN = 32 << 20, INTEGRATED_SHARE = 8 };

int gpu_create_pool(gpu *self) {
    if (!self->properties.memoryPoolsSupported)
        return cudaSuccess;
    struct cudaMemPoolProps settings = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = self->ordinal}};
    uint64_t kept = UINT64_MAX;
    /* On Jetson, a pool by default stops at about a third of the memory, and whatever it keeps is
     * taken from the host. */
    if (self->properties.integrated) {
        settings.maxSize = (self->properties.totalGlobalMem / POOL_GRAIN + 1) * POOL_GRAIN;
        kept = self->properties.totalGlobalMem / INTEGRATED_SHARE;
    }
    const cudaError_t code = cudaMemPoolCreate(&self->pool, &settings);
    if (code != cudaSuccess)
        return code;
    return cudaMemPoolSetAttribute(self->pool, cudaMemPoolAttrReleaseThreshold, &kept);
}

static bool has_pool(backend_device *device) {
    return gpu_of(device)->context && gpu_of(device)->pool;
}

static bool take_spare(gpu *self, int64_t nbytes, void **pointer) {
    bool found = false;
    lock(LOCK_POOL);
    for (spare_block *each = self->spares; !found && each < self->spares + SPARE_BLOCKS; each++) {
        found = each->nbytes == nbytes;
        if (found) {
            *pointer = each->pointer;
            each->nbytes = 0;
        }
    }
    unlock(LOCK_POOL);
    return found;
}

/* Gives the block that finds no room: none, or `block`, or if it `displaces`, an older one. */
static spare_block keep_spare(gpu *self, spare_block block, bool displaces) {
    lock(LOCK_POOL);
    int slot = 0;
    while (slot < SPARE_BLOCKS && self->spares[slot].nbytes)
        slot++;
    if (slot == SPARE_BLOCKS && displaces)
        slot = self->oldest_spare = (self->oldest_spare + 1) % SPARE_BLOCKS;
    spare_block left = block;
    if (slot < SPARE_BLOCKS) {
        left = self->spares[slot];
        self->spares[slot] = block;
    }
    unlock(LOCK_POOL);
    return left;
}

gsh_status gpu_pool_take(backend_device *device, native_stream stream, int64_t nbytes,
                         void **pointer) {
    TRY(gpu_check(device));
    if (!stream && take_spare(gpu_of(device), nbytes, pointer))
        return GSH_OK;
    ENTER_ON(device, stream);
    CUdeviceptr address = 0;
    const CUresult code = driver.cuMemAllocFromPoolAsync(&address, (size_t)nbytes,
                                                         gpu_of(device)->pool, (CUstream)stream);
    *pointer = (void *)address;
    return gpu_result(device, code, "allocate memory");
}

static gsh_status give_back(backend_device *device, native_stream stream, spare_block block) {
    if (block.nbytes == 0)
        return GSH_OK;
    return gpu_result(device, driver.cuMemFreeAsync((CUdeviceptr)block.pointer, (CUstream)stream),
                      "free memory");
}

gsh_status gpu_pool_return(backend_device *device, native_stream stream, void *pointer,
                           int64_t nbytes) {
    const spare_block block = {pointer, nbytes};
    const bool kept = !stream && nbytes <= MAX_SPARE_BYTES;
    if (kept && keep_spare(gpu_of(device), block, false).nbytes == 0)
        return GSH_OK;
    ENTER_ON(device, stream);
    return give_back(device, stream, kept ? keep_spare(gpu_of(device), block, true) : block);
}

static gsh_status give_back_spares(backend_device *device) {
    ENTER_ON(device, NULL);
    for (int slot = 0; slot < SPARE_BLOCKS; slot++) {
        lock(LOCK_POOL);
        const spare_block block = gpu_of(device)->spares[slot];
        gpu_of(device)->spares[slot].nbytes = 0;
        unlock(LOCK_POOL);
        TRY(give_back(device, NULL, block));
    }
    return gpu_stream_synchronize(device, NULL);
}

gsh_status gpu_pool_trim(backend_device *device) {
    if (!has_pool(device))
        return GSH_OK;
    TRY(give_back_spares(device));
    ENTER(device);
    return gpu_result(device, cudaMemPoolTrimTo(gpu_of(device)->pool, 0), "trim the pool");
}

gsh_status gpu_pool_count_idle(backend_device *device, int64_t *nbytes) {
    *nbytes = 0;
    if (!has_pool(device))
        return GSH_OK;
    ENTER(device);
    const gpu *self = gpu_of(device);
    uint64_t reserved = 0, used = 0;
    cudaError_t code =
        cudaMemPoolGetAttribute(self->pool, cudaMemPoolAttrReservedMemCurrent, &reserved);
    code = code ? code : cudaMemPoolGetAttribute(self->pool, cudaMemPoolAttrUsedMemCurrent, &used);
    *nbytes = code == cudaSuccess && reserved > used ? (int64_t)(reserved - used) : 0;
    lock(LOCK_POOL);
    for (int slot = 0; slot < SPARE_BLOCKS; slot++)
        *nbytes += self->spares[slot].nbytes;
    unlock(LOCK_POOL);
    return gpu_result(device, code, "read the pool's size");
}

/* cudaDeviceEnablePeerAccess leaves pools out. Each peer's mapping makes the pool slower to grow,
 * so none is made until an address is handed out. */
gsh_status gpu_pool_share(backend_device *device) {
    gpu *self = gpu_of(device);
    if (self->pool_shared || !has_pool(device))
        return GSH_OK;
    ENTER(device);
    int count = 0;
    TRY(gpu_result(device, cudaGetDeviceCount(&count), "count the GPUs"));
    for (int peer = 0; peer < count; peer++) {
        const struct cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, peer},
                                                 cudaMemAccessFlagsProtReadWrite};
        int reaches = 0;
        /* A peer that CUDA turns down, as it does past eight, is no reason to refuse the address.
         */
        if (peer != self->ordinal &&
            (cudaDeviceCanAccessPeer(&reaches, peer, self->ordinal) != cudaSuccess ||
             (reaches && cudaMemPoolSetAccess(self->pool, &access, 1) != cudaSuccess)))
            cudaGetLastError();
    }
    self->pool_shared = true;
    return GSH_OK;
}
