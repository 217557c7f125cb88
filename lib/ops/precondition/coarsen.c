/* From one level to the next: the prolongation P, the restriction R, and R A P. Patterns come first
 * and values after, so that a refresh is the second half of a set-up. */
#include "level.h"

#include <base/error.h>
#include <math.h>
#include <stdlib.h>

/* Coarsening that keeps more than this share of the nodes is not worth a level. */
static const double most_kept = 0.8;

/* As multiples of the level's entries, the most that a product may have on the way and at the end.
 * Meshes stay well below both. A graph in which all rows are near would fill a dense matrix. */
static const double most_between = 4, most_coarse = 1.5;

/* A level's entries, with blocks as large as the next level's. */
static double widened_entries(const level *self) {
    const coarse_space *space = &self->kept.space;
    const double widening = fmax(1, (double)space->modes / space->block_size);
    return widening * (double)self->matrix->entry_count;
}

/* A partial product holds a whole block's row for each of the few columns that reach it. */
static int64_t most_entries(const level *self) {
    return (int64_t)(most_between * self->kept.space.modes * (double)self->matrix->entry_count);
}

static bool has_long_rows(const csr *matrix) {
    return csr_count_segments(matrix) > 0;
}

/* Gives the smoothed prolongation's pattern its values. Only a system needs `tentative`. */
static gsh_status smooth_prolongation(stream *queue, level *self, const survey *facts, bool system,
                                      const csr *tentative) {
    const csr *matrix = self->matrix;
    csr *out = &self->prolongation;
    prolong_arguments job = {.level = facts->rows, .space = self->kept.space};
    if (!system) {
        TRY(csr_add_values(queue, out, matrix->dtype, MULTIGRID_LEVEL, &job.out));
        return sparse_launch_wide(queue, out->row_count,
                                  multigrid_smooth_along_links_kernel(matrix->dtype, &job));
    }
    TRY(csr_fill_product(queue, matrix, tentative, has_long_rows(matrix), MULTIGRID_LEVEL, out));
    job.out = (csr_target){(int32_t *)out->offsets.data, (int32_t *)out->columns.data,
                           out->values.data, out->row_count};
    return sparse_launch_wide(queue, out->row_count,
                              multigrid_smooth_modes_kernel(matrix->dtype, &job));
}

/* The matrix whose transpose is the restriction. Where convection dominates, P would give an
 * unstable coarse matrix. Plain sums over the aggregates conserve what flows. */
static const csr *restriction_shape(const level *self, const csr *tentative) {
    return self->lopsided && !self->kept.plain ? tentative : &self->prolongation;
}

/* Makes the restriction, and the patterns of A P and R A P. */
static gsh_status plan_products(stream *queue, level *self, const survey *facts,
                                const csr *tentative) {
    const int64_t most = self->kept.plain ? 0 : most_entries(self);
    TRY(csr_transpose(queue, restriction_shape(self, tentative), facts->rows.row_factors,
                      MULTIGRID_LEVEL, &self->restriction));
    TRY(csr_product_pattern(queue, self->matrix, &self->prolongation, most, MULTIGRID_SCRATCH,
                            &self->kept.half));
    return csr_product_pattern(queue, &self->restriction, &self->kept.half, most, MULTIGRID_LEVEL,
                               &self[1].own);
}

/* Fails with GSH_OUT_OF_RANGE if a product is too large. */
static gsh_status plan_smoothly(stream *queue, level *self, const survey *facts, bool system) {
    CSR_HELD csr tentative = {0};
    if (system || self->lopsided)
        TRY(make_tentative(queue, self, facts, &tentative));
    if (system)
        TRY(csr_product_pattern(queue, self->matrix, &tentative, most_entries(self),
                                MULTIGRID_LEVEL, &self->prolongation));
    TRY(smooth_prolongation(queue, self, facts, system, &tentative));
    TRY(plan_products(queue, self, facts, &tentative));
    if ((double)self[1].own.entry_count > most_coarse * widened_entries(self))
        return fail(GSH_OUT_OF_RANGE, "the next multigrid level would be too dense");
    return GSH_OK;
}

/* No product then has more blocks than the level. */
static gsh_status plan_plainly(stream *queue, level *self, const survey *facts) {
    csr_clear(&self->prolongation);
    csr_clear(&self->restriction);
    csr_clear(&self->kept.half);
    csr_clear(&self[1].own);
    self->kept.plain = true;
    TRY(make_tentative(queue, self, facts, &self->prolongation));
    return plan_products(queue, self, facts, NULL);
}

/* Also makes the pattern of the smoothed prolongation. */
static gsh_status aggregate_rows(stream *queue, level *self, const survey *facts) {
    LINKS_HELD links strong = {0};
    TRY(find_links(queue, self, facts, &strong));
    TRY(aggregate(queue, self, facts, &strong));
    prolong_arguments job = {.space = self->kept.space, .links = strong.rows};
    const csr_recipe recipe = {MULTIGRID_LEVEL, .row_count = self->matrix->row_count,
                               .column_count = self->kept.aggregate_count};
    return csr_build(queue, &recipe, multigrid_list_reached_kernel(&job), &job.out,
                     &self->prolongation);
}

/* Gives the next level its mass and its matrix's values. */
static gsh_status project(stream *queue, level *self, survey *facts, legacy *given) {
    const csr *matrix = self->matrix, *restriction = &self->restriction;
    CSR_HELD csr half = {0};
    TRY(vector_allocate(queue, GSH_FLOAT64, restriction->row_count, MULTIGRID_SCRATCH,
                        &given->mass));
    const carry_mass_arguments job = {facts->rows, restriction->rows, (double *)given->mass.data,
                                      given->system};
    TRY(sparse_launch_wide(queue, restriction->row_count,
                           multigrid_carry_mass_kernel(restriction->dtype, &job)));
    survey_clear(facts);
    given->sign = abs(given->sign); /* the restriction has taken it out */
    const bool uneven = has_long_rows(matrix) || has_long_rows(restriction);
    TRY(csr_share_pattern(queue, &self->kept.half, &half));
    TRY(csr_fill_product(queue, matrix, &self->prolongation, has_long_rows(matrix),
                         MULTIGRID_SCRATCH, &half));
    return csr_fill_product(queue, restriction, &half, uneven, MULTIGRID_LEVEL, &self[1].own);
}

gsh_status coarsen(stream *queue, level *self, survey *facts, legacy *given) {
    const int64_t nodes = self->matrix->row_count / given->block_size;
    TRY(given->system ? aggregate_nodes(queue, self, facts, given)
                      : aggregate_rows(queue, self, facts));
    if (self->kept.aggregate_count == 0 ||
        (double)self->kept.aggregate_count > most_kept * (double)nodes) {
        csr_clear(&self->prolongation);
        structure_clear(&self->kept);
        return GSH_OK;
    }
    error_mute();
    const gsh_status status = plan_smoothly(queue, self, facts, given->system);
    error_unmute();
    TRY(status == GSH_OUT_OF_RANGE ? plan_plainly(queue, self, facts) : error_raise(status));
    TRY(csr_prepare(queue, &self->prolongation));
    TRY(csr_prepare(queue, &self->restriction));
    TRY(csr_prepare(queue, &self[1].own));
    TRY(project(queue, self, facts, given));
    csr_clear(&self->kept.half); /* it is large, and most solvers are never refreshed */
    return GSH_OK;
}

gsh_status keep_structure(stream *queue, level *self, const level *old) {
    const structure *kept = &old->kept;
    self->lopsided = old->lopsided;
    self->kept = (structure){.space = kept->space,
                             .aggregates = span_held(&kept->aggregates),
                             .basis = span_held(&kept->basis),
                             .aggregate_count = kept->aggregate_count,
                             .scalings = span_held(&kept->scalings),
                             .plain = kept->plain};
    TRY(csr_share_pattern(queue, &kept->half, &self->kept.half));
    TRY(csr_share_pattern(queue, &old->prolongation, &self->prolongation));
    TRY(csr_share_pattern(queue, &old->restriction, &self->restriction));
    return csr_share_pattern(queue, &old[1].own, &self[1].own);
}

gsh_status recoarsen(stream *queue, level *self, survey *facts, legacy *given) {
    CSR_HELD csr tentative = {0};
    if (self->kept.half.row_count == 0)
        TRY(csr_product_pattern(queue, self->matrix, &self->prolongation, 0, MULTIGRID_LEVEL,
                                &self->kept.half));
    if (given->system || self->lopsided || self->kept.plain)
        TRY(make_tentative(queue, self, facts, &tentative));
    if (self->kept.plain) {
        csr_move(&self->prolongation, &tentative);
        TRY(csr_prepare(queue, &self->prolongation));
    } else {
        TRY(smooth_prolongation(queue, self, facts, given->system, &tentative));
    }
    TRY(csr_fill_transpose(queue, restriction_shape(self, &tentative), facts->rows.row_factors,
                           MULTIGRID_LEVEL, &self->restriction));
    csr_clear(&tentative);
    return project(queue, self, facts, given);
}
