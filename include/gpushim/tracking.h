/* What memory is alive, and who made it. Buffers and arrays are both counted; imported and
 * registered memory, which gpushim did not allocate, is not.
 * With GPUSHIM_LEAKS=1, what is still alive at exit is listed on standard error. */
#ifndef GPUSHIM_TRACKING_H
#define GPUSHIM_TRACKING_H

#include "status.h"

typedef struct gsh_memory_stats {
    int64_t struct_size;
    int64_t live_bytes;   /* as requested, over all live allocations */
    int64_t live_count;   /* allocations, not handles: a slice adds none */
    int64_t peak_bytes;   /* the most that live_bytes has been */
    int64_t pooled_bytes; /* held by the pool for reuse, and not in use */
    int64_t limit_bytes;  /* INT64_MAX unless a limit was set */
} gsh_memory_stats;

GSH_API gsh_status gsh_device_get_memory_stats(gsh_device device, gsh_memory_stats *stats);

/* Waits for the device, and gives the pool's unused memory back to the driver. The CPU device gives
 * back the stacks that it keeps for kernels with barriers. */
GSH_API gsh_status gsh_device_trim(gsh_device device);

/* From now on an allocation that would take the device's live bytes, pinned memory apart, past
 * `nbytes` fails with GSH_OUT_OF_MEMORY. What is alive stays. INT64_MAX lifts the limit. */
GSH_API gsh_status gsh_device_set_memory_limit(gsh_device device, int64_t nbytes);

/* Gives a report for people: the totals, then a line for each live allocation, largest first. */
GSH_API gsh_status gsh_device_report_memory(gsh_device device, char *text, int64_t capacity,
                                            int64_t *length);

typedef struct gsh_allocation_info {
    int64_t struct_size;
    int64_t nbytes;
    int32_t memory;   /* a GSH_MEMORY_ constant */
    int32_t reserved; /* 0 */
} gsh_allocation_info;

/* Lists the device's live allocations at this instant, oldest first, and counts them.
 * The snapshot is a copy: it keeps no memory alive and never changes. */
GSH_API gsh_status gsh_snapshot_create(gsh_device device, int64_t *count, gsh_snapshot *out);

/* These three describe the allocation at `index`, or fail with GSH_OUT_OF_RANGE.
 * A label or site that was not given is "". */
GSH_API gsh_status gsh_snapshot_get_info(gsh_snapshot snapshot, int64_t index,
                                         gsh_allocation_info *info);
GSH_API gsh_status gsh_snapshot_get_label(gsh_snapshot snapshot, int64_t index, char *text,
                                          int64_t capacity, int64_t *length);
GSH_API gsh_status gsh_snapshot_get_site(gsh_snapshot snapshot, int64_t index, char *text,
                                         int64_t capacity, int64_t *length);

GSH_API gsh_status gsh_snapshot_release(gsh_snapshot snapshot);

#endif
