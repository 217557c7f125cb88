/* Users' modules. Their native_kernel is a CUfunction. */
#include "gpu.h"

#include <base/float_modes.h>
#include <base/host.h>

gsh_status gpu_module_load(backend_device *device, const void *binary, int64_t nbytes,
                           native_module *module) {
    ENTER(device);
    DEFAULT_FLOAT_MODES; /* the driver compiles PTX on this thread */
    char log[1024] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(sizeof log - 1)};
    CUmodule loaded = NULL;
    const CUresult code = driver.cuModuleLoadDataEx(&loaded, binary, 2, options, values);
    const struct cudaDeviceProp *gpu = &gpu_of(device)->properties;
    switch (code) {
    case CUDA_SUCCESS:
        *module = (native_module)loaded;
        return GSH_OK;
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
        return fail(GSH_WRONG_ARCHITECTURE, "it has no code for %s; build it with -arch=sm_%d%d",
                    device->id, gpu->major, gpu->minor);
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
        return fail(GSH_WRONG_ARCHITECTURE,
                    "its PTX is newer than the driver; build it with -arch=sm_%d%d\n%s", gpu->major,
                    gpu->minor, log);
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_SOURCE:
        return fail(GSH_INVALID_IMAGE,
                    "the driver finds the image damaged or truncated (CUDA error %d)\n%s", code,
                    log);
    default:
        return gpu_fail(device, code, "load a module");
    }
}

gsh_status gpu_module_unload(backend_device *device, native_module module) {
    ENTER(device);
    return gpu_result(device, driver.cuModuleUnload((CUmodule)module), "unload a module");
}

gsh_status gpu_module_visit_kernels(backend_device *device, native_module module,
                                    gsh_status (*visit_kernel)(void *context, const char *symbol),
                                    void *context) {
    static const char action[] = "list a module's kernels";
    ENTER(device);
    unsigned count = 0;
    OWNED CUfunction *functions = NULL;
    TRY(gpu_result(device, driver.cuModuleGetFunctionCount(&count, (CUmodule)module), action));
    if (count == 0)
        return GSH_OK;
    TRY(host_allocate(count * (int64_t)sizeof(CUfunction), &functions));
    TRY(gpu_result(device, driver.cuModuleEnumerateFunctions(functions, count, (CUmodule)module),
                   action));
    for (unsigned i = 0; i < count; i++) {
        const char *symbol = NULL;
        TRY(gpu_result(device, driver.cuFuncGetName(&symbol, functions[i]), action));
        TRY(visit_kernel(context, symbol));
    }
    return GSH_OK;
}

static CUresult read_attributes(const gpu *self, CUfunction function, kernel_facts *facts) {
    const struct {
        CUfunction_attribute key;
        int64_t *fact;
    } wanted[] = {{CU_FUNC_ATTRIBUTE_NUM_REGS, &facts->registers},
                  {CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &facts->local_bytes},
                  {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &facts->shared_bytes},
                  {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &facts->max_block_threads}};
    int value = 0, grid = 0;
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        const CUresult code = driver.cuFuncGetAttribute(&value, wanted[i].key, function);
        if (code != CUDA_SUCCESS)
            return code;
        *wanted[i].fact = value;
    }
    const CUresult code =
        driver.cuOccupancyMaxPotentialBlockSize(&grid, &value, function, NULL, 0, 0);
    facts->best_block_threads = value;
    facts->max_dynamic_shared_bytes =
        (int64_t)self->properties.sharedMemPerBlockOptin - facts->shared_bytes;
    /* This only permits so much; each launch still gets what it asks for. */
    return code ? code
                : driver.cuFuncSetAttribute(function,
                                            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                            (int)facts->max_dynamic_shared_bytes);
}

gsh_status gpu_kernel_find(backend_device *device, native_module module, const char *symbol,
                           native_kernel *kernel, kernel_facts *facts) {
    ENTER(device);
    CUfunction function = NULL;
    TRY(gpu_result(device, driver.cuModuleGetFunction(&function, (CUmodule)module, symbol),
                   "load a kernel"));
    TRY(gpu_result(device, read_attributes(gpu_of(device), function, facts), "inspect a kernel"));
    *kernel = (native_kernel)function;
    /* The driver has no count of the parameters: it refuses the index after the last. */
    for (facts->parameter_count = 0;; facts->parameter_count++) {
        size_t offset = 0, size = 0;
        const CUresult code =
            driver.cuFuncGetParamInfo(function, (size_t)facts->parameter_count, &offset, &size);
        if (code != CUDA_SUCCESS)
            return code == CUDA_ERROR_INVALID_VALUE ? GSH_OK
                                                    : gpu_fail(device, code, "inspect a kernel");
        if (facts->parameter_count == MAX_PARAMETERS)
            return fail(GSH_OUT_OF_RANGE, "kernel \"%s\" has too many parameters; the most is %d",
                        symbol, MAX_PARAMETERS);
        facts->parameter_sizes[facts->parameter_count] = (int64_t)size;
        facts->parameter_offsets[facts->parameter_count] = (int64_t)offset;
        facts->has_offsets = facts->parameter_offsets[0] == 0;
    }
}

gsh_status gpu_variable_find(backend_device *device, native_module module, const char *symbol,
                             void **pointer, int64_t *nbytes, bool *writable) {
    ENTER(device);
    CUdeviceptr address = 0;
    size_t size = 0;
    const CUresult code = driver.cuModuleGetGlobal(&address, &size, (CUmodule)module, symbol);
    if (code == CUDA_ERROR_NOT_FOUND || code == CUDA_ERROR_INVALID_VALUE)
        return fail(GSH_NOT_FOUND, "the module has no variable \"%.200s\"", symbol);
    *pointer = (void *)address;
    *nbytes = (int64_t)size;
    *writable = true;
    return gpu_result(device, code, "find a variable");
}
