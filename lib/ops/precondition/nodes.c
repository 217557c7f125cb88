/* Aggregating a system's nodes; see kernels/precondition/multigrid_nodes.cuh. */
#include "level.h"

#include <base/error.h>

static void clear_graph(level *graph) {
    csr_clear(&graph->own);
    object_drop(graph->weights.buffer);
    structure_clear(&graph->kept);
}

/* The nodes are grouped as the rows of a scalar problem are. Gives each aggregate's. */
static gsh_status group_nodes(stream *queue, level *self, nodes_arguments job, csr *members) {
    __attribute__((cleanup(clear_graph))) level graph = {.matrix = &graph.own};
    SURVEY_HELD survey facts = {0};
    LINKS_HELD links strong = {0};
    CSR_HELD csr membership = {0};
    const int64_t count = self->matrix->row_count / job.space.block_size;
    csr_recipe recipe = multigrid_recipe(self->matrix, count);
    recipe.row_count = count;
    TRY(csr_build(queue, &recipe, multigrid_condense_kernel(recipe.dtype, &job), &job.out,
                  &graph.own));
    TRY(survey_level(queue, &graph, &(legacy){.sign = 1, .system = true}, &facts));
    TRY(find_links(queue, &graph, &facts, &strong));
    TRY(aggregate(queue, &graph, &facts, &strong));
    self->kept.aggregates = span_held(&graph.kept.aggregates);
    self->kept.aggregate_count = graph.kept.aggregate_count;
    if (self->kept.aggregate_count == 0)
        return GSH_OK;
    TRY(make_tentative(queue, &graph, &facts, &membership));
    return csr_transpose(queue, &membership, NULL, MULTIGRID_SCRATCH, members);
}

gsh_status aggregate_nodes(stream *queue, level *self, const survey *facts, legacy *given) {
    const int64_t n = self->matrix->row_count;
    structure *kept = &self->kept;
    HELD span near_null = given->near_null;
    CSR_HELD csr members = {0};
    const int32_t modes =
        near_null.buffer ? (int32_t)(span_count(&near_null) / n) : given->block_size;
    given->near_null = (span){0};
    nodes_arguments job = {.level = facts->rows,
                           .space = {.block_size = given->block_size, .modes = modes},
                           .near_null = (const double *)near_null.data};
    TRY(judge_symmetry(queue, self, facts));
    TRY(group_nodes(queue, self, job, &members));
    if (kept->aggregate_count == 0)
        return GSH_OK;
    TRY(vector_allocate(queue, GSH_FLOAT64, modes * n, MULTIGRID_LEVEL, &kept->basis));
    TRY(vector_zeros(queue, GSH_FLOAT64, kept->aggregate_count * modes * modes, MULTIGRID_SCRATCH,
                     &given->near_null));
    given->block_size = modes;
    job.space.aggregates = (int32_t *)kept->aggregates.data;
    job.space.basis = (double *)kept->basis.data;
    job.members = members.rows;
    job.coarse_near_null = (double *)given->near_null.data;
    kept->space = job.space;
    enum { WARP = 32 };
    return sparse_launch_wide(queue, kept->aggregate_count * WARP,
                              multigrid_orthonormalise_kernel(&job));
}
