/* The CPU backend's entries that live outside backend.c. */
#ifndef CPU_CPU_H
#define CPU_CPU_H

#include <backend/backend.h>

gsh_status cpu_get_property(backend_device *device, property key, property_value *value);

gsh_status cpu_texture_create(backend_device *device, const texture_source *source,
                              const array_format *format, const texture_format *sampling,
                              native_texture *texture);
gsh_status cpu_texture_destroy(backend_device *device, native_texture texture);
gsh_status cpu_surface_create(backend_device *device, native_array array,
                              const array_format *format, native_surface *surface);
gsh_status cpu_surface_destroy(backend_device *device, native_surface surface);

gsh_status cpu_sort(backend_device *device, native_stream stream, const sort_job *job,
                    void *scratch, int64_t *scratch_bytes);
gsh_status cpu_scan(backend_device *device, native_stream stream, const scan_job *job,
                    void *scratch, int64_t *scratch_bytes);

/* A native_kernel begins with a gsh_cpu_kernel. */
gsh_status cpu_builtin_find(backend_device *device, const char *file, const char *name,
                            native_kernel *kernel);
gsh_status cpu_launch(backend_device *device, native_stream stream, native_kernel kernel,
                      const launch_shape *shape, void **arguments);

enum { CPU_MAX_BLOCK_THREADS = 1024 };

/* The most dynamic shared memory that a block can have. */
int64_t cpu_max_shared_bytes(void);

gsh_status cpu_compiler_find(backend_device *device, compiler_facts *facts);
gsh_status cpu_compile(backend_device *device, const compile_request *request, program *out);

/* Within a compiled kernel, the array whose size is the kernel's __launch_bounds__. */
#define CPU_BOUNDS_ARRAY "gsh_bounds"

gsh_status cpu_module_load(backend_device *device, const void *binary, int64_t nbytes,
                           native_module *module);
gsh_status cpu_module_link(backend_device *device, void *binary, int64_t nbytes,
                           const link_list *links, native_module *module);
gsh_status cpu_module_unload(backend_device *device, native_module module);
gsh_status cpu_module_visit_kernels(backend_device *device, native_module module,
                                    gsh_status (*visit)(void *context, const char *symbol),
                                    void *context);
gsh_status cpu_kernel_find(backend_device *device, native_module module, const char *symbol,
                           native_kernel *kernel, kernel_facts *facts);
gsh_status cpu_variable_find(backend_device *device, native_module module, const char *symbol,
                             void **pointer, int64_t *nbytes, bool *writable);
/* Adds a compiled module's instances and variables to its program. */
gsh_status cpu_module_list_entries(native_module module, const string_list *instances,
                                   program *out);

#endif
