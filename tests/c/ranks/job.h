/* Ranks as threads, with a communicator that needs no MPI. It reads and writes a message only in
 * the wait, as MPI may. A wait that nobody answers fails the test, as does any breach of
 * communicator.h's promises. */
#ifndef TESTS_RANKS_JOB_H
#define TESTS_RANKS_JOB_H

#include "../suite.h"

#include <pthread.h>

enum { MAX_RANKS = 3, MESSAGE_CHARS = 1024 };

typedef enum callback { SUM, SEND, RECEIVE, WAIT, CALLBACKS } callback;

typedef struct letter {
    void *data; /* null if there is none */
    int32_t nbytes;
} letter;

typedef struct rank {
    struct job *job;
    int number;
    gsh_communicator_desc desc;
    gsh_communicator ranks;
    int refusals[CALLBACKS]; /* so many of the next calls fail, with GSH_NOT_FOUND */
    int64_t calls[CALLBACKS], sent_bytes, deletions;
    int64_t device_messages; /* counted if the job `inspects` */

    gsh_status status; /* of the last step, with its message */
    char message[MESSAGE_CHARS];

    letter sending[MAX_RANKS], receiving[MAX_RANKS];
    double *summand;
    int32_t summand_count;
} rank;

typedef gsh_status (*rank_step)(rank *self);

typedef struct job {
    int size;
    bool takes_turns; /* a rank runs only while all others are waiting or done */
    bool inspects;    /* asks where each message is, which may wait for the device */
    rank ranks[MAX_RANKS];

    bool copies_on_device;
    rank_step step;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    int arrived;
    int64_t sums;
    const char *fault;
} job;

/* The first only fills in each rank's `desc`, and the second makes its communicator too. */
void describe_job(job *self, int size, int32_t flags);
void open_job(job *self, int size, int32_t flags);
void close_job(job *self);

gsh_status create_communicator(rank *self);

/* Runs a step on all ranks, each on a new thread. */
void run_step(job *self, rank_step step);

/* The same, and all must give that status and, unless it is GSH_OK, one message with `words`. */
#define ALL_GIVE(job, step, status, words)                                                         \
    (run_step(job, step), expect_alike(job, __FILE__ ":" GSH_QUOTE(__LINE__), status, words))
#define ALL_OK(job, step) ALL_GIVE(job, step, GSH_OK, "")
void expect_alike(const job *self, const char *where, gsh_status status, const char *words);

#endif
