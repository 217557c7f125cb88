/* What the files of the CUDA backend share. */
#ifndef CUDA_GPU_H
#define CUDA_GPU_H

#include <backend/backend.h>
#include <base/error.h>
#include <base/text.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdatomic.h>

/* Pooled memory that was freed on the default stream, and is kept for that stream. */
typedef struct spare_block {
    void *pointer;
    int64_t nbytes; /* 0 for none */
} spare_block;

enum { SPARE_BLOCKS = 8 };

typedef struct gpu {
    backend_device base;
    int ordinal;
    struct cudaDeviceProp properties;
    int compute_mode;
    CUcontext _Atomic context; /* the primary one, from first use; set after `pool` */
    cudaMemPool_t pool;        /* null if the device has no pools */
    _Atomic bool pool_shared;
    spare_block spares[SPARE_BLOCKS]; /* this and the next are guarded by LOCK_POOL */
    int oldest_spare;
    void *_Atomic anchor; /* see gpu_drain */
    _Atomic int lost;     /* the CUDA error that it was lost to, or 0 */
} gpu;

static inline gpu *gpu_of(backend_device *device) {
    return device->state;
}

/* 90 for compute capability 9.0. */
static inline int gpu_architecture(backend_device *device) {
    return gpu_of(device)->properties.major * 10 + gpu_of(device)->properties.minor;
}

extern const backend cuda_backend;

/* The driver's entry points: for contexts and modules, which the runtime does not offer, and for
 * calls so frequent that its own checks would show. cuda.h maps each name to its current version.
 */
#define DRIVER_TABLE(X)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuCtxGetCurrent)                                                                             \
    X(cuStreamGetCtx)                                                                              \
    X(cuStreamIsCapturing)                                                                         \
    X(cuThreadExchangeStreamCaptureMode)                                                           \
    X(cuCtxPushCurrent)                                                                            \
    X(cuCtxPopCurrent)                                                                             \
    X(cuMemAllocFromPoolAsync)                                                                     \
    X(cuMemFreeAsync)                                                                              \
    X(cuMemcpyHtoD)                                                                                \
    X(cuMemcpyDtoH)                                                                                \
    X(cuModuleLoadDataEx)                                                                          \
    X(cuModuleUnload)                                                                              \
    X(cuModuleGetFunctionCount)                                                                    \
    X(cuModuleEnumerateFunctions)                                                                  \
    X(cuModuleGetFunction)                                                                         \
    X(cuModuleGetGlobal)                                                                           \
    X(cuKernelGetFunction)                                                                         \
    X(cuFuncGetName)                                                                               \
    X(cuFuncGetAttribute)                                                                          \
    X(cuFuncSetAttribute)                                                                          \
    X(cuFuncGetParamInfo)                                                                          \
    X(cuOccupancyMaxPotentialBlockSize)                                                            \
    X(cuGraphAddKernelNode)                                                                        \
    X(cuPointerGetAttributes)                                                                      \
    X(cuLaunchKernel)

#define DRIVER_MEMBER(name) __typeof__(&name) name;
extern struct driver_table { DRIVER_TABLE(DRIVER_MEMBER) } driver;

/* "13.0" for 13000. */
phrase gpu_version_text(int version);

/* From here on a forked child, and a process that exits, are kept out of CUDA. */
void gpu_mark_started(void);

gsh_status gpu_refuse_forked(void);

/* The time during which a call is inside CUDA. */
typedef struct visit {
    bool counted, pushed, relaxed;
    CUstreamCaptureMode mode; /* the thread's own, while relaxed */
} visit;

/* While any library captures a stream, CUDA by default forbids most calls but a launch, and breaks
 * the capture at the first. A relaxed thread is exempt. */
typedef enum visit_kind { NO_CONTEXT, IN_CONTEXT, RELAXED } visit_kind;

gsh_status gpu_enter(gpu *self, visit_kind kind, visit *out);
void gpu_leave(visit *self);

/* For the rest of the scope, `device`'s context is current and exit waits. Or returns why not. */
#define ENTER_AS(device, kind)                                                                     \
    __attribute__((cleanup(gpu_leave))) visit this_visit = {0};                                    \
    TRY(gpu_enter(gpu_of(device), kind, &this_visit))
#define ENTER(device) ENTER_AS(device, RELAXED)

/* Fails with GSH_CAPTURING, as backend.h describes. */
gsh_status gpu_check_uncaptured(backend_device *device, native_stream stream);

/* ENTER, for a function that is given a stream. */
#define ENTER_ON(device, stream)                                                                   \
    ENTER(device);                                                                                 \
    TRY(gpu_check_uncaptured(device, stream))

/* Runs while the context is being made, and gives a CUDA error. */
int gpu_create_pool(gpu *self);

/* What allocate and deallocate do with pooled memory on a device that has pools. */
gsh_status gpu_pool_take(backend_device *device, native_stream stream, int64_t nbytes,
                         void **pointer);
gsh_status gpu_pool_return(backend_device *device, native_stream stream, void *pointer,
                           int64_t nbytes);

/* Turns an error of the runtime or of the driver, which share their numbers, into a status. */
gsh_status gpu_fail(backend_device *device, int code, const char *action);

static inline gsh_status gpu_result(backend_device *device, int code, const char *action) {
    return code == 0 ? GSH_OK : gpu_fail(device, code, action);
}

/* The backend's entries, as backend.h describes them. */
#define GPU_ENTRIES(X)                                                                             \
    X(check)                                                                                       \
    X(get_property)                                                                                \
    X(reserve)                                                                                     \
    X(drain)                                                                                       \
    X(stream_get_capture)                                                                          \
    X(capture_watch)                                                                               \
    X(pool_share)                                                                                  \
    X(synchronize)                                                                                 \
    X(make_current)                                                                                \
    X(owns)                                                                                        \
    X(pin)                                                                                         \
    X(unpin)                                                                                       \
    X(stream_inspect)                                                                              \
    X(allocate)                                                                                    \
    X(deallocate)                                                                                  \
    X(pool_trim)                                                                                   \
    X(pool_count_idle)                                                                             \
    X(is_pinned)                                                                                   \
    X(copy)                                                                                        \
    X(copy_host)                                                                                   \
    X(stream_create)                                                                               \
    X(stream_destroy)                                                                              \
    X(stream_synchronize)                                                                          \
    X(stream_query)                                                                                \
    X(stream_wait)                                                                                 \
    X(event_create)                                                                                \
    X(event_destroy)                                                                               \
    X(event_record)                                                                                \
    X(event_synchronize)                                                                           \
    X(event_query)                                                                                 \
    X(event_measure)                                                                               \
    X(array_create)                                                                                \
    X(array_destroy)                                                                               \
    X(array_copy)                                                                                  \
    X(texture_create)                                                                              \
    X(texture_destroy)                                                                             \
    X(module_load)                                                                                 \
    X(module_link)                                                                                 \
    X(module_unload)                                                                               \
    X(module_visit_kernels)                                                                        \
    X(kernel_find)                                                                                 \
    X(variable_find)                                                                               \
    X(graph_create)                                                                                \
    X(graph_launch)                                                                                \
    X(graph_destroy)                                                                               \
    X(surface_create)                                                                              \
    X(surface_destroy)                                                                             \
    X(sort)                                                                                        \
    X(scan)                                                                                        \
    X(builtin_find)                                                                                \
    X(compiler_find)                                                                               \
    X(compile)                                                                                     \
    X(launch)

#define GPU_DECLARE(entry) __typeof__(*cuda_backend.entry) gpu_##entry;
GPU_ENTRIES(GPU_DECLARE)

#endif
