/* Communicators: how the processes of a job, its ranks, reach each other.
 *
 * The library does not link MPI. It calls the four functions of a gsh_communicator_desc, which
 * <gpushim/mpi.h> fills in from an MPI communicator.
 *
 * A matrix that is made with a communicator is spread over its ranks, and so are the solvers and
 * preconditioners made from it. Each call on one of those that takes a stream is collective: every
 * rank makes it, in the same order. If it fails on one rank, it fails on all with the same status
 * and message, and the message names the rank at fault. The one exception is a handle that names no
 * such object, since it leads to no communicator. Releases are not collective.
 *
 * One thread at a time may use a communicator, and another's call fails with GSH_INVALID_ARGUMENT.
 */
#ifndef GPUSHIM_COMMUNICATOR_H
#define GPUSHIM_COMMUNICATOR_H

#include "exchange.h"

/* These run on the calling thread, with no lock held. One that gives any status but GSH_OK must
 * have done nothing, and is called once more. If that succeeds, all ranks fail with the
 * first status at their next sum, if the call has one. If not, the other ranks cannot be told, and
 * the communicator is of no further use.
 */

/* Replaces each value with its sum over the ranks, and gives all ranks the same bits. */
typedef gsh_status (*gsh_sum_function)(void *context, double *values, int32_t count);

/* Starts to send or to receive a message of up to 2^30 bytes, and does not wait for it. Between two
 * waits there is at most one message to each other rank, and one from it. */
typedef gsh_status (*gsh_message_function)(void *context, int32_t rank, void *data, int32_t nbytes);

/* Waits for all the messages that have been started. */
typedef gsh_status (*gsh_wait_function)(void *context);

enum {
    /* A message may be in a GPU's memory, from cudaMalloc. Otherwise all are in host memory. */
    GSH_COMMUNICATOR_DEVICE_POINTERS = 1
};

typedef struct gsh_communicator_desc {
    int64_t struct_size;
    gsh_sum_function sum;
    gsh_message_function send, receive;
    gsh_wait_function wait;
    gsh_deleter deleter; /* may be null; runs once it and all that use it are released */
    void *context;       /* for all five */
    int32_t rank, size;  /* this one's number, from 0, and how many there are */
    int32_t flags;       /* GSH_COMMUNICATOR_ bits */
    int32_t reserved;    /* must be 0 */
} gsh_communicator_desc;

/* Is collective. If it fails, the deleter is not called. */
GSH_API gsh_status gsh_communicator_create(const gsh_communicator_desc *desc,
                                           gsh_communicator *out);

/* Between these two, a rank may fail in work of its own and leave out the collective calls that
 * remain. It passes gsh_communicator_end its status, and its message, or null for the thread's
 * last. The other ranks' next collective call then fails, and so does each one up to their end.
 *
 * The first is not collective. The second is, and gives every rank the same status: GSH_OK, or that
 * of the first failure, with a message that names its rank. Pairs may nest. */
GSH_API gsh_status gsh_communicator_begin(gsh_communicator communicator);
GSH_API gsh_status gsh_communicator_end(gsh_communicator communicator, gsh_status status,
                                        const char *message);

/* The counts are this rank's, since the communicator was made. */
typedef struct gsh_communicator_info {
    int64_t struct_size;
    int32_t rank, size, flags;
    int32_t reserved;
    int64_t sums, summed_bytes;
    int64_t messages, message_bytes; /* that it has sent */
} gsh_communicator_info;

GSH_API gsh_status gsh_communicator_get_info(gsh_communicator communicator,
                                             gsh_communicator_info *info);

GSH_API gsh_status gsh_communicator_release(gsh_communicator communicator);

#endif
