/* Grouping a level's rows; see kernels/precondition/multigrid_aggregate.cuh. */
#include "level.h"

#include <base/error.h>

/* A round with nothing left to decide costs less than asking the device whether that is so. */
enum { ROUNDS_PER_WAIT = 3 };

static gsh_status choose_roots(stream *queue, aggregate_arguments job) {
    const int64_t n = job.links.count;
    HELD span best_near = {0};
    HELD span last_open = {0};
    TRY(vector_allocate(queue, GSH_UINT32, n, MULTIGRID_SCRATCH, &best_near));
    TRY(vector_zeros(queue, GSH_INT32, 1, MULTIGRID_SCRATCH, &last_open));
    job.best_near = (uint32_t *)best_near.data;
    job.last_open_round = (int32_t *)last_open.data;
    TRY(sparse_launch(queue, n, multigrid_rank_rows_kernel(&job)));
    for (int32_t open_round = 0; open_round == job.round;) {
        for (int i = 0; i < ROUNDS_PER_WAIT; i++) {
            job.round++;
            TRY(sparse_launch(queue, n, multigrid_spread_ranks_kernel(&job)));
            TRY(sparse_launch(queue, n, multigrid_decide_roots_kernel(&job)));
        }
        TRY(vector_read(queue, &last_open, 0, 1, &open_round));
    }
    return GSH_OK;
}

gsh_status aggregate(stream *queue, const csr *links, const survey *facts, csr *tentative) {
    const int64_t n = links->row_count;
    HELD span ranks = {0};
    HELD span numbers = {0};
    HELD span cores = {0};
    TRY(vector_allocate(queue, GSH_UINT32, n, MULTIGRID_SCRATCH, &ranks));
    TRY(vector_allocate(queue, GSH_INT32, n + 1, MULTIGRID_SCRATCH, &numbers));
    TRY(vector_allocate(queue, GSH_INT32, n, MULTIGRID_SCRATCH, &cores));
    aggregate_arguments job = {.links = links->rows,
                               .candidate = facts->rows.candidate,
                               .ranks = (uint32_t *)ranks.data,
                               .numbers = (int32_t *)numbers.data,
                               .cores = (int32_t *)cores.data};
    int64_t count = 0;
    TRY(choose_roots(queue, job));
    TRY(counts_to_offsets(queue, &numbers, &count));
    TRY(sparse_launch(queue, n, multigrid_join_roots_kernel(links->dtype, &job)));
    const csr_recipe recipe = multigrid_recipe(links, count);
    return csr_build(queue, &recipe, multigrid_join_cores_kernel(recipe.dtype, &job), &job.out,
                     tentative);
}
