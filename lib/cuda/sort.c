#include "gpu.h"

#include <kernels/cub/sort.h>

gsh_status gpu_sort(backend_device *device, native_stream stream, const sort_job *job,
                    void *scratch, int64_t *scratch_bytes) {
    ENTER_ON(device, stream);
    /* CUB would take an error that an earlier call left behind for its own. */
    cudaGetLastError();
    size_t nbytes = (size_t)*scratch_bytes;
    const cudaError_t code = (job->value_bytes ? cub_sort_pairs : cub_sort_keys)(
        (cudaStream_t)stream, job, scratch, &nbytes);
    *scratch_bytes = (int64_t)nbytes;
    return gpu_result(device, code, "sort");
}
