/* Solves a 3D Poisson problem over MPI, with a slab of planes on each rank:
 *
 *     mpicc poisson_mpi.c $(pkg-config --cflags --libs gpushim) -lm -o poisson_mpi
 *     mpirun -n 4 ./poisson_mpi */
#include <gpushim/helpers.h>
#include <gpushim/mpi.h>
#include <math.h>
#include <stdio.h>

enum { N = 32 }; /* points along each axis */

static void check(gsh_status status) {
    if (status == GSH_OK)
        return;
    char message[1024];
    gsh_error_get_message(message, sizeof message);
    fprintf(stderr, "%s\n", message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void *zeros(int64_t count, size_t size) {
    return calloc((size_t)count + 1, size);
}

/* Zero just outside the grid, with a second difference of -2. */
static double arch(int64_t i) {
    return (double)((i + 1) * (N - i));
}

static double exact(int64_t row) {
    return arch(row % N) * arch(row / N % N) * arch(row / N / N);
}

/* The 7-point stencil, and the b that gives `exact`. Returns the count of entries. */
static int64_t assemble(int64_t first, int64_t rows, int64_t *offsets, int64_t *columns,
                        double *values, double *b) {
    int64_t count = 0;
    for (int64_t i = 0; i < rows; i++) {
        const int64_t row = first + i;
        columns[count] = row, values[count++] = 6;
        for (int64_t step = 1; step < N * N * N; step *= N) {
            const int64_t at = row / step % N;
            if (at > 0)
                columns[count] = row - step, values[count++] = -1;
            if (at < N - 1)
                columns[count] = row + step, values[count++] = -1;
            b[i] += 2 * exact(row) / arch(at);
        }
        offsets[i + 1] = count;
    }
    return count;
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int64_t plane = N * N, first = plane * (N * rank / ranks);
    const int64_t rows = plane * (N * (rank + 1) / ranks) - first;

    int64_t *offsets = zeros(rows + 1, sizeof *offsets);
    int64_t *columns = zeros(7 * rows, sizeof *columns);
    double *values = zeros(7 * rows, sizeof *values);
    double *b = zeros(rows, sizeof *b), *x = zeros(rows, sizeof *x);
    const int64_t count = assemble(first, rows, offsets, columns, values, b);

    /* The default device is the GPU whose number is this rank's within its node. */
    gsh_device device;
    gsh_stream stream;
    check(gsh_device_find(NULL, &device));
    check(gsh_device_get_stream(device, &stream));

    gsh_csr_desc spread = GSH_DESC(gsh_csr_desc);
    gsh_solver_desc settings = GSH_DESC(gsh_solver_desc, .preconditioner = GSH_PRECONDITIONER_AMG);
    gsh_solve_report report = GSH_DESC(gsh_solve_report);
    gsh_csr matrix;
    gsh_solver solver;
    check(gsh_mpi_create_communicator(MPI_COMM_WORLD, 0, &spread.communicator));
    check(gsh_csr_create(stream, rows, N * plane, &GSH_HOST_VIEW(offsets, rows + 1),
                         &GSH_HOST_VIEW(columns, count), &GSH_HOST_VIEW(values, count), &spread,
                         &matrix));
    check(gsh_solver_create(stream, matrix, &settings, &solver));
    check(gsh_solver_solve(stream, solver, &GSH_HOST_VIEW(b, rows), NULL, NULL,
                           &GSH_HOST_VIEW(x, rows), &report));
    gsh_solver_release(solver);
    gsh_csr_release(matrix);
    gsh_communicator_release(spread.communicator);

    double error = 0;
    for (int64_t i = 0; i < rows; i++)
        error = fmax(error, fabs(x[i] / exact(first + i) - 1));
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d ranks, %d iterations, largest relative error %.1e\n", ranks,
               (int)report.iterations, error);
    free(offsets), free(columns), free(values), free(b), free(x);
    MPI_Finalize();
    return error < 1e-5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
