#include "pins.h"

#include <base/error.h>
#include <base/locks.h>

#include <search.h>
#include <stdlib.h>

/* A registration holds exactly the pieces that it overlaps and that are no newer than its ticket.
 */
typedef struct piece {
    char *start, *end;
    device *gpu;
    uint64_t ticket;
    int64_t holders;
    bool read_only;
} piece;

static void *pieces; /* a tree, by address */
static uint64_t last_ticket;

/* Pieces are disjoint, and a range equals any that it overlaps. */
static int compare(const void *left, const void *right) {
    const piece *a = left, *b = right;
    return (a->start >= b->end) - (a->end <= b->start);
}

/* The lowest piece that overlaps the range, or null. */
static piece *find_first(const char *start, const char *end) {
    piece range = {.start = (char *)start, .end = (char *)end}, *lowest = NULL;
    for (piece **node; range.start < range.end && (node = tfind(&range, &pieces, compare));) {
        lowest = *node;
        range.end = lowest->start;
    }
    return lowest;
}

static void release(const char *start, const char *end, uint64_t ticket) {
    for (piece *found; (found = find_first(start, end));) {
        start = found->end;
        if (found->ticket > ticket || --found->holders > 0)
            continue;
        tdelete(found, &pieces, compare);
        CALL(found->gpu, unpin, found->start);
        free(found);
    }
}

/* Writable where the system allows it, so that a later, writable registration can share it. */
static gsh_status lock_piece(piece *self, bool read_only) {
    error_mute();
    gsh_status status = CALL(self->gpu, pin, self->start, self->end - self->start, false);
    self->read_only = status == GSH_NOT_SUPPORTED && read_only;
    if (self->read_only)
        status = CALL(self->gpu, pin, self->start, self->end - self->start, true);
    error_unmute();
    return error_raise(status);
}

static gsh_status fill_gap(device *gpu, char *start, char *end, bool read_only) {
    if (CALL(gpu, is_pinned, start, end - start))
        return GSH_OK;
    OWNED piece *added = NULL;
    TRY(host_allocate(sizeof *added, &added));
    *added = (piece){start, end, gpu, last_ticket, 1, false};
    TRY(lock_piece(added, read_only));
    if (!tsearch(added, &pieces, compare)) {
        CALL(gpu, unpin, start);
        return fail_host_memory(sizeof *added);
    }
    added = NULL;
    return GSH_OK;
}

/* Moves *reached from the start of the range to its end, or to where it fails. */
static gsh_status acquire(device *gpu, char **reached, char *end, bool read_only) {
    while (*reached < end) {
        piece *next = find_first(*reached, end);
        if (next && next->start <= *reached) {
            if (next->read_only && !read_only)
                return fail(GSH_NOT_SUPPORTED, "a part of this memory is registered as read-only");
            next->holders++;
            *reached = next->end;
        } else {
            char *gap_end = next ? next->start : end;
            TRY(fill_gap(gpu, *reached, gap_end, read_only));
            *reached = gap_end;
        }
    }
    return GSH_OK;
}

gsh_status pins_acquire(device *gpu, char *start, char *end, bool read_only, uint64_t *ticket) {
    char *reached = start;
    lock(LOCK_PINS);
    const uint64_t issued = ++last_ticket;
    const gsh_status status = acquire(gpu, &reached, end, read_only);
    error_mute();
    if (status != GSH_OK && reached > start)
        release(start, reached, issued);
    error_unmute();
    unlock(LOCK_PINS);
    *ticket = status == GSH_OK ? issued : 0;
    return status;
}

void pins_release(const char *start, const char *end, uint64_t ticket) {
    lock(LOCK_PINS);
    release(start, end, ticket);
    unlock(LOCK_PINS);
}

bool pins_borrow(device *gpu, const char *start, int64_t nbytes, pin_loan *loan) {
    lock(LOCK_PINS);
    const bool pinned = CALL(gpu, is_pinned, start, nbytes);
    if (pinned)
        *loan = (pin_loan){start, start + nbytes, last_ticket};
    for (piece *each; pinned && (each = find_first(start, loan->end)); start = each->end)
        each->holders++;
    unlock(LOCK_PINS);
    return pinned;
}

void pins_return(pin_loan *loan) {
    error_mute();
    if (loan->ticket)
        pins_release(loan->start, loan->end, loan->ticket);
    error_unmute();
}
