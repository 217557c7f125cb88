/* Aggregating a system's nodes; see kernels/precondition/multigrid_nodes.cuh. */
#include "level.h"

#include <base/error.h>
#include <core/copy/copy.h>
#include <ops/sparse/ghosts.h>

static void clear_graph(level *graph) {
    csr_clear(&graph->own);
    object_drop(graph->weights.buffer);
    structure_clear(&graph->kept);
}

/* Over ranks, makes the halo with `size` items for each block of `from_size` that `from` reaches.
 */
static gsh_status scale_halo(stream *queue, const numbering *from, int64_t size, int64_t from_size,
                             halo **out) {
    NUMBERING_HELD numbering items = {0};
    TRY(numbering_scale(from, size, from_size, &items));
    return halo_create(queue, &items, out);
}

/* A node's columns must be together, so over ranks the ghosts are first made whole nodes. */
static gsh_status condense(stream *queue, const csr *matrix, const survey *facts,
                           nodes_arguments job, csr *graph) {
    const int32_t size = job.space.block_size;
    HELD halo *whole = NULL;
    HELD span columns = {0};
    HELD span roles = {0};
    HELD span candidate = {0};
    if (matrix->halo) {
        TRY(scale_halo(queue, &matrix->halo->items, size, size, &whole));
        TRY(vector_allocate(queue, GSH_INT32, matrix->entry_count, MULTIGRID_SCRATCH, &columns));
        TRY(span_copy(queue, &columns, &matrix->columns));
        TRY(ghosts_renumber(queue, &columns, matrix->entry_count, &matrix->halo->items,
                            &whole->items));
        job.level.matrix.columns = (const int32_t *)columns.data;
    }
    TRY(halo_extend(queue, whole, &facts->roles, 1, &roles));
    TRY(halo_extend(queue, whole, &facts->candidate, 1, &candidate));
    job.level.roles = (uint8_t *)roles.data;
    job.level.candidate = (double *)candidate.data;
    csr_recipe recipe = multigrid_recipe(matrix, roles.shape[0] / size);
    recipe.row_count /= size;
    TRY(csr_build(queue, &recipe, multigrid_condense_kernel(recipe.dtype, &job), &job.out, graph));
    if (!whole)
        return GSH_OK;
    TRY(scale_halo(queue, &whole->items, 1, size, &graph->halo));
    graph->parts = object_hold(graph->halo->items.parts);
    return GSH_OK;
}

/* The nodes are grouped as the rows of a scalar problem are. Gives the nodes of each aggregate that
 * the rank owns, and over ranks the halo of their rows. */
static gsh_status group_nodes(stream *queue, level *self, const survey *rows, nodes_arguments job,
                              csr *members, halo **member_rows) {
    __attribute__((cleanup(clear_graph))) level graph = {.matrix = &graph.own};
    SURVEY_HELD survey facts = {0};
    LINKS_HELD links strong = {0};
    CSR_HELD csr membership = {0};
    NUMBERING_HELD numbering nodes = {0};
    TRY(condense(queue, self->matrix, rows, job, &graph.own));
    TRY(survey_level(queue, &graph, &(legacy){.sign = 1, .system = true}, &facts));
    TRY(find_links(queue, &graph, &facts, &strong));
    TRY(aggregate(queue, &graph, &facts, &strong, LEAST_HELD_ROWS / job.space.modes));
    self->kept.aggregates = span_held(&graph.kept.aggregates);
    self->kept.aggregate_count = graph.kept.aggregate_count;
    self->kept.total_aggregates = graph.kept.total_aggregates;
    if (self->kept.total_aggregates == 0)
        return GSH_OK;
    TRY(make_tentative(queue, &graph, &facts, &membership));
    TRY(csr_transpose(queue, &membership, NULL, MULTIGRID_SCRATCH, members));
    if (!graph.own.halo)
        return GSH_OK;
    TRY(csr_collect_rows(queue, members, graph.kept.coarse, &graph.own.halo->items,
                         MULTIGRID_SCRATCH, &nodes));
    TRY(scale_halo(queue, &graph.kept.coarse->items, job.space.modes, 1, &self->kept.coarse));
    return scale_halo(queue, &nodes, job.space.block_size, 1, member_rows);
}

/* An aggregate's owner finds the basis in all its rows, and sends the other ranks' back. */
static gsh_status find_basis(stream *queue, const survey *facts, const span *near_null,
                             const halo *member_rows, nodes_arguments job, span *basis) {
    enum { WARP = 32 };
    const int64_t modes = job.space.modes, n = job.level.matrix.count;
    const int64_t length = member_rows ? numbering_count(&member_rows->items) : n;
    HELD span diagonal = {0};
    HELD span roles = {0};
    HELD span vectors = {0};
    HELD span found = {0};
    TRY(halo_extend(queue, member_rows, &facts->diagonal, 1, &diagonal));
    TRY(halo_extend(queue, member_rows, &facts->roles, 1, &roles));
    TRY(halo_extend(queue, member_rows, near_null, modes, &vectors));
    TRY(vector_allocate(queue, GSH_FLOAT64, modes * n, MULTIGRID_LEVEL, basis));
    if (member_rows)
        TRY(vector_zeros(queue, GSH_FLOAT64, modes * length, MULTIGRID_SCRATCH, &found));
    job.level.matrix.count = (int32_t)length;
    job.level.diagonal = (double *)diagonal.data;
    job.level.roles = (uint8_t *)roles.data;
    job.near_null = (const double *)vectors.data;
    job.space.basis = (double *)(member_rows ? found.data : basis->data);
    TRY(sparse_launch_wide(queue, (int64_t)job.members.count * WARP,
                           multigrid_orthonormalise_kernel(&job)));
    for (int64_t mode = 0; member_rows && mode < modes; mode++) {
        const span source = vector_part(&found, mode * length, n);
        const span target = vector_part(basis, mode * n, n);
        TRY(halo_add_back(queue, member_rows, GSH_FLOAT64, source.data));
        TRY(span_copy(queue, &target, &source));
    }
    return GSH_OK;
}

gsh_status aggregate_nodes(stream *queue, level *self, const survey *facts, legacy *given) {
    const int32_t modes = given->modes;
    structure *kept = &self->kept;
    HELD span near_null = given->near_null;
    HELD halo *member_rows = NULL;
    CSR_HELD csr members = {0};
    given->near_null = (span){0};
    nodes_arguments job = {.level = facts->rows,
                           .space = {.block_size = given->block_size, .modes = modes}};
    TRY(judge_symmetry(queue, self, facts));
    TRY(group_nodes(queue, self, facts, job, &members, &member_rows));
    if (kept->total_aggregates == 0)
        return GSH_OK;
    TRY(vector_zeros(queue, GSH_FLOAT64, members.row_count * modes * modes, MULTIGRID_SCRATCH,
                     &given->near_null));
    given->block_size = modes;
    job.members = members.rows;
    job.coarse_near_null = (double *)given->near_null.data;
    TRY(find_basis(queue, facts, &near_null, member_rows, job, &kept->basis));
    kept->space = (coarse_space){(int32_t *)kept->aggregates.data, (double *)kept->basis.data,
                                 job.space.block_size, modes};
    return GSH_OK;
}
