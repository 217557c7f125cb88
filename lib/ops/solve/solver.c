/* The public calls on solvers. */
#include "settings.h"
#include "solve.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/float_modes.h>
#include <base/locks.h>
#include <base/workers.h>
#include <core/copy/copy.h>
#include <core/device/wait.h>
#include <inttypes.h>
#include <math.h>
#include <ops/operand.h>
#include <ops/precondition/near_null.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How long a monitored solve runs between its reports. */
static const double MONITOR_SECONDS = 0.1;

typedef struct solver {
    object base;
    device *device;
    record origin; /* only its label and site */
    solver_settings settings;
    linear_operator *product, *preconditioner; /* the user's, or null */
    preconditioner_options options;
    _Atomic int32_t method; /* the engine's, for calls that do not enter */
    _Atomic int user; /* guards the rest: 0, or one more than the forks before the call in it */
    engine *_Atomic engine;
    solve latest;
} solver;

static void destroy(void *context) {
    solver *self = context;
    solve_clear(&self->latest);
    object_drop(self->engine);
    object_drop(self->product);
    object_drop(self->preconditioner);
    options_clear(&self->options);
    free(self);
}

/* One call's sole use of a solver. `VISIT visit v = {0};` ends on every way out of the scope. */
typedef struct visit {
    solver *self;
    stream queue[1];
} visit;

#define VISIT __attribute__((cleanup(leave)))

/* The wait is what lets the next call use another stream, and the preconditioner note no uses. */
static void leave(visit *ending) {
    error_mute();
    if (ending->self && ending->queue->device)
        stream_synchronize(ending->queue);
    error_unmute();
    if (ending->self)
        ending->self->user = 0;
    object_drop(ending->self);
    queue_close(&ending->queue);
}

static gsh_status enter(gsh_solver handle, visit *out) {
    HELD solver *self = NULL;
    TRY(handle_resolve(KIND_SOLVER, handle.id, &self));
    const int here = forks_count() + 1, user = atomic_exchange(&self->user, here);
    if (user == here)
        return fail(GSH_INVALID_ARGUMENT,
                    "another thread is using this solver, or it has called this function; give "
                    "each thread and each function its own");
    /* A fork has left that call's thread behind, so its solve is not even safe to free. */
    if (user)
        self->latest = (solve){0};
    out->self = object_hold(self);
    return GSH_OK;
}

static gsh_status enter_on(gsh_stream stream, gsh_solver handle, visit *out) {
    TRY(queue_open(stream, out->queue));
    TRY(enter(handle, out));
    if (out->self->device != out->queue->device)
        return fail(GSH_WRONG_DEVICE, "the solver is on %s, but the stream is on %s",
                    out->self->device->id, out->queue->device->id);
    return workspace_use(out->self->engine->memory, out->queue);
}

/* The old one goes last, so that a fork at any moment finds a whole engine. */
static void replace_engine(solver *self, engine *made) {
    self->method = made->method;
    object_drop(atomic_exchange(&self->engine, object_hold(made)));
}

static engine_plan plan_engine(const solver *self, sparse_matrix *matrix) {
    return (engine_plan){self->settings.info, matrix, self->product, self->preconditioner,
                         .options = self->options};
}

static gsh_status install(solver *self, stream *queue, sparse_matrix *matrix, int32_t reuse) {
    HELD engine *made = NULL;
    ATTRIBUTE_TO(&self->origin);
    engine_plan plan = plan_engine(self, matrix);
    plan.previous = self->engine;
    plan.reuse = reuse;
    TRY(engine_create(queue, &plan, &made));
    solve_clear(&self->latest);
    replace_engine(self, made);
    return GSH_OK;
}

static gsh_status expect_fit(const solver *self, const csr *other, const char *name) {
    const int64_t rows = self->settings.info.rows;
    const span outline =
        span_dense(NULL, other->dtype, 2, (int64_t[]){other->row_count, other->column_count});
    TRY(span_expect_dtype(&outline, name, self->settings.info.dtype));
    return span_expect_shape(&outline, name, 2, (int64_t[]){rows, rows});
}

static gsh_status take_preconditioner(solver *self, stream *queue, const csr *matrix,
                                      const gsh_solver_desc *given) {
    ATTRIBUTE_TO(&self->origin);
    if (given->preconditioner_operator.id) {
        TRY(operator_resolve(given->preconditioner_operator, queue, &self->preconditioner));
        return expect_fit(self, &self->preconditioner->matrix, "the preconditioner");
    }
    if (self->product && self->settings.info.preconditioner != GSH_PRECONDITIONER_NONE)
        return fail(GSH_INVALID_ARGUMENT,
                    "an operator has no entries to set a preconditioner up from; make one on its "
                    "own from a matrix that is near to the operator, and pass that");
    return options_read(queue, matrix, given->block_size, given->near_null, &self->options);
}

/* `matrix` is that of `source` or of `product`, and the other is null. */
static gsh_status create(stream *queue, const csr *matrix, sparse_matrix *source,
                         linear_operator *product, const gsh_solver_desc *desc, gsh_solver *out) {
    TRY(csr_expect_square(matrix, "a solver"));
    solver_settings settings = {.info = {.device = device_handle(queue->device),
                                         .rows = matrix->row_count,
                                         .dtype = matrix->dtype}};
    gsh_solver_desc given;
    TRY(READ_DESCRIPTOR(gsh_solver_desc, desc, &given));
    TRY(settings_read(&given, &settings));

    HELD solver *self =
        record_allocate(sizeof *self, offsetof(struct solver, origin), given.label, given.site);
    if (!self)
        return fail_host_memory(sizeof *self);
    object_init(&self->base, destroy);
    self->device = queue->device;
    self->settings = settings;
    self->product = object_hold(product);
    TRY(take_preconditioner(self, queue, matrix, &given));
    TRY(install(self, queue, source, 0));
    return handle_create(KIND_SOLVER, self, &out->id);
}

gsh_status gsh_solver_create(gsh_stream stream, gsh_csr matrix, const gsh_solver_desc *desc,
                             gsh_solver *out) {
    REQUIRE_OUT(out);
    QUEUE(queue);
    HELD sparse_matrix *source = NULL;
    TRY(queue_open(stream, queue));
    TRY(matrix_resolve(matrix, queue, &source));
    return create(queue, &source->stored, source, NULL, desc, out);
}

gsh_status gsh_solver_create_matrix_free(gsh_stream stream, gsh_operator op,
                                         const gsh_solver_desc *desc, gsh_solver *out) {
    REQUIRE_OUT(out);
    QUEUE(queue);
    HELD linear_operator *product = NULL;
    TRY(queue_open(stream, queue));
    TRY(operator_resolve(op, queue, &product));
    return create(queue, &product->matrix, NULL, product, desc, out);
}

static gsh_status update(gsh_stream stream, gsh_solver handle, const gsh_update_desc *given,
                         bool by_values) {
    VISIT visit at = {0};
    HELD sparse_matrix *source = NULL;
    TRY(enter_on(stream, handle, &at));
    const sparse_matrix *present = at.self->engine->source;
    if (!present)
        return fail(GSH_INVALID_ARGUMENT,
                    "this solver has an operator, and no matrix to update; each solve uses what "
                    "the operator's function does then");
    TRY(by_values ? matrix_create_like(at.queue, present, given->values, given->order, &source)
                  : matrix_resolve(given->matrix, at.queue, &source));
    TRY(expect_fit(at.self, &source->stored, "the new matrix"));
    if (given->reuse)
        TRY(matrix_expect_pattern(at.queue, source, present));
    return install(at.self, at.queue, source, given->reuse);
}

gsh_status gsh_solver_update(gsh_stream stream, gsh_solver solver, const gsh_update_desc *desc) {
    REQUIRE(desc);
    gsh_update_desc given;
    TRY(READ_DESCRIPTOR(gsh_update_desc, desc, &given));
    TRY(check_choice("GSH_REUSE_", given.reuse, GSH_REUSE_ALL));
    if (given.values && given.matrix.id)
        return fail(GSH_INVALID_ARGUMENT, "an update takes either a matrix or values, not both");
    if (given.order && !given.values)
        return fail(GSH_INVALID_ARGUMENT, "order is for values alone; a whole matrix has its own");
    return update(stream, solver, &given, given.values != NULL);
}

gsh_status gsh_solver_set_values_ordered(gsh_stream stream, gsh_solver solver,
                                         const gsh_view *values, int32_t order) {
    return update(stream, solver, &(gsh_update_desc){.values = values, .order = order}, true);
}

gsh_status gsh_solver_set_values(gsh_stream stream, gsh_solver solver, const gsh_view *values) {
    return gsh_solver_set_values_ordered(stream, solver, values, 0);
}

gsh_status gsh_solver_set_matrix(gsh_stream stream, gsh_solver solver, gsh_csr matrix) {
    return update(stream, solver, &(gsh_update_desc){.matrix = matrix}, false);
}

static gsh_status resolve_vector(visit *at, const gsh_view *view, span_role role, const char *name,
                                 span *out) {
    const gsh_solver_info *info = &at->self->settings.info;
    return vector_resolve(at->queue, view, role, name, info->dtype, info->rows, out);
}

static gsh_status take_vector(visit *at, const gsh_view *view, const char *name, span *plain) {
    HELD span given = {0};
    int32_t row = NO_FAULT;
    TRY(resolve_vector(at, view, SPAN_INPUT, name, &given));
    TRY(operand_input(at->queue, &given, name, plain));
    TRY(vector_find_nonfinite(at->queue, plain, &row));
    if (row != NO_FAULT)
        return fail(GSH_INVALID_ARGUMENT, "%s has a NaN or an infinity in %s; it must be finite",
                    name, csr_name_row(&at->self->engine->matrix, row).chars);
    return GSH_OK;
}

/* A solve whose work has failed half way cannot go on. */
static gsh_status drop_on_failure(solve *latest, gsh_status status) {
    if (status != GSH_OK)
        solve_clear(latest);
    return status;
}

/* Where a method of our choice or a stale preconditioner has failed, the solve goes on with a more
 * general or a fresh one. */
static gsh_status change_method(visit *at) {
    solver *self = at->self;
    if (!self->latest.next_method)
        return GSH_OK;
    HELD engine *made = NULL;
    engine_plan plan = plan_engine(self, self->engine->source);
    plan.settings.method = self->latest.next_method;
    TRY(engine_create(at->queue, &plan, &made));
    TRY(solve_resume(&self->latest, at->queue, made));
    replace_engine(self, made);
    return change_method(at);
}

static gsh_status start(visit *at, const span *b, const span *x0) {
    ATTRIBUTE_TO(&at->self->origin);
    TRY(solve_begin(&at->self->latest, at->queue, b, x0));
    return change_method(at);
}

static gsh_status go_on(visit *at, double seconds) {
    DEFAULT_FLOAT_MODES;
    ATTRIBUTE_TO(&at->self->origin);
    const double end = clock_seconds() + seconds;
    while (!at->self->latest.outcome) {
        TRY(solve_advance(&at->self->latest, at->queue));
        TRY(change_method(at));
        if (clock_seconds() >= end)
            break;
    }
    return GSH_OK;
}

static gsh_status begin(visit *at, const gsh_view *b, const gsh_view *x0,
                        const gsh_stopping_desc *stopping) {
    solver *self = at->self;
    solver_settings settings = self->settings;
    HELD span right_side = {0};
    HELD span guess = {0};
    TRY(settings_override(stopping, &settings));
    TRY(take_vector(at, b, "b", &right_side));
    if (x0)
        TRY(take_vector(at, x0, "x0", &guess));
    solve_clear(&self->latest);
    self->latest = (solve){.engine = self->engine, .settings = settings};
    return drop_on_failure(&self->latest, start(at, &right_side, x0 ? &guess : NULL));
}

static gsh_status expect_begun(const solve *latest) {
    if (!latest->engine)
        return fail(GSH_INVALID_ARGUMENT, "no solve has begun; call gsh_solver_begin first");
    return GSH_OK;
}

/* So that a wrong struct_size is refused before the work, not after it. */
static gsh_status clear_report(gsh_solve_report *report) {
    return report ? WRITE_DESCRIPTOR(gsh_solve_report, report, &(gsh_solve_report){0}) : GSH_OK;
}

static gsh_status advance(visit *at, double seconds, gsh_solve_report *report) {
    solve *latest = &at->self->latest;
    TRY(drop_on_failure(latest, go_on(at, seconds)));
    const gsh_solve_report value = {.iterations = latest->iterations,
                                    .residual = latest->history[latest->iterations],
                                    .finished = latest->outcome != 0,
                                    .converged = solve_succeeded(latest),
                                    .outcome = latest->outcome,
                                    .method = latest->engine->method};
    return report ? WRITE_DESCRIPTOR(gsh_solve_report, report, &value) : GSH_OK;
}

static gsh_status give_solution(visit *at, const span *x) {
    const workspace *memory = at->self->engine->memory;
    const span iterate = workspace_vector(memory, memory->job.x, at->self->settings.info.rows);
    TRY(span_copy(at->queue, x, &iterate));
    TRY(stream_synchronize(at->queue));
    return solve_explain(&at->self->latest);
}

gsh_status gsh_solver_begin(gsh_stream stream, gsh_solver solver, const gsh_view *b,
                            const gsh_view *x0, const gsh_stopping_desc *stopping) {
    VISIT visit at = {0};
    TRY(enter_on(stream, solver, &at));
    return begin(&at, b, x0, stopping);
}

gsh_status gsh_solver_advance(gsh_stream stream, gsh_solver solver, double seconds,
                              gsh_solve_report *report) {
    VISIT visit at = {0};
    TRY(enter_on(stream, solver, &at));
    if (!isgreaterequal(seconds, 0))
        return fail(GSH_INVALID_ARGUMENT, "seconds is %g; it must be at least 0", seconds);
    TRY(expect_begun(&at.self->latest));
    TRY(clear_report(report));
    return advance(&at, seconds, report);
}

gsh_status gsh_solver_get_solution(gsh_stream stream, gsh_solver solver, const gsh_view *x) {
    VISIT visit at = {0};
    HELD span target = {0};
    TRY(enter_on(stream, solver, &at));
    TRY(resolve_vector(&at, x, SPAN_OUTPUT, "x", &target));
    TRY(expect_begun(&at.self->latest));
    if (!at.self->latest.outcome)
        return fail(GSH_INVALID_ARGUMENT,
                    "the solve has not ended; call gsh_solver_advance until it has");
    return give_solution(&at, &target);
}

gsh_status gsh_solver_solve(gsh_stream stream, gsh_solver solver, const gsh_view *b,
                            const gsh_view *x0, const gsh_stopping_desc *stopping,
                            const gsh_view *x, gsh_solve_report *report) {
    VISIT visit at = {0};
    HELD span target = {0};
    TRY(enter_on(stream, solver, &at));
    TRY(resolve_vector(&at, x, SPAN_OUTPUT, "x", &target));
    TRY(clear_report(report));
    TRY(begin(&at, b, x0, stopping));
    const solve *latest = &at.self->latest;
    const bool monitor = latest->settings.info.monitor;
    int64_t shown = 0;
    do {
        TRY(advance(&at, monitor ? MONITOR_SECONDS : INFINITY, report));
        for (; monitor && shown <= latest->iterations; shown++)
            printf("%6" PRId64 "  relative residual %.6e\n", shown, latest->history[shown]);
        if (monitor)
            fflush(stdout);
    } while (!latest->outcome);
    return give_solution(&at, &target);
}

gsh_status gsh_solver_get_history(gsh_solver solver, int64_t first, int64_t count,
                                  double *residuals) {
    VISIT visit at = {0};
    TRY(enter(solver, &at));
    const solve *latest = &at.self->latest;
    TRY(expect_begun(latest));
    if (first < 0 || count < 0 || count > latest->iterations + 1 - first)
        return fail(GSH_OUT_OF_RANGE,
                    "%" PRId64 " residuals from number %" PRId64 " on leave a history of %" PRId64,
                    count, first, latest->iterations + 1);
    if (count == 0)
        return GSH_OK;
    REQUIRE(residuals);
    memcpy(residuals, latest->history + first, (size_t)count * sizeof(double));
    return GSH_OK;
}

gsh_status gsh_solver_get_info(gsh_solver solver, gsh_solver_info *info) {
    HELD struct solver *self = NULL;
    TRY(handle_resolve(KIND_SOLVER, solver.id, &self));
    gsh_solver_info value = self->settings.info;
    value.method = self->method;
    return WRITE_DESCRIPTOR(gsh_solver_info, info, &value);
}

gsh_status gsh_solver_release(gsh_solver solver) {
    return handle_release(KIND_SOLVER, solver.id);
}
