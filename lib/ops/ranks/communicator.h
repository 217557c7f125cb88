/* What the ranks of a job do together, and how a failure on one reaches the others.
 *
 * Every sum starts with a block of one size, which also counts the ranks that have failed, and
 * messages are only ever started right after a sum. So a rank that fails just returns from all that
 * it was doing, and ranks_end makes one more sum. That meets the others' next, wherever it is.
 * Within a schedule (schedule.h), a rank that has failed instead goes on up to the next sum.
 *
 * A null communicator stands for a single rank, but in the functions that give an array. */
#ifndef OPS_RANKS_COMMUNICATOR_H
#define OPS_RANKS_COMMUNICATOR_H

#include <base/handle.h>
#include <stddef.h>

enum { NO_RANK = -1, TOLD_CHARS = 1024 };

typedef struct communicator {
    object base;
    gsh_communicator_desc desc;
    _Atomic int64_t sums, summed_bytes, messages, message_bytes;

    const void *_Atomic user;  /* marks the thread that is in a call, and guards the rest */
    int32_t depth, open_pairs; /* of its calls, and of the caller's begin and end among them */
    int32_t topic;             /* a hash of the innermost one's name */

    /* Once any rank's clock has passed the deadline, the next sum makes all ranks late. */
    double deadline;
    bool late;

    gsh_status failure; /* if not GSH_OK, each sum fails with it, until the outermost call ends */
    int32_t culprit;    /* the rank to name when this one fails, or NO_RANK */
    bool told;          /* all ranks have this failure and its message */
    bool broken;        /* a function of the caller's has failed twice */
    char message[TOLD_CHARS];
} communicator;

static inline bool ranks_are_several(const communicator *self) {
    return self && self->desc.size > 1;
}

/* Gives a reference, or null for a null handle. */
gsh_status communicator_resolve(gsh_communicator handle, communicator **out);

/* A collective call, which must pass its status through ranks_end once this has succeeded. */
typedef struct ranks_call {
    communicator *ranks;
    int32_t outer_topic;
    double outer_deadline;
} ranks_call;

/* `stamp` is that of the object that it is a call on, or 0. */
gsh_status ranks_begin(communicator *self, const char *name, int64_t stamp, ranks_call *out);

/* Tells an object that is being made from those of earlier calls, alike on all ranks. */
static inline int64_t ranks_stamp(const communicator *self) {
    return self ? self->sums : 0;
}

/* Until the end of the call. */
static inline void ranks_set_deadline(communicator *self, double deadline) {
    if (self)
        self->deadline = deadline;
}

/* Gives all ranks the same status and message. */
gsh_status ranks_end(ranks_call *call, gsh_status status);

/* The same for a call that has made a handle, which is released and nulled after a failure. */
gsh_status ranks_end_creation(ranks_call *call, gsh_status status, handle_kind kind, uint64_t *id);

/* Runs `attempt` on every rank, and gives all the same status. If that is `expected`, they may go
 * on together, and its message is left muted. */
gsh_status ranks_attempt(communicator *self, gsh_status (*attempt)(void *context), void *context,
                         gsh_status expected);

/* For a failure that all ranks find alike: names the one at fault, or NO_RANK. Gives `status`. */
gsh_status ranks_blame(communicator *self, int32_t rank, gsh_status status);

/* Keeps a failure and its message for the next sum to tell, unless there is one already. */
void ranks_note_failure(communicator *self, gsh_status status);

/* Those below are collective, and succeed on all ranks or on none. */

gsh_status ranks_sum(communicator *self, double *values, int64_t count);

static inline gsh_status ranks_check(communicator *self) {
    return ranks_sum(self, NULL, 0);
}

/* Of compare.c. The first three replace a value with that of all ranks. */
gsh_status ranks_any(communicator *self, bool *value);
gsh_status ranks_count(communicator *self, int64_t *count);
gsh_status ranks_find_greatest(communicator *self, double *value);

/* Gives each rank's `nbytes`, a multiple of 4, in the ranks' order. The caller frees the array at
 * `variable`, after a failure too. */
gsh_status ranks_gather(communicator *self, const void *own, int64_t nbytes, void *variable);

/* The same for any number of items on each rank, where rank r's begin at starts[r]. */
gsh_status ranks_gather_lists(communicator *self, const void *own, int64_t item_bytes,
                              const int64_t *starts, void *variable);

/* Gives where each rank's items begin, and where the last one's end, in memory as above. */
gsh_status ranks_find_starts(communicator *self, int64_t count, int64_t **starts);

/* A setting, as a message would show it. */
typedef struct shared_setting {
    const char *name;
    char value[32];
} shared_setting;

shared_setting setting_word(const char *name, const char *word);
shared_setting setting_number(const char *name, double number);

/* Fails with GSH_INVALID_ARGUMENT unless all ranks have the same values. */
gsh_status ranks_expect_alike(communicator *self, const shared_setting *settings, int32_t count);

/* For messages.c. Calls `function`, and again if it fails. False if the communicator is broken. */
bool communicator_call(communicator *self, gsh_status (*function)(const void *arguments),
                       const void *arguments, const char *name);

#endif
