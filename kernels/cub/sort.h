/* CUB's radix sort, for C. Both work as the backend's entry does, in the current context. */
#ifndef KERNELS_CUB_SORT_H
#define KERNELS_CUB_SORT_H

#include <backend/sort_job.h>
#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t cub_sort_keys(cudaStream_t stream, const sort_job *job, void *scratch, size_t *nbytes);
cudaError_t cub_sort_pairs(cudaStream_t stream, const sort_job *job, void *scratch, size_t *nbytes);

#ifdef __cplusplus
}
#endif

#endif
