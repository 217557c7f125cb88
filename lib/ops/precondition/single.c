#include "single.h"

#include <base/error.h>
#include <core/copy/copy.h>
#include <float.h>
#include <kernels/precondition/single.h>
#include <math.h>

/* A smaller matrix stays in the cache, so its bytes cost little. */
enum { LEAST_ENTRIES = 100000 };

/* Rounding a smooth vector adds a rough one, whose residual is the gain times float32's precision.
 */
static const double most_gain = 1 / FLT_EPSILON;

/* Links of both signs, as in elasticity, mean smooth errors that the coarse levels may miss. CG
 * then has to find those itself, and rounding makes it find them again and again. */
enum { MOST_MIXED_ROWS = SINGLE_SAMPLE_ROWS / 16 };

/* A row's values go with the root of its weight. With these ratios between the weights, on the
 * finest level and among all levels and 1, they can fall by float64's precision within float32's
 * range. */
static const double most_finest_spread = 0x1p40, most_spread = 0x1p80;

static const double *weights_of(const level *self) {
    return (const double *)self->weights.data;
}

static void keep_greatest(level_extremes *self, const level_extremes *other) {
    self->weight = fmax(self->weight, other->weight);
    self->diagonal = fmax(self->diagonal, other->diagonal);
    self->gain = fmax(self->gain, other->gain);
}

static gsh_status merge_ranks(const csr *matrix, single_findings *self) {
    if (!matrix->halo)
        return GSH_OK;
    OWNED single_findings *all = NULL;
    const int64_t *starts = matrix->parts->starts;
    double mixed_rows = 0;
    TRY(ranks_gather(csr_ranks(matrix), self, sizeof *self, &all));
    for (int32_t rank = 0; rank < csr_ranks(matrix)->desc.size; rank++) {
        keep_greatest(&self->finest, &all[rank].finest);
        keep_greatest(&self->coarse, &all[rank].coarse);
        mixed_rows += all[rank].mixed_rows * (double)(starts[rank + 1] - starts[rank]);
    }
    self->mixed_rows = (int32_t)(mixed_rows / (double)matrix->parts->total);
    return GSH_OK;
}

static gsh_status examine(stream *queue, const level *levels, single_findings *out) {
    HELD span memory = {0};
    TRY(vector_zeros(queue, GSH_UINT8, sizeof *out, MULTIGRID_SCRATCH, &memory));
    single_findings *found = (single_findings *)memory.data;
    const sample_arguments sample = {levels->matrix->rows, weights_of(levels), &found->mixed_rows};
    if (levels->matrix->row_count > 0)
        TRY(sparse_launch(queue, SINGLE_SAMPLE_ROWS, single_sample_kernel(&sample)));
    judge_arguments job = {levels->matrix->row_count, weights_of(levels),
                           .extremes = &found->finest};
    TRY(sparse_launch(queue, job.count, single_judge_kernel(&job)));
    for (const level *finer = levels; has_coarser(finer); finer++) {
        const level *self = finer + 1;
        const find_masses_arguments sums = {finer->restriction.rows, job.weights, job.masses,
                                            (double *)self->x.data};
        TRY(sparse_launch(queue, finer->restriction.entry_count, single_find_masses_kernel(&sums)));
        TRY(halo_add_back(queue, finer->kept.coarse, GSH_FLOAT64, sums.masses));
        job = (judge_arguments){self->matrix->row_count, weights_of(self),
                                self->inverse.rows.values, sums.masses, &found->coarse};
        TRY(sparse_launch(queue, job.count, single_judge_kernel(&job)));
    }
    TRY(vector_read(queue, &memory, 0, sizeof *out, out));
    return merge_ranks(levels->matrix, out);
}

static bool is_harmless(const single_findings *found) {
    const level_extremes *finest = &found->finest, *coarse = &found->coarse;
    const double weight = fmax(1, fmax(finest->weight, coarse->weight));
    const double diagonal = fmax(1, fmax(finest->diagonal, coarse->diagonal));
    return coarse->gain <= most_gain && found->mixed_rows <= MOST_MIXED_ROWS &&
           finest->weight * finest->diagonal <= most_finest_spread &&
           weight * diagonal <= most_spread;
}

/* Where a level's values are, and where the next level's begin. */
typedef struct level_values {
    float *matrix, *restriction, *prolongation, *next;
} level_values;

static level_values place_values(const level *self, float *first) {
    level_values at = {.matrix = first};
    at.restriction = at.matrix + self->matrix->entry_count;
    at.prolongation = at.restriction + self->restriction.entry_count;
    at.next = at.prolongation + self->prolongation.entry_count;
    return at;
}

static gsh_status round_values(stream *queue, const csr *matrix, const double *row_weights,
                               const double *column_weights, float *values) {
    round_arguments job = {matrix->rows, row_weights, column_weights, values};
    job.matrix.lane_bits++; /* more lanes than a product has, so that the stores coalesce */
    return sparse_launch_filling(queue, matrix->row_count << job.matrix.lane_bits,
                                 single_round_kernel(&job));
}

/* Over ranks, the restriction has rows for the next level's ghosts too. */
static gsh_status round_restriction(stream *queue, const level *self, float *values) {
    const level *next = self + 1;
    if (!self->kept.coarse)
        return round_values(queue, &self->restriction, weights_of(next), weights_of(self), values);
    const span own = vector_part(&next->weights, 0, next->matrix->row_count);
    const span copy = vector_part(&next->b, 0, next->matrix->row_count);
    if (next->matrix->row_count > 0)
        TRY(span_copy(queue, &copy, &own));
    TRY(halo_fill(queue, self->kept.coarse, GSH_FLOAT64, copy.data));
    return round_values(queue, &self->restriction, (const double *)copy.data, weights_of(self),
                        values);
}

static gsh_status round_levels(stream *queue, const level *levels, span *values) {
    int64_t count = levels->matrix->entry_count;
    for (const level *self = levels; has_coarser(self); self++)
        count += self->restriction.entry_count + self->prolongation.entry_count +
                 self[1].matrix->entry_count;
    TRY(vector_allocate(queue, GSH_FLOAT32, count, "multigrid in float32", values));
    level_values at = {.next = (float *)values->data};
    for (const level *self = levels;; self++) {
        at = place_values(self, at.next);
        TRY(round_values(queue, self->matrix, weights_of(self), NULL, at.matrix));
        if (!has_coarser(self))
            return GSH_OK;
        TRY(round_restriction(queue, self, at.restriction));
        TRY(round_values(queue, &self->prolongation, NULL, NULL, at.prolongation));
    }
}

gsh_status single_cycle_create(stream *queue, const level *levels, single_cycle *out) {
    int64_t entries = levels->matrix->entry_count;
    TRY(ranks_count(csr_ranks(levels->matrix), &entries));
    if (levels->matrix->dtype != GSH_FLOAT64 || levels->inverse.row_count > 0 ||
        entries < LEAST_ENTRIES)
        return GSH_OK;
    single_findings found;
    TRY(examine(queue, levels, &found));
    if (!is_harmless(&found))
        return GSH_OK;
    /* The root of a middling diagonal entry, since r is of the order of 1 or of that root. */
    out->unit = ldexp(1, ilogb(found.finest.diagonal / found.finest.weight) / 4);
    return round_levels(queue, levels, &out->values);
}

/* What is the same on every level of one application. */
typedef struct walk {
    stream *queue;
    const double *steps;
    const int32_t *done;
} walk;

static gsh_status run_pass(const walk *way, const csr *pattern, const float *values,
                           pass_arguments job) {
    csr matrix = *pattern;
    matrix.dtype = GSH_FLOAT32;
    matrix.rows.values = values;
    job.matrix = matrix.rows;
    job.done = way->done;
    const linear_terms terms = {job.out ? (void *)job.out : job.wide,
                                job.out ? job.product_factor : job.product_factor * job.unit,
                                .wide = !job.out};
    return csr_run_pass(
        way->queue, &matrix,
        &(linear_pass){job.x, job.done, single_pass_kernel(&job), sparse_launch_filling, terms});
}

/* `last` says where the result goes, which may be x's memory. */
static gsh_status cycle(const walk *way, const level *self, float *values, const float *b, float *x,
                        pass_arguments last) {
    const csr *matrix = self->matrix;
    if (self->inverse.row_count > 0) {
        const coarsest_arguments job = {self->inverse.rows.values, weights_of(self), b, x,
                                        matrix->row_count,         way->done};
        return sparse_launch(way->queue, self->inverse.entry_count,
                             single_solve_coarsest_kernel(&job));
    }
    const level_values at = place_values(self, values);
    const float first = (float)way->steps[0], second = (float)way->steps[1];
    float *scratch = (float *)self->scratch.data;
    /* From zero, the first step gives a multiple of b, so one pass takes both. */
    TRY(run_pass(way, matrix, at.matrix,
                 (pass_arguments){.x = b, .b = b, first + second, -first * second, x}));
    if (has_coarser(self)) {
        float *coarse_b = (float *)self[1].b.data, *coarse_x = (float *)self[1].x.data;
        TRY(run_pass(way, matrix, at.matrix, (pass_arguments){.x = x, .b = b, 1, -1, scratch}));
        TRY(run_pass(way, &self->restriction, at.restriction,
                     (pass_arguments){.x = scratch, .product_factor = 1, coarse_b}));
        TRY(halo_add_back(way->queue, self->kept.coarse, GSH_FLOAT32, coarse_b));
        if (!is_elsewhere(self + 1))
            TRY(cycle(way, self + 1, at.next, coarse_b, coarse_x,
                      (pass_arguments){.out = coarse_x}));
        TRY(run_pass(way, &self->prolongation, at.prolongation,
                     (pass_arguments){.x = coarse_x, .start = x, .product_factor = 1, x}));
    }
    TRY(run_pass(way, matrix, at.matrix, (pass_arguments){.x = x, x, b, second, -second, scratch}));
    return run_pass(
        way, matrix, at.matrix,
        (pass_arguments){.x = scratch, scratch, b, first, -first, last.out, last.wide, last.unit});
}

gsh_status single_cycle_apply(stream *queue, const single_cycle *self, const level *levels,
                              const double *steps, const double *r, double *z,
                              const int32_t *done) {
    /* A float64 vector has room for two: b shares the scratch, and z holds x until the last pass.
     */
    const int64_t count = levels->matrix->row_count;
    const enter_arguments job = {r,
                                 weights_of(levels),
                                 (float *)levels->scratch.data + levels->matrix->column_count,
                                 self->unit,
                                 count,
                                 done};
    TRY(sparse_launch_filling(queue, count, single_enter_kernel(&job)));
    return cycle(&(walk){queue, steps, done}, levels, (float *)self->values.data, job.b, (float *)z,
                 (pass_arguments){.wide = z, .unit = 1 / self->unit});
}
