#include "gpu.h"

#include <kernels/cub/scan.h>

gsh_status gpu_scan(backend_device *device, native_stream stream, const scan_job *job,
                    void *scratch, int64_t *scratch_bytes) {
    ENTER_ON(device, stream);
    /* CUB takes the thread's last error for its own. gpu_fail clears what CUB leaves. */
    cudaGetLastError();
    size_t nbytes = scratch ? (size_t)*scratch_bytes : 0;
    TRY(gpu_result(device, cub_scan(job, scratch, &nbytes, (cudaStream_t)stream), "scan"));
    *scratch_bytes = (int64_t)nbytes;
    return GSH_OK;
}
