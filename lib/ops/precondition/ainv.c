/* The factored sparse approximate inverse of Kolotilina and Yeremin: M = upper lower, where each
 * row of `lower` and each column of `upper` comes from a small dense system of its own. Over
 * ranks, it is that of each rank's square block. */
#include "algebra.h"

#include "preconditioner.h"
#include <base/error.h>
#include <kernels/precondition/ainv.h>
#include <ops/sparse/ghosts.h>
#include <stdlib.h>

/* For the dense systems of all threads. Wide rows get fewer threads. */
enum { SCRATCH_BYTES = 256 << 20 };

static const char label[] = "approximate inverse";

typedef struct ainv {
    preconditioner base;
    csr lower, upper;
    span between;
} ainv;

static gsh_status choose_pattern(stream *queue, const csr *matrix, bool symmetric,
                                 const span *inverse, csr *out) {
    CSR_HELD csr transposed = {0};
    const ainv_lone_arguments lone = {matrix->rows, inverse->data};
    if (symmetric)
        TRY(sparse_launch(queue, matrix->row_count,
                          ainv_drop_lone_rows_kernel(matrix->dtype, &lone)));
    else
        TRY(csr_transpose(queue, matrix, NULL, label, &transposed));
    ainv_pattern_arguments job = {.matrix = matrix->rows,
                                  .transposed = symmetric ? matrix->rows : transposed.rows,
                                  .inverse_diagonal = inverse->data};
    const csr_recipe recipe = {label, matrix->dtype, matrix->row_count, matrix->row_count, 0, 0};
    return csr_build(queue, &recipe, ainv_pattern_kernel(recipe.dtype, &job), &job.out, out);
}

/* Gives the pattern, and for an unsymmetric matrix the weights of its diagonal. */
static gsh_status plan(stream *queue, const csr *matrix, bool symmetric, csr *pattern,
                       span *weights) {
    HELD span inverse = {0};
    HELD span ends_chains = {0};
    TRY(csr_invert_diagonal(queue, matrix, &inverse));
    TRY(choose_pattern(queue, matrix, symmetric, &inverse, pattern));
    if (symmetric)
        return GSH_OK;
    TRY(vector_allocate(queue, GSH_FLOAT64, matrix->row_count, label, weights));
    TRY(vector_allocate(queue, GSH_INT32, matrix->row_count, label, &ends_chains));
    const ainv_weigh_arguments job = {matrix->rows, pattern->rows, inverse.data,
                                      (int32_t *)ends_chains.data, (double *)weights->data};
    TRY(sparse_launch(queue, matrix->row_count, ainv_find_ends_kernel(matrix->dtype, &job)));
    return sparse_launch(queue, matrix->row_count, ainv_weigh_kernel(matrix->dtype, &job));
}

static gsh_status measure_width(stream *queue, const csr *pattern, int64_t *width) {
    HELD span widest = {0};
    int32_t found = 0;
    TRY(vector_zeros(queue, GSH_INT32, 1, label, &widest));
    const ainv_width_arguments job = {pattern->rows, (int32_t *)widest.data};
    TRY(sparse_launch(queue, pattern->row_count, ainv_measure_width_kernel(&job)));
    TRY(vector_read(queue, &widest, 0, 1, &found));
    *width = found;
    return GSH_OK;
}

/* Fills in the values of `lower`, and those of the upper factor's transpose if it has its own. */
static gsh_status factor(stream *queue, const csr *matrix, const span *weights, const csr *lower,
                         void *upper) {
    HELD span scratch = {0};
    HELD span fault = {0};
    ainv_factor_arguments job = {.matrix = matrix->rows,
                                 .pattern = lower->rows,
                                 .weights = (const double *)weights->data,
                                 .lower = lower->values.data,
                                 .upper = upper,
                                 .noise = rounding_noise(matrix->dtype)};
    TRY(measure_width(queue, lower, &job.width));
    const int64_t cells = job.width * job.width;
    const int64_t room = SCRATCH_BYTES / (int64_t)sizeof(double) / cells;
    const int64_t threads = matrix->row_count < room ? matrix->row_count : room;
    const int64_t taking_part = sparse_count_blocks(queue->device, threads) *
                                (queue->device->backend->is_host ? 1 : SPARSE_THREADS);
    TRY(vector_allocate(queue, GSH_FLOAT64, taking_part * cells, label, &scratch));
    TRY(faults_allocate(queue, 1, &fault));
    job.scratch = (double *)scratch.data;
    job.indefinite = (int32_t *)fault.data;
    TRY(sparse_launch(queue, threads, ainv_factor_kernel(matrix->dtype, &job)));
    int32_t row = NO_FAULT;
    TRY(vector_read(queue, &fault, 0, 1, &row));
    if (row != NO_FAULT)
        return fail(GSH_NOT_POSITIVE_DEFINITE,
                    "%s and the earlier rows that it names form an indefinite "
                    "block, so the matrix is not positive definite, as cg needs; use gmres or "
                    "bicgstab",
                    csr_name_row(matrix, row).chars);
    return GSH_OK;
}

static gsh_status set_up(stream *queue, const csr *matrix, bool symmetric, ainv *self) {
    HELD span upper_values = {0};
    HELD span weights = {0};
    TRY(plan(queue, matrix, symmetric, &self->lower, &weights));
    if (!symmetric)
        TRY(vector_allocate(queue, matrix->dtype, self->lower.entry_count, label, &upper_values));
    TRY(factor(queue, matrix, &weights, &self->lower, upper_values.data));
    csr by_columns = self->lower;
    if (!symmetric)
        by_columns.rows.values = upper_values.data;
    TRY(csr_transpose(queue, &by_columns, NULL, label, &self->upper));
    TRY(csr_prepare(queue, &self->lower));
    TRY(csr_prepare(queue, &self->upper));
    return vector_allocate(queue, matrix->dtype, matrix->row_count, label, &self->between);
}

static gsh_status apply(const preconditioner *base, stream *queue, const void *r, void *z,
                        const int32_t *done) {
    const ainv *self = (const ainv *)base;
    void *between = self->between.data;
    if (self->lower.row_count == 0)
        return GSH_OK;
    TRY(csr_multiply(queue, &self->lower,
                     &(csr_product){.y = between, .alpha = 1, .x = r, .done = done}));
    return csr_multiply(queue, &self->upper,
                        &(csr_product){.y = z, .alpha = 1, .x = between, .done = done});
}

static void destroy(void *context) {
    ainv *self = context;
    csr_clear(&self->lower);
    csr_clear(&self->upper);
    object_drop(self->between.buffer);
    free(self);
}

gsh_status ainv_create(stream *queue, const csr *matrix, const preconditioner_options *options,
                       preconditioner **out) {
    HELD ainv *self = NULL;
    TRY(host_allocate(sizeof *self, &self));
    object_init(&self->base.base, destroy);
    self->base.apply = apply;
    CSR_HELD csr block = {0};
    if (matrix->halo)
        TRY(csr_take_own_block(queue, matrix, label, &block));
    if (matrix->row_count > 0)
        TRY(set_up(queue, matrix->halo ? &block : matrix, options->sign != 0, self));
    *out = object_hold(self);
    return GSH_OK;
}
