/* From one level to the next: the prolongation P, the restriction R, and R A P. */
#include "level.h"

#include <base/error.h>

/* Coarsening that keeps more than this share of the rows is not worth a level. */
static const double most_kept = 0.8;

/* As multiples of the level's entries, the most that a product may have on the way and at the end.
 * Meshes stay well below both. A graph in which all rows are near would fill a dense matrix. */
static const double most_between = 4, most_coarse = 1.5;

/* The restriction is the transpose of `shape`. */
static gsh_status project(stream *queue, level *self, const survey *facts, const csr *shape,
                          csr *coarse) {
    CSR_HELD csr half = {0};
    const int64_t most = (int64_t)(most_between * (double)self->matrix->entry_count);
    TRY(csr_transpose(queue, shape, facts->rows.row_factors, MULTIGRID_LEVEL, &self->restriction));
    TRY(csr_times_csr(queue, self->matrix, &self->prolongation, most, MULTIGRID_SCRATCH, &half));
    return csr_times_csr(queue, &self->restriction, &half, most, MULTIGRID_LEVEL, coarse);
}

/* Where convection dominates, P's transpose would give an unstable coarse matrix. Plain sums over
 * the aggregates conserve what flows. Leaves `coarse` zeroed if a product is too large. */
static gsh_status project_smoothly(stream *queue, level *self, const survey *facts,
                                   const csr *tentative, csr *coarse) {
    error_mute();
    const gsh_status status =
        project(queue, self, facts, self->lopsided ? tentative : &self->prolongation, coarse);
    error_unmute();
    if (status == GSH_OUT_OF_RANGE ||
        (status == GSH_OK &&
         (double)coarse->entry_count > most_coarse * (double)self->matrix->entry_count)) {
        csr_clear(coarse);
        return GSH_OK;
    }
    return error_raise(status);
}

/* No product then has more entries than the level. */
static gsh_status project_plainly(stream *queue, level *self, const survey *facts, csr *tentative,
                                  csr *coarse) {
    csr_clear(&self->restriction);
    csr_move(&self->prolongation, tentative);
    return project(queue, self, facts, &self->prolongation, coarse);
}

static gsh_status carry_mass(stream *queue, const level *self, const survey *facts, span *mass) {
    const csr *restriction = &self->restriction;
    TRY(vector_allocate(queue, GSH_FLOAT64, restriction->row_count, MULTIGRID_SCRATCH, mass));
    const carry_mass_arguments job = {facts->rows, restriction->rows, (double *)mass->data};
    return sparse_launch(queue, restriction->row_count,
                         multigrid_carry_mass_kernel(restriction->dtype, &job));
}

gsh_status coarsen(stream *queue, level *self, const survey *facts, csr *coarse,
                   span *coarse_mass) {
    const csr *matrix = self->matrix;
    CSR_HELD csr links = {0};
    CSR_HELD csr tentative = {0};
    TRY(find_links(queue, self, facts, &links));
    TRY(aggregate(queue, &links, facts, &tentative));
    if (tentative.column_count == 0 ||
        (double)tentative.column_count > most_kept * (double)matrix->row_count)
        return GSH_OK;
    TRY(csr_times_csr(queue, &links, &tentative, 0, MULTIGRID_LEVEL, &self->prolongation));
    csr_clear(&links);
    TRY(project_smoothly(queue, self, facts, &tentative, coarse));
    if (coarse->row_count == 0)
        TRY(project_plainly(queue, self, facts, &tentative, coarse));
    TRY(carry_mass(queue, self, facts, coarse_mass));
    TRY(csr_prepare(queue, &self->prolongation));
    TRY(csr_prepare(queue, &self->restriction));
    return csr_prepare(queue, coarse);
}
