/* Inverting the coarsest level; see kernels/precondition/multigrid_invert.cuh. */
#include "level.h"

#include <base/error.h>

gsh_status invert_level(stream *queue, const level *self, const survey *facts, csr *inverse) {
    const csr *matrix = self->matrix;
    const int64_t n = matrix->row_count;
    HELD span scratch = {0};
    HELD span fault = {0};
    TRY(faults_allocate(queue, 1, &fault));
    TRY(vector_allocate(queue, GSH_FLOAT64, (n + 2) * n, MULTIGRID_SCRATCH, &scratch));
    double *cells = (double *)scratch.data;
    invert_arguments job = {.level = facts->rows,
                            .cells = cells,
                            .pivot_row = cells + n * n,
                            .pivot_column = cells + (n + 1) * n,
                            .indefinite = (int32_t *)fault.data};
    TRY(sparse_launch_wide(queue, n * n, multigrid_make_dense_kernel(matrix->dtype, &job)));
    for (; job.step < n; job.step++) {
        TRY(sparse_launch_wide(queue, n, multigrid_take_pivot_kernel(&job)));
        TRY(sparse_launch_wide(queue, n * n, multigrid_eliminate_kernel(&job)));
    }
    int32_t step = NO_FAULT;
    TRY(vector_read(queue, &fault, 0, 1, &step));
    if (step != NO_FAULT)
        return fail(GSH_NOT_POSITIVE_DEFINITE,
                    "the coarsest multigrid level is indefinite, so the matrix is not "
                    "definite, as cg needs; use gmres or bicgstab");
    csr_recipe recipe = multigrid_recipe(matrix, n);
    recipe.label = MULTIGRID_LEVEL;
    TRY(csr_build(queue, &recipe, multigrid_store_inverse_kernel(recipe.dtype, &job), &job.out,
                  inverse));
    return csr_prepare(queue, inverse);
}
