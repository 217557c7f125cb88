#include "csr.h"

#include <base/error.h>
#include <core/copy/copy.h>
#include <inttypes.h>
#include <stdio.h>

enum { WARP = 32, MAX_LANE_BITS = 5 };

void csr_clear(csr *self) {
    object_drop(self->offsets.buffer);
    object_drop(self->columns.buffer);
    object_drop(self->values.buffer);
    object_drop(self->segments.buffer);
    object_drop(self->segment_sums.buffer);
    *self = (csr){0};
}

phrase csr_name_row(const csr *self, int64_t row) {
    phrase name;
    snprintf(name.chars, sizeof name.chars, "row %" PRId64 " (counted from %d)",
             row + self->index_base, self->index_base);
    return name;
}

gsh_status csr_expect_square(const csr *self, const char *user) {
    if (self->row_count != self->column_count)
        return fail(GSH_SHAPE_MISMATCH,
                    "the matrix has %" PRId64 " rows and %" PRId64
                    " columns, but %s needs a square one",
                    self->row_count, self->column_count, user);
    return GSH_OK;
}

static gsh_status check_count(int64_t count, const char *label, const char *what) {
    if (count > CSR_MAX_COUNT)
        return fail(GSH_OUT_OF_RANGE, "the %s has %" PRId64 " %s, but the limit is %d", label,
                    count, what, CSR_MAX_COUNT);
    return GSH_OK;
}

gsh_status csr_allocate_rows(stream *queue, int32_t dtype, int64_t row_count, int64_t column_count,
                             const char *label, csr *out) {
    TRY(check_count(row_count, label, "rows"));
    TRY(check_count(column_count, label, "columns"));
    *out = (csr){.dtype = dtype, .row_count = row_count, .column_count = column_count};
    return vector_allocate(queue, GSH_INT32, row_count + 1, label, &out->offsets);
}

gsh_status csr_allocate_entries(stream *queue, csr *self, int64_t entry_count, const char *label) {
    TRY(check_count(entry_count, label, "stored entries"));
    self->entry_count = entry_count;
    TRY(vector_allocate(queue, GSH_INT32, entry_count, label, &self->columns));
    return self->dtype ? vector_allocate(queue, self->dtype, entry_count, label, &self->values)
                       : GSH_OK;
}

static gsh_status allocate_sums(stream *queue, csr *self) {
    if (csr_count_segments(self) == 0)
        return GSH_OK;
    const int64_t count = (self->entry_count >> (CSR_LONG_BITS + self->rows.lane_bits)) + 1;
    TRY(vector_allocate(queue, GSH_FLOAT64, count, "long rows' sums", &self->segment_sums));
    self->rows.segment_sums = (double *)self->segment_sums.data;
    return GSH_OK;
}

static gsh_status list_segments(stream *queue, const csr *self, int32_t *count) {
    HELD span counter = {0};
    TRY(vector_zeros(queue, GSH_INT32, 1, "long rows", &counter));
    const list_segments_arguments job = {self->rows, (csr_segment *)self->segments.data,
                                         (int32_t *)counter.data};
    TRY(sparse_launch(queue, self->row_count, csr_list_segments_kernel(&job)));
    return vector_read(queue, &counter, 0, 1, count);
}

gsh_status csr_prepare(stream *queue, csr *self) {
    self->rows = (csr_rows){.offsets = (const int32_t *)self->offsets.data,
                            .columns = (const int32_t *)self->columns.data,
                            .values = self->values.data,
                            .count = (int32_t)self->row_count};
    while (self->rows.lane_bits < MAX_LANE_BITS &&
           self->entry_count > (self->row_count * CSR_LANE_ENTRIES) << self->rows.lane_bits)
        self->rows.lane_bits++;
    int32_t count = 0;
    TRY(list_segments(queue, self, &count));
    if (count == 0)
        return GSH_OK;
    TRY(vector_allocate(queue, GSH_INT32, 2 * (int64_t)count, "long rows", &self->segments));
    TRY(allocate_sums(queue, self));
    return list_segments(queue, self, &count);
}

gsh_status csr_share(stream *queue, const csr *from, csr *out) {
    *out = *from;
    out->segment_sums = (span){0};
    enum { PARTS = 4 };
    const span *const parts[PARTS] = {&out->offsets, &out->columns, &out->values, &out->segments};
    for (int i = 0; i < PARTS; i++)
        object_hold(parts[i]->buffer);
    for (int i = 0; i < PARTS; i++)
        TRY(span_use(parts[i], queue));
    return allocate_sums(queue, out);
}

gsh_status csr_sum_long_rows(stream *queue, const csr *self, const void *x, const int32_t *done) {
    const sum_segments_arguments job = {self->rows, (const csr_segment *)self->segments.data,
                                        csr_count_segments(self), x, done};
    if (job.count == 0)
        return GSH_OK;
    return sparse_launch(queue, job.count * WARP, csr_sum_segments_kernel(self->dtype, &job));
}

gsh_status csr_launch(stream *queue, const csr *self, const void *x, const int32_t *done,
                      builtin_work work) {
    TRY(csr_sum_long_rows(queue, self, x, done));
    return sparse_launch(queue, self->row_count << self->rows.lane_bits, work);
}

gsh_status csr_multiply(stream *queue, const csr *self, const csr_product *product) {
    const multiply_arguments job = {self->rows, *product};
    return csr_launch(queue, self, product->x, product->done,
                      csr_multiply_kernel(self->dtype, &job));
}
