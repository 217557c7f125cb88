/* Streams and events whose work runs as late as CUDA's rules allow: only when something waits for
 * it, and then only what that wait depends on. A missing wait therefore gives a wrong result. */
#ifndef SIMULATED_QUEUE_H
#define SIMULATED_QUEUE_H

#include <backend/backend.h>

#include <stddef.h>

/* The first member of each kind of work, which is one block from `checked_calloc`. */
typedef struct work {
    void (*run)(struct work *self); /* may be null; the queues are locked while it runs */
    int64_t held_bytes;             /* memory that stays taken until it has run */
    backend_device *device;         /* this and the rest are set by `enqueue` */
    uint64_t ticket;
    struct work *next;
} work;

/* Queues work, and frees it once it has run. */
void enqueue(backend_device *device, native_stream stream, work *item);

/* Fails with GSH_CAPTURING, as backend.h describes. Only a launch may be queued without this. */
gsh_status check_uncaptured(backend_device *device, native_stream stream);

backend_device *gpu_at(int ordinal);

/* Fills in the table's functions for streams and events. */
void install_queues(backend *table);

/* Ends the process, for a call that breaks a rule of backend.h or of CUDA. */
#define demand(kept, rule) ((kept) ? (void)0 : report_broken(rule))
_Noreturn void report_broken(const char *rule);

void *checked_calloc(size_t nbytes);

#endif
