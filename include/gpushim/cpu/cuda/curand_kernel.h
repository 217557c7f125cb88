/* NVIDIA's own generators, which the library finds. */
#ifndef GPUSHIM_CPU_CUDA_CURAND_KERNEL_H
#define GPUSHIM_CPU_CUDA_CURAND_KERNEL_H

#include <nv/target>

/* They take in the host's functions, which are declared with these. */
#pragma push_macro("cudaStream_t")
#pragma push_macro("libraryPropertyType")
#define cudaStream_t void *
#define libraryPropertyType int
#define __NV_SILENCE_DEPRECATION_BEGIN
#define __NV_SILENCE_DEPRECATION_END
/* With this their tables are inline variables, which an instance on demand can share. */
#define __CUDACC_RDC__ 1
#include <curand/curand_kernel.h>
#undef __CUDACC_RDC__
#pragma pop_macro("cudaStream_t")
#pragma pop_macro("libraryPropertyType")

#endif
