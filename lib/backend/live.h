/* The memory that the CPU device's kernels may touch, for its checker to look up. Core and the
 * backend both enter ranges. */
#ifndef BACKEND_LIVE_H
#define BACKEND_LIVE_H

#include <gpushim.h>
#include <stdatomic.h>
#include <stdbool.h>

/* What each side of a buffer has, in which a write is GSH_OVERRUN. */
enum { GUARD_BYTES = 512 };

typedef enum live_kind {
    LIVE_BUFFER,
    LIVE_WRAPPED,
    LIVE_VARIABLE, /* its label is its symbol */
    LIVE_CONSTANT,
    LIVE_TEXELS,
    LIVE_INTERNAL /* a texture's or a surface's descriptor, or a module's literals and tables */
} live_kind;

/* A byte for each of a range's, which is 1 once that has been written. */
typedef struct write_marks {
    _Atomic int64_t holders;
    uint8_t bytes[];
} write_marks;

/* Start from zero, and set the first group of fields. */
typedef struct live_range {
    const char *data;
    int64_t nbytes;
    const char *label, *site; /* either may be null */
    live_kind kind;
    bool is_read_only;
    _Atomic bool may_be_unset;

    _Atomic bool is_listed;
    struct live_range *previous, *next;
    write_marks *written; /* made when it is first needed */
} live_range;

/* Both may be repeated. */
void live_add(live_range *self);
void live_remove(live_range *self);

void live_note_all_written(live_range *self);

/* Gives a reference to its map, or null if it all counts as written. */
gsh_status live_hold_written(live_range *self, write_marks **out);
void write_marks_drop(write_marks *self);

/* A range as it was, which outlasts it. */
typedef struct live_copy {
    uintptr_t start;
    uint64_t nbytes;
    live_kind kind;
    bool is_read_only;
    char label[200], site[200];
    write_marks *written; /* a reference, or null */
} live_copy;

/* How far a range is from holding all of those bytes. */
static inline uint64_t live_distance(uintptr_t start, uint64_t nbytes, uintptr_t address,
                                     uint64_t count) {
    if (address < start)
        return start - address;
    const uint64_t end = address - start + count;
    return end < count ? UINT64_MAX : end > nbytes ? end - nbytes : 0;
}

/* Gives the range that holds those bytes, with its map, or else the nearest, if there is any. */
gsh_status live_find(uintptr_t address, uint64_t count, live_copy *out);

#endif
