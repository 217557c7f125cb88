/* What the library's own kernels know of a texture on the CPU device. */
#ifndef KERNELS_RESAMPLE_TEXTURE_HOST_H
#define KERNELS_RESAMPLE_TEXTURE_HOST_H

#include <gpushim/cpu/abi.h>

/* The hardware keeps 8 bits of a linear filter's fraction. */
enum { TEXTURE_WEIGHT_STEPS = 256 };

/* A cudaTextureObject_t is the address of one of these. */
typedef struct host_texture {
    gsh_cpu_texture base;
    const char *data;
    int64_t strides[3]; /* along x, y and z, in bytes */
} host_texture;

#endif
