#include "builtin.h"

#include "device.h"
#include "recording.h"
#include <base/error.h>
#include <base/locks.h>

#include <string.h>

/* A device's kernels found so far, by name, which is unique across files. The table is
 * open-addressed, has far more slots than there are kernels, and is read without a lock. */
enum { SLOTS = 1024, MAX_NAME = 56 };

typedef struct builtin_entry {
    native_kernel _Atomic kernel; /* set last */
    char name[MAX_NAME];
} entry;

/* Gives the kernel, or else null and the empty slot where it belongs. */
static native_kernel probe(entry *table, const char *name, entry **slot) {
    uint32_t hash = 0;
    for (const char *at = name; *at; at++)
        hash = hash * 31 + (unsigned char)*at;
    for (;; hash++) {
        *slot = &table[hash % SLOTS];
        native_kernel kernel = (*slot)->kernel;
        if (!kernel || strcmp((*slot)->name, name) == 0)
            return kernel;
    }
}

static gsh_status load(device *owner, const char *file, const char *name, native_kernel *kernel) {
    entry *table = owner->builtins, *slot;
    if (!table)
        TRY(host_allocate(SLOTS * sizeof(entry), &table));
    owner->builtins = table;
    if ((*kernel = probe(table, name, &slot)))
        return GSH_OK;
    TRY(CALL(owner, builtin_find, file, name, kernel));
    text_copy(name, slot->name, sizeof slot->name);
    slot->kernel = *kernel;
    return GSH_OK;
}

static gsh_status find(device *owner, const char *file, const char *name, native_kernel *kernel) {
    entry *table = owner->builtins, *slot;
    if (table && (*kernel = probe(table, name, &slot)))
        return GSH_OK;
    lock(LOCK_BUILTINS);
    const gsh_status status = load(owner, file, name, kernel);
    unlock(LOCK_BUILTINS);
    return status;
}

gsh_status builtin_launch_sized(stream *queue, const char *file, const char *name,
                                const launch_shape *shape, const void *arguments, int64_t nbytes) {
    native_kernel kernel = NULL;
    TRY(find(queue->device, file, name, &kernel));
    if (queue->recording)
        return recording_add_builtin(queue->recording, kernel, shape, arguments, nbytes);
    return CALL(queue->device, launch, queue->native, kernel, shape, (void *[]){(void *)arguments});
}
