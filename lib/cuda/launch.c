/* Built-in kernels and launches. A native_kernel is a CUfunction. */
#include "fatbins.h"
#include "gpu.h"

#include <base/float_modes.h>
#include <string.h>

/* Core holds LOCK_BUILTINS. */
gsh_status gpu_builtin_find(backend_device *device, const char *file, const char *name,
                            native_kernel *kernel) {
    ENTER(device);
    DEFAULT_FLOAT_MODES; /* the driver may compile PTX on this thread */
    fatbin *source = fatbins;
    while (source->name && strcmp(source->name, file) != 0)
        source++;
    if (!source->name)
        return fail(GSH_NOT_FOUND, "the library lacks the kernels of %s.cu", file);
    cudaLibrary_t library = source->library;
    if (!library)
        TRY(gpu_result(device,
                       cudaLibraryLoadData(&library, source->binary, NULL, NULL, 0, NULL, NULL, 0),
                       "load the built-in kernels"));
    source->library = library;
    cudaKernel_t found = NULL;
    TRY(gpu_result(device, cudaLibraryGetKernel(&found, library, name), "find a built-in kernel"));
    return gpu_result(device, driver.cuKernelGetFunction((CUfunction *)kernel, found),
                      "load a built-in kernel");
}

gsh_status gpu_launch(backend_device *device, native_stream stream, native_kernel kernel,
                      const launch_shape *shape, void **arguments) {
    ENTER_AS(device, IN_CONTEXT);
    if (!stream)
        TRY(gpu_check_uncaptured(device, NULL));
    size_t nbytes = shape->packed_bytes;
    void *packed[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, nbytes ? arguments[0] : NULL,
                      CU_LAUNCH_PARAM_BUFFER_SIZE, &nbytes, CU_LAUNCH_PARAM_END};
    const CUresult code = driver.cuLaunchKernel(
        (CUfunction)kernel, shape->grid[0], shape->grid[1], shape->grid[2], shape->block[0],
        shape->block[1], shape->block[2], shape->shared_bytes, (CUstream)stream,
        nbytes ? NULL : arguments, nbytes ? packed : NULL);
    return gpu_result(device, code, "launch a kernel");
}
