/* Makes a gsh_communicator from an MPI communicator. It is all inline, so that your program links
 * MPI and the library does not, and gpushim.h leaves it out. Only the last function is for you. */
#ifndef GPUSHIM_MPI_H
#define GPUSHIM_MPI_H

#include "communicator.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

typedef struct gsh_mpi_state {
    MPI_Comm comm;
    MPI_Request *requests; /* two for each rank */
    int started;
} gsh_mpi_state;

static inline gsh_status gsh_mpi_status(int error) {
    return error == MPI_SUCCESS ? GSH_OK : GSH_BACKEND_ERROR;
}

static inline gsh_status gsh_mpi_sum(void *context, double *values, int32_t count) {
    const gsh_mpi_state *state = (const gsh_mpi_state *)context;
    return gsh_mpi_status(
        MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, state->comm));
}

static inline gsh_status gsh_mpi_send(void *context, int32_t rank, void *data, int32_t nbytes) {
    gsh_mpi_state *state = (gsh_mpi_state *)context;
    const int error =
        MPI_Isend(data, nbytes, MPI_BYTE, rank, 0, state->comm, state->requests + state->started);
    state->started += error == MPI_SUCCESS;
    return gsh_mpi_status(error);
}

static inline gsh_status gsh_mpi_receive(void *context, int32_t rank, void *data, int32_t nbytes) {
    gsh_mpi_state *state = (gsh_mpi_state *)context;
    const int error =
        MPI_Irecv(data, nbytes, MPI_BYTE, rank, 0, state->comm, state->requests + state->started);
    state->started += error == MPI_SUCCESS;
    return gsh_mpi_status(error);
}

/* Not MPI_Waitall, whose MPI_STATUSES_IGNORE makes GCC warn of an overflow with MPICH's headers. */
static inline gsh_status gsh_mpi_wait(void *context) {
    gsh_mpi_state *state = (gsh_mpi_state *)context;
    for (; state->started > 0; state->started--)
        if (MPI_Wait(state->requests + state->started - 1, MPI_STATUS_IGNORE) != MPI_SUCCESS)
            return GSH_BACKEND_ERROR;
    return GSH_OK;
}

static inline void gsh_mpi_delete(void *context) {
    gsh_mpi_state *state = (gsh_mpi_state *)context;
    int finalized = 1;
    MPI_Finalized(&finalized);
    if (!finalized)
        MPI_Comm_free(&state->comm);
    free(state->requests);
    free(state);
}

static inline gsh_communicator_desc gsh_mpi_describe(gsh_mpi_state *state, int rank, int size) {
    gsh_communicator_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.struct_size = sizeof desc;
    desc.sum = gsh_mpi_sum;
    desc.send = gsh_mpi_send;
    desc.receive = gsh_mpi_receive;
    desc.wait = gsh_mpi_wait;
    desc.context = state;
    desc.rank = rank;
    desc.size = size;
    return desc;
}

/* Fails on all the ranks of `desc`, whose others are making a communicator. */
static inline gsh_status gsh_mpi_fail(gsh_communicator_desc desc, gsh_status failure,
                                      const char *message) {
    gsh_communicator ranks;
    gsh_status status = gsh_communicator_create(&desc, &ranks);
    if (status == GSH_OK)
        status = gsh_communicator_begin(ranks);
    if (status == GSH_OK)
        status = gsh_communicator_end(ranks, failure, message);
    gsh_communicator_release(ranks);
    return status;
}

static inline gsh_status gsh_mpi_sum_alone(void *context, double *values, int32_t count) {
    (void)context, (void)values, (void)count;
    return GSH_OK;
}

/* Fails with no call to MPI. A communicator of one rank is the way to leave a message. */
static inline gsh_status gsh_mpi_refuse(gsh_status failure, const char *message) {
    gsh_communicator_desc desc = gsh_mpi_describe(NULL, 0, 1);
    desc.sum = gsh_mpi_sum_alone;
    return gsh_mpi_fail(desc, failure, message);
}

static inline const char *gsh_mpi_find_obstacle(MPI_Comm comm) {
    int initialized = 0, finalized = 0, inter = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    if (!initialized)
        return "MPI has not been initialized; call MPI_Init first";
    if (finalized)
        return "MPI has been finalized";
    if (comm == MPI_COMM_NULL)
        return "the MPI communicator is MPI_COMM_NULL";
    MPI_Comm_test_inter(comm, &inter);
    return inter ? "the MPI communicator is an intercommunicator; merge its groups first" : NULL;
}

/* Is collective over `comm`, and fails on all its ranks or on none. `flags` has GSH_COMMUNICATOR_
 * bits. It works on a duplicate, so `comm` may be freed, and its messages never meet yours.
 *
 * The duplicate is freed with the last object that uses it, so release that on a thread that may
 * call MPI. A release after MPI_Finalize is safe. */
static inline gsh_status gsh_mpi_create_communicator(MPI_Comm comm, int32_t flags,
                                                     gsh_communicator *out) {
    gsh_mpi_state first = {MPI_COMM_NULL, NULL, 0};
    const char *obstacle = gsh_mpi_find_obstacle(comm);
    if (out)
        out->id = 0;
    if (obstacle)
        return gsh_mpi_refuse(GSH_INVALID_ARGUMENT, obstacle);
    if (MPI_Comm_dup(comm, &first.comm) != MPI_SUCCESS)
        return gsh_mpi_refuse(GSH_BACKEND_ERROR, "MPI cannot duplicate the communicator");
    int rank = 0, size = 1;
    MPI_Comm_set_errhandler(first.comm, MPI_ERRORS_RETURN);
    MPI_Comm_rank(first.comm, &rank);
    MPI_Comm_size(first.comm, &size);
    gsh_communicator_desc desc = gsh_mpi_describe(&first, rank, size);
    desc.flags = flags;

    gsh_mpi_state *state = (gsh_mpi_state *)malloc(sizeof *state);
    first.requests = (MPI_Request *)malloc(2 * (size_t)size * sizeof(MPI_Request));
    gsh_status status;
    if (state && first.requests) {
        *state = first;
        desc.context = state;
        desc.deleter = gsh_mpi_delete;
        status = gsh_communicator_create(&desc, out);
        if (status == GSH_OK && out) {
            /* This meets the gsh_mpi_fail of a rank that had no memory. */
            gsh_communicator_begin(*out);
            status = gsh_communicator_end(*out, GSH_OK, NULL);
            if (status != GSH_OK) {
                gsh_communicator_release(*out);
                out->id = 0;
            }
            return status;
        }
    } else {
        status = gsh_mpi_fail(desc, GSH_OUT_OF_MEMORY, "no host memory is left for MPI's requests");
    }
    MPI_Comm_free(&first.comm);
    free(first.requests);
    free(state);
    return status;
}

#endif
