/* How a kernel that ships in the library is declared, defined and launched. It takes one struct.
 *
 *     DECLARE_KERNEL(sort_widen, sort_widen_arguments)         in sort.h, beside the struct
 *     DEFINE_KERNEL(sort_widen) { job.out[i] = ...; }          in sort.cu
 *     builtin_launch(queue, &shape, sort_widen_kernel(&job))   in lib/
 *
 * A launch with another struct does not compile, nor does a launch or a definition of a name that
 * is not declared. A launch of a kernel that is not defined does not link. */
#ifndef KERNELS_BUILTIN_H
#define KERNELS_BUILTIN_H

#include <stdint.h>

typedef struct builtin_kernel {
    const char *file, *name; /* the first is the stem of a .cu file */
    int64_t nbytes;          /* of its argument */
} builtin_kernel;

/* A kernel and the address of its argument, which each launch reads afresh. */
typedef struct builtin_work {
    const builtin_kernel *kernel;
    const void *arguments;
} builtin_work;

#ifndef __cplusplus

#define DECLARE_KERNEL(name, arguments)                                                            \
    extern const builtin_kernel name##_entry;                                                      \
    static inline builtin_work name##_kernel(const arguments *job) {                               \
        return (builtin_work){&name##_entry, job};                                                 \
    }

#else

#define DECLARE_KERNEL(name, arguments) typedef arguments name##_parameter;

/* Only the library's build for the CPU sets BUILTIN_FILE. Its entries serve every device. */
#ifdef BUILTIN_FILE
#define LIST_KERNEL(name)                                                                          \
    extern "C" __global__ void name(name##_parameter);                                             \
    GSH_EXPORT_KERNEL(name)                                                                        \
    extern "C" const builtin_kernel name##_entry = {BUILTIN_FILE, #name, sizeof(name##_parameter)};
#else
#define LIST_KERNEL(name)
#endif

/* For a function that is most of a kernel. Inlined, it would be compiled again for each way in
 * which the CPU device can start one. */
#ifdef __CUDACC__
#define KERNEL_BODY __device__ __forceinline__
#else
#define KERNEL_BODY __attribute__((noinline, flatten))
#endif

/* The body follows, and has its argument in `job`. Attributes may follow the name. */
#define DEFINE_KERNEL(name, ...)                                                                   \
    LIST_KERNEL(name)                                                                              \
    extern "C" __global__ void __VA_ARGS__ name(const __grid_constant__ name##_parameter job)

#endif

#endif
