/* Grouping a level's rows; see kernels/precondition/multigrid_aggregate.cuh. */
#include "level.h"

#include <base/error.h>

/* A round with nothing left to decide costs less than asking the device whether that is so. */
enum { ROUNDS_PER_WAIT = 3 };

void structure_clear(structure *self) {
    object_drop(self->aggregates.buffer);
    object_drop(self->basis.buffer);
    object_drop(self->scalings.buffer);
    csr_clear(&self->half);
    *self = (structure){0};
}

static gsh_status choose_roots(stream *queue, aggregate_arguments job) {
    const int64_t n = job.links.count;
    HELD span best_near = {0};
    HELD span last_open = {0};
    TRY(vector_allocate(queue, GSH_UINT32, n, MULTIGRID_SCRATCH, &best_near));
    TRY(vector_zeros(queue, GSH_INT32, 1, MULTIGRID_SCRATCH, &last_open));
    job.best_near = (uint32_t *)best_near.data;
    job.last_open_round = (int32_t *)last_open.data;
    TRY(sparse_launch_wide(queue, n, multigrid_rank_rows_kernel(&job)));
    for (int32_t open_round = 0; open_round == job.round;) {
        for (int i = 0; i < ROUNDS_PER_WAIT; i++) {
            job.round++;
            TRY(sparse_launch_wide(queue, n, multigrid_spread_ranks_kernel(&job)));
            TRY(sparse_launch_wide(queue, n, multigrid_decide_roots_kernel(&job)));
        }
        TRY(vector_read(queue, &last_open, 0, 1, &open_round));
    }
    return GSH_OK;
}

gsh_status aggregate(stream *queue, level *self, const survey *facts, const links *strong) {
    const int32_t dtype = self->matrix->dtype;
    const int64_t n = self->matrix->row_count;
    structure *kept = &self->kept;
    HELD span ranks = {0};
    HELD span numbers = {0};
    HELD span cores = {0};
    TRY(vector_allocate(queue, GSH_UINT32, n, MULTIGRID_SCRATCH, &ranks));
    TRY(vector_allocate(queue, GSH_INT32, n + 1, MULTIGRID_SCRATCH, &numbers));
    TRY(vector_allocate(queue, GSH_INT32, n, MULTIGRID_SCRATCH, &cores));
    TRY(vector_allocate(queue, GSH_INT32, n, MULTIGRID_LEVEL, &kept->aggregates));
    kept->basis = span_held(&facts->candidate);
    kept->space = (coarse_space){(int32_t *)kept->aggregates.data, facts->rows.candidate, 1, 1};
    const aggregate_arguments job = {.level = facts->rows,
                                     .links = strong->rows,
                                     .ranks = (uint32_t *)ranks.data,
                                     .numbers = (int32_t *)numbers.data,
                                     .cores = (int32_t *)cores.data,
                                     .aggregates = kept->space.aggregates};
    TRY(choose_roots(queue, job));
    TRY(counts_to_offsets(queue, &numbers, &kept->aggregate_count));
    TRY(sparse_launch_wide(queue, n, multigrid_join_roots_kernel(dtype, &job)));
    return sparse_launch_wide(queue, n, multigrid_join_cores_kernel(dtype, &job));
}

gsh_status make_tentative(stream *queue, const level *self, const survey *facts, csr *out) {
    const structure *kept = &self->kept;
    prolong_arguments job = {.level = facts->rows, .space = kept->space};
    csr_recipe recipe = multigrid_recipe(self->matrix, kept->aggregate_count * kept->space.modes);
    recipe.label = MULTIGRID_LEVEL;
    return csr_build(queue, &recipe, multigrid_write_tentative_kernel(recipe.dtype, &job), &job.out,
                     out);
}
