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
    *self = (survey){0};
}

void legacy_clear(legacy *self) {
    object_drop(self->mass.buffer);
    object_drop(self->near_null.buffer);
}

void links_clear(links *self) {
    object_drop(self->ends.buffer);
    object_drop(self->columns.buffer);
}

static gsh_status allocate(stream *queue, level *self, int32_t sign, survey *out) {
    const csr *matrix = self->matrix;
    const int64_t n = matrix->column_count; /* with the ghosts */
    int64_t entries = matrix->entry_count;
    TRY(ranks_count(csr_ranks(matrix), &entries));
    const int64_t long_row = HUB_MULTIPLE * entries / csr_total_rows(matrix);
    if (!out->mass.buffer)
        TRY(vector_allocate(queue, GSH_FLOAT64, n, MULTIGRID_SCRATCH, &out->mass));
    TRY(vector_allocate(queue, GSH_FLOAT64, n, MULTIGRID_SCRATCH, &out->diagonal));
    if (!out->candidate.buffer)
        TRY(vector_allocate(queue, GSH_FLOAT64, n, MULTIGRID_LEVEL, &out->candidate));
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

static gsh_status add_faults(stream *queue, const csr *matrix, const span *faults) {
    int64_t counts[SCALINGS];
    if (!matrix->halo)
        return GSH_OK;
    TRY(vector_read(queue, faults, 0, SCALINGS, counts));
    for (int i = 0; i < SCALINGS; i++)
        TRY(ranks_count(csr_ranks(matrix), &counts[i]));
    return vector_write(queue, faults, 0, SCALINGS, counts);
}

static gsh_status seek_candidate(stream *queue, level *self, survey_arguments job) {
    const int32_t dtype = self->matrix->dtype;
    const int64_t n = self->matrix->row_count;
    HELD span relaxed = {0};
    const halo *ghosts = self->matrix->halo;
    TRY(vector_allocate(queue, GSH_FLOAT64, self->matrix->column_count, MULTIGRID_SCRATCH,
                        &relaxed));
    job.relaxed = (double *)relaxed.data;
    if (job.finest) {
        TRY(vector_zeros(queue, GSH_UINT64, SCALINGS, MULTIGRID_LEVEL, &self->kept.scalings));
        job.faults = (unsigned long long *)self->kept.scalings.data;
        job.first_earlier_ghost = (int32_t)(self->matrix->column_count -
                                            (ghosts ? numbering_count_earlier(&ghosts->items) : 0));
        TRY(halo_fill(queue, ghosts, GSH_FLOAT64, job.level.candidate));
        TRY(sparse_launch_wide(queue, n, multigrid_judge_scalings_kernel(dtype, &job)));
        TRY(add_faults(queue, self->matrix, &self->kept.scalings));
        TRY(sparse_launch_wide(queue, n, multigrid_undo_scaling_kernel(&job)));
    }
    _Static_assert(FINEST_SWEEPS % 2 == 0 && COARSE_SWEEPS % 2 == 0,
                   "the candidate must end where it began");
    for (int sweep = 0; sweep < (job.finest ? FINEST_SWEEPS : COARSE_SWEEPS); sweep++) {
        TRY(halo_fill(queue, ghosts, GSH_FLOAT64, job.level.candidate));
        TRY(sparse_launch_wide(queue, n, multigrid_relax_kernel(dtype, &job)));
        double *stale = job.level.candidate;
        job.level.candidate = job.relaxed;
        job.relaxed = stale;
    }
    return GSH_OK;
}

gsh_status survey_level(stream *queue, level *self, legacy *given, survey *out) {
    const int32_t dtype = self->matrix->dtype;
    const int64_t n = self->matrix->row_count;
    const structure *kept = &self->kept;
    survey_arguments job = {.faults = (unsigned long long *)kept->scalings.data,
                            .finest = !given->mass.buffer,
                            .candidate_kind = given->system        ? CANDIDATE_UNITS
                                              : kept->basis.buffer ? CANDIDATE_KEPT
                                                                   : CANDIDATE_SOUGHT};
    out->mass = given->mass;
    given->mass = (span){0};
    if (job.candidate_kind == CANDIDATE_KEPT)
        out->candidate = span_held(&kept->basis);
    TRY(allocate(queue, self, given->sign, out));
    job.level = out->rows;
    TRY(sparse_launch_wide(queue, n, multigrid_measure_kernel(dtype, &job)));
    if (job.candidate_kind == CANDIDATE_SOUGHT)
        TRY(seek_candidate(queue, self, job));
    else if (job.faults && !given->sign)
        TRY(sparse_launch_wide(queue, n, multigrid_undo_scaling_kernel(&job)));
    const halo *ghosts = self->matrix->halo;
    if (job.candidate_kind != CANDIDATE_KEPT)
        TRY(halo_fill(queue, ghosts, GSH_FLOAT64, out->rows.candidate));
    TRY(sparse_launch_wide(queue, n, multigrid_weigh_kernel(dtype, &job)));
    if (!given->sign)
        TRY(halo_fill(queue, ghosts, GSH_FLOAT64, out->rows.row_factors));
    return halo_fill(queue, ghosts, GSH_UINT8, out->rows.roles);
}

gsh_status find_links(stream *queue, level *self, const survey *facts, links *out) {
    const csr *matrix = self->matrix;
    HELD span fault = {0};
    int32_t row = NO_FAULT;
    TRY(faults_allocate(queue, 1, &fault));
    TRY(vector_allocate(queue, GSH_INT32, matrix->row_count, MULTIGRID_SCRATCH, &out->ends));
    TRY(vector_allocate(queue, GSH_INT32, matrix->entry_count, MULTIGRID_SCRATCH, &out->columns));
    out->rows = (link_rows){matrix->rows.offsets, (int32_t *)out->ends.data,
                            (int32_t *)out->columns.data, matrix->rows.count};
    const connect_arguments job = {facts->rows, out->rows, (int32_t *)fault.data};
    TRY(sparse_launch_wide(queue, matrix->row_count,
                           multigrid_connect_kernel(matrix->dtype, &job)));
    if (!facts->rows.sign)
        TRY(vector_read(queue, &fault, 0, 1, &row));
    self->lopsided = row != NO_FAULT;
    return ranks_any(csr_ranks(matrix), &self->lopsided);
}

gsh_status judge_symmetry(stream *queue, level *self, const survey *facts) {
    LINKS_HELD links unused = {0};
    return facts->rows.sign ? GSH_OK : find_links(queue, self, facts, &unused);
}
