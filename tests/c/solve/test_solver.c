#include "../matrices.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { ROWS = 41, METHODS = GSH_METHOD_FGMRES, PRECONDITIONERS = 4 };

/* With a diagonal of 2, x[i] is (ROWS - i) / (ROWS + 1), and CG takes ROWS iterations. */
static const double b[ROWS] = {1};

#define VECTOR(pointer) DOUBLES(pointer, ROWS)
#define STOPPING(...) (&(gsh_stopping_desc){.struct_size = sizeof(gsh_stopping_desc), __VA_ARGS__})
#define SETTINGS(...) (&(gsh_solver_desc){.struct_size = sizeof(gsh_solver_desc), __VA_ARGS__})

static gsh_solver new_solver(double diagonal, const gsh_solver_desc *desc) {
    gsh_solver *solver = kept_solver();
    OK(gsh_solver_create(stream, new_tridiagonal(stream, ROWS, diagonal), desc, solver));
    return *solver;
}

static double error_of(const double *x) {
    double sum = 0;
    for (int i = 0; i < ROWS; i++)
        sum += fabs(x[i] - (double)(ROWS - i) / (ROWS + 1));
    return sum;
}

TEST_EACH(every_method_and_preconditioner_solves_in_place, METHODS *PRECONDITIONERS) {
    const gsh_solver solver =
        new_solver(2, SETTINGS(.method = 1 + _i % METHODS, .preconditioner = 1 + _i / METHODS));
    gsh_solve_report *report = SIZED(gsh_solve_report);
    double x[ROWS] = {1};
    OK(gsh_solver_solve(stream, solver, VECTOR(x), NULL, STOPPING(.rtol = 1e-12), VECTOR(x),
                        report));
    ck_assert(report->finished && report->converged && report->residual <= 1e-12);
    ck_assert_double_lt(error_of(x), 1e-8);
}

TEST_EACH(a_solve_in_steps_on_two_streams_gives_the_bits_of_one_call, METHODS) {
    const gsh_solver solver = new_solver(2, SETTINGS(.method = 1 + _i));
    const gsh_stream streams[] = {stream, new_stream(GSH_STREAM_NON_BLOCKING)};
    gsh_solve_report *whole = SIZED(gsh_solve_report), *report = SIZED(gsh_solve_report);
    double expected[ROWS] = {0}, x[ROWS] = {0};
    /* On the second stream, which would otherwise wait for the first by being new to the solver. */
    OK(gsh_solver_solve(streams[1], solver, VECTOR(b), NULL, NULL, VECTOR(expected), whole));
    OK(gsh_solver_begin(stream, solver, VECTOR(b), NULL, NULL));
    int steps = 0;
    while (!report->finished) {
        REFUSED(GSH_INVALID_ARGUMENT, gsh_solver_get_solution(stream, solver, VECTOR(x)));
        OK(gsh_solver_advance(streams[++steps % 2], solver, 0, report));
    }
    OK(gsh_solver_advance(stream, solver, 0, report));
    OK(gsh_solver_get_solution(stream, solver, VECTOR(x)));
    ck_assert_int_gt(steps, 1);
    SAME_BYTES(report, whole, sizeof *report);
    SAME_BYTES(x, expected, sizeof x);
}

TEST(running_out_of_iterations_gives_its_status_the_last_iterate_and_the_history) {
    const gsh_solver solver = new_solver(2, NULL);
    gsh_solve_report *report = SIZED(gsh_solve_report);
    double x[ROWS] = {0}, history[4] = {0};
    REFUSED(GSH_OUT_OF_ITERATIONS,
            gsh_solver_solve(stream, solver, VECTOR(b), NULL, STOPPING(.max_iterations = 3),
                             VECTOR(x), report));
    ck_assert(report->finished && !report->converged && report->iterations == 3);
    OK(gsh_solver_get_history(solver, 0, 4, history));
    for (int i = 0; i < 4; i++) {
        ck_assert_double_eq_tol(x[i], (3 - i) / 4.0, 1e-14);
        ck_assert_double_eq_tol(history[i], 1.0 / (i + 1), 1e-14);
    }
    OK(gsh_solver_get_history(solver, 4, 0, NULL));
    REFUSED(GSH_OUT_OF_RANGE, gsh_solver_get_history(solver, 1, 4, history));
    REFUSED(GSH_OUT_OF_RANGE, gsh_solver_get_history(solver, -1, 1, history));
    REFUSED(GSH_OUT_OF_RANGE, gsh_solver_get_history(solver, 1, INT64_MAX, history));
}

TEST_EACH(each_other_ending_has_its_status_and_gives_an_iterate, 4) {
    static const struct {
        double diagonal;
        const char *options;
        gsh_status status;
    } cases[] = {{1.5, "-ksp_type cg", GSH_NOT_POSITIVE_DEFINITE},
                 {-1.5, "-ksp_type cg -pc_type jacobi", GSH_NOT_POSITIVE_DEFINITE},
                 {0, "-ksp_type bcgs", GSH_BREAKDOWN},
                 {2.01, "-ksp_rtol 0 -ksp_max_it 1e5", GSH_STAGNATED}};
    const gsh_solver solver =
        new_solver(cases[_i].diagonal, SETTINGS(.options = cases[_i].options));
    double x[ROWS] = {NAN};
    REFUSED(cases[_i].status,
            gsh_solver_solve(stream, solver, VECTOR(b), NULL, NULL, VECTOR(x), NULL));
    ck_assert(isfinite(error_of(x)));
}

TEST_EACH(the_method_is_chosen_and_reported, 3) {
    const double diagonals[] = {2, -3, 1.5};
    const gsh_solver solver = new_solver(diagonals[_i], NULL);
    gsh_solve_report *report = SIZED(gsh_solve_report);
    gsh_solver_info *info = SIZED(gsh_solver_info);
    double x[ROWS];
    OK(gsh_solver_solve(stream, solver, VECTOR(b), NULL, NULL, VECTOR(x), report));
    OK(gsh_solver_get_info(solver, info));
    ck_assert_int_eq(report->outcome, GSH_OUTCOME_CONVERGED);
    ck_assert_int_eq(report->method, info->method);
    ck_assert((report->method == GSH_METHOD_CG) == (fabs(diagonals[_i]) >= 2));
}

TEST(a_zero_counts_only_with_its_bit_and_options_join_the_fields) {
    gsh_solver_info *info = SIZED(gsh_solver_info);
    OK(gsh_solver_get_info(new_solver(2, SETTINGS(.stopping = STOPPING(.rtol = 0))), info));
    ck_assert(info->rtol == 1e-8 && info->max_iterations == 1000 && info->rows == ROWS);
    const gsh_solver_desc *desc =
        SETTINGS(.stopping = STOPPING(.given = GSH_GIVEN_RTOL), .restart = 5,
                 .options = " -ksp_monitor KSP_TYPE=gmres,\n-ksp_atol 1e-3");
    OK(gsh_solver_get_info(new_solver(2, desc), info));
    ck_assert(info->rtol == 0 && info->atol == 1e-3 && info->restart == 5 && info->monitor);
    ck_assert_int_eq(info->method, GSH_METHOD_GMRES);
}

TEST(bad_settings_are_refused) {
    const gsh_csr matrix = new_tridiagonal(stream, ROWS, 2);
    const gsh_solver_desc *const bad[] = {
        SETTINGS(.method = GSH_METHOD_FGMRES + 1),
        SETTINGS(.preconditioner = -1),
        SETTINGS(.restart = -1),
        SETTINGS(.monitor = 2),
        SETTINGS(.stopping = STOPPING(.given = 8)),
        SETTINGS(.stopping = STOPPING(.reserved = 1)),
        SETTINGS(.stopping = STOPPING(.atol = INFINITY)),
        SETTINGS(.options = "-"),
        SETTINGS(.options = "-ksp_rtol"),
        SETTINGS(.options = "-ksp_rtol 1e-3x"),
        SETTINGS(.method = GSH_METHOD_CG, .options = "-ksp_type cg")};
    for (int i = 0; i < COUNT(bad); i++)
        REFUSED_MAKING(GSH_INVALID_ARGUMENT, gsh_solver,
                       gsh_solver_create(stream, matrix, bad[i], &out));
}

TEST(a_refused_call_leaves_x_and_the_solve_under_way) {
    const gsh_solver solver = new_solver(2, NULL);
    const double broken[ROWS] = {[6] = NAN};
    double x[ROWS] = {7};
    OK(gsh_solver_begin(stream, solver, VECTOR(b), NULL, NULL));
    REFUSED(GSH_INVALID_ARGUMENT,
            gsh_solver_solve(stream, solver, VECTOR(broken), NULL, NULL, VECTOR(x), NULL));
    MESSAGE_HAS("row 7 (counted from 1)");
    REFUSED(GSH_TYPE_MISMATCH, gsh_solver_solve(stream, solver, AT(HOST(b, GSH_FLOAT32, ROWS)),
                                                NULL, NULL, VECTOR(x), NULL));
    REFUSED(GSH_SHAPE_MISMATCH,
            gsh_solver_solve(stream, solver, VECTOR(b), NULL, NULL, DOUBLES(x, 3), NULL));
    REFUSED_SOMEHOW(
        gsh_solver_solve(stream, solver, VECTOR(b), NULL, NULL, VECTOR(x), &(gsh_solve_report){0}));
    REFUSED(GSH_SHAPE_MISMATCH,
            gsh_solver_set_matrix(stream, solver, new_tridiagonal(stream, 3, 2)));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_solver_advance(stream, solver, NAN, NULL));
    ck_assert_double_eq(x[0], 7);
    OK(gsh_solver_advance(stream, solver, INFINITY, NULL));
    OK(gsh_solver_get_solution(stream, solver, VECTOR(x)));
    ck_assert_double_lt(error_of(x), 1e-10);
}

TEST_EACH(a_new_matrix_or_new_values_drop_the_solve_and_serve_the_next, 2) {
    const gsh_solver solver = new_solver(9, SETTINGS(.options = "-pc_type jacobi"));
    double values[3 * ROWS - 2], x[ROWS] = {0};
    for (int i = 0; i < COUNT(values); i++)
        values[i] = -1;
    for (int row = 0; row < ROWS; row++)
        values[row == 0 ? 1 : 3 * row - (row == ROWS - 1)] = 2;
    OK(gsh_solver_begin(stream, solver, VECTOR(b), NULL, NULL));
    OK(_i ? gsh_solver_set_values(stream, solver, DOUBLES(values, COUNT(values)))
          : gsh_solver_set_matrix(stream, solver, new_tridiagonal(stream, ROWS, 2)));
    REFUSED(GSH_INVALID_ARGUMENT, gsh_solver_advance(stream, solver, 0, NULL));
    MESSAGE_HAS("gsh_solver_begin");
    OK(gsh_solver_solve(stream, solver, VECTOR(b), NULL, NULL, VECTOR(x), NULL));
    ck_assert_double_lt(error_of(x), 1e-10);
}

TEST_EACH(only_a_monitored_solve_prints, 2) {
    const gsh_solver solver = new_solver(2, SETTINGS(.monitor = _i));
    double x[ROWS];
    char text[200] = {0};
    int ends[2];
    fflush(stdout);
    const int saved = dup(STDOUT_FILENO);
    ck_assert(saved >= 0 && pipe(ends) == 0);
    dup2(ends[1], STDOUT_FILENO);
    close(ends[1]);
    const gsh_status status =
        gsh_solver_solve(stream, solver, VECTOR(b), NULL, STOPPING(.rtol = 0.6), VECTOR(x), NULL);
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    ck_assert_int_ge(read(ends[0], text, sizeof text - 1), 0);
    close(ends[0]);
    OK(status);
    ck_assert_str_eq(text, _i ? "     0  relative residual 1.000000e+00\n"
                                "     1  relative residual 5.000000e-01\n"
                              : "");
}

typedef struct copier {
    gsh_status answer;
    int deletions;
} copier;

static gsh_status copy_or_fail(void *context, const gsh_view *x, const gsh_view *y) {
    const copier *self = context;
    return self->answer != GSH_OK ? self->answer : gsh_view_copy(stream, y, x);
}

static void count_deletion(void *context) {
    ((copier *)context)->deletions++;
}

TEST(a_functions_failure_ends_the_solve_and_its_solver_keeps_it_alive) {
    copier state = {GSH_NOT_FOUND, 0};
    const gsh_operator_desc desc = {sizeof desc, copy_or_fail, count_deletion,
                                    &state,      .rows = 2,    .dtype = GSH_FLOAT64};
    double b[] = {3, 4}, x[] = {7, 7};
    const gsh_view known = HOST(b, GSH_FLOAT64, 2), unknown = HOST(x, GSH_FLOAT64, 2);
    gsh_operator op;
    gsh_solver solver;
    OK(gsh_operator_create(device, &desc, &op));
    OK(gsh_solver_create_matrix_free(stream, op, NULL, &solver));
    OK(gsh_operator_release(op));
    ck_assert_int_eq(gsh_solver_solve(stream, solver, &known, NULL, NULL, &unknown, NULL),
                     GSH_NOT_FOUND);
    state.answer = GSH_STAGNATED;
    ck_assert_int_eq(gsh_solver_solve(stream, solver, &known, NULL, NULL, &unknown, NULL),
                     GSH_BACKEND_ERROR);
    ck_assert(x[0] == 7 && x[1] == 7);
    state.answer = GSH_OK;
    OK(gsh_solver_solve(stream, solver, &known, NULL, NULL, &unknown, NULL));
    ck_assert(x[0] == 3 && x[1] == 4 && state.deletions == 0);
    OK(gsh_solver_release(solver));
    ck_assert_int_eq(state.deletions, 1);
}
