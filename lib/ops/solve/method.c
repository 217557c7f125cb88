#include "method.h"

#include "regions.h"

#include <base/error.h>
#include <kernels/covers.h>
#include <string.h>

static gsh_status run_on_vectors(const krylov_system *system, stream *queue, krylov_kernel *kernel,
                                 const krylov_arguments *job) {
    return sparse_launch(queue, job->packs, kernel(system->matrix->dtype, job));
}

gsh_status krylov_conclude(const krylov_system *system, stream *queue, builtin_work work) {
    union {
        krylov_arguments job;
        krylov_open_arguments opening;
        rounding_arguments rounding;
    } again;
    if (!system->job.mail)
        return GSH_OK;
    memcpy(&again, work.arguments, (size_t)work.kernel->nbytes);
    again.job.packs = again.job.matrix.count = 0;
    again.job.reads_mail = 1;
    return sparse_sum_over_ranks(queue, csr_ranks(system->matrix), again.job.mail,
                                 again.job.mail == system->waiting_mail,
                                 (builtin_work){work.kernel, &again});
}

static gsh_status sum_on_vectors(const krylov_system *system, stream *queue, krylov_kernel *kernel,
                                 const krylov_arguments *job) {
    TRY(run_on_vectors(system, queue, kernel, job));
    return krylov_conclude(system, queue, kernel(system->matrix->dtype, job));
}

/* For a kernel whose conclusion nothing needs before the next sum, except to end the cycle. */
static gsh_status sum_with_next(const krylov_system *system, stream *queue, krylov_kernel *kernel,
                                krylov_arguments job) {
    job.mail = system->waiting_mail;
    return sum_on_vectors(system, queue, kernel, &job);
}

/* Whether a kernel can make the product itself, in the pass that sums it. */
static bool fuses_products(const krylov_system *system) {
    return !system->product && !system->matrix->halo;
}

static gsh_status multiply_plainly(const krylov_system *system, stream *queue, const void *x,
                                   void *out) {
    const csr_product product = {.y = out, .alpha = 1, .x = x, .done = &system->job.state->done};
    return system->product ? system->product->apply(system->product, queue, x, out, product.done)
                           : csr_multiply(queue, system->matrix, &product);
}

static gsh_status sum_with_product(const krylov_system *system, stream *queue,
                                   krylov_kernel *kernel, const void *x,
                                   const krylov_arguments *job) {
    return csr_launch(queue, system->matrix, x, &job->state->done,
                      kernel(system->matrix->dtype, job));
}

static gsh_status sum_after_product(const krylov_system *system, stream *queue,
                                    krylov_kernel *kernel, krylov_arguments job) {
    job.matrix.offsets = NULL;
    return sum_on_vectors(system, queue, kernel, &job);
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
    TRY(multiply_plainly(system, queue, job.z, out));
    return adjust(system, queue, job, out);
}

static gsh_status weigh_cg(const krylov_system *system, stream *queue, krylov_arguments *job) {
    TRY(precondition(system, queue, system->job.r, NULL, &system->job.state->done, job));
    return sum_on_vectors(system, queue, cg_weigh_kernel, job);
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
    if (fuses_products(system)) {
        TRY(sum_with_product(system, queue, cg_multiply_kernel, job.p, &job));
    } else {
        TRY(multiply_plainly(system, queue, job.p, job.q));
        TRY(sum_after_product(system, queue, cg_multiply_kernel, job));
    }
    krylov_kernel *update =
        job.weights || job.unsymmetric ? cg_update_watching_kernel : cg_update_kernel;
    return system->job.z ? sum_with_next(system, queue, update, job)
                         : sum_on_vectors(system, queue, update, &job);
}

static gsh_status close_cg(const krylov_system *system, stream *queue) {
    krylov_arguments job = system->job;
    job.z = job.p;
    return run_on_vectors(system, queue, krylov_correct_kernel, &job);
}

/* Finds how far to step along M times `direction`, and gives the arguments of that step. */
static gsh_status find_step(const krylov_system *system, stream *queue, void *direction,
                            void *product, krylov_kernel *find, krylov_arguments *job) {
    TRY(precondition(system, queue, direction, product, &system->job.state->done, job));
    if (fuses_products(system) && !adjusts_products(job))
        return sum_with_product(system, queue, find, job->z, job);
    TRY(multiply(system, queue, *job, product));
    return sum_after_product(system, queue, find, *job);
}

static gsh_status iterate_bicgstab(const krylov_system *system, stream *queue) {
    krylov_arguments job = system->job;
    TRY(run_on_vectors(system, queue, bicgstab_turn_kernel, &job));
    TRY(find_step(system, queue, job.p, job.q, bicgstab_find_alpha_kernel, &job));
    TRY(sum_with_next(system, queue, bicgstab_step_alpha_kernel, job));
    TRY(find_step(system, queue, job.r, job.t, bicgstab_find_omega_kernel, &job));
    return sum_on_vectors(system, queue, bicgstab_step_omega_kernel, &job);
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
        TRY(sum_on_vectors(system, queue, gmres_project_kernel, &job));
        TRY((job.again ? sum_on_vectors : run_on_vectors)(system, queue, gmres_subtract_kernel,
                                                          &job));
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

/* Finds the length of `vector`, and gives the arguments that make it a Lanczos vector. */
static gsh_status weigh_minres(const krylov_system *system, stream *queue, void *vector,
                               krylov_arguments *job) {
    TRY(precondition(system, queue, vector, NULL, &system->job.state->done, job));
    job->q = vector;
    return sum_on_vectors(system, queue, minres_weigh_kernel, job);
}

static gsh_status open_minres(const krylov_system *system, stream *queue) {
    krylov_arguments job;
    TRY(weigh_minres(system, queue, system->job.r, &job));
    return run_on_vectors(system, queue, minres_start_kernel, &job);
}

static gsh_status iterate_minres(const krylov_system *system, stream *queue) {
    krylov_arguments job = system->job;
    job.z = job.p;
    TRY(multiply(system, queue, job, job.q));
    TRY(sum_on_vectors(system, queue, minres_project_kernel, &job));
    TRY(run_on_vectors(system, queue, minres_subtract_kernel, &job));
    /* Rounding gives q a mean again, which the recurrence would magnify. */
    TRY(adjust(system, queue, job, job.q));
    TRY(weigh_minres(system, queue, job.q, &job));
    return sum_on_vectors(system, queue, minres_update_kernel, &job);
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
