#include "algebra.h"

#include <base/error.h>
#include <core/copy/copy.h>
#include <float.h>
#include <inttypes.h>
#include <ops/formula/run.h>
#include <ops/scan/scan.h>
#include <ops/sort/sort.h>

/* The set-up adds in double, so float32 suffers only the rounding of what is stored. */
double rounding_noise(int32_t dtype) {
    return dtype == GSH_FLOAT32 ? 4 * FLT_EPSILON : 256 * DBL_EPSILON;
}

void csr_move(csr *target, csr *source) {
    csr_clear(target);
    *target = *source;
    *source = (csr){0};
}

gsh_status counts_to_offsets(stream *queue, const span *counts, int64_t *total) {
    HELD span sum = {0};
    span spare = *counts;
    spare.data += (counts->shape[0] - 1) * counts->strides[0];
    spare.shape[0] = 1;
    TRY(span_fill(queue, &spare, &(int32_t){0}));
    TRY(vector_allocate(queue, GSH_INT64, 1, "count of entries", &sum));
    TRY(formula_apply(queue, "sum(a, keepdims=True)", (const span *[]){counts}, 1, &sum));
    TRY(scan_sums(queue, counts, GSH_SCAN_EXCLUSIVE, counts));
    return vector_read(queue, &sum, 0, 1, total);
}

/* Sets the matrix's `rows`, and gives the same for writing. */
static csr_target expose(csr *self) {
    const csr_target target = {(int32_t *)self->offsets.data, (int32_t *)self->columns.data,
                               self->values.data, self->row_count};
    self->rows = (csr_rows){.offsets = target.offsets,
                            .columns = target.columns,
                            .values = target.values,
                            .count = (int32_t)target.count};
    return target;
}

static gsh_status write_rows(stream *queue, const csr_recipe *recipe, builtin_work work,
                             csr_target *target, csr *out) {
    *target = expose(out);
    return sparse_launch(queue, recipe->row_count, work);
}

gsh_status csr_build(stream *queue, const csr_recipe *recipe, builtin_work work, csr_target *target,
                     csr *out) {
    int64_t count = 0;
    TRY(csr_allocate_rows(queue, recipe->dtype, recipe->row_count, recipe->column_count,
                          recipe->label, out));
    TRY(write_rows(queue, recipe, work, target, out));
    TRY(counts_to_offsets(queue, &out->offsets, &count));
    if (recipe->most_entries && count > recipe->most_entries)
        return fail(GSH_OUT_OF_RANGE,
                    "the %s has %" PRId64 " stored entries, but the limit is %" PRId64,
                    recipe->label, count, recipe->most_entries);
    TRY(csr_allocate_entries(queue, out, count, recipe->label));
    return write_rows(queue, recipe, work, target, out);
}

/* Cuts the rows of `left` into pieces that one thread can merge, and multiplies those by `right`.
 * Row i of the whole product is the sum of the rows of `out` from first_pieces[i] on. */
static gsh_status multiply_pieces(stream *queue, csr_rows left, csr_rows right, csr_recipe recipe,
                                  span *first_pieces, csr *out) {
    HELD span piece_offsets = {0};
    TRY(vector_allocate(queue, GSH_INT32, recipe.row_count + 1, recipe.label, first_pieces));
    cut_arguments cut = {.matrix = left, .first_pieces = (int32_t *)first_pieces->data};
    TRY(sparse_launch(queue, left.count, algebra_count_pieces_kernel(&cut)));
    TRY(counts_to_offsets(queue, first_pieces, &cut.piece_count));
    if (cut.piece_count > left.count) {
        TRY(vector_allocate(queue, GSH_INT32, cut.piece_count + 1, recipe.label, &piece_offsets));
        left.offsets = cut.piece_offsets = (int32_t *)piece_offsets.data;
        TRY(sparse_launch(queue, cut.piece_count, algebra_cut_pieces_kernel(&cut)));
    }
    merge_arguments merge = {.left = left, .right = right};
    recipe.row_count = cut.piece_count;
    return csr_build(queue, &recipe, algebra_merge_kernel(recipe.dtype, &merge), &merge.out, out);
}

/* A row of n entries takes log n stages, each of which shares it out among threads. */
gsh_status csr_times_csr(stream *queue, const csr *left, const csr *right, int64_t most_entries,
                         const char *label, csr *out) {
    const csr_recipe recipe = {label, left->dtype, left->row_count, right->column_count,
                               most_entries};
    HELD span first_pieces = {0};
    TRY(multiply_pieces(queue, left->rows, right->rows, recipe, &first_pieces, out));
    while (out->row_count > left->row_count) {
        HELD span runs = first_pieces;
        CSR_HELD csr pieces = {0};
        first_pieces = (span){0};
        csr_move(&pieces, out);
        const csr_rows sums = {.offsets = (const int32_t *)runs.data, .count = left->rows.count};
        TRY(multiply_pieces(queue, sums, pieces.rows, recipe, &first_pieces, out));
    }
    return GSH_OK;
}

gsh_status csr_transpose(stream *queue, const csr *matrix, const double *row_factors,
                         const char *label, csr *out) {
    const int64_t count = matrix->entry_count;
    HELD span keys = {0};
    HELD span origins = {0};
    TRY(vector_allocate(queue, GSH_INT32, count, label, &keys));
    TRY(vector_allocate(queue, GSH_INT64, count, label, &origins));
    transpose_arguments job = {.matrix = matrix->rows,
                               .row_factors = row_factors,
                               .entry_count = count,
                               .keys = (int32_t *)keys.data,
                               .origins = (entry_origin *)origins.data};
    TRY(sparse_launch(queue, matrix->row_count, algebra_list_entries_kernel(&job)));
    int32_t key_bits = 1;
    while (matrix->column_count > (int64_t)1 << key_bits)
        key_bits++;
    TRY(sort_in_place(queue, &keys, &origins, key_bits));
    TRY(csr_allocate_rows(queue, matrix->dtype, matrix->column_count, matrix->row_count, label,
                          out));
    TRY(csr_allocate_entries(queue, out, count, label));
    job.out = expose(out);
    return sparse_launch(queue, count, algebra_transpose_kernel(matrix->dtype, &job));
}
