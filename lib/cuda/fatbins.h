/* The fatbins of kernels/, which the build embeds. A null name ends the list. */
#ifndef CUDA_FATBINS_H
#define CUDA_FATBINS_H

typedef struct fatbin {
    const char *name;
    const void *binary;
    void *library; /* once loaded */
} fatbin;

extern fatbin fatbins[];

#endif
