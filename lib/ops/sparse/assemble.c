/* From the caller's arrays to a canonical matrix. The checks run on the device, where the arrays
 * may be; only a fault's details come to the host. */
#include "matrix.h"

#include "ghosts.h"
#include <base/error.h>
#include <core/copy/copy.h>
#include <inttypes.h>
#include <kernels/sparse/assemble.h>
#include <ops/operand.h>
#include <ops/scan/scan.h>
#include <ops/sort/sort.h>

static gsh_status read_index(stream *queue, const span *indices, int64_t at, int64_t *value) {
    if (indices->dtype == GSH_INT64)
        return vector_read(queue, indices, at, 1, value);
    int32_t narrow = 0;
    TRY(vector_read(queue, indices, at, 1, &narrow));
    *value = narrow;
    return GSH_OK;
}

/* Gives the first place whose value is above `value`, of indices that ascend to one that is. */
static gsh_status find_above(stream *queue, const span *indices, int64_t value, int64_t *place) {
    int64_t low = 0, high = indices->shape[0] - 1;
    while (low < high) {
        int64_t middle = (low + high) / 2, found = 0;
        TRY(read_index(queue, indices, middle, &found));
        if (found > value)
            high = middle;
        else
            low = middle + 1;
    }
    *place = low;
    return GSH_OK;
}

static gsh_status name_row_of(stream *queue, const sparse_matrix *self, int64_t entry,
                              phrase *name) {
    int64_t next_row = 0;
    TRY(find_above(queue, &self->stored.offsets, entry, &next_row));
    *name = csr_name_row(&self->stored, next_row - 1);
    return GSH_OK;
}

static gsh_status check_offsets(stream *queue, const sparse_matrix *self, const span *offsets,
                                int32_t falling_row) {
    const int32_t base = self->stored.index_base;
    const int64_t rows = self->stored.row_count;
    int64_t first = 0, last = 0;
    TRY(read_index(queue, offsets, 0, &first));
    if (first != base)
        return fail(GSH_INVALID_ARGUMENT,
                    "%s starts at offset %" PRId64 ", but with base %d it must start at %d",
                    csr_name_row(&self->stored, 0).chars, first, base, base);
    if (falling_row != NO_FAULT) {
        TRY(read_index(queue, offsets, falling_row, &first));
        TRY(read_index(queue, offsets, falling_row + 1, &last));
        return fail(GSH_INVALID_ARGUMENT,
                    "%s starts at offset %" PRId64 " and ends at %" PRId64
                    "; the offsets must never fall",
                    csr_name_row(&self->stored, falling_row).chars, first, last);
    }
    TRY(read_index(queue, offsets, rows, &last));
    if (last != self->given_count + base)
        return fail(GSH_SHAPE_MISMATCH,
                    "the last row, %s, ends at offset %" PRId64 ", but with %" PRId64
                    " entries it must end at %" PRId64,
                    csr_name_row(&self->stored, rows - 1).chars, last, self->given_count,
                    self->given_count + base);
    return GSH_OK;
}

static gsh_status refuse_column(stream *queue, const sparse_matrix *self, const span *indices,
                                int64_t entry) {
    phrase row;
    int64_t column = 0;
    TRY(name_row_of(queue, self, entry, &row));
    TRY(read_index(queue, indices, entry, &column));
    return fail(GSH_OUT_OF_RANGE,
                "%s has column index %" PRId64 ", but the columns go from %d to %" PRId64,
                row.chars, column, self->stored.index_base,
                matrix_count_columns(self) - 1 + self->stored.index_base);
}

static gsh_status find_halo(stream *queue, csr *stored, const span *indices, span *list,
                            held_columns *held) {
    NUMBERING_HELD numbering items = {0};
    TRY(ghosts_find(queue, stored->parts, indices, stored->index_base, NULL, &items));
    TRY(ghosts_describe(queue, &items, list, held));
    stored->column_count = numbering_count(&items);
    return halo_create(queue, &items, &stored->halo);
}

static gsh_status import(stream *queue, sparse_matrix *self, const span *given_offsets,
                         const span *given_indices, bool *canonical) {
    const csr *stored = &self->stored;
    HELD span offsets = {0};
    HELD span indices = {0};
    HELD span starts_row = {0};
    HELD span faults = {0};
    TRY(operand_input(queue, given_offsets, "offsets", &offsets));
    TRY(operand_input(queue, given_indices, "indices", &indices));
    TRY(vector_zeros(queue, GSH_UINT8, stored->entry_count, "checks of input", &starts_row));
    TRY(faults_allocate(queue, STRUCTURE_FAULTS, &faults));
    HELD span ghosts = {0};
    held_columns held = {0};
    if (ranks_are_several(csr_ranks(stored)))
        TRY(find_halo(queue, &self->stored, &indices, &ghosts, &held));
    const import_arguments job = {
        .held = held,
        .given_offsets = {offsets.data, offsets.dtype == GSH_INT64, self->stored.index_base},
        .given_columns = {indices.data, indices.dtype == GSH_INT64, self->stored.index_base},
        .offsets = (int32_t *)stored->offsets.data,
        .columns = (int32_t *)stored->columns.data,
        .starts_row = (uint8_t *)starts_row.data,
        .row_count = stored->row_count,
        .column_count = matrix_count_columns(self),
        .entry_count = stored->entry_count,
        .faults = (int32_t *)faults.data};
    int32_t found[STRUCTURE_FAULTS];
    TRY(sparse_launch(queue, job.row_count, csr_import_offsets_kernel(&job)));
    TRY(sparse_launch(queue, job.entry_count, csr_import_columns_kernel(&job)));
    TRY(vector_read(queue, &faults, 0, STRUCTURE_FAULTS, found));
    TRY(check_offsets(queue, self, &offsets, found[FAULT_FALLING_OFFSETS]));
    if (found[FAULT_COLUMN_OUTSIDE] != NO_FAULT)
        return refuse_column(queue, self, &indices, found[FAULT_COLUMN_OUTSIDE]);
    *canonical = found[FAULT_UNSORTED] == NO_FAULT;
    return GSH_OK;
}

static int32_t count_bits(int64_t count) {
    return 64 - __builtin_clzll((uint64_t)count);
}

static gsh_status merge(stream *queue, sparse_matrix *self) {
    static const char label[] = "sparse matrix's order";
    csr *stored = &self->stored;
    const int64_t count = stored->entry_count;
    HELD span keys = {0};
    HELD span runs = {0};
    TRY(vector_allocate(queue, GSH_UINT64, count, label, &keys));
    TRY(vector_allocate(queue, GSH_INT32, count, label, &self->order));
    merge_runs_arguments job = {.offsets = (int32_t *)stored->offsets.data,
                                .columns = (int32_t *)stored->columns.data,
                                .keys = (uint64_t *)keys.data,
                                .order = (int32_t *)self->order.data,
                                .row_count = stored->row_count,
                                .entry_count = count,
                                .column_bits = count_bits(stored->column_count)};
    TRY(sparse_launch(queue, count, csr_make_keys_kernel(&job)));
    object_drop(stored->columns.buffer);
    object_drop(stored->values.buffer);
    stored->columns = stored->values = (span){0};
    TRY(sort_in_place(queue, &keys, &self->order, job.column_bits + count_bits(job.row_count)));

    int32_t run_count = 0;
    TRY(vector_allocate(queue, GSH_INT32, count + 1, label, &runs));
    job.runs = (int32_t *)runs.data;
    TRY(sparse_launch(queue, count, csr_mark_runs_kernel(&job)));
    TRY(scan_sums(queue, &runs, GSH_SCAN_EXCLUSIVE, &runs));
    TRY(vector_read(queue, &runs, count, 1, &run_count));

    TRY(csr_allocate_entries(queue, stored, run_count, "sparse matrix"));
    TRY(vector_allocate(queue, GSH_INT32, (int64_t)run_count + 1, label, &self->run_starts));
    job.columns = (int32_t *)stored->columns.data;
    job.run_starts = (int32_t *)self->run_starts.data;
    return sparse_launch(queue, count + job.row_count, csr_merge_runs_kernel(&job));
}

gsh_status matrix_take_structure(stream *queue, sparse_matrix *self, const span *offsets,
                                 const span *indices) {
    bool canonical = false;
    TRY(csr_allocate_entries(queue, &self->stored, self->given_count, "sparse matrix"));
    TRY(import(queue, self, offsets, indices, &canonical));
    if (!canonical)
        TRY(merge(queue, self));
    if (self->stored.halo)
        TRY(csr_rotate_rows(queue, &self->stored, false));
    return csr_prepare(queue, &self->stored);
}

gsh_status vector_find_nonfinite(stream *queue, const span *vector, int32_t *index) {
    HELD span fault = {0};
    TRY(faults_allocate(queue, 1, &fault));
    const check_finite_arguments job = {vector->data, vector->shape[0], (int32_t *)fault.data};
    TRY(sparse_launch(queue, job.count, sparse_check_finite_kernel(vector->dtype, &job)));
    return vector_read(queue, &fault, 0, 1, index);
}

/* Gives the columns as `model` numbers them, with -1 for a ghost that it lacks. */
static gsh_status number_as(stream *queue, const csr *self, const csr *model, span *columns) {
    TRY(vector_allocate(queue, GSH_INT32, self->entry_count, "checks of input", columns));
    TRY(span_copy(queue, columns, &self->columns));
    return ghosts_renumber(queue, columns, self->entry_count, &self->halo->items,
                           &model->halo->items);
}

gsh_status matrix_expect_pattern(stream *queue, const sparse_matrix *self,
                                 const sparse_matrix *model) {
    const csr *stored = &self->stored, *known = &model->stored;
    if (stored->offsets.buffer == known->offsets.buffer)
        return GSH_OK;
    HELD span fault = {0};
    int32_t row = NO_FAULT;
    TRY(span_use(&stored->offsets, queue));
    TRY(span_use(&stored->columns, queue));
    TRY(span_use(&known->offsets, queue));
    TRY(span_use(&known->columns, queue));
    TRY(faults_allocate(queue, 1, &fault));
    compare_patterns_arguments job = {stored->rows, known->rows, (int32_t *)fault.data};
    HELD span columns = {0};
    if (stored->halo)
        TRY(number_as(queue, stored, known, &columns));
    job.matrix.columns = columns.buffer ? (const int32_t *)columns.data : stored->rows.columns;
    TRY(sparse_launch(queue, stored->row_count, csr_compare_patterns_kernel(&job)));
    TRY(vector_read(queue, &fault, 0, 1, &row));
    if (row == NO_FAULT)
        return GSH_OK;
    return fail(GSH_INVALID_ARGUMENT,
                "the matrix's pattern has changed in %s, but reuse needs the same one; keep "
                "entries that have become zero, or update without reuse",
                csr_name_row(stored, row).chars);
}

static gsh_status sum_runs(stream *queue, const sparse_matrix *self, const span *values) {
    HELD span given = {0};
    TRY(operand_input(queue, values, "values", &given));
    TRY(span_use(&self->order, queue));
    TRY(span_use(&self->run_starts, queue));
    const sum_runs_arguments job = {given.data, (const int32_t *)self->order.data,
                                    (const int32_t *)self->run_starts.data,
                                    self->stored.values.data, self->stored.entry_count};
    return sparse_launch(queue, job.count, csr_sum_runs_kernel(given.dtype, &job));
}

gsh_status matrix_take_values(stream *queue, sparse_matrix *self, const span *values,
                              int32_t order) {
    csr *stored = &self->stored;
    int32_t entry = NO_FAULT;
    const bool permuted = self->order.buffer && order == GSH_ENTRY_ORDER_GIVEN;
    TRY(permuted ? sum_runs(queue, self, values) : span_copy(queue, &stored->values, values));
    if (stored->halo)
        TRY(csr_rotate_rows(queue, stored, true));
    TRY(vector_find_nonfinite(queue, &stored->values, &entry));
    if (entry == NO_FAULT)
        return GSH_OK;
    phrase row;
    int64_t column = 0;
    TRY(name_row_of(queue, self, entry, &row));
    TRY(read_index(queue, &stored->columns, entry, &column));
    return fail(GSH_INVALID_ARGUMENT,
                "%s has a NaN or an infinity in column %" PRId64 "; the values must be finite",
                row.chars, csr_whole_column(stored, column) + stored->index_base);
}
