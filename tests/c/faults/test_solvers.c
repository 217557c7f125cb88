/* Faults in sparse matrices, solvers and preconditioners. */
#include "sweep.h"

#include <math.h>

/* Enough rows for multigrid to make a second level. */
enum { ROWS = 140, ENTRIES = 4 * ROWS };

/* A ring, whose diagonal comes in two parts and out of order. Its rows add up to 30 units. */
static int64_t offsets[ROWS + 1], indices[ENTRIES];
static double values[ENTRIES];

static gsh_view vector(const double *numbers) {
    return HOST(numbers, GSH_FLOAT64, ROWS);
}

static gsh_view entries(void) {
    return HOST(values, GSH_FLOAT64, ENTRIES);
}

static gsh_csr make_ring(double unit) {
    for (int64_t i = 0; i < ENTRIES; i++) {
        offsets[i / 4 + 1] = i + 1;
        indices[i] = (i / 4 + INDICES(0, 1, ROWS - 1, 0)[i % 4]) % ROWS;
        values[i] = unit * (const double[]){30, -5, -5, 10}[i % 4];
    }
    gsh_csr ring;
    MAKE(ring, gsh_csr_create(stream, ROWS, ROWS, AT(HOST(offsets, GSH_INT64, ROWS + 1)),
                              AT(HOST(indices, GSH_INT64, ENTRIES)), AT(entries()), NULL, &ring));
    return ring;
}

/* The ring times x, which alternates between 1 and 2. */
static double solution(int row) {
    return 1 + row % 2;
}

static double product(int row) {
    return 40 * solution(row) - 10 * solution(row + 1);
}

static void expect_vector(const double *got, double (*expected)(int)) {
    double error = 0;
    for (int row = 0; row < ROWS; row++)
        error += fabs(got[row] - expected(row));
    ck_assert_double_lt(error / ROWS, 1e-2);
}

SWEEP(a_matrix_is_assembled_and_multiplied) {
    double x[ROWS], y[ROWS] = {0};
    for (int row = 0; row < ROWS; row++)
        x[row] = solution(row);
    const gsh_csr ring = make_ring(1);
    gsh_csr like;
    gsh_view stored = {.struct_size = sizeof stored};
    MAKE(like, gsh_csr_create_like(stream, ring, AT(entries()), &like));
    MAKE(stored.buffer, gsh_csr_get_view(ring, GSH_CSR_VALUES, &stored));
    ck_assert_int_eq(stored.shape[0], 3 * ROWS);
    DO(gsh_csr_release(ring));
    DO(gsh_csr_multiply(stream, like, 1, AT(vector(x)), 0, AT(vector(y))));
    expect_vector(y, product);
    DO(gsh_csr_release(like));
    release(stored);
}

static const char *const settings[] = {
    "-ksp_type cg -pc_type none", "-ksp_type cg -pc_type amg", "-ksp_type bicgstab -pc_type ainv",
    "-ksp_type minres -pc_type jacobi", "-ksp_type gmres -pc_type jacobi -ksp_gmres_restart 4"};

SWEEP_EACH(a_system_is_solved, COUNT(settings)) {
    const gsh_stopping_desc stopping = {sizeof stopping, .rtol = 1e-3};
    const gsh_solver_desc desc = {sizeof desc, &stopping, .options = settings[_i]};
    double b[ROWS], x[ROWS] = {0};
    for (int row = 0; row < ROWS; row++)
        b[row] = product(row);
    const gsh_csr ring = make_ring(1);
    gsh_solver solver;
    MAKE(solver, gsh_solver_create(stream, ring, &desc, &solver));
    DO(gsh_csr_release(ring));
    DO(gsh_solver_solve(stream, solver, AT(vector(b)), NULL, NULL, AT(vector(x)), NULL));
    expect_vector(x, solution);
    DO(gsh_solver_release(solver));
}

SWEEP(a_matrix_of_huge_entries_is_scaled) {
    const gsh_solver_desc desc = {sizeof desc, .method = GSH_METHOD_BICGSTAB};
    const gsh_stopping_desc stopping = {sizeof stopping, .rtol = 1e-3};
    double b[ROWS], x[ROWS] = {0};
    for (int row = 0; row < ROWS; row++)
        b[row] = 1e200 * product(row);
    const gsh_csr ring = make_ring(1e200);
    gsh_solver solver;
    MAKE(solver, gsh_solver_create(stream, ring, &desc, &solver));
    DO(gsh_csr_release(ring));
    DO(gsh_solver_solve(stream, solver, AT(vector(b)), NULL, &stopping, AT(vector(x)), NULL));
    expect_vector(x, solution);
    DO(gsh_solver_release(solver));
}

/* A failure in the work drops the solve, so the two calls are tried again together. */
static gsh_status begin_and_advance(gsh_solver solver, gsh_view b, gsh_view x0,
                                    gsh_solve_report *report) {
    const gsh_status status = gsh_solver_begin(stream, solver, &b, &x0, NULL);
    return status != GSH_OK ? status : gsh_solver_advance(stream, solver, INFINITY, report);
}

/* Rows of very different sizes, each of which adds up to 0. */
static gsh_csr make_floating_ring(void) {
    const gsh_csr ring = make_ring(1);
    gsh_csr floating;
    for (int64_t i = 0; i < ENTRIES; i++)
        values[i] = (i < 4 ? 1e6 : 1) * (const double[]){1, -1, -1, 1}[i % 4];
    values[4 + 2] = values[ENTRIES - 4 + 1] = -1e6;
    values[4] = values[ENTRIES - 4] = 1e6;
    MAKE(floating, gsh_csr_create_like(stream, ring, AT(entries()), &floating));
    DO(gsh_csr_release(ring));
    return floating;
}

SWEEP(floating_regions_are_found) {
    double b[ROWS];
    for (int row = 0; row < ROWS; row++)
        b[row] = 1;
    gsh_solve_report report = {.struct_size = sizeof report};
    const gsh_csr ring = make_floating_ring();
    gsh_solver solver;
    MAKE(solver, gsh_solver_create(stream, ring, NULL, &solver));
    DO(gsh_csr_release(ring));
    DO(begin_and_advance(solver, vector(b), vector(b), &report));
    ck_assert_int_eq(report.outcome, GSH_OUTCOME_INCOMPATIBLE);
    DO(gsh_solver_release(solver));
}

SWEEP(a_method_that_fails_is_changed) {
    const int32_t starts[] = {0, 1, 2}, columns[] = {1, 0};
    const double turn[] = {1, -1}, b[] = {1, 0};
    double x[2] = {0};
    gsh_csr matrix;
    gsh_solver solver;
    MAKE(matrix, gsh_csr_create(stream, 2, 2, AT(HOST(starts, GSH_INT32, 3)),
                                AT(HOST(columns, GSH_INT32, 2)), AT(HOST(turn, GSH_FLOAT64, 2)),
                                NULL, &matrix));
    MAKE(solver, gsh_solver_create(stream, matrix, NULL, &solver));
    DO(gsh_csr_release(matrix));
    DO(gsh_solver_solve(stream, solver, AT(HOST(b, GSH_FLOAT64, 2)), NULL, NULL,
                        AT(HOST(x, GSH_FLOAT64, 2)), NULL));
    ck_assert_double_eq_tol(x[1], 1, 1e-12);
    DO(gsh_solver_release(solver));
}

SWEEP(a_solver_takes_new_values_and_solves_in_steps) {
    const gsh_solver_desc desc = {sizeof desc, .preconditioner = GSH_PRECONDITIONER_JACOBI};
    double b[ROWS], x[ROWS] = {0};
    for (int row = 0; row < ROWS; row++)
        b[row] = product(row);
    const gsh_csr ring = make_ring(1);
    gsh_solver solver;
    MAKE(solver, gsh_solver_create(stream, ring, &desc, &solver));
    DO(gsh_solver_set_matrix(stream, solver, ring));
    DO(gsh_solver_set_values(stream, solver, AT(entries())));
    DO(begin_and_advance(solver, vector(b), vector(x), NULL));
    DO(gsh_solver_get_solution(stream, solver, AT(vector(x))));
    expect_vector(x, solution);
    DO(gsh_solver_release(solver));
    DO(gsh_csr_release(ring));
}

static const int32_t reuses[] = {GSH_REUSE_STRUCTURE, GSH_REUSE_ALL};

SWEEP_EACH(a_set_up_is_reused, COUNT(reuses)) {
    const gsh_solver_desc desc = {sizeof desc, .preconditioner = GSH_PRECONDITIONER_JACOBI};
    const gsh_stopping_desc stopping = {sizeof stopping, .rtol = 1e-3};
    double b[ROWS], x[ROWS] = {0};
    for (int row = 0; row < ROWS; row++)
        b[row] = product(row);
    const gsh_csr old = make_ring(3);
    const gsh_update_desc update = {sizeof update, make_ring(1), .reuse = reuses[_i]};
    gsh_solver solver;
    MAKE(solver, gsh_solver_create(stream, old, &desc, &solver));
    DO(gsh_solver_update(stream, solver, &update));
    DO(gsh_solver_solve(stream, solver, AT(vector(b)), NULL, &stopping, AT(vector(x)), NULL));
    expect_vector(x, solution);
    DO(gsh_solver_release(solver));
    DO(gsh_csr_release(old));
    DO(gsh_csr_release(update.matrix));
}

static gsh_status multiply_by(void *matrix, const gsh_view *x, const gsh_view *y) {
    return gsh_csr_multiply(stream, *(gsh_csr *)matrix, 1, x, 0, y);
}

SWEEP(operators_stand_for_the_matrix_and_the_preconditioner) {
    double points[ROWS], modes[3 * ROWS], b[ROWS], x[ROWS] = {0};
    for (int row = 0; row < ROWS; row++)
        points[row] = row, b[row] = product(row);
    const gsh_view near_null = HOST(modes, GSH_FLOAT64, 3, ROWS);
    const gsh_preconditioner_desc jacobi = {sizeof jacobi, GSH_PRECONDITIONER_JACOBI, 2,
                                            .near_null = &near_null};
    const gsh_stopping_desc stopping = {sizeof stopping, .rtol = 1e-3};
    gsh_solver_desc desc = {sizeof desc, &stopping, .method = GSH_METHOD_CG};
    gsh_csr ring = make_ring(1);
    const gsh_operator_desc function = {sizeof function, multiply_by, .context = &ring,
                                        .rows = ROWS, .dtype = GSH_FLOAT64};
    gsh_operator op, inverse;
    gsh_solver solver;
    DO(gsh_nodes_get_rigid_modes(stream, AT(HOST(points, GSH_FLOAT64, ROWS / 2, 2)), &near_null));
    MAKE(inverse, gsh_preconditioner_create(stream, ring, &jacobi, &inverse));
    DO(gsh_operator_apply(stream, inverse, AT(vector(b)), AT(vector(x))));
    ck_assert_double_eq_tol(x[1], b[1] / 40, 1e-14);
    MAKE(op, gsh_operator_create(device, &function, &op));
    desc.preconditioner_operator = inverse;
    MAKE(solver, gsh_solver_create_matrix_free(stream, op, &desc, &solver));
    DO(gsh_operator_release(op));
    DO(gsh_operator_release(inverse));
    DO(gsh_solver_solve(stream, solver, AT(vector(b)), NULL, NULL, AT(vector(x)), NULL));
    expect_vector(x, solution);
    DO(gsh_solver_release(solver));
    DO(gsh_csr_release(ring));
}
