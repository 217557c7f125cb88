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
    object_drop(self->border_runs.buffer);
    object_drop(self->parts);
    object_drop(self->halo);
    *self = (csr){0};
}

phrase csr_name_whole_row(const csr *self, int64_t row) {
    phrase name;
    snprintf(name.chars, sizeof name.chars, "row %" PRId64 " (counted from %d%s)",
             row + self->index_base, self->index_base,
             ranks_are_several(csr_ranks(self)) ? ", over all ranks" : "");
    return name;
}

phrase csr_name_row(const csr *self, int64_t row) {
    return csr_name_whole_row(self, csr_first_row(self) + row);
}

gsh_status csr_expect_square(const csr *self, const char *user) {
    if (!self->parts && self->row_count != self->column_count)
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

static gsh_status find_border(stream *queue, csr *self) {
    static const char label[] = "exchange with other ranks";
    HELD span found = {0};
    int32_t counts[2];
    TRY(vector_zeros(queue, GSH_INT32, 3, label, &found));
    int32_t *on_device = (int32_t *)found.data;
    find_border_arguments job = {self->rows, (int32_t)self->halo->items.parts->own, NULL, on_device,
                                 on_device + 1};
    TRY(sparse_launch(queue, self->row_count, halo_find_border_kernel(&job)));
    TRY(vector_read(queue, &found, 0, 2, counts));
    TRY(vector_allocate(queue, GSH_UINT8, counts[0] * (int64_t)sizeof(border_run), label,
                        &self->border_runs));
    job.runs = (border_run *)self->border_runs.data;
    job.count = on_device + 2;
    self->border = (border_rows){job.runs, counts[0], counts[1]};
    return sparse_launch(queue, self->row_count, halo_find_border_kernel(&job));
}

gsh_status csr_prepare(stream *queue, csr *self) {
    self->rows = (csr_rows){.offsets = (const int32_t *)self->offsets.data,
                            .columns = (const int32_t *)self->columns.data,
                            .values = self->values.data,
                            .count = (int32_t)self->row_count};
    while (self->rows.lane_bits < MAX_LANE_BITS &&
           self->entry_count > (self->row_count * CSR_LANE_ENTRIES) << self->rows.lane_bits)
        self->rows.lane_bits++;
    if (self->halo)
        TRY(find_border(queue, self));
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
    csr_spread(out, from->parts, from->halo);
    enum { PARTS = 5 };
    const span *const parts[PARTS] = {&out->offsets, &out->columns, &out->values, &out->segments,
                                      &out->border_runs};
    for (int i = 0; i < PARTS; i++)
        object_hold(parts[i]->buffer);
    for (int i = 0; i < PARTS; i++)
        TRY(span_use(parts[i], queue));
    return allocate_sums(queue, out);
}

static gsh_status sum_long_rows(stream *queue, const csr *self, const void *x,
                                const int32_t *done) {
    const sum_segments_arguments job = {self->rows, (const csr_segment *)self->segments.data,
                                        csr_count_segments(self), x, done};
    if (job.count == 0)
        return GSH_OK;
    return sparse_launch(queue, job.count * WARP, csr_sum_segments_kernel(self->dtype, &job));
}

typedef struct local_pass {
    const csr *matrix;
    const linear_pass *pass;
} local_pass;

static gsh_status run_locally(stream *queue, const void *context) {
    const csr *self = ((const local_pass *)context)->matrix;
    const linear_pass *pass = ((const local_pass *)context)->pass;
    TRY(sum_long_rows(queue, self, pass->x, pass->done));
    return pass->launch(queue, self->row_count << self->rows.lane_bits, pass->work);
}

gsh_status csr_launch(stream *queue, const csr *self, const void *x, const int32_t *done,
                      builtin_work work) {
    return run_locally(queue,
                       &(local_pass){self, &(linear_pass){x, done, work, .launch = sparse_launch}});
}

gsh_status csr_run_pass(stream *queue, const csr *self, const linear_pass *pass) {
    return halo_overlap(queue, self->halo, self->dtype, pass->x, run_locally,
                        &(local_pass){self, pass},
                        (halo_add_arguments){self->border, self->rows.columns, self->rows.values,
                                             .terms = pass->terms, pass->done});
}

gsh_status csr_multiply(stream *queue, const csr *self, const csr_product *product) {
    const multiply_arguments job = {self->rows, *product};
    return csr_run_pass(queue, self,
                        &(linear_pass){product->x,
                                       product->done,
                                       csr_multiply_kernel(self->dtype, &job),
                                       sparse_launch,
                                       {product->y, .factor = product->alpha}});
}
