#include "builtin.h"

#include "device.h"
#include "recording.h"
#include <base/error.h>
#include <base/locks.h>

/* A device's kernels found so far. The table is open-addressed, has far more slots than there are
 * kernels, and is read without a lock. */
enum { SLOTS = 1024 };

typedef struct builtin_entry {
    native_kernel _Atomic kernel; /* set last */
    const builtin_kernel *key;
} entry;

/* Gives the kernel, or else null and the empty slot where it belongs. */
static native_kernel probe(entry *table, const builtin_kernel *key, entry **slot) {
    for (uintptr_t hash = (uintptr_t)key / sizeof *key;; hash++) {
        *slot = &table[hash % SLOTS];
        native_kernel kernel = (*slot)->kernel;
        if (!kernel || (*slot)->key == key)
            return kernel;
    }
}

static gsh_status load(device *owner, const builtin_kernel *key, native_kernel *kernel) {
    entry *table = owner->builtins, *slot;
    if (!table)
        TRY(host_allocate(SLOTS * sizeof(entry), &table));
    owner->builtins = table;
    if ((*kernel = probe(table, key, &slot)))
        return GSH_OK;
    TRY(CALL(owner, builtin_find, key->file, key->name, kernel));
    slot->key = key;
    slot->kernel = *kernel;
    return GSH_OK;
}

static gsh_status find(device *owner, const builtin_kernel *key, native_kernel *kernel) {
    entry *table = owner->builtins, *slot;
    if (table && (*kernel = probe(table, key, &slot)))
        return GSH_OK;
    lock(LOCK_BUILTINS);
    const gsh_status status = load(owner, key, kernel);
    unlock(LOCK_BUILTINS);
    return status;
}

gsh_status builtin_launch(stream *queue, const launch_shape *shape, builtin_work work) {
    native_kernel kernel = NULL;
    TRY(find(queue->device, work.kernel, &kernel));
    if (queue->recording)
        return recording_add_builtin(queue->recording, kernel, shape, work.arguments,
                                     work.kernel->nbytes);
    return CALL(queue->device, launch, queue->native, kernel, shape,
                (void *[]){(void *)work.arguments});
}
