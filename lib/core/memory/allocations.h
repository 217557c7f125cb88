/* Each device's list of live allocations, and the one way in which memory is obtained. */
#ifndef MEMORY_ALLOCATIONS_H
#define MEMORY_ALLOCATIONS_H

#include <base/text.h>

#include <stdatomic.h>
#include <stddef.h>

typedef struct device device;

typedef struct record {
    struct record *older, *newer;
    const char *label, *site; /* never null */
    int64_t nbytes;
    int32_t memory;
} record;

/* Guarded by LOCK_ALLOCATIONS. */
typedef struct allocations {
    record *oldest, *newest;
    int64_t live_bytes, live_count, peak_bytes;
    _Atomic int64_t limit_bytes;
    _Atomic int64_t charged_bytes; /* what counts against it, allocations under way included */
} allocations;

allocations *allocations_of(const device *owner);

/* Allocates `size` bytes that start with a zeroed object, whose record is `offset` bytes in.
 * Copies of the label and site, which may be null, follow it in the same block. */
void *record_allocate(size_t size, size_t offset, const char *label, const char *site);

/* Until the end of the scope, this thread's spans take the label and site that `owner` has, so that
 * an object of many allocations need not hand them down to each. */
#define ATTRIBUTE_TO(owner)                                                                        \
    __attribute__((cleanup(attribution_end), unused)) const record *const outer_owner =            \
        attribution_begin(owner)

const record *attribution_begin(const record *owner);
void attribution_end(const record *const *outer);

/* For a span whose own label is `use`. */
gsh_buffer_desc attribution_describe(const char *use);

/* Calls `attempt`, and if memory is short, frees what it can and calls it again. Enters the record
 * on success; otherwise the message names the request and the holders. */
gsh_status allocations_add(device *owner, record *entry, gsh_status (*attempt)(void *context),
                           void *context);

void allocations_remove(device *owner, record *entry);

/* Adds `"rho" (solver.py:88, 32.0 GiB)`. */
void record_describe(const record *entry, writer *out);

const char *memory_name(int32_t memory);

#endif
