/* Modules: users' own kernels and variables, loaded from an image or compiled from source. */
#ifndef GPUSHIM_MODULE_H
#define GPUSHIM_MODULE_H

#include "view.h"

/* Loads an image of `nbytes`. A GPU takes a fatbin, a cubin or PTX. The CPU takes a shared object
 * that the host compiler built over kernel.cuh. An image is code, and runs with the program's
 * rights. Fails with GSH_INVALID_IMAGE for one that is truncated, damaged or of no such kind, and
 * with GSH_WRONG_ARCHITECTURE for one that has no code for this device. */
GSH_API gsh_status gsh_module_load(gsh_device device, const void *image, int64_t nbytes,
                                   gsh_module *out);

/* Likewise from a file. Fails with GSH_NOT_FOUND if it cannot be read. */
GSH_API gsh_status gsh_module_load_file(gsh_device device, const char *path, gsh_module *out);

/* Does for one module what GPUSHIM_CHECK=1 does for all. On the CPU device, a launch then fails
 * with GSH_KERNEL_FAILED, or GSH_OVERRUN for a write just outside a buffer, at its first access out
 * of bounds, race or read of unset memory, and the message has the file and line. That needs GCC;
 * with Clang the compilation fails with GSH_NOT_SUPPORTED. */
enum { GSH_COMPILE_CHECK = 1 };

/* Each list of strings comes with its count. */
typedef struct gsh_compile_desc {
    int64_t struct_size;
    const char *file_name;      /* what errors call the source; "kernel.cu" by default */
    const char *const *options; /* as nvcc's, such as "-DN=4"; one string may hold several */
    int64_t option_count;
    const char *const *include_dirs;
    int64_t include_dir_count;
    const char *const *header_names; /* headers in memory, as #include names them */
    const char *const *header_texts;
    int64_t header_count;
    const char *const *instances; /* template kernels to compile at once, such as "scale<float>" */
    int64_t instance_count;
    int32_t flags; /* GSH_COMPILE_ constants */
    int32_t reserved;
} gsh_compile_desc;

/* Compiles CUDA C++, with NVRTC for a GPU and with the host's C++ compiler for the CPU, through the
 * disk cache. Fails with GSH_COMPILE_ERROR, whose message holds the log, or GSH_NO_COMPILER. */
GSH_API gsh_status gsh_module_compile(gsh_device device, const char *source,
                                      const gsh_compile_desc *desc, gsh_module *out);

/* Likewise for the source in a file, whose folder is searched for headers before `include_dirs`.
 * Fails with GSH_NOT_FOUND if the file cannot be read. */
GSH_API gsh_status gsh_module_compile_file(gsh_device device, const char *path,
                                           const gsh_compile_desc *desc, gsh_module *out);

/* Names the compiler that the device would use, and where it is.
 * Fails with GSH_NO_COMPILER, whose message lists the places tried and what to install. */
GSH_API gsh_status gsh_device_get_compiler(gsh_device device, char *text, int64_t capacity,
                                           int64_t *length);

typedef struct gsh_module_info {
    int64_t struct_size;
    gsh_device device;
    int64_t kernel_count; /* template instances compiled later are not counted */
    int64_t compilations; /* so far: 0 if it was loaded, or all found in the cache */
} gsh_module_info;

GSH_API gsh_status gsh_module_get_info(gsh_module module, gsh_module_info *info);

/* Gives the name, as in the source, of the kernel at `index`. Names are in alphabetical order.
 * Overloads come with their parameter lists. */
GSH_API gsh_status gsh_module_get_kernel_name(gsh_module module, int64_t index, char *text,
                                              int64_t capacity, int64_t *length);

/* Gives the compiler's warnings, or "". */
GSH_API gsh_status gsh_module_get_log(gsh_module module, char *text, int64_t capacity,
                                      int64_t *length);

/* Gives a view of a __device__ or __constant__ variable, in a new buffer that keeps the module
 * alive and that the caller releases. In compiled source a number, or an array of numbers, has its
 * own type and shape; anything else is a row of GSH_UINT8. A variable template is named with its
 * arguments, once a kernel that uses that instance has been found. Fails with GSH_NOT_FOUND. */
GSH_API gsh_status gsh_module_get_variable(gsh_module module, const char *name, gsh_view *out);

/* Binds a texture to a `texture<>` reference, named as in the source, such as "ns::volume". The
 * module keeps it alive while it is bound. A launch uses what is bound when it is queued, or added
 * to a graph, and fails with GSH_INVALID_ARGUMENT if it uses a reference that is unbound. Fails
 * with GSH_NOT_FOUND; with GSH_TYPE_MISMATCH for another element type, kind, number of axes or read
 * mode than the declaration's; and with GSH_INVALID_ARGUMENT for a filter, an address mode or
 * coordinates that conflict with its initializer. */
GSH_API gsh_status gsh_module_bind_texture(gsh_module module, const char *name,
                                           gsh_texture texture);

/* Likewise binds a buffer's own memory, as gsh_texture_wrap would with the declaration's channels
 * and read mode. A reference of one axis, for tex1Dfetch, takes all of a dense view's elements. */
GSH_API gsh_status gsh_module_bind_view(gsh_module module, const char *name, const gsh_view *view);

/* Likewise for a `surface<>` reference, which declares only a kind and a number of axes. */
GSH_API gsh_status gsh_module_bind_surface(gsh_module module, const char *name,
                                           gsh_surface surface);

/* Lets go of what is bound to a reference, if anything. Fails with GSH_NOT_FOUND. */
GSH_API gsh_status gsh_module_unbind(gsh_module module, const char *name);

/* Gives the CUmodule, or null on the CPU. It lacks the template instances that were compiled on
 * demand. The module is then unloaded only after a device-wide wait. */
GSH_API gsh_status gsh_module_get_native(gsh_module module, void **native);

/* Releases the handle. The code lives while a kernel, a variable or queued work needs it. */
GSH_API gsh_status gsh_module_release(gsh_module module);

#endif
