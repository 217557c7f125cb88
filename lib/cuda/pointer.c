/* Memory that gpushim did not allocate: what CUDA knows of it, and page-locking it. */
#include "gpu.h"

typedef struct pointer_facts {
    unsigned type; /* a CUmemorytype, or 0 for an address that CUDA does not know */
    unsigned managed;
    int ordinal;
    CUdeviceptr start, on_device;
    void *on_host;
    size_t size;
} pointer_facts;

static gsh_status inquire(backend_device *device, const void *pointer, bool in_context,
                          pointer_facts *facts) {
    ENTER_AS(device, in_context ? IN_CONTEXT : NO_CONTEXT);
    CUpointer_attribute wanted[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,    CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE,     CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_HOST_POINTER};
    void *answers[] = {&facts->type, &facts->managed,   &facts->ordinal, &facts->start,
                       &facts->size, &facts->on_device, &facts->on_host};
    return gpu_result(device,
                      driver.cuPointerGetAttributes(sizeof wanted / sizeof *wanted, wanted, answers,
                                                    (CUdeviceptr)pointer),
                      "look up an address");
}

static pointer_facts facts_of(backend_device *device, const void *pointer, bool in_context) {
    pointer_facts facts = {0};
    error_mute();
    if (inquire(device, pointer, in_context, &facts) != GSH_OK)
        facts.type = 0;
    error_unmute();
    return facts;
}

bool gpu_is_pinned(backend_device *device, const void *host, int64_t nbytes) {
    const pointer_facts facts = facts_of(device, host, true);
    return facts.type == CU_MEMORYTYPE_HOST && !facts.managed &&
           facts.start + facts.size >= (uintptr_t)host + (uintptr_t)nbytes;
}

bool gpu_owns(backend_device *device, const void *pointer, bool to_use, pointer_place *place) {
    /* Asking about one GPU's memory must not make a context on each of the others. */
    const pointer_facts facts = facts_of(device, pointer, to_use || gpu_of(device)->context);
    const bool locked = facts.type == CU_MEMORYTYPE_HOST && !facts.managed;
    *place = (pointer_place){.address = locked ? (char *)facts.on_device : (char *)pointer,
                             .host_visible = locked && facts.on_host == (void *)facts.on_device,
                             .anywhere = locked || facts.managed,
                             .maker = facts.ordinal};
    return facts.type != 0 && (!to_use || place->address) &&
           (place->anywhere || facts.ordinal == gpu_of(device)->ordinal);
}

gsh_status gpu_pin(backend_device *device, void *host, int64_t nbytes, bool read_only) {
    ENTER(device);
    if (!gpu_of(device)->properties.canUseHostPointerForRegisteredMem)
        return fail(GSH_NOT_SUPPORTED,
                    "%s cannot use registered memory at its own address; allocate pinned memory",
                    device->id);
    /* A GPU without the flag refuses it, but still locks pages that the process could write. */
    const bool flagged = read_only && gpu_of(device)->properties.hostRegisterReadOnlySupported;
    const unsigned flags = cudaHostRegisterPortable | cudaHostRegisterMapped |
                           (flagged ? cudaHostRegisterReadOnly : 0);
    const cudaError_t code = cudaHostRegister(host, (size_t)nbytes, flags);
    const gsh_status status = gpu_result(device, code, "register memory");
    if (status != GSH_BACKEND_ERROR)
        return status;
    return fail(GSH_NOT_SUPPORTED, "cannot page-lock the %s at %p: %s (CUDA error %d)",
                text_bytes(nbytes).chars, host,
                code == cudaErrorHostMemoryAlreadyRegistered
                    ? "another library has locked a part of them"
                    : "they may be a writable mapped file, or not the host's memory; copy them",
                code);
}

gsh_status gpu_unpin(backend_device *device, void *host) {
    ENTER(device);
    return gpu_result(device, cudaHostUnregister(host), "unregister memory");
}
