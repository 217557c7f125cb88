#include "traits.h"

#include <base/error.h>
#include <core/copy/copy.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { WARP = 32, WORDS = sizeof(matrix_traits) / sizeof(int64_t) };

static gsh_status examine(stream *queue, const csr *matrix, matrix_traits *out) {
    HELD span found = {0};
    const span start = span_dense(out, GSH_INT64, 1, &(int64_t){WORDS});
    TRY(vector_allocate(queue, GSH_INT64, WORDS, "checks of input", &found));
    TRY(span_copy(queue, &found, &start));
    const traits_arguments job = {matrix->rows, (const csr_segment *)matrix->segments.data,
                                  csr_count_segments(matrix), (matrix_traits *)found.data};
    TRY(sparse_launch(queue, matrix->row_count, traits_of_rows_kernel(matrix->dtype, &job)));
    if (job.segment_count > 0)
        TRY(sparse_launch(queue, job.segment_count * WARP,
                          traits_of_long_rows_kernel(matrix->dtype, &job)));
    TRY(vector_read(queue, &found, 0, WORDS, out));
    const bool contrasts = out->greatest_link > MILD_CONTRAST * out->least_linked_size;
    if (traits_symmetric(out) && !contrasts)
        return GSH_OK;
    if (contrasts)
        TRY(sparse_launch(queue, matrix->row_count,
                          traits_count_stiff_rows_kernel(matrix->dtype, &job)));
    if (!traits_symmetric(out))
        TRY(sparse_launch(queue, 1, traits_quote_unlike_kernel(matrix->dtype, &job)));
    return vector_read(queue, &found, 0, WORDS, out);
}

gsh_status traits_find(stream *queue, const csr *matrix, matrix_traits *out) {
    *out = (matrix_traits){
        .least_size = {INFINITY, INFINITY}, .least_linked_size = INFINITY, .unlike = UINT64_MAX};
    for (int kind = 0; kind < ROW_KINDS; kind++)
        out->first[kind] = NO_FAULT;
    return matrix->row_count > 0 && matrix->rows.offsets ? examine(queue, matrix, out) : GSH_OK;
}

int32_t traits_sign(const matrix_traits *self) {
    if (traits_has(self, ROW_POSITIVE) || traits_has(self, ROW_NEGATIVE))
        return traits_has(self, ROW_POSITIVE) ? 1 : -1;
    return traits_has(self, ROW_LONE_NEGATIVE) && !traits_has(self, ROW_LONE_POSITIVE) ? -1 : 1;
}

double traits_contrast(const matrix_traits *self) {
    const bool real = self->bordering_rows > 0 || (self->stiff_rows > 0 && traits_symmetric(self));
    return real ? self->greatest_link / self->least_linked_size : 1;
}

bool traits_tied(const matrix_traits *self) {
    return self->bordering_rows > 0.8 * self->stiff_rows;
}

bool traits_suit_cg(const matrix_traits *self) {
    return traits_symmetric(self) && !traits_has(self, ROW_HOLLOW) &&
           !(traits_has(self, ROW_POSITIVE) && traits_has(self, ROW_NEGATIVE));
}

gsh_status traits_expect_diagonal(const matrix_traits *self, const csr *matrix, const char *name) {
    const int32_t hollow = self->first[ROW_HOLLOW], empty = self->first[ROW_EMPTY_READ];
    if (hollow != NO_FAULT)
        return fail(GSH_INVALID_ARGUMENT,
                    "%s has a zero on the diagonal, or a value too small to divide by, so the %s "
                    "preconditioner cannot be used; reorder the rows, or use none",
                    csr_name_row(matrix, hollow).chars, name);
    if (empty != NO_FAULT)
        return fail(GSH_INVALID_ARGUMENT,
                    "%s is empty but its column is not, so the %s preconditioner cannot be used; "
                    "give the row an equation, or clear the column",
                    csr_name_row(matrix, empty).chars, name);
    return GSH_OK;
}

phrase traits_name_unlike(const matrix_traits *self, const csr *matrix) {
    phrase name;
    snprintf(name.chars, sizeof name.chars,
             "the entry in column %" PRId64 " of %.60s is %.15g, and its mirror image is %.15g",
             (int64_t)(uint32_t)self->unlike + matrix->index_base,
             csr_name_row(matrix, (int64_t)(self->unlike >> 32)).chars, self->unlike_value,
             self->unlike_mirror);
    return name;
}

gsh_status csr_weigh_rows(stream *queue, const csr *matrix, int32_t size_kind, span *weights) {
    TRY(vector_zeros(queue, matrix->dtype, pad_to_packs(matrix->row_count), "solver's vectors",
                     weights));
    const row_weights_arguments job = {matrix->rows, weights->data, size_kind};
    return sparse_launch(queue, matrix->row_count, traits_weigh_rows_kernel(matrix->dtype, &job));
}
