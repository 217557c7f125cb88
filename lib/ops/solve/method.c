#include "method.h"

#include "regions.h"

#include <base/error.h>
#include <kernels/covers.h>

static gsh_status run_on_vectors(const krylov_system *system, stream *queue, krylov_kernel *kernel,
                                 const krylov_arguments *job) {
    return sparse_launch(queue, job->packs, kernel(system->matrix->dtype, job));
}

static gsh_status run_product(const krylov_system *system, stream *queue, krylov_kernel *kernel,
                              const void *x, const krylov_arguments *job) {
    if (system->product)
        TRY(system->product->apply(system->product, queue, x, job->q, &job->state->done));
    return csr_launch(queue, system->matrix, x, &job->state->done,
                      kernel(system->matrix->dtype, job));
}

/* Queues M times `vector`, and gives the arguments in which z is the result. */
static gsh_status precondition(const krylov_system *system, stream *queue, void *vector,
                               void *scratch, const int32_t *done, krylov_arguments *job) {
    *job = system->job;
    job->z = vector;
    if (!system->job.z)
        return GSH_OK;
    if (job->scales_rows) {
        job->q = scratch;
        TRY(run_on_vectors(system, queue, krylov_unscale_kernel, job));
        vector = scratch;
    }
    *job = system->job;
    return system->preconditioner->apply(system->preconditioner, queue, vector, job->z, done);
}

static bool adjusts_products(const krylov_arguments *job) {
    return job->scales_rows || job->regions.count > 0;
}

/* Scales the rows of `vector` and takes the regions' means out of it, where `job` says so. */
static gsh_status adjust(const krylov_system *system, stream *queue, krylov_arguments job,
                         void *vector) {
    if (!adjusts_products(&job))
        return GSH_OK;
    job.q = vector;
    TRY(regions_sum(queue, system->matrix, &job.regions, vector, &job.state->done));
    return run_on_vectors(system, queue, krylov_adjust_product_kernel, &job);
}

/* Queues `out` = A z, adjusted. */
static gsh_status multiply(const krylov_system *system, stream *queue, krylov_arguments job,
                           void *out) {
    const csr_product product = {.y = out, .alpha = 1, .x = job.z, .done = &job.state->done};
    TRY(system->product ? system->product->apply(system->product, queue, job.z, out, product.done)
                        : csr_multiply(queue, system->matrix, &product));
    return adjust(system, queue, job, out);
}

static gsh_status weigh_cg(const krylov_system *system, stream *queue, krylov_arguments *job) {
    TRY(precondition(system, queue, system->job.r, NULL, &system->job.state->done, job));
    return run_on_vectors(system, queue, cg_weigh_kernel, job);
}

/* Where z is not stored, each update weighs the next residual, which leaves only the first. */
static gsh_status open_cg(const krylov_system *system, stream *queue) {
    krylov_arguments job;
    return system->job.z ? GSH_OK : weigh_cg(system, queue, &job);
}

static gsh_status iterate_cg(const krylov_system *system, stream *queue) {
    krylov_arguments job = system->job;
    /* Rounding gives the residual a mean again, which a preconditioner would magnify. */
    TRY(adjust(system, queue, job, job.r));
    if (job.z)
        TRY(weigh_cg(system, queue, &job));
    else
        job.z = job.r;
    TRY(run_on_vectors(system, queue, cg_turn_kernel, &job));
    TRY(run_product(system, queue, cg_multiply_kernel, job.p, &job));
    return run_on_vectors(
        system, queue,
        job.weights || job.unsymmetric ? cg_update_watching_kernel : cg_update_kernel, &job);
}

static gsh_status close_cg(const krylov_system *system, stream *queue) {
    krylov_arguments job = system->job;
    job.z = job.p;
    return run_on_vectors(system, queue, krylov_correct_kernel, &job);
}

/* Half an iteration: finds how far to step along M times `direction`, and steps. */
static gsh_status step_bicgstab(const krylov_system *system, stream *queue, void *direction,
                                void *product, krylov_kernel *find, krylov_kernel *step) {
    krylov_arguments job;
    TRY(precondition(system, queue, direction, product, &system->job.state->done, &job));
    if (adjusts_products(&job) || system->product) {
        TRY(multiply(system, queue, job, product));
        TRY(run_on_vectors(system, queue, find, &job));
    } else {
        TRY(run_product(system, queue, find, job.z, &job));
    }
    return run_on_vectors(system, queue, step, &job);
}

static gsh_status iterate_bicgstab(const krylov_system *system, stream *queue) {
    const krylov_arguments *job = &system->job;
    TRY(run_on_vectors(system, queue, bicgstab_turn_kernel, job));
    TRY(step_bicgstab(system, queue, job->p, job->q, bicgstab_find_alpha_kernel,
                      bicgstab_step_alpha_kernel));
    return step_bicgstab(system, queue, job->r, job->t, bicgstab_find_omega_kernel,
                         bicgstab_step_omega_kernel);
}

static gsh_status iterate_gmres(const krylov_system *system, stream *queue) {
    krylov_arguments job = system->job;
    TRY(run_on_vectors(system, queue, gmres_extend_kernel, &job));
    TRY(precondition(system, queue, job.p, job.q, &job.state->done, &job));
    if (job.directions) {
        krylov_arguments keeping = job;
        keeping.basis = job.directions;
        TRY(run_on_vectors(system, queue, gmres_keep_kernel, &keeping));
    }
    TRY(multiply(system, queue, job, job.q));
    for (job.again = 0; job.again <= 1; job.again++) {
        TRY(run_on_vectors(system, queue, gmres_project_kernel, &job));
        TRY(run_on_vectors(system, queue, gmres_subtract_kernel, &job));
    }
    return GSH_OK;
}

static gsh_status close_gmres(const krylov_system *system, stream *queue) {
    krylov_arguments job = system->job;
    TRY(sparse_launch(queue, 1, gmres_solve_triangle_kernel(&job)));
    TRY(run_on_vectors(system, queue, gmres_combine_kernel, &job));
    TRY(precondition(system, queue, job.p, job.q, &job.state->never, &job));
    return run_on_vectors(system, queue, krylov_correct_kernel, &job);
}

static gsh_status close_fgmres(const krylov_system *system, stream *queue) {
    krylov_arguments job = system->job;
    job.basis = job.directions;
    job.z = job.p;
    TRY(sparse_launch(queue, 1, gmres_solve_triangle_kernel(&job)));
    TRY(run_on_vectors(system, queue, gmres_combine_kernel, &job));
    return run_on_vectors(system, queue, krylov_correct_kernel, &job);
}

/* Finds the length of `vector`, and has `next` make it a Lanczos vector. */
static gsh_status extend_minres(const krylov_system *system, stream *queue, void *vector,
                                krylov_kernel *next) {
    krylov_arguments job;
    TRY(precondition(system, queue, vector, NULL, &system->job.state->done, &job));
    job.q = vector;
    TRY(run_on_vectors(system, queue, minres_weigh_kernel, &job));
    return run_on_vectors(system, queue, next, &job);
}

static gsh_status open_minres(const krylov_system *system, stream *queue) {
    return extend_minres(system, queue, system->job.r, minres_start_kernel);
}

static gsh_status iterate_minres(const krylov_system *system, stream *queue) {
    krylov_arguments job = system->job;
    job.z = job.p;
    TRY(multiply(system, queue, job, job.q));
    TRY(run_on_vectors(system, queue, minres_project_kernel, &job));
    TRY(run_on_vectors(system, queue, minres_subtract_kernel, &job));
    /* Rounding gives q a mean again, which the recurrence would magnify. */
    TRY(adjust(system, queue, job, job.q));
    return extend_minres(system, queue, job.q, minres_update_kernel);
}

COVERS(gsh_method_constant, GSH_METHOD_CG, GSH_METHOD_FGMRES)

const method *method_of(int32_t constant) {
    static const method methods[] = {
        [GSH_METHOD_CG] = {"cg", "try gmres", open_cg, iterate_cg, close_cg, .symmetric = true},
        [GSH_METHOD_BICGSTAB] = {"bicgstab", "try gmres", NULL, iterate_bicgstab, NULL},
        [GSH_METHOD_GMRES] = {"gmres", "restart less often", NULL, iterate_gmres, close_gmres,
                              .restarts = true},
        [GSH_METHOD_MINRES] = {"minres", "try fgmres, which needs no symmetry", open_minres,
                               iterate_minres, NULL, .symmetric = true},
        [GSH_METHOD_FGMRES] = {"fgmres", "restart less often", NULL, iterate_gmres, close_fgmres,
                               .restarts = true}};
    return &methods[constant];
}
