/* Resources that are no longer wanted, and that queued work or another library's graph may use. */
#ifndef DEVICE_RETIREMENT_H
#define DEVICE_RETIREMENT_H

#include "usage.h"

/* Those that wait on one stream form a row and finish in order, so only the head of each row has to
 * be asked. */
typedef struct retiree {
    const timeline *row; /* null for the housekeeping stream */
    struct retiree *behind;
    struct retiree *next_row, *end_of_row; /* of a head */
    native_event done;
    void (*finish)(void *self);
    void *self;
} retiree;

typedef struct retirees {
    _Atomic int64_t count;
    retiree *first_row, *last_row;
    native_stream housekeeping; /* joins several timelines */
    struct parked *parked;      /* until the graphs that captured them are gone */
    _Atomic bool capture_ended;
} retirees;

/* Whether another library's graph may still replay work on the resource. */
bool usage_is_captured(const usage *uses);

/* Waits for the uses noted so far, or for the whole device if there may be others. */
void usage_wait(usage *uses);

/* Returns pooled memory that is not captured for reuse after its uses, without waiting for them. */
void usage_free_pooled(usage *uses, void *pointer, int64_t nbytes);

/* Calls finish(self) once the uses noted so far are done: now, or from a later retirees_collect.
 * `entry` is storage that lasts until then. No lock is held at that call. */
void usage_retire(usage *uses, retiree *entry, void (*finish)(void *self), void *self);

/* Finishes the retirees whose work is done. Unless `thorough`, stops at the first that must wait,
 * and begins with another row the next time. */
void retirees_collect(device *owner, bool thorough);

#endif
