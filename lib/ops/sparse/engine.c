#include "engine.h"

#include <core/arithmetic.h>
#include <core/error.h>
#include <stdlib.h>

/* A GPU replays about this many launches as one graph: enough to hide the cost of starting one. */
enum { BATCH_LAUNCHES = 24 };

static gsh_status run_on_vectors(const engine *self, stream *queue, const char *name,
                                 const krylov_arguments *job) {
    return sparse_launch(queue, "krylov", name, self->matrix.dtype, job->packs, job);
}

static gsh_status run_product(const engine *self, stream *queue, const char *name, const void *x,
                              const krylov_arguments *job) {
    return csr_launch(queue, &self->matrix, x, &job->state->done, "krylov", name, job);
}

/* Queues M times `vector`, and gives the arguments in which z is the result. */
static gsh_status precondition(const engine *self, stream *queue, void *vector, const int32_t *done,
                               krylov_arguments *job) {
    *job = self->job;
    if (job->z)
        return self->preconditioner->apply(self->preconditioner, queue, vector, job->z, done);
    job->z = vector;
    return GSH_OK;
}

static gsh_status weigh_cg(const engine *self, stream *queue, krylov_arguments *job) {
    TRY(precondition(self, queue, self->job.r, &self->job.state->done, job));
    return run_on_vectors(self, queue, "cg_weigh", job);
}

/* Where z is not stored, each update weighs the next residual, which leaves only the first. */
static gsh_status open_cg(const engine *self, stream *queue) {
    krylov_arguments job;
    return self->job.z ? GSH_OK : weigh_cg(self, queue, &job);
}

static gsh_status iterate_cg(const engine *self, stream *queue) {
    krylov_arguments job = self->job;
    if (job.z)
        TRY(weigh_cg(self, queue, &job));
    else
        job.z = job.r;
    TRY(run_on_vectors(self, queue, "cg_turn", &job));
    TRY(run_product(self, queue, "cg_multiply", job.p, &job));
    return run_on_vectors(self, queue, "cg_update", &job);
}

static gsh_status close_cg(const engine *self, stream *queue) {
    krylov_arguments job = self->job;
    job.z = job.p;
    return run_on_vectors(self, queue, "krylov_correct", &job);
}

static gsh_status iterate_bicgstab(const engine *self, stream *queue) {
    krylov_arguments job = self->job;
    TRY(run_on_vectors(self, queue, "bicgstab_turn", &job));
    TRY(precondition(self, queue, job.p, &job.state->done, &job));
    TRY(run_product(self, queue, "bicgstab_find_alpha", job.z, &job));
    TRY(run_on_vectors(self, queue, "bicgstab_step_alpha", &job));
    TRY(precondition(self, queue, job.r, &job.state->done, &job));
    TRY(run_product(self, queue, "bicgstab_find_omega", job.z, &job));
    return run_on_vectors(self, queue, "bicgstab_step_omega", &job);
}

static gsh_status iterate_gmres(const engine *self, stream *queue) {
    krylov_arguments job = self->job;
    TRY(run_on_vectors(self, queue, "gmres_extend", &job));
    TRY(precondition(self, queue, job.p, &job.state->done, &job));
    const csr_product product = {.y = job.q, .alpha = 1, .x = job.z, .done = &job.state->done};
    TRY(csr_multiply(queue, &self->matrix, &product));
    for (job.again = 0; job.again <= 1; job.again++) {
        TRY(run_on_vectors(self, queue, "gmres_project", &job));
        TRY(run_on_vectors(self, queue, "gmres_subtract", &job));
    }
    return GSH_OK;
}

static gsh_status close_gmres(const engine *self, stream *queue) {
    krylov_arguments job = self->job;
    TRY(sparse_launch(queue, "krylov", "gmres_solve_triangle", 0, 1, &job));
    TRY(run_on_vectors(self, queue, "gmres_combine", &job));
    TRY(precondition(self, queue, job.p, &job.state->never, &job));
    return run_on_vectors(self, queue, "krylov_correct", &job);
}

const method *method_of(int32_t constant) {
    static const method methods[] = {
        [GSH_METHOD_CG] = {"cg", "check that the matrix is symmetric", open_cg, iterate_cg,
                           close_cg},
        [GSH_METHOD_BICGSTAB] = {"bicgstab", "try gmres", NULL, iterate_bicgstab, NULL},
        [GSH_METHOD_GMRES] = {"gmres", "restart less often", NULL, iterate_gmres, close_gmres}};
    return &methods[constant];
}

gsh_status engine_measure(const engine *self, stream *queue) {
    const krylov_arguments *job = &self->job;
    TRY(csr_launch(queue, &self->matrix, job->x, NULL, "krylov", "krylov_residual", job));
    return run_on_vectors(self, queue, "krylov_normalize", job);
}

gsh_status engine_open(const engine *self, stream *queue, double goal, int64_t first,
                       int64_t limit) {
    krylov_arguments job = self->job;
    job.goal = goal;
    job.iterations = first;
    job.limit = limit;
    TRY(sparse_launch(queue, "krylov", "krylov_open", 0, 1, &job));
    return self->method->open ? self->method->open(self, queue) : GSH_OK;
}

static gsh_status set_up_preconditioner(engine *self, stream *queue,
                                        const gsh_solver_info *settings) {
    static preconditioner_create *const makers[] = {[GSH_PRECONDITIONER_NONE] = scaling_create,
                                                    [GSH_PRECONDITIONER_JACOBI] = jacobi_create,
                                                    [GSH_PRECONDITIONER_AINV] = ainv_create,
                                                    [GSH_PRECONDITIONER_AMG] = multigrid_create};
    error_mute();
    const gsh_status status = makers[settings->preconditioner](
        queue, &self->matrix, settings->method == GSH_METHOD_CG, &self->preconditioner);
    error_unmute();
    if (status == GSH_NOT_POSITIVE_DEFINITE)
        return host_copy_text(error_message(), -1, &self->unfit);
    TRY(error_raise(status));
    if (!self->preconditioner || self->job.z)
        return GSH_OK;
    if (settings->method == GSH_METHOD_CG) {
        self->job.diagonal = self->preconditioner->diagonal;
        return GSH_OK;
    }
    TRY(vector_zeros(queue, settings->dtype, pad_to_packs(settings->rows), "solver's vectors",
                     &self->scaled));
    self->job.z = self->scaled.data;
    return GSH_OK;
}

static gsh_status record_batch(engine *self, bool on_host) {
    do {
        TRY(self->method->iterate(self, &self->batch.stream));
        self->batch_iterations++;
    } while (!on_host && self->batch.step_count < BATCH_LAUNCHES);
    return recording_finish(&self->batch);
}

static void destroy(void *context) {
    engine *self = context;
    recording_clear(&self->batch);
    object_drop(self->preconditioner);
    object_drop(self->scaled.buffer);
    csr_clear(&self->matrix);
    object_drop(self->source);
    free(self->unfit);
    free(self);
}

gsh_status engine_create(stream *queue, sparse_matrix *source, const gsh_solver_info *settings,
                         const workspace *memory, engine **out) {
    DEFAULT_ARITHMETIC;
    TRY(host_allocate(sizeof **out, out));
    engine *self = *out;
    object_init(&self->base, destroy);
    recording_init(&self->batch, queue->device);
    self->method = method_of(settings->method);
    self->source = object_hold(source);
    TRY(csr_share(queue, &source->stored, &self->matrix));
    self->job = memory->job;
    self->job.matrix = self->matrix.rows;
    if (settings->rows > 0)
        TRY(set_up_preconditioner(self, queue, settings));
    if (settings->rows > 0 && !self->unfit)
        TRY(record_batch(self, queue->device->backend->is_host));
    return stream_synchronize(queue);
}
