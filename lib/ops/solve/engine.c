#include "engine.h"

#include "attachment.h"

#include <base/error.h>
#include <base/float_modes.h>
#include <base/profile.h>
#include <core/device/wait.h>
#include <core/kernel/replay.h>
#include <kernels/covers.h>
#include <stdlib.h>
#include <string.h>

/* A GPU replays about this many launches as one graph: enough to hide the cost of starting one. */
enum { BATCH_LAUNCHES = 24 };

/* Of the greatest size of a row to the least. Up to the first, the plain norm tells enough of the
 * scaled ones. Past the second, the largest rows would take all of a method's effort. */
static const double ALIKE = 10, MOST_UNEVENNESS = 1000;

static krylov_system system_for(const engine *self, cycle_kind kind) {
    krylov_system system = {&self->matrix, self->preconditioner, self->job, self->product,
                            (mailbox *)self->memory->waiting_mail.data};
    if (kind == CYCLE_WITHOUT_MEANS) {
        system.job.regions = self->regions.map;
        /* A plain mean would carry the large rows' units into the small ones. */
        if (self->job.scales_rows && self->job.unsymmetric)
            system.job.regions.weights = self->job.weights;
    }
    return system;
}

static gsh_status conclude(const engine *self, stream *queue, builtin_work work) {
    const krylov_system system = system_for(self, CYCLE_WHOLE);
    return krylov_conclude(&system, queue, work);
}

static gsh_status sum_on_rows(const engine *self, stream *queue, builtin_work work) {
    TRY(sparse_launch(queue, self->matrix.row_count, work));
    return conclude(self, queue, work);
}

static gsh_status assess(const engine *self, stream *queue, krylov_arguments job, void *vector,
                         krylov_state *state) {
    job.z = vector;
    TRY(regions_sum(queue, &self->matrix, &job.regions, vector, NULL));
    TRY(sum_on_rows(self, queue, krylov_assess_kernel(self->matrix.dtype, &job)));
    return workspace_read_state(self->memory, queue, state);
}

gsh_status engine_measure(const engine *self, stream *queue, cycle_kind kind, residual_norms *out) {
    PROFILED("measure the residual");
    krylov_arguments whole = self->job;
    krylov_state state;
    whole.skips_empty_rows = 0;
    if (self->product)
        TRY(self->product->apply(self->product, queue, whole.x, whole.r, NULL));
    /* With its ghosts, x gives each row's residual in one sum, which rounds only once. */
    TRY(halo_fill(queue, self->matrix.halo, self->matrix.dtype, whole.x));
    const builtin_work work = krylov_residual_kernel(self->matrix.dtype, &whole);
    TRY(csr_launch(queue, &self->matrix, whole.x, NULL, work));
    TRY(conclude(self, queue, work));
    TRY(whole.weights ? assess(self, queue, whole, whole.r, &state)
                      : workspace_read_state(self->memory, queue, &state));
    memcpy(out->whole, state.norms, sizeof out->whole);
    state.unreachable = 0;
    if (kind == CYCLE_WITHOUT_MEANS || self->job.skips_empty_rows)
        TRY(assess(self, queue, system_for(self, kind).job, whole.r, &state));
    memcpy(out->reachable, state.norms, sizeof out->reachable);
    out->unreachable = state.unreachable;
    return GSH_OK;
}

gsh_status engine_find_rounding(const engine *self, stream *queue, cycle_kind kind,
                                const double *negligible, double b_norm, rounding_signs *out) {
    const rounding_arguments given = {system_for(self, kind).job, negligible[NORM_PLAIN],
                                      negligible[NORM_SCALED], b_norm};
    krylov_state state;
    TRY(assess(self, queue, given.job, given.job.r, &state));
    TRY(sum_on_rows(self, queue, krylov_find_rounding_kernel(self->matrix.dtype, &given)));
    TRY(workspace_read_state(self->memory, queue, &state));
    *out = state.rounding;
    return ranks_find_greatest(csr_ranks(&self->matrix), &out->backward_error);
}

gsh_status engine_find_unreachable(const engine *self, stream *queue, double *norm) {
    krylov_state state;
    TRY(assess(self, queue, system_for(self, CYCLE_WITHOUT_MEANS).job, self->job.b, &state));
    *norm = state.unreachable;
    return GSH_OK;
}

gsh_status engine_fix_rows(const engine *self, stream *queue) {
    return sparse_launch(queue, self->matrix.row_count,
                         krylov_fix_rows_kernel(self->matrix.dtype, &self->job));
}

gsh_status engine_open(const engine *self, stream *queue, cycle_kind kind,
                       const krylov_cycle *cycle) {
    const krylov_system system = system_for(self, kind);
    const krylov_open_arguments given = {system.job, *cycle};
    const method *used = method_of(self->method);
    TRY(sum_on_rows(self, queue, krylov_open_kernel(self->matrix.dtype, &given)));
    return used->open ? used->open(&system, queue) : GSH_OK;
}

gsh_status engine_close(const engine *self, stream *queue, cycle_kind kind) {
    const krylov_system system = system_for(self, kind);
    const method *used = method_of(self->method);
    return used->close ? used->close(&system, queue) : GSH_OK;
}

static gsh_status replay(engine *self, stream *queue, cycle_kind kind, int64_t times) {
    if (engine_is_spread(self))
        return schedule_replay(&self->batches[kind], queue, csr_ranks(&self->matrix), times);
    for (int64_t i = 0; i < times; i++)
        TRY(recording_replay(&self->batches[kind].launches, queue));
    return GSH_OK;
}

gsh_status engine_iterate(engine *self, stream *queue, cycle_kind kind, int64_t batches) {
    if (self->calls_back) {
        const krylov_system system = system_for(self, kind);
        return method_of(self->method)->iterate(&system, queue);
    }
    if (!self->shared)
        return replay(self, queue, kind, batches);
    operator_begin_turn(self->origin);
    return operator_end_turn(self->origin, queue, replay(self, queue, kind, batches));
}

static gsh_status record_batch(engine *self, cycle_kind kind) {
    if (self->calls_back)
        return GSH_OK;
    const krylov_system system = system_for(self, kind);
    recording *batch = &self->batches[kind].launches;
    const bool one_by_one = self->source->device->backend->is_host || engine_is_spread(self);
    schedule_clear(&self->batches[kind]);
    schedule_init(&self->batches[kind], self->source->device);
    self->batch_iterations[kind] = 0;
    do {
        TRY(method_of(self->method)->iterate(&system, &batch->stream));
        self->batch_iterations[kind]++;
    } while (!one_by_one && batch->step_count < BATCH_LAUNCHES);
    return engine_is_spread(self) ? GSH_OK : recording_finish(batch);
}

gsh_status engine_seek_regions(engine *self, stream *queue) {
    if (self->regions_sought || self->unfit || !traits_has(&self->traits, ROW_FLOATING))
        return GSH_OK;
    regions_clear(&self->regions);
    TRY(regions_find(queue, &self->matrix, &self->regions));
    if (self->regions.map.count > 0)
        TRY(record_batch(self, CYCLE_WITHOUT_MEANS));
    TRY(ranks_check(csr_ranks(&self->matrix)));
    self->regions_sought = true;
    return GSH_OK;
}

COVERS(gsh_method_constant, GSH_METHOD_CG, GSH_METHOD_FGMRES)
COVERS(gsh_preconditioner_constant, GSH_PRECONDITIONER_NONE, GSH_PRECONDITIONER_OPERATOR)

/* Gives the earlier set-up, if that was for the same kind of matrix and the same method. One
 * is singular in the rows that were empty, and may be indefinite in those that were lone. */
static linear_operator *find_reusable(const engine *self, const engine_plan *plan) {
    const engine *previous = plan->previous;
    const bool alike = plan->reuse && !previous->unfit && previous->method == self->method &&
                       previous->job.sign == self->job.sign &&
                       previous->traits.unlinked_rows == self->traits.unlinked_rows &&
                       (!self->job.sign || previous->job.unsymmetric == self->job.unsymmetric);
    return alike ? previous->origin : NULL;
}

typedef struct origin_search {
    engine *self;
    stream *queue;
    const engine_plan *plan;
} origin_search;

static gsh_status find_origin(void *context) {
    engine *self = ((const origin_search *)context)->self;
    stream *queue = ((const origin_search *)context)->queue;
    const engine_plan *plan = ((const origin_search *)context)->plan;
    linear_operator *earlier = self->shared ? plan->preconditioner : find_reusable(self, plan);
    const bool keeps_all = self->shared || (earlier && plan->reuse == GSH_REUSE_ALL);
    self->stale = !self->shared && earlier && (keeps_all || earlier->built->refresh);
    if (keeps_all) {
        self->origin = object_hold(earlier);
        return GSH_OK;
    }
    preconditioner_recipe recipe = {plan->settings.preconditioner,
                                    self->method == GSH_METHOD_MINRES, plan->options};
    recipe.options.sign = self->job.sign;
    recipe.options.may_round = self->method == GSH_METHOD_CG && !self->job.unsymmetric;
    TRY(operator_allocate(queue->device, NULL, NULL, &self->origin));
    return operator_set_up(self->origin, queue, &self->matrix, &self->traits, &recipe, earlier);
}

static gsh_status set_up_preconditioner(engine *self, stream *queue, const engine_plan *plan) {
    const gsh_status status =
        ranks_attempt(csr_ranks(&self->matrix), find_origin, &(origin_search){self, queue, plan},
                      GSH_NOT_POSITIVE_DEFINITE);
    if (status == GSH_NOT_POSITIVE_DEFINITE)
        return host_copy_text(error_message(), -1, &self->unfit);
    TRY(status);
    const krylov_arguments *job = &self->job;
    /* One that was made for another matrix does not know which rows the method leaves out. */
    const bool masks = (self->shared || self->stale) && job->z &&
                       method_of(self->method)->symmetric &&
                       (job->fixes_rows || job->skips_empty_rows);
    if (self->shared || masks)
        return attachment_create(self->origin, self->memory, self->matrix.parts, "preconditioner",
                                 masks ? job : NULL, &self->preconditioner);
    self->preconditioner = object_hold(self->origin->built);
    if (!job->z)
        self->job.diagonal = self->preconditioner->diagonal;
    return GSH_OK;
}

/* MINRES can even the rows out only by a preconditioner. Any other stand-in keeps the products in
 * range: CG squares none with the matrix, and float32 is squared in double. */
static gsh_status stand_in_for_preconditioner(engine *self, stream *queue) {
    if (self->method == GSH_METHOD_MINRES && self->uneven)
        TRY(definite_jacobi_create(queue, &self->matrix, &self->preconditioner));
    else if (self->method != GSH_METHOD_CG && !self->uneven && self->matrix.dtype == GSH_FLOAT64)
        TRY(scaling_create(queue, &self->matrix, self->traits.greatest_size[SIZE_BY_LARGEST],
                           &self->preconditioner));
    if (!self->preconditioner)
        return GSH_OK;
    TRY(vector_zeros(queue, self->matrix.dtype, pad_to_packs(self->matrix.column_count),
                     "solver's vectors", &self->scaled));
    self->job.z = self->scaled.data;
    return GSH_OK;
}

/* Evening out suits rows that are large by their units or their diagonal. Where stiff links make
 * them so, it hides what moves those rows together, and gives each tie an eigenvalue near zero. It
 * is then left for a stiff region that has no preconditioner, and for soft rows that the plain norm
 * would lose in the rounding. */
static bool should_even_out(const engine *self, double unevenness) {
    const matrix_traits *traits = &self->traits;
    const double most_seen = self->matrix.dtype == GSH_FLOAT64 ? 1e13 : 1e5;
    const bool by_links = traits->bordering_rows > 0 && unevenness <= most_seen &&
                          unevenness <= MOST_UNEVENNESS * traits_contrast(traits);
    if (by_links && (self->preconditioner ? self->method != GSH_METHOD_CG : traits_tied(traits)))
        return false;
    return unevenness > MOST_UNEVENNESS;
}

static gsh_status weigh_rows(engine *self, stream *queue) {
    const bool cg = self->method == GSH_METHOD_CG;
    const int32_t kind = cg ? SIZE_BY_DIAGONAL : SIZE_BY_LARGEST;
    const double unevenness = self->traits.greatest_size[kind] / self->traits.least_size[kind];
    krylov_arguments *job = &self->job;
    if (unevenness <= ALIKE)
        return GSH_OK;
    self->norm_count = cg ? NORM_HALF_SCALED + 1 : NORM_SCALED + 1;
    self->uneven = should_even_out(self, unevenness);
    const void *known = self->stale ? NULL : job->diagonal;
    if (!known)
        TRY(csr_weigh_rows(queue, &self->matrix, kind, &self->weights));
    job->weights = known ? known : self->weights.data;
    job->scales_rows = self->uneven && !method_of(self->method)->symmetric;
    if (self->uneven && cg && !self->preconditioner)
        job->diagonal = job->weights;
    return GSH_OK;
}

static void describe_job(engine *self) {
    const matrix_traits *traits = &self->traits;
    krylov_arguments *job = &self->job;
    *job = self->memory->job;
    job->matrix = self->matrix.rows;
    job->skips_empty_rows = traits_has(traits, ROW_EMPTY);
    job->unsymmetric = !traits_symmetric(traits);
    if (!method_of(self->method)->symmetric || !self->source)
        return;
    job->sign = traits_sign(traits);
    job->fixes_rows = traits_has(traits, ROW_LONE_READ) ||
                      traits_has(traits, job->sign > 0 ? ROW_LONE_NEGATIVE : ROW_LONE_POSITIVE);
}

static gsh_status set_up(engine *self, stream *queue, const engine_plan *plan) {
    if (plan->product)
        TRY(attachment_create(plan->product, self->memory, self->matrix.parts, "operator", NULL,
                              &self->product));
    const bool none = plan->settings.preconditioner == GSH_PRECONDITIONER_NONE;
    if (!none)
        TRY(set_up_preconditioner(self, queue, plan));
    TRY(weigh_rows(self, queue));
    if (none)
        TRY(stand_in_for_preconditioner(self, queue));
    return self->unfit ? GSH_OK : record_batch(self, CYCLE_WHOLE);
}

static void destroy(void *context) {
    engine *self = context;
    for (int kind = 0; kind < CYCLE_KINDS; kind++)
        schedule_clear(&self->batches[kind]);
    regions_clear(&self->regions);
    object_drop(self->preconditioner);
    object_drop(self->origin);
    object_drop(self->product);
    object_drop(self->weights.buffer);
    object_drop(self->scaled.buffer);
    object_drop(self->memory);
    csr_clear(&self->matrix);
    object_drop(self->source);
    free(self->unfit);
    free(self);
}

/* A preconditioner that is kept was set up for the method that the solver had reached. */
static int32_t choose_method(const engine *self, const engine_plan *plan, bool unknown) {
    if (plan->settings.method)
        return plan->settings.method;
    if (plan->reuse && plan->previous->origin && !self->shared &&
        plan->previous->method != GSH_METHOD_CG)
        return plan->previous->method;
    return !unknown && traits_suit_cg(&self->traits) ? GSH_METHOD_CG : GSH_METHOD_BICGSTAB;
}

static gsh_status find_memory(engine *self, stream *queue, const engine_plan *plan) {
    const engine *previous = plan->previous;
    int64_t room = self->matrix.column_count;
    const linear_operator *const maps[] = {plan->preconditioner, plan->product};
    for (int i = 0; i < 2; i++)
        if (maps[i] && maps[i]->matrix.column_count > room)
            room = maps[i]->matrix.column_count;
    if (previous && previous->method == self->method &&
        workspace_has_room(previous->memory, room)) {
        self->memory = object_hold(previous->memory);
        return GSH_OK;
    }
    gsh_solver_info chosen = plan->settings;
    chosen.method = self->method;
    return workspace_create(queue, &chosen, room, engine_is_spread(self), &self->memory);
}

gsh_status engine_create(stream *queue, const engine_plan *plan, engine **out) {
    PROFILED("solver set-up");
    DEFAULT_FLOAT_MODES;
    TRY(host_allocate(sizeof **out, out));
    engine *self = *out;
    object_init(&self->base, destroy);
    for (int kind = 0; kind < CYCLE_KINDS; kind++)
        schedule_init(&self->batches[kind], queue->device);
    self->source = object_hold(plan->source);
    self->shared = plan->preconditioner != NULL;
    self->calls_back = plan->product || (self->shared && plan->preconditioner->function);
    self->norm_count = NORM_PLAIN + 1;
    if (plan->product) {
        self->matrix = csr_outline(plan->settings.dtype, plan->settings.rows,
                                   plan->product->matrix.index_base);
        csr_spread(&self->matrix, plan->parts, NULL);
    } else {
        TRY(csr_share(queue, &plan->source->stored, &self->matrix));
    }
    TRY(traits_find(queue, &self->matrix, &self->traits));
    bool unknown = !self->source || (plan->preconditioner && !plan->preconditioner->sign);
    TRY(ranks_any(csr_ranks(&self->matrix), &unknown));
    self->method = choose_method(self, plan, unknown);
    TRY(find_memory(self, queue, plan));
    describe_job(self);
    if (plan->settings.total_rows > 0)
        TRY(set_up(self, queue, plan));
    return stream_synchronize(queue);
}
