/* Kernels and checked launches. */
#ifndef GPUSHIM_LAUNCH_H
#define GPUSHIM_LAUNCH_H

#include "module.h"

/* Finds a kernel by its name in the source ("axpy", "ns::scale<float>"), by that with its parameter
 * list, or by its symbol. In a compiled module, a template instance is compiled on demand, and
 * uses the module's own variables.
 *
 * `types` is null, or declares the parameters in C, such as "float *, const float *x, int n", for a
 * kernel whose types cannot be known: one with C linkage in a GPU's image.
 * Fails with GSH_NOT_FOUND, whose message lists the kernels, or GSH_TYPE_MISMATCH if `types`
 * contradicts what is known. An instance on demand fails with GSH_COMPILE_ERROR if it does not
 * compile, or if a file that the module included has changed since. It fails with
 * GSH_NOT_SUPPORTED if it cannot share a variable or function pointers with the module; list it in
 * the descriptor's `instances` then. */
GSH_API gsh_status gsh_kernel_find(gsh_module module, const char *name, const char *types,
                                   gsh_kernel *out);

typedef struct gsh_kernel_info {
    int64_t struct_size;
    gsh_device device;
    int64_t parameter_count;
    int64_t registers;         /* of a thread; 0 on the CPU, like the next two */
    int64_t local_bytes;       /* of a thread */
    int64_t shared_bytes;      /* static, of a block */
    int64_t max_block_threads; /* the most that a block of this kernel can have */
    int64_t best_block_threads;
} gsh_kernel_info;

GSH_API gsh_status gsh_kernel_get_info(gsh_kernel kernel, gsh_kernel_info *info);

GSH_API gsh_status gsh_kernel_get_name(gsh_kernel kernel, char *text, int64_t capacity,
                                       int64_t *length);

/* Gives a parameter's type, such as "const float *", or "" if only its size is known. */
GSH_API gsh_status gsh_kernel_get_parameter(gsh_kernel kernel, int64_t index, char *text,
                                            int64_t capacity, int64_t *length);

/* Gives the CUfunction, or null on the CPU. Its module is then unloaded only after a device-wide
 * wait. */
GSH_API gsh_status gsh_kernel_get_native(gsh_kernel kernel, void **native);

GSH_API gsh_status gsh_kernel_release(gsh_kernel kernel);

/* The kinds of argument, with the fields that each reads. The other fields must be 0.
 *
 * INTEGER to COMPLEX have no size of their own. They are converted to the parameter's type, and
 * refused if that is unknown, cannot hold the value, or is an integer while they are not. A SCALAR
 * is converted likewise. Where the type is unknown its bits are passed, like BYTES; so are those of
 * an integer SCALAR for an enum or a struct. A VIEW of host memory fills a vector, such as float3.
 *
 * A pointer takes memory of the kernel's device that is dense, in C order, aligned, writable unless
 * the pointer is const, and of its element type. A pointer to vectors, such as float4, takes their
 * components; a pointer to pointers takes uint64, int64 or uint8; and a pointer to void, char or a
 * struct takes any type. */
enum {
    GSH_ARGUMENT_NULL = 0,   /* a null pointer */
    GSH_ARGUMENT_BUFFER = 1, /* `handle`, from byte `integer`, holding `dtype`, or 0 for any type */
    GSH_ARGUMENT_VIEW = 2,   /* `data` points to a gsh_view of a buffer */
    GSH_ARGUMENT_INTEGER = 3,  /* `integer` */
    GSH_ARGUMENT_UNSIGNED = 4, /* `handle`, as a number */
    GSH_ARGUMENT_REAL = 5,     /* `real` */
    GSH_ARGUMENT_COMPLEX = 6,  /* `data` points to two doubles */
    GSH_ARGUMENT_SCALAR = 7,   /* `data` points to one element of `dtype` */
    GSH_ARGUMENT_BYTES = 8,    /* `data` points to a struct of `integer` bytes, passed by value */
    GSH_ARGUMENT_TEXTURE = 9,  /* `handle`, for a cudaTextureObject_t or a gsh::texture */
    GSH_ARGUMENT_SURFACE = 10  /* `handle`, for a cudaSurfaceObject_t or a gsh::surface */
};

/* Passed in arrays, so it never grows: a new kind that needs more uses `data`. */
typedef struct gsh_argument {
    int32_t kind;
    int32_t dtype;
    uint64_t handle; /* the id of a handle */
    int64_t integer;
    double real;
    const void *data;
} gsh_argument;

/* Axes are x, y, z. Give `grid` and `block`, where a y or z of 0 means 1. Or give `thread_ndim`
 * extents in `threads`, which are rounded up to whole blocks, of `block` or else of a size that
 * suits the kernel; then an extent of 0 launches nothing. */
typedef struct gsh_launch_desc {
    int64_t struct_size;
    int64_t grid[3];
    int64_t block[3];
    int64_t threads[3];
    int64_t thread_ndim;
    int64_t shared_bytes; /* dynamic shared memory, up to the device's most on request */
} gsh_launch_desc;

/* Checks the shape and the arguments, and queues the kernel. What they name lives until it has run.
 * A refusal names the argument by its position, counted from 1, and its type.
 * Fails with GSH_INVALID_ARGUMENT for a wrong count, GSH_TYPE_MISMATCH, GSH_OUT_OF_RANGE,
 * GSH_READ_ONLY, GSH_SHAPE_MISMATCH for a view that is not dense, or GSH_WRONG_DEVICE.
 * A fault on a GPU shows at the next wait, as GSH_DEVICE_LOST, or with GPUSHIM_CHECK=1 here. On the
 * CPU, a barrier that cannot complete, a trap, a failed assert, an integer division by zero or a
 * fault that GSH_COMPILE_CHECK finds gives GSH_KERNEL_FAILED. */
GSH_API gsh_status gsh_kernel_launch(gsh_stream stream, gsh_kernel kernel,
                                     const gsh_launch_desc *desc, const gsh_argument *arguments,
                                     int64_t count);

/* Makes the same checks once, for a launch that runs many times. It keeps its arguments alive. */
GSH_API gsh_status gsh_launch_create(gsh_kernel kernel, const gsh_launch_desc *desc,
                                     const gsh_argument *arguments, int64_t count, gsh_launch *out);

/* Checks and replaces the argument at `index`, counted from 0, for later runs. */
GSH_API gsh_status gsh_launch_set_argument(gsh_launch launch, int64_t index,
                                           const gsh_argument *argument);

GSH_API gsh_status gsh_launch_run(gsh_stream stream, gsh_launch launch);

GSH_API gsh_status gsh_launch_get_device(gsh_launch launch, gsh_device *out);

GSH_API gsh_status gsh_launch_release(gsh_launch launch);

#endif
