/* The plain types of CUDA's runtime that programs pass to kernels, or keep in structs beside what
 * kernels read. They have the runtime's layouts. */
#ifndef GPUSHIM_CPU_RUNTIME_TYPES_HPP
#define GPUSHIM_CPU_RUNTIME_TYPES_HPP

#include <stddef.h>

struct cudaExtent {
    size_t width, height, depth;
};

struct cudaPos {
    size_t x, y, z;
};

struct cudaPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
};

using cudaArray_t = struct cudaArray *;
using cudaStream_t = struct CUstream_st *;
using cudaEvent_t = struct CUevent_st *;

#endif
