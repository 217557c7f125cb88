/* <gpushim/mpi.h> on three ranks. Each prints what it got from each case, for Python to judge. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int mallocs_to_failure;
static void *scarce_malloc(size_t nbytes) {
    return --mallocs_to_failure == 0 ? NULL : malloc(nbytes);
}

static int duplicates;
#define malloc scarce_malloc
#define MPI_Comm_dup(comm, out) (duplicates++, MPI_Comm_dup(comm, out))
#define MPI_Comm_free(comm) (duplicates--, MPI_Comm_free(comm))
#include <gpushim/mpi.h>
#undef MPI_Comm_free

#include <gpushim.h>
#include <math.h>

static void show(const char *name, gsh_status status) {
    char status_name[64], message[1024] = "";
    gsh_status_get_name(status, status_name, sizeof status_name, NULL);
    if (status != GSH_OK)
        gsh_error_get_message(message, sizeof message);
    printf("%s|%s|%s\n", name, status_name, message);
    fflush(stdout);
}

static void show_creation(const char *name, MPI_Comm comm, int32_t flags) {
    gsh_communicator made = {1};
    const gsh_status status = gsh_mpi_create_communicator(comm, flags, &made);
    show(name, made.id ? GSH_OK : status);
}

static gsh_view vector(const void *host, int32_t dtype, int64_t length) {
    return (gsh_view){sizeof(gsh_view), .host = (void *)host, .dtype = dtype, .ndim = 1,
                      .shape = {length}};
}

/* One row on each rank: 3 x(i) - x(i + 1) around a ring, with x = 1, 2, 3. */
static void solve_ring(gsh_communicator ranks, int rank) {
    const int64_t starts[] = {0, 2}, indices[] = {rank, (rank + 1) % 3};
    const double entries[] = {3, -1};
    double known = rank == 1 ? NAN : 0, unknown = 0;
    const gsh_view offsets = vector(starts, GSH_INT64, 2), columns = vector(indices, GSH_INT64, 2);
    const gsh_view values = vector(entries, GSH_FLOAT64, 2);
    const gsh_view b = vector(&known, GSH_FLOAT64, 1), x = vector(&unknown, GSH_FLOAT64, 1);
    const gsh_csr_desc desc = {sizeof desc, .communicator = ranks};
    gsh_device device;
    gsh_stream stream;
    gsh_csr matrix;
    gsh_solver solver;
    gsh_device_find(NULL, &device);
    gsh_device_get_stream(device, &stream);
    show("matrix", gsh_csr_create(stream, 1, 3, &offsets, &columns, &values, &desc, &matrix));
    gsh_solver_create(stream, matrix, NULL, &solver);
    show("NaN", gsh_solver_solve(stream, solver, &b, NULL, NULL, &x, NULL));
    known = (const double[]){1, 3, 8}[rank];
    show("solve", gsh_solver_solve(stream, solver, &b, NULL, NULL, &x, NULL));
    printf("error|%d|\n", fabs(unknown - (rank + 1)) < 1e-7 ? 0 : 1);
    gsh_solver_release(solver);
    gsh_csr_release(matrix);
}

int main(void) {
    int rank, stray = 0;
    MPI_Comm own, half, inter;
    MPI_Request waiting;
    gsh_communicator ranks, late;
    show_creation("early", MPI_COMM_WORLD, 0);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    show_creation("null", MPI_COMM_NULL, 0);
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank == 0, 0, &inter);
    show_creation("inter", inter, 0);
    show_creation("flags", MPI_COMM_WORLD, rank == 2 ? 64 : 0);
    for (int failing = 1; failing <= 2; failing++) {
        mallocs_to_failure = rank == failing ? failing : 0;
        show_creation(failing == 1 ? "first malloc" : "second malloc", MPI_COMM_WORLD, 0);
    }

    /* This would take the solver's messages, were they not on a duplicate. */
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &own);
    MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, own, &waiting);
    gsh_mpi_create_communicator(own, 0, &ranks);
    solve_ring(ranks, rank);
    gsh_communicator_release(ranks);
    MPI_Send(&rank, 1, MPI_INT, rank, 0, own);
    MPI_Wait(&waiting, MPI_STATUS_IGNORE);
    printf("left|%d|\n", duplicates + (int)gsh_library_count_handles() + (stray != rank));

    gsh_mpi_create_communicator(own, 0, &late);
    MPI_Finalize();
    show("late release", gsh_communicator_release(late));
    show_creation("late", MPI_COMM_WORLD, 0);
}
