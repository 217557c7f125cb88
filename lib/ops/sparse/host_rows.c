#include "host_rows.h"

#include <base/error.h>
#include <core/copy/copy.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char scratch[] = "exchange with other ranks";

void host_rows_clear(host_rows *self) {
    free(self->offsets);
    free(self->columns);
    free(self->values);
    *self = (host_rows){0};
}

static gsh_status allocate_entries(host_rows *self, int64_t entries) {
    TRY(ALLOCATE_ARRAY(entries, &self->columns));
    return ALLOCATE_ARRAY(entries, &self->values);
}

static gsh_status allocate_offsets(host_rows *self, int64_t count) {
    self->count = count;
    return ALLOCATE_ARRAY(count + 1, &self->offsets);
}

gsh_status host_rows_allocate(int64_t count, int64_t entries, host_rows *out) {
    TRY(allocate_offsets(out, count));
    return allocate_entries(out, entries);
}

/* Reads a vector into one of 8-byte elements, which are integers if its own are. */
static gsh_status read_widened(stream *queue, const span *vector, void *host) {
    TRY(vector_read(queue, vector, 0, vector->shape[0], host));
    for (int64_t i = vector->shape[0] - 1; vector->dtype != GSH_FLOAT64 && i >= 0; i--) {
        union {
            int32_t whole;
            float real;
        } narrow;
        memcpy(&narrow, (char *)host + i * sizeof narrow, sizeof narrow);
        if (vector->dtype == GSH_INT32)
            memcpy((int64_t *)host + i, &(int64_t){narrow.whole}, sizeof(int64_t));
        else
            memcpy((double *)host + i, &(double){narrow.real}, sizeof(double));
    }
    return GSH_OK;
}

gsh_status host_rows_read(stream *queue, const csr *matrix, const numbering *columns,
                          host_rows *out) {
    TRY(host_rows_allocate(matrix->row_count, matrix->entry_count, out));
    TRY(read_widened(queue, &matrix->offsets, out->offsets));
    TRY(read_widened(queue, &matrix->columns, out->columns));
    for (int64_t at = 0; at < matrix->entry_count; at++)
        out->columns[at] = numbering_to_whole(columns, out->columns[at]);
    return read_widened(queue, &matrix->values, out->values);
}

gsh_status host_rows_take(stream *queue, const csr *matrix, const numbering *columns,
                          const halo *senders, int64_t first, host_rows *out) {
    CSR_HELD csr taken = {0};
    take_rows_arguments job = {.matrix = matrix->rows,
                               .rows =
                                   senders ? (const int32_t *)senders->sent_on_device.data : NULL,
                               .first = (int32_t)first,
                               .column_limit = INT32_MAX};
    const csr_recipe recipe = {scratch, matrix->dtype,
                               .row_count =
                                   senders ? senders->sent_count : matrix->row_count - first};
    TRY(csr_build(queue, &recipe, halo_take_rows_kernel(matrix->dtype, &job), &job.out, &taken));
    return host_rows_read(queue, &taken, columns, out);
}

gsh_status host_rows_trade(const halo *way, bool backward, const host_rows *given, host_rows *out) {
    const neighbours *to = backward ? &way->owners : &way->readers;
    const neighbours *from = backward ? &way->readers : &way->owners;
    OWNED int64_t *lengths = NULL;
    TRY(ALLOCATE_ARRAY(given->count, &lengths));
    for (int64_t row = 0; row < given->count; row++)
        lengths[row] = given->offsets[row + 1] - given->offsets[row];
    TRY(allocate_offsets(out, neighbours_count_items(from)));
    TRY(trade_run(&(trade){
        halo_ranks(way), {to, lengths, NULL}, {from, out->offsets + 1, NULL}, sizeof *lengths}));
    for (int64_t row = 0; row < out->count; row++)
        out->offsets[row + 1] += out->offsets[row];
    TRY(allocate_entries(out, host_rows_count_entries(out)));
    trade plan = {halo_ranks(way),
                  {to, given->columns, given->offsets},
                  {from, out->columns, out->offsets},
                  sizeof(int64_t)};
    TRY(trade_run(&plan));
    plan.sent.data = given->values;
    plan.received.data = out->values;
    return trade_run(&plan);
}

typedef struct local_entry {
    int32_t column;
    double value;
} local_entry;

static int by_column(const void *left, const void *right) {
    return ((const local_entry *)left)->column - ((const local_entry *)right)->column;
}

static gsh_status sort_entries(const host_rows *rows, const numbering *columns, local_entry **out) {
    const int64_t count = host_rows_count_entries(rows);
    TRY(ALLOCATE_ARRAY(count, out));
    for (int64_t at = 0; at < count; at++) {
        const int64_t column = rows->columns[at];
        (*out)[at] = (local_entry){(int32_t)(!columns     ? column
                                             : column < 0 ? numbering_count(columns)
                                                          : numbering_to_local(columns, column)),
                                   rows->values[at]};
    }
    for (int64_t row = 0; row < rows->count; row++)
        if (rows->offsets[row + 1] - rows->offsets[row] > 1)
            qsort(*out + rows->offsets[row], (size_t)(rows->offsets[row + 1] - rows->offsets[row]),
                  sizeof **out, by_column);
    return GSH_OK;
}

/* Moves the first `kept` elements to new memory, with `count` more after them. */
static gsh_status extend(stream *queue, span *array, int64_t kept, const void *more, int64_t count,
                         const char *label) {
    HELD span old = *array;
    old.shape[0] = kept;
    *array = (span){0};
    TRY(vector_allocate(queue, old.dtype, kept + count, label, array));
    array->shape[0] = kept;
    TRY(span_copy(queue, array, &old));
    return vector_write(queue, array, kept, count, more);
}

gsh_status csr_append_rows(stream *queue, csr *self, const host_rows *more,
                           const numbering *columns, bool values_only, const char *label) {
    const int64_t count = host_rows_count_entries(more), kept = self->entry_count;
    if (kept + count > CSR_MAX_COUNT)
        return fail(GSH_OUT_OF_RANGE,
                    "the %s has %" PRId64
                    " entries with those that it needs of other ranks, but the limit is %d",
                    label, kept + count, CSR_MAX_COUNT);
    OWNED local_entry *entries = NULL;
    OWNED void *room = NULL;
    TRY(sort_entries(more, columns, &entries));
    TRY(host_allocate((count + more->count) * (int64_t)sizeof(double), &room));
    for (int64_t at = 0; at < count; at++)
        if (self->dtype == GSH_FLOAT32)
            ((float *)room)[at] = (float)entries[at].value;
        else
            ((double *)room)[at] = entries[at].value;
    if (values_only)
        return vector_write(queue, &self->values, kept, count, room);
    TRY(extend(queue, &self->values, kept, room, count, label));
    for (int64_t at = 0; at < count; at++)
        ((int32_t *)room)[at] = entries[at].column;
    TRY(extend(queue, &self->columns, kept, room, count, label));
    for (int64_t row = 0; row < more->count; row++)
        ((int32_t *)room)[row] = (int32_t)(kept + more->offsets[row + 1]);
    TRY(extend(queue, &self->offsets, self->row_count + 1, room, more->count, label));
    csr_expose(self);
    return GSH_OK;
}

gsh_status csr_upload_rows(stream *queue, const host_rows *rows, const numbering *columns,
                           const csr_recipe *recipe, csr *out) {
    TRY(csr_allocate_rows(queue, recipe->dtype, 0, recipe->column_count, recipe->label, out));
    TRY(span_fill(queue, &out->offsets, &(int32_t){0}));
    TRY(csr_allocate_entries(queue, out, 0, recipe->label));
    TRY(csr_append_rows(queue, out, rows, columns, false, recipe->label));
    csr_set_counts(out, rows->count, host_rows_count_entries(rows));
    return GSH_OK;
}
