/* Grouping a level's rows; see kernels/precondition/multigrid_aggregate.cuh. */
#include "level.h"

#include <base/error.h>
#include <ops/sparse/ghosts.h>

/* A round with nothing left to decide costs less than asking the device whether that is so. */
enum { ROUNDS_PER_WAIT = 3 };

void structure_clear(structure *self) {
    object_drop(self->aggregates.buffer);
    object_drop(self->basis.buffer);
    object_drop(self->scalings.buffer);
    object_drop(self->coarse);
    csr_clear(&self->half);
    *self = (structure){0};
}

static gsh_status choose_roots(stream *queue, const csr *matrix, aggregate_arguments job) {
    const int64_t n = matrix->row_count;
    HELD span best_near = {0};
    HELD span last_open = {0};
    TRY(vector_allocate(queue, GSH_UINT32, matrix->column_count, MULTIGRID_SCRATCH, &best_near));
    TRY(vector_zeros(queue, GSH_INT32, 1, MULTIGRID_SCRATCH, &last_open));
    job.best_near = (uint32_t *)best_near.data;
    job.last_open_round = (int32_t *)last_open.data;
    TRY(sparse_launch_wide(queue, n, multigrid_rank_rows_kernel(&job)));
    for (bool open = true; open;) {
        for (int i = 0; i < ROUNDS_PER_WAIT; i++) {
            job.round++;
            TRY(halo_fill(queue, matrix->halo, GSH_UINT32, job.ranks));
            TRY(sparse_launch_wide(queue, n, multigrid_spread_ranks_kernel(&job)));
            TRY(halo_fill(queue, matrix->halo, GSH_UINT32, job.best_near));
            TRY(sparse_launch_wide(queue, n, multigrid_decide_roots_kernel(&job)));
        }
        int32_t open_round = 0;
        TRY(vector_read(queue, &last_open, 0, 1, &open_round));
        open = open_round == job.round;
        TRY(ranks_any(csr_ranks(matrix), &open));
    }
    return GSH_OK;
}

/* Gives the aggregates of the rows that a halo sends, as the whole numbers them. */
static gsh_status read_sent_labels(stream *queue, const halo *way, const span *labels,
                                   const numbering *known, int64_t **out) {
    HELD span packed = {0};
    OWNED int32_t *local = NULL;
    TRY(ALLOCATE_ARRAY(way->sent_count, &local));
    TRY(ALLOCATE_ARRAY(way->sent_count, out));
    TRY(vector_allocate(queue, GSH_INT32, way->sent_count, MULTIGRID_SCRATCH, &packed));
    const halo_gather_arguments job = {labels->data, (const int32_t *)way->sent_on_device.data,
                                       packed.data, way->sent_count, .item_bytes = sizeof *local};
    TRY(sparse_launch(queue, job.count, halo_gather_kernel(&job)));
    TRY(vector_read(queue, &packed, 0, job.count, local));
    for (int64_t i = 0; i < job.count; i++)
        (*out)[i] = numbering_to_whole(known, local[i]);
    return GSH_OK;
}

/* Gives the ghosts their labels. `known` numbers those, and becomes a numbering on `parts` that has
 * the ghosts' aggregates too. */
static gsh_status share_labels(stream *queue, const halo *way, const span *labels, partition *parts,
                               numbering *known) {
    if (!way)
        return GSH_OK;
    const int64_t n = way->items.parts->own, count = way->items.ghost_count;
    OWNED int64_t *sent = NULL;
    OWNED int64_t *arrived = NULL;
    OWNED int32_t *local = NULL;
    TRY(ALLOCATE_ARRAY(count, &arrived));
    TRY(ALLOCATE_ARRAY(count, &local));
    TRY(read_sent_labels(queue, way, labels, known, &sent));
    TRY(halo_trade(way, false, sent, arrived, sizeof *sent));
    NUMBERING_HELD numbering earlier = *known;
    *known = (numbering){0};
    TRY(numbering_create(parts, &earlier, arrived, count, known));
    TRY(ghosts_renumber(queue, labels, n, &earlier, known));
    for (int64_t i = 0; i < count; i++)
        local[i] = numbering_to_local(known, arrived[i]);
    return vector_write(queue, labels, n, count, local);
}

/* From the roots' labels, in `job.labels`, to the structure's. */
static gsh_status join(stream *queue, level *self, aggregate_arguments job, const span *roots,
                       int64_t least) {
    const csr *matrix = self->matrix;
    structure *kept = &self->kept;
    HELD span cores = {0};
    HELD partition *by_roots = NULL;
    HELD partition *merged = NULL;
    NUMBERING_HELD numbering known = {0};
    kept->total_aggregates = kept->aggregate_count;
    if (matrix->halo) {
        TRY(partition_create(csr_ranks(matrix), kept->aggregate_count, &by_roots));
        TRY(partition_merge(by_roots, least, &merged));
        TRY(numbering_create(by_roots, NULL, NULL, 0, &known));
        kept->total_aggregates = merged->total;
    }
    TRY(vector_allocate(queue, GSH_INT32, matrix->column_count, MULTIGRID_SCRATCH, &cores));
    const span *const stages[] = {roots, &cores, &kept->aggregates};
    for (int i = 0; i < 2; i++) {
        job.labels = (int32_t *)stages[i]->data;
        job.joined = (int32_t *)stages[i + 1]->data;
        TRY(share_labels(queue, matrix->halo, stages[i], by_roots, &known));
        TRY(sparse_launch_wide(queue, matrix->row_count,
                               multigrid_join_kernel(matrix->dtype, &job)));
    }
    if (!matrix->halo)
        return GSH_OK;
    TRY(share_labels(queue, matrix->halo, &kept->aggregates, merged, &known));
    kept->aggregate_count = numbering_count(&known);
    return halo_create(queue, &known, &kept->coarse);
}

gsh_status aggregate(stream *queue, level *self, const survey *facts, const links *strong,
                     int64_t least) {
    const csr *matrix = self->matrix;
    const int64_t n = matrix->row_count, with_ghosts = matrix->column_count;
    structure *kept = &self->kept;
    HELD span ranks = {0};
    HELD span roots = {0};
    TRY(vector_allocate(queue, GSH_UINT32, with_ghosts, MULTIGRID_SCRATCH, &ranks));
    TRY(vector_allocate(queue, GSH_INT32, with_ghosts + 1, MULTIGRID_SCRATCH, &roots));
    TRY(vector_allocate(queue, GSH_INT32, with_ghosts, MULTIGRID_LEVEL, &kept->aggregates));
    kept->basis = span_held(&facts->candidate);
    kept->space = (coarse_space){(int32_t *)kept->aggregates.data, facts->rows.candidate, 1, 1};
    const aggregate_arguments job = {.level = facts->rows,
                                     .links = strong->rows,
                                     .ranks = (uint32_t *)ranks.data,
                                     .first_row = csr_first_row(matrix),
                                     .labels = (int32_t *)roots.data};
    TRY(choose_roots(queue, matrix, job));
    const span counts = vector_part(&roots, 0, n + 1);
    TRY(counts_to_offsets(queue, &counts, &kept->aggregate_count));
    TRY(sparse_launch_wide(queue, n, multigrid_label_roots_kernel(&job)));
    return join(queue, self, job, &roots, least);
}

gsh_status make_tentative(stream *queue, const level *self, const survey *facts, csr *out) {
    const structure *kept = &self->kept;
    prolong_arguments job = {.level = facts->rows, .space = kept->space};
    csr_recipe recipe = multigrid_recipe(self->matrix, kept->aggregate_count * kept->space.modes);
    recipe.label = MULTIGRID_LEVEL;
    TRY(csr_build(queue, &recipe, multigrid_write_tentative_kernel(recipe.dtype, &job), &job.out,
                  out));
    csr_spread(out, NULL, kept->coarse);
    return GSH_OK;
}
