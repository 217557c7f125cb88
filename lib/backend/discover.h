/* How core finds GPUs. lib/cuda provides it, with or without CUDA. */
#ifndef BACKEND_DISCOVER_H
#define BACKEND_DISCOVER_H

#include "backend.h"

enum { MAX_GPUS = 64 };

/* Fills in at least one GPU, or fails as gsh_cuda_check does. Core calls it once in a process. */
gsh_status gpu_discover(backend_device *found[MAX_GPUS], int32_t *count);

/* As gsh_cuda_get_versions, with both pointers given. */
void gpu_get_versions(int32_t *toolkit, int32_t *driver);

#endif
