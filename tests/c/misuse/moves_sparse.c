/* Sparse matrices and solvers. */
#include "walk.h"

#include "../../../lib/base/float_modes.h"

/* A vector of doubles, or of int64, as one of a narrower type in host memory. */
static const gsh_view *narrowed(const void *wide, int32_t dtype, int64_t count, int role) {
    DEFAULT_FLOAT_MODES; /* a value may overflow */
    void *values = room(8 * count);
    memcpy(values, wide, 8 * (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        if (dtype == GSH_FLOAT32)
            ((float *)values)[i] = (float)((const double *)wide)[i];
        if (dtype == GSH_INT32)
            ((int32_t *)values)[i] = (int32_t)((const int64_t *)wide)[i];
    }
    return given(HOST(values, dtype, count), role);
}

/* Each row has its diagonal entry, and then one for each neighbour on a ring. */
enum { ROW = 3 };

static const gsh_view *ring_values(int32_t dtype, int64_t count) {
    double *values = room(8 * count);
    for (int64_t i = 0; i < count; i++)
        values[i] = i % ROW ? -1 : 3;
    if (count > 0)
        values[ROW * random_below(count / ROW)] = real(3);
    return narrowed(values, dtype, count, INPUT);
}

MOVE(create_matrix, 0) {
    const int64_t n = ANY_OF(int64_t, 1, 2, 9, 9, 9, 70), base = chance(2);
    const int32_t index = ANY_OF(int32_t, GSH_INT32, GSH_INT64);
    int64_t *offsets = room(8 * (n + 1)), *columns = room(8 * n * ROW);
    for (int64_t i = 0; i <= n; i++)
        offsets[i] = ROW * i + base;
    for (int64_t i = 0; i < ROW * n; i++)
        columns[i] = (i / ROW + n + (i % ROW == 2 ? -1 : i % ROW)) % n + base;
    int64_t *offset = &offsets[random_below(n + 1)], *column = &columns[random_below(ROW * n)];
    *offset = number(*offset);
    *column = number(*column);
    judge(gsh_csr_create(
        LOCAL(stream), size(n), size(n), narrowed(offsets, index, n + 1, INPUT),
        narrowed(columns, index, ROW * n, INPUT),
        ring_values(chance(4) ? GSH_FLOAT32 : GSH_FLOAT64, ROW * n),
        DESC(gsh_csr_desc, constant((int32_t)base, 1), reserved(), label(), label()), NEW(csr)));
}

static gsh_csr_info describe_matrix(void) {
    gsh_csr_info info = {.struct_size = sizeof info};
    EXPECT(gsh_csr_get_info(GOOD(csr), &info) == GSH_OK);
    return info;
}

MOVE(create_matrix_like, NEEDS(csr)) {
    const gsh_csr_info info = describe_matrix();
    if (info.reordered)
        may_fail(); /* the stored order may have been viewed */
    judge(gsh_csr_create_like(A(stream), LOCAL(csr), ring_values(info.dtype, info.given_entries),
                              NEW(csr)));
}

MOVE(create_matrix_like_ordered, NEEDS(csr)) {
    const gsh_csr_info info = describe_matrix();
    judge(gsh_csr_create_like_ordered(
        A(stream), LOCAL(csr), ring_values(info.dtype, info.given_entries),
        constant(GSH_ENTRY_ORDER_GIVEN, GSH_ENTRY_ORDER_STORED), NEW(csr)));
}

MOVE(multiply, NEEDS(csr)) {
    const gsh_csr_info info = describe_matrix();
    const gsh_view vector = DENSE(info.dtype, info.rows);
    judge(gsh_csr_multiply(A(stream), A(csr), real(2), view_of(vector, INPUT), real(chance(2)),
                           view_of(vector, OUTPUT)));
}

PLAIN_MOVE(NEEDS(csr), gsh_csr_get_info, A(csr), INFO(gsh_csr_info))
PLAIN_MOVE(NEEDS(csr), gsh_csr_get_view, LOCAL(csr), choice(GSH_CSR_VALUES), new_view())

static const gsh_stopping_desc *stopping(void) {
    return DESC(gsh_stopping_desc, real(1e-4), real(0), spoils(WRONG) ? INT64_MIN : random_below(9),
                bits(GSH_GIVEN_MAX_ITERATIONS, 2 * GSH_GIVEN_MAX_ITERATIONS - 1), reserved());
}

MOVE(create_solver, NEEDS(csr)) {
    may_fail(); /* A spoilt value may be on the diagonal. */
    judge(gsh_solver_create(A(stream), LOCAL(csr),
                            DESC(gsh_solver_desc, stopping(), words("-ksp_monitor false"),
                                 choice(GSH_METHOD_FGMRES), choice(GSH_PRECONDITIONER_AMG),
                                 (int32_t)number(4), constant(0, 1), label(), label()),
                            NEW(solver)));
}

static gsh_view solvers_vector(void) {
    gsh_solver_info info = {.struct_size = sizeof info};
    EXPECT(gsh_solver_get_info(GOOD(solver), &info) == GSH_OK);
    return DENSE(info.dtype, info.rows);
}

/* Noise has values of every size, and some that are not finite. */
static const gsh_view *known_vector(int role) {
    const gsh_view shape = solvers_vector();
    if (chance(2)) {
        may_fail();
        return view_of(shape, role);
    }
    return narrowed(reals(shape.shape[0]), shape.dtype, shape.shape[0], role);
}

MOVE(set_values, NEEDS(solver)) {
    const gsh_view shape = solvers_vector();
    may_fail();
    if (judge(gsh_solver_set_values(A(stream), LOCAL(solver),
                                    ring_values(shape.dtype, ROW * shape.shape[0]))))
        subject[KIND_solver]->marked = false;
}

MOVE(set_values_ordered, NEEDS(solver)) {
    const gsh_view shape = solvers_vector();
    may_fail();
    if (judge(gsh_solver_set_values_ordered(A(stream), LOCAL(solver),
                                            ring_values(shape.dtype, ROW * shape.shape[0]),
                                            choice(GSH_ENTRY_ORDER_STORED))))
        subject[KIND_solver]->marked = false;
}

MOVE(set_matrix, NEEDS(solver) | NEEDS(csr)) {
    may_fail();
    if (judge(gsh_solver_set_matrix(A(stream), LOCAL(solver), A(csr))))
        subject[KIND_solver]->marked = false;
}

MOVE(update, NEEDS(solver)) {
    const gsh_view shape = solvers_vector();
    may_fail();
    if (judge(gsh_solver_update(
            A(stream), LOCAL(solver),
            DESC(gsh_update_desc, .values = ring_values(shape.dtype, ROW * shape.shape[0]),
                 .order = choice(GSH_ENTRY_ORDER_STORED), .reuse = choice(GSH_REUSE_ALL)))))
        subject[KIND_solver]->marked = false;
}

static gsh_solve_report *report(void) {
    return chance(2) ? NULL : sized(SIZED(gsh_solve_report), sizeof(gsh_solve_report), true);
}

MOVE(solve, NEEDS(solver)) {
    may_fail(); /* It need not converge. */
    const gsh_status status = gsh_solver_solve(
        A(stream), LOCAL(solver), known_vector(INPUT), chance(2) ? NULL : known_vector(OPTIONAL),
        stopping(), view_of(solvers_vector(), OUTPUT), report());
    judge(status);
    subject[KIND_solver]->marked |= status == GSH_OK || is_outcome_of_solve(status);
}

MOVE(begin_solve, NEEDS(solver)) {
    subject[KIND_solver]->marked |=
        judge(gsh_solver_begin(A(stream), LOCAL(solver), known_vector(INPUT),
                               chance(2) ? NULL : known_vector(OPTIONAL), stopping()));
}

static gsh_solver begun_solver(void) {
    if (!subject[KIND_solver]->marked)
        must_fail();
    return LOCAL(solver);
}

PLAIN_MOVE(NEEDS(solver), gsh_solver_advance, A(stream), begun_solver(), timeout(), report())

MOVE(get_solution, NEEDS(solver)) {
    may_fail();
    judge(gsh_solver_get_solution(A(stream), begun_solver(), view_of(solvers_vector(), OUTPUT)));
}

PLAIN_MOVE(NEEDS(solver), gsh_solver_get_history, begun_solver(), size(0), size(1), OUT(double))
PLAIN_MOVE(NEEDS(solver), gsh_solver_get_info, A(solver), INFO(gsh_solver_info))

MOVE(create_preconditioner, NEEDS(csr)) {
    const gsh_csr_info info = describe_matrix();
    may_fail();
    judge(gsh_preconditioner_create(
        A(stream), LOCAL(csr),
        DESC(gsh_preconditioner_desc, choice(GSH_PRECONDITIONER_AMG), (int32_t)number(1),
             chance(2) ? NULL : view_of(DENSE(info.dtype, 2, info.rows), OPTIONAL), label(),
             label()),
        NEW(operator)));
}

static gsh_status leave_zeros(void *context, const gsh_view *x, const gsh_view *y) {
    EXPECT(!context && x->buffer.id != y->buffer.id);
    return GSH_OK;
}

PLAIN_MOVE(0, gsh_operator_create, LOCAL(device),
           pointer(DESC(gsh_operator_desc, spoils(WRONG) ? NULL : leave_zeros, .rows = size(9),
                        .dtype = GSH_FLOAT64, .base = constant(0, 1))),
           NEW(operator))
PLAIN_MOVE(NEEDS(operator), gsh_operator_get_info, A(operator), INFO(gsh_operator_info))

MOVE(apply_operator, NEEDS(operator)) {
    gsh_operator_info info = {.struct_size = sizeof info};
    EXPECT(gsh_operator_get_info(GOOD(operator), &info) == GSH_OK);
    const gsh_view vector = DENSE(info.dtype, info.rows);
    judge(gsh_operator_apply(A(stream), LOCAL(operator), view_of(vector, INPUT),
                             view_of(vector, OUTPUT)));
}

PLAIN_MOVE(NEEDS(operator), gsh_solver_create_matrix_free, A(stream), LOCAL(operator),
           DESC(gsh_solver_desc, stopping(), .method = choice(GSH_METHOD_FGMRES),
                .reserved = reserved()),
           NEW(solver))

MOVE(get_rigid_modes, 0) {
    may_fail(); /* Noise need not be finite. */
    judge(gsh_nodes_get_rigid_modes(LOCAL(stream), view_of(DENSE(GSH_FLOAT32, 2, 2), INPUT),
                                    view_of(DENSE(GSH_FLOAT64, 3, 4), OUTPUT)));
}
