/* Surveying a level's rows; see kernels/precondition/multigrid_survey.cuh. */
#include "level.h"

#include <base/error.h>

/* Of the candidate. A coarse level's starts as ones, which prolong to the finer level's. */
enum { FINEST_SWEEPS = 4, COARSE_SWEEPS = 2 };

/* A hub has more entries than both this many and this multiple of the mean. */
enum { HUB_ENTRIES = 64, HUB_MULTIPLE = 16 };

void survey_clear(survey *self) {
    object_drop(self->mass.buffer);
    object_drop(self->diagonal.buffer);
    object_drop(self->candidate.buffer);
    object_drop(self->row_factors.buffer);
    object_drop(self->roles.buffer);
}

static gsh_status allocate(stream *queue, level *self, int32_t sign, survey *out) {
    const csr *matrix = self->matrix;
    const int64_t n = matrix->row_count, long_row = HUB_MULTIPLE * matrix->entry_count / n;
    if (!out->mass.buffer)
        TRY(vector_allocate(queue, GSH_FLOAT64, n, MULTIGRID_SCRATCH, &out->mass));
    TRY(vector_allocate(queue, GSH_FLOAT64, n, MULTIGRID_SCRATCH, &out->diagonal));
    TRY(vector_allocate(queue, GSH_FLOAT64, n, MULTIGRID_SCRATCH, &out->candidate));
    TRY(vector_allocate(queue, GSH_FLOAT64, n, MULTIGRID_SCRATCH, &out->row_factors));
    TRY(vector_allocate(queue, GSH_UINT8, n, MULTIGRID_SCRATCH, &out->roles));
    TRY(vector_allocate(queue, matrix->dtype, n, MULTIGRID_LEVEL, &self->weights));
    out->rows =
        (level_survey){.matrix = matrix->rows,
                       .mass = (double *)out->mass.data,
                       .diagonal = (double *)out->diagonal.data,
                       .candidate = (double *)out->candidate.data,
                       .row_factors = (double *)out->row_factors.data,
                       .weights = self->weights.data,
                       .roles = (uint8_t *)out->roles.data,
                       .noise = rounding_noise(matrix->dtype),
                       .hub_length = long_row > HUB_ENTRIES ? (int32_t)long_row : HUB_ENTRIES,
                       .sign = sign};
    return GSH_OK;
}

gsh_status survey_level(stream *queue, level *self, int32_t sign, span *mass, survey *out) {
    const int32_t dtype = self->matrix->dtype;
    const int64_t n = self->matrix->row_count;
    const bool finest = !mass->buffer;
    HELD span faults = {0};
    HELD span relaxed = {0};
    out->mass = *mass;
    *mass = (span){0};
    TRY(allocate(queue, self, sign, out));
    TRY(vector_allocate(queue, GSH_FLOAT64, n, MULTIGRID_SCRATCH, &relaxed));
    if (finest)
        TRY(vector_zeros(queue, GSH_UINT64, SCALINGS, MULTIGRID_SCRATCH, &faults));
    survey_arguments job = {out->rows, (unsigned long long *)faults.data, (double *)relaxed.data};
    TRY(sparse_launch(queue, n, multigrid_measure_kernel(dtype, &job)));
    if (finest) {
        TRY(sparse_launch(queue, n, multigrid_judge_scalings_kernel(dtype, &job)));
        TRY(sparse_launch(queue, n, multigrid_undo_scaling_kernel(&job)));
    }
    _Static_assert(FINEST_SWEEPS % 2 == 0 && COARSE_SWEEPS % 2 == 0,
                   "the candidate must end where it began");
    for (int sweep = 0; sweep < (finest ? FINEST_SWEEPS : COARSE_SWEEPS); sweep++) {
        TRY(sparse_launch(queue, n, multigrid_relax_kernel(dtype, &job)));
        double *stale = job.level.candidate;
        job.level.candidate = job.relaxed;
        job.relaxed = stale;
    }
    return sparse_launch(queue, n, multigrid_weigh_kernel(dtype, &job));
}

gsh_status find_links(stream *queue, level *self, const survey *facts, csr *links) {
    HELD span fault = {0};
    int32_t row = NO_FAULT;
    TRY(faults_allocate(queue, 1, &fault));
    connect_arguments job = {.level = facts->rows, .lopsided = (int32_t *)fault.data};
    const csr_recipe recipe = multigrid_recipe(self->matrix, self->matrix->row_count);
    TRY(csr_build(queue, &recipe, multigrid_connect_kernel(recipe.dtype, &job), &job.out, links));
    if (!facts->rows.sign)
        TRY(vector_read(queue, &fault, 0, 1, &row));
    self->lopsided = row != NO_FAULT;
    return GSH_OK;
}
