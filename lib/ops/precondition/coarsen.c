/* From one level to the next: the prolongation P, the restriction R, and R A P. Patterns come first
 * and values after, so that a refresh is the second half of a set-up. */
#include "level.h"

#include <base/error.h>
#include <math.h>
#include <ops/sparse/ghosts.h>
#include <stdlib.h>

/* Coarsening that keeps more than this share of the nodes is not worth a level. */
static const double most_kept = 0.8;

/* As multiples of the level's entries, the most that a product may have on the way and at the end.
 * Meshes stay well below both. A graph in which all rows are near would fill a dense matrix. */
static const double most_between = 4, most_coarse = 1.5;

/* A rank with few rows has partial products for all the coarse rows around them. */
enum { BORDER_ENTRIES = 100000 };

/* One level's way to the next. */
typedef struct coarsening {
    stream *queue;
    level *self;
    survey *facts;
    legacy *given;
    int64_t total_entries; /* of the level */
    factor prolongation;
} coarsening;

static void clear_coarsening(coarsening *work) {
    factor_clear(&work->prolongation);
}

#define COARSENING_HELD __attribute__((cleanup(clear_coarsening)))

/* A partial product holds a whole block's row for each of the few columns that reach it. */
static int64_t most_entries(const coarsening *work) {
    const level *self = work->self;
    int64_t entries = self->matrix->entry_count;
    if (self->matrix->halo)
        entries += work->total_entries / self->matrix->parts->holders + BORDER_ENTRIES;
    return (int64_t)(most_between * self->kept.space.modes * (double)entries);
}

/* Against the level's entries, with blocks as large as the next level's. */
static gsh_status check_density(const coarsening *work) {
    const level *self = work->self;
    const double widening = fmax(1, (double)self->kept.space.modes / self->kept.space.block_size);
    int64_t entries = self[1].own.entry_count;
    TRY(ranks_count(csr_ranks(self->matrix), &entries));
    if (!self->kept.plain && (double)entries > most_coarse * widening * (double)work->total_entries)
        return fail(GSH_OUT_OF_RANGE, "the next multigrid level would be too dense");
    return GSH_OK;
}

static bool has_long_rows(const csr *matrix) {
    return csr_count_segments(matrix) > 0;
}

/* Gives the smoothed prolongation its values. A system's needs `tentative`, and gets its pattern
 * too if it has none. */
static gsh_status smooth_prolongation(const coarsening *work, const csr *tentative) {
    stream *queue = work->queue;
    const csr *matrix = work->self->matrix;
    csr *out = &work->self->prolongation;
    FACTOR_HELD factor right = {0};
    prolong_arguments job = {.level = work->facts->rows, .space = work->self->kept.space};
    if (!work->given->system) {
        TRY(csr_add_values(queue, out, matrix->dtype, MULTIGRID_LEVEL, &job.out));
        return sparse_launch_wide(queue, out->row_count,
                                  multigrid_smooth_along_links_kernel(matrix->dtype, &job));
    }
    TRY(factor_create(queue, matrix, tentative, MULTIGRID_SCRATCH, &right));
    if (!has_coarser(work->self)) {
        TRY(csr_product_pattern(queue, matrix, &right.matrix, most_entries(work), MULTIGRID_LEVEL,
                                out));
        csr_spread(out, NULL, work->self->kept.coarse);
    }
    TRY(csr_fill_product(queue, matrix, &right.matrix, has_long_rows(matrix), MULTIGRID_LEVEL,
                         out));
    job.out = csr_expose(out);
    return sparse_launch_wide(queue, out->row_count,
                              multigrid_smooth_modes_kernel(matrix->dtype, &job));
}

/* The matrix whose transpose is the restriction. Where convection dominates, P would give an
 * unstable coarse matrix. Plain sums over the aggregates conserve what flows. */
static const csr *restriction_shape(const level *self, const csr *tentative) {
    return self->lopsided && !self->kept.plain ? tentative : &self->prolongation;
}

/* Makes the patterns of A P and R A P, unless they have been kept. */
static gsh_status plan_products(coarsening *work, int64_t most, const char *half_label) {
    level *self = work->self;
    TRY(factor_create(work->queue, self->matrix, &self->prolongation, MULTIGRID_SCRATCH,
                      &work->prolongation));
    if (!self->kept.half.offsets.buffer)
        TRY(csr_product_pattern(work->queue, self->matrix, &work->prolongation.matrix, most,
                                half_label, &self->kept.half));
    if (self[1].own.offsets.buffer)
        return GSH_OK;
    return csr_product_pattern(work->queue, &self->restriction, &self->kept.half, most,
                               MULTIGRID_LEVEL, &self[1].own);
}

static gsh_status carry_mass(const coarsening *work) {
    const csr *restriction = &work->self->restriction;
    span *mass = &work->given->mass;
    TRY(vector_allocate(work->queue, GSH_FLOAT64, restriction->row_count, MULTIGRID_SCRATCH, mass));
    const carry_mass_arguments job = {work->facts->rows, restriction->rows, (double *)mass->data,
                                      work->given->system};
    TRY(sparse_launch_wide(work->queue, restriction->row_count,
                           multigrid_carry_mass_kernel(restriction->dtype, &job)));
    return halo_add_back(work->queue, work->self->kept.coarse, GSH_FLOAT64, mass->data);
}

/* Gives the next level its mass and its matrix's values. On one rank that is past recall, so the
 * survey makes room. */
static gsh_status project(coarsening *work) {
    stream *queue = work->queue;
    level *self = work->self;
    const csr *matrix = self->matrix, *restriction = &self->restriction;
    csr *next = &self[1].own;
    CSR_HELD csr half = {0};
    TRY(carry_mass(work));
    if (!matrix->halo)
        survey_clear(work->facts);
    work->given->sign = abs(work->given->sign); /* the restriction has taken it out */
    const bool uneven = has_long_rows(matrix) || has_long_rows(restriction);
    TRY(csr_share_pattern(queue, &self->kept.half, &half));
    TRY(csr_fill_product(queue, matrix, &work->prolongation.matrix, has_long_rows(matrix),
                         MULTIGRID_SCRATCH, &half));
    csr_clear(&work->prolongation.matrix);
    TRY(csr_fill_product(queue, restriction, &half, uneven, MULTIGRID_LEVEL, next));
    csr_clear(&half);
    if (!matrix->halo)
        return GSH_OK;
    TRY(csr_collect_square(queue, next, self->kept.coarse, &work->prolongation.columns,
                           MULTIGRID_LEVEL));
    if (next->halo && !work->given->sign)
        TRY(csr_mirror_rows(queue, next, false, MULTIGRID_LEVEL));
    return csr_prepare(queue, next);
}

/* From the prolongation to the next level. Over ranks, its entries are known only at the end. */
static gsh_status descend(coarsening *work, csr *tentative) {
    level *self = work->self;
    TRY(csr_transpose(work->queue, restriction_shape(self, tentative),
                      work->facts->rows.row_factors, MULTIGRID_LEVEL, &self->restriction));
    csr_clear(tentative);
    TRY(plan_products(work, self->kept.plain ? 0 : most_entries(work), MULTIGRID_SCRATCH));
    if (!self->matrix->halo) {
        TRY(check_density(work));
        TRY(csr_prepare(work->queue, &self[1].own));
    }
    TRY(csr_prepare(work->queue, &self->prolongation));
    TRY(csr_prepare(work->queue, &self->restriction));
    TRY(project(work));
    csr_clear(&self->kept.half); /* it is large, and most solvers are never refreshed */
    return self->matrix->halo ? check_density(work) : GSH_OK;
}

/* Fails with GSH_OUT_OF_RANGE if a product is too large. */
static gsh_status descend_smoothly(void *context) {
    coarsening *work = context;
    CSR_HELD csr tentative = {0};
    if (work->given->system || work->self->lopsided)
        TRY(make_tentative(work->queue, work->self, work->facts, &tentative));
    TRY(smooth_prolongation(work, &tentative));
    return descend(work, &tentative);
}

/* No product then has more blocks than the level. */
static gsh_status descend_plainly(coarsening *work) {
    level *self = work->self;
    clear_coarsening(work);
    csr_clear(&self->prolongation);
    csr_clear(&self->restriction);
    csr_clear(&self->kept.half);
    csr_clear(&self[1].own);
    object_drop(work->given->mass.buffer);
    work->given->mass = (span){0};
    self->kept.plain = true;
    TRY(make_tentative(work->queue, self, work->facts, &self->prolongation));
    return descend(work, &(csr){0});
}

/* Also makes the pattern of the smoothed prolongation. */
static gsh_status aggregate_rows(stream *queue, level *self, const survey *facts) {
    LINKS_HELD links strong = {0};
    TRY(find_links(queue, self, facts, &strong));
    TRY(aggregate(queue, self, facts, &strong, LEAST_HELD_ROWS));
    prolong_arguments job = {.space = self->kept.space, .links = strong.rows};
    const csr_recipe recipe = {MULTIGRID_LEVEL, .row_count = self->matrix->row_count,
                               .column_count = self->kept.aggregate_count};
    TRY(csr_build(queue, &recipe, multigrid_list_reached_kernel(&job), &job.out,
                  &self->prolongation));
    csr_spread(&self->prolongation, NULL, self->kept.coarse);
    return GSH_OK;
}

gsh_status coarsen(stream *queue, level *self, survey *facts, legacy *given) {
    communicator *ranks = csr_ranks(self->matrix);
    const int64_t nodes = csr_total_rows(self->matrix) / given->block_size;
    COARSENING_HELD coarsening work = {queue, self, facts, given,
                                       .total_entries = self->matrix->entry_count};
    TRY(ranks_count(ranks, &work.total_entries));
    TRY(given->system ? aggregate_nodes(queue, self, facts, given)
                      : aggregate_rows(queue, self, facts));
    if (self->kept.total_aggregates == 0 ||
        (double)self->kept.total_aggregates > most_kept * (double)nodes) {
        csr_clear(&self->prolongation);
        structure_clear(&self->kept);
        return GSH_OK;
    }
    const gsh_status status = ranks_attempt(ranks, descend_smoothly, &work, GSH_OUT_OF_RANGE);
    return status == GSH_OUT_OF_RANGE && facts->roles.buffer ? descend_plainly(&work)
                                                             : error_raise(status);
}

gsh_status keep_structure(stream *queue, level *self, const level *old) {
    const structure *kept = &old->kept;
    self->lopsided = old->lopsided;
    self->kept = (structure){.space = kept->space,
                             .aggregates = span_held(&kept->aggregates),
                             .basis = span_held(&kept->basis),
                             .aggregate_count = kept->aggregate_count,
                             .total_aggregates = kept->total_aggregates,
                             .coarse = object_hold(kept->coarse),
                             .scalings = span_held(&kept->scalings),
                             .plain = kept->plain};
    TRY(csr_share_pattern(queue, &kept->half, &self->kept.half));
    TRY(csr_share_pattern(queue, &old->prolongation, &self->prolongation));
    TRY(csr_share_pattern(queue, &old->restriction, &self->restriction));
    /* Over ranks, the product has another pattern than the rows that are collected from it. */
    return self->matrix->halo ? GSH_OK : csr_share_pattern(queue, &old[1].own, &self[1].own);
}

gsh_status recoarsen(stream *queue, level *self, survey *facts, legacy *given) {
    COARSENING_HELD coarsening work = {queue, self, facts, .given = given};
    CSR_HELD csr tentative = {0};
    if (given->system || self->lopsided || self->kept.plain)
        TRY(make_tentative(queue, self, facts, &tentative));
    if (self->kept.plain) {
        csr_move(&self->prolongation, &tentative);
        TRY(csr_prepare(queue, &self->prolongation));
    } else {
        TRY(smooth_prolongation(&work, &tentative));
    }
    TRY(csr_fill_transpose(queue, restriction_shape(self, &tentative), facts->rows.row_factors,
                           MULTIGRID_LEVEL, &self->restriction));
    csr_clear(&tentative);
    TRY(plan_products(&work, 0, MULTIGRID_LEVEL));
    return project(&work);
}
