/* The CPU device's algorithms, queued like any other work. */
#include "algorithms.h"

#include "queue.h"

#include <base/error.h>

#define DEFINE_ALGORITHM(name)                                                                     \
    typedef struct name##_work {                                                                   \
        work base;                                                                                 \
        name##_job job;                                                                            \
        void *scratch;                                                                             \
        int64_t scratch_bytes;                                                                     \
    } name##_work;                                                                                 \
                                                                                                   \
    static void run_##name(work *self) {                                                           \
        name##_work *item = (name##_work *)self;                                                   \
        demand(cpu_backend.name(self->device, NULL, &item->job, item->scratch,                     \
                                &item->scratch_bytes) == GSH_OK,                                   \
               error_message());                                                                   \
    }                                                                                              \
                                                                                                   \
    static gsh_status queue_##name(backend_device *device, native_stream stream,                   \
                                   const name##_job *job, void *scratch, int64_t *scratch_bytes) { \
        TRY(device->backend->check(device));                                                       \
        TRY(check_uncaptured(device, stream));                                                     \
        if (!scratch)                                                                              \
            return cpu_backend.name(device, NULL, job, NULL, scratch_bytes);                       \
        name##_work *item = checked_calloc(sizeof *item);                                          \
        *item = (name##_work){{.run = run_##name}, *job, scratch, *scratch_bytes};                 \
        enqueue(device, stream, &item->base);                                                      \
        return GSH_OK;                                                                             \
    }

DEFINE_ALGORITHM(sort)
DEFINE_ALGORITHM(scan)

void install_algorithms(backend *table) {
    table->sort = queue_sort;
    table->scan = queue_scan;
}
