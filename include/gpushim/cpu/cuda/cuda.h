/* Stands in for CUDA's header. kernel.cuh has what a kernel can use of it. */
#include <gpushim/kernel.cuh>

typedef unsigned long long CUdeviceptr, CUtexObject, CUsurfObject;
