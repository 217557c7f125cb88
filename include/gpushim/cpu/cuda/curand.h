/* Stands in for cuRAND's header of host functions. curand_kernel.h has what a kernel can use. */
