/* CUB's scan, and our own scan of floats, for C. They work as the backend's entries do,
 * in the current context, and give the runtime's error code. */
#ifndef KERNELS_CUB_SCAN_H
#define KERNELS_CUB_SCAN_H

#include <backend/scan_job.h>
#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t cub_scan(const scan_job *job, void *scratch, size_t *scratch_bytes,
                     cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
