/* The approximate inverse and multigrid, through the solvers. */
#include "../suite.h"

#include <math.h>

enum { SIDE = 40, ROWS = SIDE * SIDE, MOST_ENTRIES = 5 * ROWS };

static const gsh_solver_desc settings[] = {
    {.method = GSH_METHOD_CG, .preconditioner = GSH_PRECONDITIONER_AINV},
    {.method = GSH_METHOD_CG, .preconditioner = GSH_PRECONDITIONER_AMG},
    {.method = GSH_METHOD_GMRES, .preconditioner = GSH_PRECONDITIONER_AINV},
    {.method = GSH_METHOD_BICGSTAB, .preconditioner = GSH_PRECONDITIONER_AMG},
};

typedef struct grid {
    int32_t offsets[ROWS + 1], columns[MOST_ENTRIES];
    double values[MOST_ENTRIES];
    double solution[ROWS], b[ROWS];
} grid;

/* Five-point diffusion, with an upwind flow along x for the methods that allow one. */
static grid *new_grid(int32_t method) {
    const double flow = method == GSH_METHOD_CG ? 0 : 2;
    const double weights[] = {-1, -1 - flow, 4 + flow, -1, -1};
    const int32_t steps[] = {-SIDE, -1, 0, 1, SIDE};
    grid *self = new_host(sizeof *self);
    for (int32_t row = 0; row < ROWS; row++)
        self->solution[row] = sin((double)row * row);
    for (int32_t row = 0, at = 0; row < ROWS; self->offsets[++row] = at)
        for (int i = 0; i < COUNT(steps); i++) {
            const int32_t column = row + steps[i];
            if (column < 0 || column >= ROWS ||
                (column / SIDE != row / SIDE && column % SIDE != row % SIDE))
                continue;
            self->columns[at] = column;
            self->values[at++] = weights[i];
            self->b[row] += weights[i] * self->solution[column];
        }
    return self;
}

static gsh_csr make_matrix(const grid *from) {
    const int64_t count = from->offsets[ROWS];
    gsh_csr matrix;
    OK(gsh_csr_create(stream, ROWS, ROWS, AT(HOST(from->offsets, GSH_INT32, ROWS + 1)),
                      AT(HOST(from->columns, GSH_INT32, count)),
                      AT(HOST(from->values, GSH_FLOAT64, count)), NULL, &matrix));
    return matrix;
}

static gsh_status make_solver(gsh_stream on, gsh_csr matrix, gsh_solver_desc desc,
                              gsh_solver *out) {
    desc.struct_size = sizeof desc;
    return gsh_solver_create(on, matrix, &desc, out);
}

/* Gives the iterations. */
static int64_t check_solve(gsh_stream on, gsh_solver solver, const grid *problem) {
    double *x = new_host(sizeof problem->b);
    gsh_solve_report report = {.struct_size = sizeof report};
    OK(gsh_solver_solve(on, solver, AT(HOST(problem->b, GSH_FLOAT64, ROWS)), NULL, NULL,
                        AT(HOST(x, GSH_FLOAT64, ROWS)), &report));
    for (int32_t row = 0; row < ROWS; row++)
        ck_assert_double_eq_tol(x[row], problem->solution[row], 1e-5);
    return report.iterations;
}

TEST_EACH(a_preconditioner_made_on_one_stream_beats_jacobi_on_another, COUNT(settings)) {
    const grid *problem = new_grid(settings[_i].method);
    const gsh_solver_desc plain = {.method = settings[_i].method,
                                   .preconditioner = GSH_PRECONDITIONER_JACOBI};
    const gsh_stream first = new_stream(GSH_STREAM_NON_BLOCKING);
    const gsh_stream second = new_stream(GSH_STREAM_NON_BLOCKING);
    const gsh_csr matrix = make_matrix(problem);
    gsh_solver solver, jacobi;
    OK(make_solver(first, matrix, settings[_i], &solver));
    OK(make_solver(first, matrix, plain, &jacobi));
    OK(gsh_csr_release(matrix));
    ck_assert_int_lt(check_solve(second, solver, problem), check_solve(second, jacobi, problem));
    OK(gsh_solver_release(solver));
    OK(gsh_solver_release(jacobi));
}

TEST_EACH(a_zero_on_the_diagonal_is_refused_with_its_row, COUNT(settings)) {
    grid *problem = new_grid(settings[_i].method);
    problem->values[problem->offsets[1234] + 2] = 0;
    const gsh_csr matrix = make_matrix(problem);
    REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_solver,
                   make_solver(stream, matrix, settings[_i], &out));
    MESSAGE_HAS("row 1234 ");
    OK(gsh_csr_release(matrix));
}

TEST_EACH(a_set_up_that_runs_out_of_memory_at_any_point_leaks_nothing, COUNT(settings)) {
    enum { STEP = 2048 };
    const grid *problem = new_grid(settings[_i].method);
    const gsh_csr matrix = make_matrix(problem);
    OK(gsh_device_synchronize(device));
    const int64_t before = stats_of(device).live_bytes;
    gsh_solver solver;
    int64_t room = 0;
    for (;; room += STEP) {
        OK(gsh_device_set_memory_limit(device, before + room));
        plant_message();
        const gsh_status status = make_solver(stream, matrix, settings[_i], &solver);
        OK(gsh_device_set_memory_limit(device, INT64_MAX));
        if (status == GSH_OK)
            break;
        ck_assert_int_eq(status, GSH_OUT_OF_MEMORY);
        MESSAGE_HAS("cannot allocate");
        OK(gsh_device_synchronize(device));
        ck_assert_int_eq(stats_of(device).live_bytes, before);
    }
    ck_assert_int_gt(room, 10 * STEP);
    check_solve(stream, solver, problem);
    OK(gsh_solver_release(solver));
    OK(gsh_csr_release(matrix));
}
