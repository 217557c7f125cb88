#include "algebra.h"

#include <base/error.h>
#include <core/device/device.h>
#include <float.h>
#include <ops/sort/sort.h>

/* The set-up adds in double, so float32 suffers only the rounding of what is stored. */
double rounding_noise(int32_t dtype) {
    return dtype == GSH_FLOAT32 ? 4 * FLT_EPSILON : 256 * DBL_EPSILON;
}

gsh_status csr_share_pattern(stream *queue, const csr *from, csr *out) {
    csr pattern = *from;
    pattern.dtype = 0;
    pattern.values = (span){0};
    pattern.rows.values = NULL;
    return csr_share(queue, &pattern, out);
}

gsh_status csr_add_values(stream *queue, csr *self, int32_t dtype, const char *label,
                          csr_target *target) {
    self->dtype = dtype;
    TRY(vector_allocate(queue, dtype, self->entry_count, label, &self->values));
    *target = csr_expose(self);
    return GSH_OK;
}

/* Cuts the rows of `left` into pieces that one thread can merge, and multiplies those by `right`.
 * Row i of the whole product is the sum of the rows of `out` from first_pieces[i] on. */
static gsh_status multiply_pieces(stream *queue, csr_rows left, csr_rows right, csr_recipe recipe,
                                  span *first_pieces, csr *out) {
    HELD span piece_offsets = {0};
    TRY(vector_allocate(queue, GSH_INT32, recipe.row_count + 1, recipe.label, first_pieces));
    cut_arguments cut = {.matrix = left, .first_pieces = (int32_t *)first_pieces->data};
    TRY(sparse_launch_wide(queue, left.count, algebra_count_pieces_kernel(&cut)));
    TRY(counts_to_offsets(queue, first_pieces, &cut.piece_count));
    if (cut.piece_count > left.count) {
        TRY(vector_allocate(queue, GSH_INT32, cut.piece_count + 1, recipe.label, &piece_offsets));
        left.offsets = cut.piece_offsets = (int32_t *)piece_offsets.data;
        TRY(sparse_launch_wide(queue, cut.piece_count, algebra_cut_pieces_kernel(&cut)));
    }
    merge_arguments merge = {.left = left, .right = right};
    recipe.row_count = cut.piece_count;
    const builtin_work work = recipe.dtype ? algebra_merge_kernel(recipe.dtype, &merge)
                                           : algebra_merge_pattern_kernel(&merge);
    return csr_build(queue, &recipe, work, &merge.out, out);
}

/* A row of n entries takes log n stages, each of which shares it out among threads. */
static gsh_status multiply(stream *queue, const csr *left, const csr *right, csr_recipe recipe,
                           csr *out) {
    recipe.row_count = left->row_count;
    recipe.column_count = right->column_count;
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

/* Leaves `out` zeroed if a row is too long for the recipe's lanes. */
static gsh_status gather(stream *queue, const csr *left, const csr *right, const csr_recipe *recipe,
                         csr *out) {
    HELD span fault = {0};
    int32_t too_long = NO_FAULT;
    TRY(faults_allocate(queue, 1, &fault));
    gather_arguments job = {.left = left->rows,
                            .right = right->rows,
                            .too_long = (int32_t *)fault.data,
                            .lane_bits = recipe->lane_bits};
    const builtin_work work = algebra_gather_pattern_kernel(&job);
    TRY(csr_count_rows(queue, recipe, work, &job.out, out));
    TRY(vector_read(queue, &fault, 0, 1, &too_long));
    if (too_long == NO_FAULT)
        return csr_store_rows(queue, recipe, work, &job.out, out);
    csr_clear(out);
    return GSH_OK;
}

/* More lanes have room for a longer row. Merging takes any, but is slower. */
gsh_status csr_product_pattern(stream *queue, const csr *left, const csr *right,
                               int64_t most_entries, const char *label, csr *out) {
    enum { LANE_ENTRIES = 4, WARP_BITS = 5 };
    csr_recipe recipe = {label, 0, left->row_count, right->column_count, most_entries, 0};
    while (recipe.lane_bits < WARP_BITS && left->entry_count > (left->row_count * LANE_ENTRIES)
                                                                   << recipe.lane_bits)
        recipe.lane_bits++;
    for (; csr_count_segments(left) == 0; recipe.lane_bits++) {
        TRY(gather(queue, left, right, &recipe, out));
        if (out->offsets.buffer)
            return GSH_OK;
        if (recipe.lane_bits == WARP_BITS || queue->device->backend->runs_host_code)
            break;
    }
    recipe.lane_bits = 0;
    return multiply(queue, left, right, recipe, out);
}

/* Gives a row as many threads as leave each a run of `width` entries of an average one. */
static gsh_status refill(stream *queue, const csr *self, int64_t width, builtin_work work,
                         refill_arguments *job) {
    while (self->entry_count > (self->row_count * width) << job->lane_bits)
        job->lane_bits++;
    return sparse_launch_wide(queue, self->row_count << job->lane_bits, work);
}

gsh_status csr_fill_product(stream *queue, const csr *left, const csr *right, bool uneven,
                            const char *label, csr *pattern) {
    if (uneven) {
        CSR_HELD csr whole = {0};
        TRY(csr_multiply_matrices(queue, left, right, label, &whole));
        pattern->dtype = whole.dtype;
        pattern->values = whole.values;
        whole.values = (span){0};
        csr_expose(pattern);
        return GSH_OK;
    }
    refill_arguments job = {.left = left->rows, .right = right->rows};
    TRY(csr_add_values(queue, pattern, left->dtype, label, &job.out));
    return refill(queue, pattern, TILE_ENTRIES, algebra_refill_product_kernel(left->dtype, &job),
                  &job);
}

gsh_status csr_multiply_matrices(stream *queue, const csr *left, const csr *right,
                                 const char *label, csr *out) {
    return multiply(queue, left, right, (csr_recipe){label, .dtype = left->dtype}, out);
}

gsh_status csr_fill_transpose(stream *queue, const csr *matrix, const double *row_factors,
                              const char *label, csr *pattern) {
    refill_arguments job = {.left = matrix->rows, .row_factors = row_factors};
    TRY(csr_add_values(queue, pattern, matrix->dtype, label, &job.out));
    return refill(queue, pattern, 2, algebra_refill_transpose_kernel(matrix->dtype, &job), &job);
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
    TRY(sparse_launch_wide(queue, matrix->row_count, algebra_list_entries_kernel(&job)));
    int32_t key_bits = 1;
    while (matrix->column_count > (int64_t)1 << key_bits)
        key_bits++;
    TRY(sort_in_place(queue, &keys, &origins, key_bits));
    TRY(csr_allocate_rows(queue, matrix->dtype, matrix->column_count, matrix->row_count, label,
                          out));
    TRY(csr_allocate_entries(queue, out, count, label));
    job.out = csr_expose(out);
    return sparse_launch_wide(queue, count, algebra_transpose_kernel(matrix->dtype, &job));
}
