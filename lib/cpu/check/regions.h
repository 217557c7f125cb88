/* The memory that a checked launch has touched so far, and what it knows of each part. */
#ifndef CPU_CHECK_REGIONS_H
#define CPU_CHECK_REGIONS_H

#include <backend/backend.h>
#include <backend/live.h>
#include <cpu/layout.h>
#include <cpu/watch/access.h>

typedef enum region_kind {
    REGION_LIVE, /* `origin` says more */
    REGION_SHARED,
    REGION_DYNAMIC_SHARED,
    REGION_HEAP,
    REGION_PRIVATE /* the library's or the compiler's, and not checked */
} region_kind;

/* The records of each 4 bytes lie in this many arrays, of which most kernels touch one or two. */
enum { SHADOW_PLANES = 7 };

typedef struct region {
    uintptr_t start;
    uint64_t nbytes;
    region_kind kind;
    bool is_read_only, has_read_only_view;
    uint8_t mark;     /* what a byte of `written` is once it is set */
    uint8_t *written; /* null if it all counts as written */
    uint64_t *shadow; /* null where races are not looked for */
    uint64_t word_count;
    struct region *next;
    live_copy origin;
} region;

enum { RECENT_SITES = 1024 };

/* Start from zero, set the first group of fields, and call regions_open. */
typedef struct regions {
    const module_layout *layout;
    uintptr_t thread_base;
    uint64_t dynamic_bytes;
    const lent_memory *lent;
    int64_t lent_count;

    region *all, heap;
    region *recent[RECENT_SITES]; /* by the site of the access; never null */
} regions;

void regions_open(regions *self);
void regions_close(regions *self);

static inline bool region_is_shared(const region *self) {
    return self->kind == REGION_SHARED || self->kind == REGION_DYNAMIC_SHARED;
}

static inline bool region_holds(const region *self, uintptr_t address, uint64_t nbytes) {
    return address - self->start < self->nbytes && nbytes <= self->nbytes - (address - self->start);
}

gsh_status regions_add_private(regions *self, const void *start, uint64_t nbytes);

/* Gives the region that holds those bytes. If none does it gives null, and describes the nearest.
 */
gsh_status regions_locate(regions *self, uintptr_t address, uint64_t nbytes, region **out,
                          region *nearest);

/* Gives the region of the argument that is nearest, or null if none is a buffer. */
gsh_status regions_find_argument(regions *self, uintptr_t address, region **out);

/* Whether the launch was given those bytes in a read-only view, and in no other. */
bool regions_forbid_write(const regions *self, memory_access write);

/* A block finds its shared memory unset. */
void regions_begin_block(regions *self);
void regions_forget_accesses(regions *self);

#endif
