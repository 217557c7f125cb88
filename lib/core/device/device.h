/* Devices, as core keeps them. */
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include "queue.h"
#include "retirement.h"
#include <backend/backend.h>
#include <base/text.h>

struct device {
    backend_device *native;
    const backend *backend;
    const char *id;
    int32_t index;         /* in its handle: 0 for the CPU, then the GPUs */
    stream default_stream; /* for work outside a public call; see queue.h */
    timeline default_timeline;
    named_stream *streams; /* these three are guarded by LOCK_ORDER */
    timeline *captures;
    aliases aliases;
    bool has_pool;          /* pooled memory is freed in stream order */
    _Atomic bool was_taken; /* by another process, when it was last chosen */
    struct builtin_entry *_Atomic builtins;
    _Atomic bool has_guards;
    _Atomic bool has_launched;       /* a user's kernel, since the guards were last looked at */
    _Atomic int64_t checked_modules; /* those alive that were compiled with GSH_COMPILE_CHECK */
    int64_t limits[PROPERTY_COUNT];
    retirees retirees;
};

/* Calls a function of the device's backend. */
#define CALL(device, function, ...) (device)->backend->function((device)->native, ##__VA_ARGS__)

gsh_status device_resolve(gsh_device handle, device **out);
gsh_device device_handle(const device *self);

/* The device with that index, or null if there is none so far. Does not look for GPUs. */
device *device_at(int32_t index);

/* Looks for GPUs, the first time. Fails with the reason if there is none. */
gsh_status device_count_gpus(int32_t *count);

/* The compute capability, the multiprocessors, or a property from max_threads_per_multiprocessor to
 * surface_alignment; 0 if the device has none. They are read when the device is found. */
int64_t device_limit(const device *self, property key);

/* The GPU that the process works on, if it has any: the default device, or else "cuda". */
gsh_status device_find_own_gpu(device **out);

/* The GPU for page-locked or managed memory: the one under which it was made, unless that is the
 * first, which libraries use where nobody chose. Then, or for other memory, it is `own`. */
device *device_find_home(device *own, const void *pointer);

#endif
