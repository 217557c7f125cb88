/* The public calls on solvers. */
#include "settings.h"
#include "solve.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/float_modes.h>
#include <base/locks.h>
#include <base/profile.h>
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
    partition *parts;       /* of the rows, if it has a communicator */
    int64_t stamp;          /* from ranks_stamp */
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
    object_drop(self->parts);
    options_clear(&self->options);
    free(self);
}

static communicator *ranks_of(const solver *self) {
    return self->parts ? self->parts->ranks : NULL;
}

/* One call's sole use of a solver. `VISIT visit v = {0};` ends on every way out of the scope. */
typedef struct visit {
    solver *self;
    stream queue[1];
    ranks_call call;
} visit;

#define VISIT                                                                                      \
    PROFILED_CALL;                                                                                 \
    __attribute__((cleanup(leave)))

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

/* Whatever comes of this, the call passes its status through `agree`. */
static gsh_status enter_on(gsh_stream stream, gsh_solver handle, const char *name, visit *out) {
    TRY(enter(handle, out));
    TRY(ranks_begin(ranks_of(out->self), name, out->self->stamp, &out->call));
    TRY(queue_open(stream, out->queue));
    if (out->self->device != out->queue->device)
        return fail(GSH_WRONG_DEVICE, "the solver is on %s, but the stream is on %s",
                    out->self->device->id, out->queue->device->id);
    return workspace_use(out->self->engine->memory, out->queue);
}

static gsh_status agree(visit *at, gsh_status status) {
    return ranks_end(&at->call, status);
}

/* The old one goes last, so that a fork at any moment finds a whole engine. The ranks have just
 * met, so that all replace theirs or none does. */
static void replace_engine(solver *self, engine *made) {
    self->method = made->method;
    object_drop(atomic_exchange(&self->engine, object_hold(made)));
}

static engine_plan plan_engine(const solver *self, sparse_matrix *matrix) {
    return (engine_plan){self->settings.info,  matrix,
                         self->product,        self->parts,
                         self->preconditioner, .options = self->options};
}

static gsh_status install(solver *self, stream *queue, sparse_matrix *matrix, int32_t reuse) {
    HELD engine *made = NULL;
    ATTRIBUTE_TO(&self->origin);
    engine_plan plan = plan_engine(self, matrix);
    plan.previous = self->engine;
    plan.reuse = reuse;
    TRY(engine_create(queue, &plan, &made));
    TRY(ranks_check(ranks_of(self)));
    solve_clear(&self->latest);
    replace_engine(self, made);
    return GSH_OK;
}

static gsh_status expect_fit(const solver *self, const csr *other, const char *name) {
    const int64_t rows = self->settings.info.rows;
    const int64_t shape[] = {other->row_count,
                             other->halo ? other->row_count : other->column_count};
    if (other->parts && csr_ranks(other) != ranks_of(self))
        return fail(GSH_INVALID_ARGUMENT, "%s was made with %s; make both with the same one", name,
                    self->parts ? "another communicator than the solver's"
                                : "a communicator, and the solver with none");
    TRY(span_expect_dtype(&(span){.dtype = other->dtype}, name, self->settings.info.dtype));
    if (shape[0] != rows || shape[1] != rows)
        return fail(GSH_SHAPE_MISMATCH, "%s has shape %s, but must have shape %s", name,
                    text_tuple(2, shape).chars, text_tuple(2, (int64_t[]){rows, rows}).chars);
    return GSH_OK;
}

/* Each kind, and each one that is spread, has messages of its own. */
static gsh_status expect_same_operator(communicator *ranks, const linear_operator *map,
                                       const char *name) {
    char place[64];
    snprintf(place, sizeof place, "%s's place in the order of calls", name);
    const shared_setting alike[] = {setting_word(name, map->function       ? "a function"
                                                       : map->matrix.parts ? "spread over the ranks"
                                                                           : "of one rank's block"),
                                    setting_number(place, (double)map->stamp)};
    return ranks_expect_alike(ranks, alike, 2);
}

static gsh_status take_preconditioner(solver *self, stream *queue, const csr *matrix,
                                      const gsh_solver_desc *given) {
    ATTRIBUTE_TO(&self->origin);
    if (given->preconditioner_operator.id) {
        TRY(operator_resolve(given->preconditioner_operator, queue, &self->preconditioner));
        TRY(expect_fit(self, &self->preconditioner->matrix, "the preconditioner"));
        return expect_same_operator(ranks_of(self), self->preconditioner, "the preconditioner");
    }
    if (self->product && self->settings.info.preconditioner != GSH_PRECONDITIONER_NONE)
        return fail(GSH_INVALID_ARGUMENT,
                    "an operator has no entries to set a preconditioner up from; make one on its "
                    "own from a matrix that is near to the operator, and pass that");
    return options_read(queue, matrix, given->block_size, given->near_null, &self->options);
}

/* `matrix` is that of `source` or of `product`, and the other is null. */
static gsh_status create(stream *queue, const csr *matrix, sparse_matrix *source,
                         linear_operator *product, const gsh_solver_desc *given, gsh_solver *out) {
    TRY(csr_expect_square(matrix, "a solver"));
    solver_settings settings = {.info = {.device = device_handle(queue->device),
                                         .rows = matrix->row_count,
                                         .dtype = matrix->dtype,
                                         .total_rows = csr_total_rows(matrix)}};
    TRY(settings_read(given, &settings));
    TRY(settings_expect_alike(&settings, csr_ranks(matrix)));

    HELD solver *self =
        record_allocate(sizeof *self, offsetof(struct solver, origin), given->label, given->site);
    if (!self)
        return fail_host_memory(sizeof *self);
    object_init(&self->base, destroy);
    self->device = queue->device;
    self->settings = settings;
    self->product = object_hold(product);
    self->parts = object_hold(matrix->parts);
    self->stamp = ranks_stamp(ranks_of(self));
    TRY(take_preconditioner(self, queue, matrix, given));
    TRY(install(self, queue, source, 0));
    return handle_create(KIND_SOLVER, self, &out->id);
}

static gsh_status create_for_matrix(gsh_stream stream, gsh_csr matrix, const gsh_solver_desc *desc,
                                    gsh_solver *out) {
    REQUIRE_OUT(out);
    QUEUE(queue);
    HELD sparse_matrix *source = NULL;
    HELD communicator *named = NULL;
    gsh_solver_desc given;
    TRY(queue_open(stream, queue));
    TRY(matrix_resolve(matrix, queue, &source));
    TRY(READ_DESCRIPTOR(gsh_solver_desc, desc, &given));
    TRY(communicator_resolve(given.communicator, &named));
    if (named && named != csr_ranks(&source->stored))
        return fail(
            GSH_INVALID_ARGUMENT,
            "the matrix was not made with the solver's communicator; give that to the matrix");
    return create(queue, &source->stored, source, NULL, &given, out);
}

gsh_status gsh_solver_create(gsh_stream stream, gsh_csr matrix, const gsh_solver_desc *desc,
                             gsh_solver *out) {
    PROFILED_CALL;
    ranks_call call;
    if (out)
        out->id = 0;
    TRY(matrix_begin_call(matrix, __func__, &call));
    return ranks_end_creation(&call, create_for_matrix(stream, matrix, desc, out), KIND_SOLVER,
                              out ? &out->id : NULL);
}

static gsh_status create_for_operator(gsh_stream stream, gsh_operator op,
                                      const gsh_solver_desc *given, communicator *ranks,
                                      gsh_solver *out) {
    REQUIRE_OUT(out);
    QUEUE(queue);
    HELD linear_operator *product = NULL;
    TRY(queue_open(stream, queue));
    TRY(operator_resolve(op, queue, &product));
    CSR_HELD csr outline =
        csr_outline(product->matrix.dtype, product->matrix.row_count, product->matrix.index_base);
    if (product->matrix.parts && csr_ranks(&product->matrix) != ranks)
        return fail(GSH_INVALID_ARGUMENT, "the operator was made with another communicator");
    if (ranks)
        TRY(partition_create(ranks, outline.row_count, &outline.parts));
    TRY(matrix_expect_alike(queue, &outline));
    TRY(expect_same_operator(ranks, product, "the operator"));
    return create(queue, &outline, NULL, product, given, out);
}

/* A handle that names no operator is refused later, when the ranks can be told. */
static void adopt_ranks(gsh_operator handle, communicator **ranks) {
    HELD linear_operator *map = NULL;
    error_mute();
    if (!*ranks && handle_resolve(KIND_OPERATOR, handle.id, &map) == GSH_OK)
        *ranks = object_hold(csr_ranks(&map->matrix));
    error_unmute();
}

gsh_status gsh_solver_create_matrix_free(gsh_stream stream, gsh_operator op,
                                         const gsh_solver_desc *desc, gsh_solver *out) {
    PROFILED_CALL;
    HELD communicator *ranks = NULL;
    gsh_solver_desc given;
    ranks_call call;
    if (out)
        out->id = 0;
    TRY(READ_DESCRIPTOR(gsh_solver_desc, desc, &given));
    TRY(communicator_resolve(given.communicator, &ranks));
    adopt_ranks(given.preconditioner_operator, &ranks);
    adopt_ranks(op, &ranks);
    TRY(ranks_begin(ranks, __func__, 0, &call));
    return ranks_end_creation(&call, create_for_operator(stream, op, &given, ranks, out),
                              KIND_SOLVER, out ? &out->id : NULL);
}

static gsh_status read_update(const gsh_update_desc *desc, gsh_update_desc *given) {
    REQUIRE(desc);
    TRY(READ_DESCRIPTOR(gsh_update_desc, desc, given));
    TRY(check_choice("GSH_REUSE_", given->reuse, GSH_REUSE_ALL));
    if (given->values && given->matrix.id)
        return fail(GSH_INVALID_ARGUMENT, "an update takes either a matrix or values, not both");
    if (given->order && !given->values)
        return fail(GSH_INVALID_ARGUMENT, "order is for values alone; a whole matrix has its own");
    return GSH_OK;
}

static gsh_status update(visit *at, gsh_stream stream, gsh_solver handle,
                         const gsh_update_desc *desc, bool needs_values) {
    static const char *const reuses[] = {
        "none", [GSH_REUSE_STRUCTURE] = "structure", [GSH_REUSE_ALL] = "all"};
    HELD sparse_matrix *source = NULL;
    gsh_update_desc given;
    TRY(enter_on(stream, handle, "update", at));
    TRY(read_update(desc, &given));
    const bool by_values = needs_values || given.values;
    const shared_setting alike[] = {
        setting_word("reuse", reuses[given.reuse]),
        setting_word("the update", by_values ? "of values alone" : "a whole matrix")};
    TRY(ranks_expect_alike(ranks_of(at->self), alike, 2));
    const sparse_matrix *present = at->self->engine->source;
    if (!present)
        return fail(GSH_INVALID_ARGUMENT,
                    "this solver has an operator, and no matrix to update; each solve uses what "
                    "the operator's function does then");
    TRY(by_values ? matrix_create_like(at->queue, present, given.values, given.order, &source)
                  : matrix_resolve(given.matrix, at->queue, &source));
    if (at->self->parts && !source->stored.parts)
        return fail(GSH_INVALID_ARGUMENT,
                    "the new matrix was made without the solver's communicator");
    TRY(expect_fit(at->self, &source->stored, "the new matrix"));
    const shared_setting which =
        setting_number("the new matrix's place in the order of calls", (double)source->stamp);
    TRY(ranks_expect_alike(ranks_of(at->self), &which, 1));
    if (given.reuse)
        TRY(matrix_expect_pattern(at->queue, source, present));
    return install(at->self, at->queue, source, given.reuse);
}

gsh_status gsh_solver_update(gsh_stream stream, gsh_solver solver, const gsh_update_desc *desc) {
    VISIT visit at = {0};
    return agree(&at, update(&at, stream, solver, desc, false));
}

gsh_status gsh_solver_set_values_ordered(gsh_stream stream, gsh_solver solver,
                                         const gsh_view *values, int32_t order) {
    VISIT visit at = {0};
    const gsh_update_desc desc = {sizeof desc, .values = values, .order = values ? order : 0};
    return agree(&at, update(&at, stream, solver, &desc, true));
}

gsh_status gsh_solver_set_values(gsh_stream stream, gsh_solver solver, const gsh_view *values) {
    return gsh_solver_set_values_ordered(stream, solver, values, 0);
}

gsh_status gsh_solver_set_matrix(gsh_stream stream, gsh_solver solver, gsh_csr matrix) {
    return gsh_solver_update(stream, solver,
                             &(gsh_update_desc){sizeof(gsh_update_desc), .matrix = matrix});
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
    *plain = vector_reshape(plain, 1, &at->self->settings.info.rows);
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
    TRY(ranks_check(ranks_of(self)));
    replace_engine(self, made);
    return change_method(at);
}

static gsh_status start(visit *at, const span *b, const span *x0) {
    ATTRIBUTE_TO(&at->self->origin);
    TRY(solve_begin(&at->self->latest, at->queue, b, x0));
    TRY(change_method(at));
    return ranks_check(ranks_of(at->self));
}

/* The ranks' clocks differ, so they learn from their sums when the first has run out of time. */
static gsh_status go_on(visit *at, double seconds) {
    DEFAULT_FLOAT_MODES;
    ATTRIBUTE_TO(&at->self->origin);
    communicator *ranks = ranks_of(at->self);
    const double end = clock_seconds() + seconds;
    ranks_set_deadline(ranks, end);
    while (!at->self->latest.outcome) {
        TRY(solve_advance(&at->self->latest, at->queue));
        TRY(change_method(at));
        if (ranks_are_several(ranks) ? ranks->late : clock_seconds() >= end)
            break;
    }
    return ranks_check(ranks);
}

static gsh_status begin(visit *at, const gsh_view *b, const gsh_view *x0,
                        const gsh_stopping_desc *stopping) {
    solver *self = at->self;
    solver_settings settings = self->settings;
    HELD span right_side = {0};
    HELD span guess = {0};
    bool guessed = x0 != NULL;
    TRY(settings_override(stopping, &settings));
    TRY(take_vector(at, b, "b", &right_side));
    if (x0)
        TRY(take_vector(at, x0, "x0", &guess));
    TRY(ranks_any(ranks_of(self), &guessed));
    if (guessed && !x0)
        TRY(vector_zeros(at->queue, settings.info.dtype, settings.info.rows, "x0", &guess));
    TRY(settings_expect_alike(&settings, ranks_of(self)));
    solve_clear(&self->latest);
    self->latest = (solve){.engine = self->engine, .settings = settings};
    return drop_on_failure(&self->latest, start(at, &right_side, guessed ? &guess : NULL));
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
    TRY(vector_scatter(at->queue, x, &iterate));
    return stream_synchronize(at->queue);
}

gsh_status gsh_solver_begin(gsh_stream stream, gsh_solver solver, const gsh_view *b,
                            const gsh_view *x0, const gsh_stopping_desc *stopping) {
    VISIT visit at = {0};
    const gsh_status entered = enter_on(stream, solver, __func__, &at);
    return agree(&at, entered == GSH_OK ? begin(&at, b, x0, stopping) : entered);
}

static gsh_status advance_once(visit *at, double seconds, gsh_solve_report *report) {
    if (!isgreaterequal(seconds, 0))
        return fail(GSH_INVALID_ARGUMENT, "seconds is %g; it must be at least 0", seconds);
    TRY(expect_begun(&at->self->latest));
    TRY(clear_report(report));
    TRY(ranks_check(ranks_of(at->self)));
    return advance(at, seconds, report);
}

gsh_status gsh_solver_advance(gsh_stream stream, gsh_solver solver, double seconds,
                              gsh_solve_report *report) {
    VISIT visit at = {0};
    const gsh_status entered = enter_on(stream, solver, __func__, &at);
    return agree(&at, entered == GSH_OK ? advance_once(&at, seconds, report) : entered);
}

static gsh_status get_solution(visit *at, const gsh_view *x) {
    HELD span target = {0};
    TRY(resolve_vector(at, x, SPAN_OUTPUT, "x", &target));
    TRY(expect_begun(&at->self->latest));
    if (!at->self->latest.outcome)
        return fail(GSH_INVALID_ARGUMENT,
                    "the solve has not ended; call gsh_solver_advance until it has");
    TRY(ranks_check(ranks_of(at->self)));
    return give_solution(at, &target);
}

gsh_status gsh_solver_get_solution(gsh_stream stream, gsh_solver solver, const gsh_view *x) {
    VISIT visit at = {0};
    const gsh_status entered = enter_on(stream, solver, __func__, &at);
    TRY(agree(&at, entered == GSH_OK ? get_solution(&at, x) : entered));
    return solve_explain(&at.self->latest);
}

static gsh_status solve_whole(visit *at, const gsh_view *b, const gsh_view *x0,
                              const gsh_stopping_desc *stopping, const gsh_view *x,
                              gsh_solve_report *report) {
    HELD span target = {0};
    TRY(resolve_vector(at, x, SPAN_OUTPUT, "x", &target));
    TRY(clear_report(report));
    TRY(begin(at, b, x0, stopping));
    const solve *latest = &at->self->latest;
    const communicator *ranks = ranks_of(at->self);
    const bool monitor = latest->settings.info.monitor && (!ranks || ranks->desc.rank == 0);
    int64_t shown = 0;
    do {
        TRY(advance(at, monitor ? MONITOR_SECONDS : INFINITY, report));
        for (; monitor && shown <= latest->iterations; shown++)
            printf("%6" PRId64 "  relative residual %.6e\n", shown, latest->history[shown]);
        if (monitor)
            fflush(stdout);
    } while (!latest->outcome);
    return give_solution(at, &target);
}

gsh_status gsh_solver_solve(gsh_stream stream, gsh_solver solver, const gsh_view *b,
                            const gsh_view *x0, const gsh_stopping_desc *stopping,
                            const gsh_view *x, gsh_solve_report *report) {
    VISIT visit at = {0};
    const gsh_status entered = enter_on(stream, solver, __func__, &at);
    TRY(agree(&at, entered == GSH_OK ? solve_whole(&at, b, x0, stopping, x, report) : entered));
    return solve_explain(&at.self->latest);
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
