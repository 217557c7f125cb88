/* Smoothed-aggregation algebraic multigrid: the hierarchy of levels, and one V-cycle through it. */
#include "level.h"

#include "preconditioner.h"
#include "single.h"
#include <base/error.h>
#include <base/profile.h>
#include <stdlib.h>

/* A level of at most DENSE_ROWS is inverted. */
enum { MAX_LEVELS = 32, DENSE_ROWS = 128 };

/* The smoother is two weighted Jacobi steps. These lengths, the inverse roots of the Chebyshev
 * polynomial of degree 2 on [0.2, 1], damp that part of a real spectrum best. */
static const double chebyshev_steps[2] = {1.1327, 3.1530};
/* They would amplify complex eigenvalues, which no step up to 2 does in a dominant matrix. */
static const double lopsided_steps[2] = {4.0 / 3, 4.0 / 3};

typedef struct multigrid {
    preconditioner base;
    level levels[MAX_LEVELS];
    bool symmetric; /* it was made for a method that needs that */
    single_cycle single;
} multigrid;

static gsh_status smooth(stream *queue, const level *self, smooth_arguments job, const void *x,
                         void *next, double step) {
    job.x = x;
    job.next = next;
    job.step = step;
    if (!x)
        return sparse_launch(queue, self->matrix->row_count,
                             multigrid_begin_kernel(self->matrix->dtype, &job));
    return csr_run_pass(queue, self->matrix,
                        &(linear_pass){x,
                                       job.done,
                                       multigrid_smooth_kernel(self->matrix->dtype, &job),
                                       sparse_launch,
                                       {next, -step, .weights = job.weights}});
}

static gsh_status cycle(stream *queue, const level *self, const void *b, void *x,
                        const int32_t *done);

/* x = start + what the coarser levels make of `residual`. `start` may be null. */
static gsh_status correct(stream *queue, const level *self, const void *residual, const void *start,
                          void *x, const int32_t *done) {
    const level *next = self + 1;
    void *coarse_b = next->b.data, *coarse_x = next->x.data;
    TRY(csr_multiply(queue, &self->restriction,
                     &(csr_product){coarse_b, 1, residual, .done = done}));
    TRY(halo_add_back(queue, self->kept.coarse, self->matrix->dtype, coarse_b));
    if (!is_elsewhere(next))
        TRY(cycle(queue, next, coarse_b, coarse_x, done));
    return csr_multiply(queue, &self->prolongation, &(csr_product){x, 1, coarse_x, 1, start, done});
}

/* The smoother runs alike before and after, which keeps the cycle symmetric. */
static gsh_status cycle(stream *queue, const level *self, const void *b, void *x,
                        const int32_t *done) {
    if (self->inverse.row_count > 0)
        return csr_multiply(queue, &self->inverse, &(csr_product){x, 1, b, .done = done});
    if (self->gathers)
        return correct(queue, self, b, NULL, x, done);
    const double *steps = self->lopsided ? lopsided_steps : chebyshev_steps;
    const smooth_arguments job = {self->matrix->rows, self->weights.data, b, .done = done};
    void *scratch = self->scratch.data;
    TRY(smooth(queue, self, job, NULL, scratch, steps[0]));
    TRY(smooth(queue, self, job, scratch, x, steps[1]));
    if (has_coarser(self)) {
        TRY(csr_multiply(queue, self->matrix, &(csr_product){scratch, -1, x, 1, b, done}));
        TRY(correct(queue, self, scratch, x, x, done));
    }
    TRY(smooth(queue, self, job, x, scratch, steps[1]));
    return smooth(queue, self, job, scratch, x, steps[0]);
}

static gsh_status apply(const preconditioner *base, stream *queue, const void *r, void *z,
                        const int32_t *done) {
    const multigrid *self = (const multigrid *)base;
    if (self->single.values.buffer)
        return single_cycle_apply(queue, &self->single, self->levels, chebyshev_steps, r, z, done);
    return cycle(queue, self->levels, r, z, done);
}

/* It has room for the ghosts of the level's matrix, and for `reached` columns of a prolongation. */
static gsh_status allocate_vector(stream *queue, const level *self, int64_t reached, span *out) {
    const csr *matrix = self->matrix;
    return vector_allocate(queue, matrix->dtype,
                           reached > matrix->column_count ? reached : matrix->column_count,
                           MULTIGRID_LEVEL, out);
}

/* `old` is null, or the same level of the hierarchy whose structure is kept. That is
 * `outgrown` if the level has become lopsided, since its restriction would then be unstable. */
static gsh_status set_up_level(stream *queue, level *self, const level *old, bool last,
                               legacy *given, bool *outgrown) {
    SURVEY_HELD survey facts = {0};
    const bool small = csr_total_rows(self->matrix) <= DENSE_ROWS;
    if (is_elsewhere(self))
        return GSH_OK;
    if (small && self->matrix->halo)
        return gather_level(queue, self);
    const bool keeps = old && has_coarser(old);
    if (keeps)
        TRY(keep_structure(queue, self, old));
    TRY(survey_level(queue, self, given, &facts));
    if (small)
        return invert_level(queue, self, &facts, &self->inverse);
    if (keeps && !old->lopsided) {
        TRY(judge_symmetry(queue, self, &facts));
        if ((*outgrown = self->lopsided))
            return GSH_OK;
    }
    if (keeps)
        TRY(recoarsen(queue, self, &facts, given));
    else if (!old && !last)
        TRY(coarsen(queue, self, &facts, given));
    return allocate_vector(queue, self, 0, &self->scratch);
}

static gsh_status set_up(stream *queue, const preconditioner_options *options, const level *old,
                         level *levels, bool *outgrown) {
    LEGACY_HELD legacy given = {.near_null = span_held(&options->near_null),
                                .sign = options->sign,
                                .block_size = options->block_size,
                                .modes = options->modes,
                                .system = options->block_size > 1 || options->near_null.buffer};
    TRY(span_use(&given.near_null, queue));
    for (int depth = 0;; depth++) {
        PROFILED("multigrid level %d", depth);
        level *self = levels + depth, *next = self + 1;
        TRY(set_up_level(queue, self, old ? old + depth : NULL, depth + 1 == MAX_LEVELS, &given,
                         outgrown));
        if (*outgrown || !has_coarser(self))
            return GSH_OK;
        next->matrix = &next->own;
        TRY(allocate_vector(queue, next, self->prolongation.column_count, &next->b));
        TRY(allocate_vector(queue, next, self->prolongation.column_count, &next->x));
    }
}

static void destroy(void *context) {
    multigrid *self = context;
    for (level *each = self->levels; each < self->levels + MAX_LEVELS; each++) {
        csr_clear(&each->own);
        csr_clear(&each->prolongation);
        csr_clear(&each->restriction);
        csr_clear(&each->inverse);
        structure_clear(&each->kept);
        object_drop(each->weights.buffer);
        object_drop(each->scratch.buffer);
        object_drop(each->b.buffer);
        object_drop(each->x.buffer);
    }
    object_drop(self->single.values.buffer);
    free(self);
}

static gsh_status create(const preconditioner *previous, stream *queue, const csr *matrix,
                         const preconditioner_options *options, preconditioner **out) {
    const multigrid *old = (const multigrid *)previous;
    HELD multigrid *self = NULL;
    TRY(host_allocate(sizeof *self, &self));
    object_init(&self->base.base, destroy);
    self->base.apply = apply;
    self->base.refresh = create;
    self->symmetric = options->sign != 0;
    self->levels[0].matrix = matrix;
    /* One level has no structure, and another kind of method may need other restrictions. */
    const bool keeps = old && has_coarser(old->levels) && !old->levels[0].gathers &&
                       old->symmetric == self->symmetric;
    bool outgrown = false;
    TRY(set_up(queue, options, keeps ? old->levels : NULL, self->levels, &outgrown));
    TRY(ranks_any(csr_ranks(matrix), &outgrown));
    if (outgrown) {
        object_drop(self);
        self = NULL;
        return create(NULL, queue, matrix, options, out);
    }
    if (options->may_round)
        TRY(single_cycle_create(queue, self->levels, &self->single));
    *out = object_hold(self);
    return GSH_OK;
}

gsh_status multigrid_create(stream *queue, const csr *matrix, const preconditioner_options *options,
                            preconditioner **out) {
    return create(NULL, queue, matrix, options, out);
}
