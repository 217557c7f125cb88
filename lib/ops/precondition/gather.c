/* A matrix that is small enough to invert goes to one rank whole, by a prolongation of ones. */
#include "level.h"

#include <base/error.h>
#include <ops/sparse/host_rows.h>

static gsh_status make_identity(stream *queue, const csr *matrix, halo **coarse, csr *out) {
    const int64_t n = matrix->row_count;
    HELD partition *gathered = NULL;
    NUMBERING_HELD numbering columns = {0};
    ROWS_HELD host_rows ones = {0};
    TRY(host_rows_allocate(n, n, &ones));
    for (int64_t row = 0; row < n; row++) {
        ones.offsets[row + 1] = row + 1;
        ones.columns[row] = matrix->parts->first + row;
        ones.values[row] = 1;
    }
    TRY(partition_merge(matrix->parts, INT64_MAX, &gathered));
    TRY(numbering_create(gathered, NULL, ones.columns, n, &columns));
    const csr_recipe recipe = {MULTIGRID_LEVEL, matrix->dtype,
                               .column_count = numbering_count(&columns)};
    TRY(csr_upload_rows(queue, &ones, &columns, &recipe, out));
    TRY(halo_create(queue, &columns, coarse));
    csr_spread(out, NULL, *coarse);
    return csr_prepare(queue, out);
}

gsh_status gather_level(stream *queue, level *self) {
    csr *next = &self[1].own;
    FACTOR_HELD factor right = {0};
    CSR_HELD csr half = {0};
    self->gathers = true;
    TRY(make_identity(queue, self->matrix, &self->kept.coarse, &self->prolongation));
    TRY(csr_transpose(queue, &self->prolongation, NULL, MULTIGRID_LEVEL, &self->restriction));
    TRY(csr_prepare(queue, &self->restriction));
    TRY(factor_create(queue, self->matrix, &self->prolongation, MULTIGRID_SCRATCH, &right));
    TRY(csr_multiply_matrices(queue, self->matrix, &right.matrix, MULTIGRID_SCRATCH, &half));
    TRY(csr_multiply_matrices(queue, &self->restriction, &half, MULTIGRID_LEVEL, next));
    TRY(csr_collect_square(queue, next, self->kept.coarse, &right.columns, MULTIGRID_LEVEL));
    return csr_prepare(queue, next);
}
