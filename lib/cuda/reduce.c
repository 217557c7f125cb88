#include "gpu.h"

#include <kernels/cub/scan.h>

gsh_status gpu_reduce(backend_device *device, native_stream stream, const reduce_job *job,
                      void *scratch, int64_t *scratch_bytes) {
    ENTER_ON(device, stream);
    /* CUB takes the thread's last error for its own. gpu_fail clears what CUB leaves. */
    cudaGetLastError();
    size_t nbytes = scratch ? (size_t)*scratch_bytes : 0;
    TRY(gpu_result(device, cub_reduce(job, scratch, &nbytes, (cudaStream_t)stream), "reduce"));
    *scratch_bytes = (int64_t)nbytes;
    return GSH_OK;
}
