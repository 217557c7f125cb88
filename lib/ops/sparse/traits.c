#include "traits.h"

#include <base/error.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { WARP = 32, WORDS = sizeof(matrix_traits) / sizeof(int64_t) };

static void number_in_whole(const csr *matrix, matrix_traits *self) {
    for (int kind = 0; kind < ROW_KINDS; kind++)
        self->first_of_whole[kind] =
            traits_has(self, kind) ? csr_whole_column(matrix, self->first[kind]) : INT64_MAX;
    if (traits_symmetric(self))
        return;
    self->unlike_row = csr_first_row(matrix) + (int64_t)(self->unlike >> 32);
    self->unlike_column = csr_whole_column(matrix, (uint32_t)self->unlike);
}

static void merge(matrix_traits *self, const matrix_traits *later) {
    for (int kind = 0; kind < ROW_KINDS; kind++)
        if (later->first_of_whole[kind] < self->first_of_whole[kind]) {
            self->first[kind] = later->first[kind];
            self->first_of_whole[kind] = later->first_of_whole[kind];
        }
    for (int kind = 0; kind < SIZE_KINDS; kind++) {
        self->least_size[kind] = fmin(self->least_size[kind], later->least_size[kind]);
        self->greatest_size[kind] = fmax(self->greatest_size[kind], later->greatest_size[kind]);
    }
    self->greatest_link = fmax(self->greatest_link, later->greatest_link);
    self->least_linked_size = fmin(self->least_linked_size, later->least_linked_size);
    self->unlinked_rows = 0x9e3779b97f4a7c15 * self->unlinked_rows + later->unlinked_rows;
    if (!traits_symmetric(self))
        return;
    self->unlike = later->unlike;
    self->unlike_row = later->unlike_row;
    self->unlike_column = later->unlike_column;
    self->unlike_value = later->unlike_value;
    self->unlike_mirror = later->unlike_mirror;
}

static gsh_status merge_ranks(communicator *ranks, matrix_traits *self) {
    if (!ranks_are_several(ranks))
        return GSH_OK;
    OWNED matrix_traits *all = NULL;
    TRY(ranks_gather(ranks, self, sizeof *self, &all));
    *self = all[0];
    for (int32_t rank = 1; rank < ranks->desc.size; rank++)
        merge(self, &all[rank]);
    return GSH_OK;
}

static gsh_status count_stiff_rows(stream *queue, const csr *matrix, const traits_arguments *job,
                                   const span *found, matrix_traits *out) {
    TRY(vector_write(queue, found, 0, WORDS, out));
    TRY(sparse_launch(queue, matrix->row_count,
                      traits_count_stiff_rows_kernel(matrix->dtype, job)));
    if (!traits_symmetric(out))
        TRY(sparse_launch(queue, matrix->row_count, traits_sum_rises_kernel(matrix->dtype, job)));
    TRY(vector_read(queue, found, 0, WORDS, out));
    enum { COUNTS = 4 };
    unsigned long long *const counts[COUNTS] = {&out->stiff_rows, &out->bordering_rows, &out->rises,
                                                &out->rises_by_units};
    for (int i = 0; i < COUNTS; i++) {
        int64_t count = (int64_t)*counts[i];
        TRY(ranks_count(csr_ranks(matrix), &count));
        *counts[i] = (unsigned long long)count;
    }
    return ranks_find_greatest(csr_ranks(matrix), &out->greatest_rise_by_units);
}

static gsh_status examine(stream *queue, const csr *matrix, matrix_traits *out) {
    HELD span found = {0};
    TRY(vector_upload(queue, GSH_INT64, out, WORDS, "checks of input", &found));
    const traits_arguments job = {matrix->rows, (const csr_segment *)matrix->segments.data,
                                  csr_count_segments(matrix), (matrix_traits *)found.data};
    TRY(sparse_launch(queue, matrix->row_count, traits_of_rows_kernel(matrix->dtype, &job)));
    if (job.segment_count > 0)
        TRY(sparse_launch(queue, job.segment_count * WARP,
                          traits_of_long_rows_kernel(matrix->dtype, &job)));
    TRY(vector_read(queue, &found, 0, WORDS, out));
    if (!traits_symmetric(out)) {
        TRY(sparse_launch(queue, 1, traits_quote_unlike_kernel(matrix->dtype, &job)));
        TRY(vector_read(queue, &found, 0, WORDS, out));
    }
    number_in_whole(matrix, out);
    TRY(merge_ranks(csr_ranks(matrix), out));
    if (out->greatest_link > MILD_CONTRAST * out->least_linked_size)
        return count_stiff_rows(queue, matrix, &job, &found, out);
    return GSH_OK;
}

gsh_status traits_find(stream *queue, const csr *matrix, matrix_traits *out) {
    *out = (matrix_traits){
        .least_size = {INFINITY, INFINITY}, .least_linked_size = INFINITY, .unlike = UINT64_MAX};
    for (int kind = 0; kind < ROW_KINDS; kind++)
        out->first[kind] = NO_FAULT;
    return csr_total_rows(matrix) > 0 && matrix->rows.offsets ? examine(queue, matrix, out)
                                                              : GSH_OK;
}

int32_t traits_sign(const matrix_traits *self) {
    if (traits_has(self, ROW_POSITIVE) || traits_has(self, ROW_NEGATIVE))
        return traits_has(self, ROW_POSITIVE) ? 1 : -1;
    return traits_has(self, ROW_LONE_NEGATIVE) && !traits_has(self, ROW_LONE_POSITIVE) ? -1 : 1;
}

/* Units explain a contrast if they make most of all rises, or half of it in one step. */
double traits_contrast(const matrix_traits *self) {
    if (self->stiff_rows == 0)
        return 1;
    const double contrast = self->greatest_link / self->least_linked_size;
    const bool by_units =
        !traits_symmetric(self) && (2 * self->rises_by_units >= self->rises ||
                                    2 * self->greatest_rise_by_units >= log(contrast));
    return self->bordering_rows > 0 || !by_units ? contrast : 1;
}

bool traits_tied(const matrix_traits *self) {
    return (double)self->bordering_rows > 0.8 * (double)self->stiff_rows;
}

bool traits_suit_cg(const matrix_traits *self) {
    return traits_symmetric(self) && !traits_has(self, ROW_HOLLOW) &&
           !(traits_has(self, ROW_POSITIVE) && traits_has(self, ROW_NEGATIVE));
}

phrase traits_name_row(const matrix_traits *self, const csr *matrix, int kind) {
    return csr_name_whole_row(matrix, self->first_of_whole[kind]);
}

gsh_status traits_blame_row(const matrix_traits *self, const csr *matrix, int kind,
                            gsh_status status) {
    if (!matrix->parts)
        return status;
    return ranks_blame(csr_ranks(matrix),
                       partition_find_owner(matrix->parts, self->first_of_whole[kind]), status);
}

gsh_status traits_expect_diagonal(const matrix_traits *self, const csr *matrix, const char *name) {
    if (traits_has(self, ROW_HOLLOW))
        return traits_blame_row(
            self, matrix, ROW_HOLLOW,
            fail(GSH_INVALID_ARGUMENT,
                 "%s has a zero on the diagonal, or a value too small to divide by, so the %s "
                 "preconditioner cannot be used; reorder the rows, or use none",
                 traits_name_row(self, matrix, ROW_HOLLOW).chars, name));
    if (traits_has(self, ROW_EMPTY_READ))
        return traits_blame_row(
            self, matrix, ROW_EMPTY_READ,
            fail(GSH_INVALID_ARGUMENT,
                 "%s is empty but its column is not, so the %s preconditioner cannot be used; "
                 "give the row an equation, or clear the column",
                 traits_name_row(self, matrix, ROW_EMPTY_READ).chars, name));
    return GSH_OK;
}

phrase traits_name_unlike(const matrix_traits *self, const csr *matrix) {
    phrase name;
    snprintf(name.chars, sizeof name.chars,
             "the entry in column %" PRId64 " of %.60s is %.15g, and its mirror image is %.15g",
             self->unlike_column + matrix->index_base,
             csr_name_whole_row(matrix, self->unlike_row).chars, self->unlike_value,
             self->unlike_mirror);
    return name;
}

gsh_status csr_weigh_rows(stream *queue, const csr *matrix, int32_t size_kind, span *weights) {
    TRY(vector_zeros(queue, matrix->dtype, pad_to_packs(matrix->row_count), "solver's vectors",
                     weights));
    const row_weights_arguments job = {matrix->rows, weights->data, size_kind};
    return sparse_launch(queue, matrix->row_count, traits_weigh_rows_kernel(matrix->dtype, &job));
}
